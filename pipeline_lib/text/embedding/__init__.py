"""Texts to vectors, with any sentence-transformers model that is a BERT or comes as ONNX. The import is light."""

from pipeline_lib.text.embedding.embedders import DEFAULT_EMBEDDER, Embedder, embedder

__all__ = ["DEFAULT_EMBEDDER", "Embedder", "embedder"]
