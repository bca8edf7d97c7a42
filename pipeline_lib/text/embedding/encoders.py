"""Token ids to one vector a text, from a model's folder as sentence-transformers lays it out."""

import json
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from pipeline_lib.errors import ModelUnavailable
from pipeline_lib.models.hub import model_folder, write_atomically
from pipeline_lib.models.runtime import cuda_network, has_cuda_provider, session_options
from pipeline_lib.text.embedding.bert import is_bert, look_up, write_graph
from pipeline_lib.text.embedding.tensors import Floats, Tensors

import onnxruntime  # isort: skip  # after `runtime`, which turns its telemetry off

TOKENISER, WEIGHTS = "tokenizer.json", "model.safetensors"
GRAPHS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
"""Quickest on a CPU first. A GPU prefers the last, since the CUDA provider lacks the 8-bit operators."""
GPU_BATCH = 128
_CONFIG, _POOLING, _MODULES = "config.json", "1_Pooling/config.json", "modules.json"
_LENGTHS, _PROMPTS = "sentence_bert_config.json", "config_sentence_transformers.json"
_KNOWN_MODULES = ("Transformer", "Pooling", "Normalize")


class Encoder:
    """A model on onnxruntime. Its 8-bit graph is written once, into the folder `prepared`."""

    def __init__(self, name: str, cache: Path, prepared: Path) -> None:
        self._name, self._cache, self._files = name, cache, list[str]()
        self.folder = model_folder(name, cache, self._descriptions)
        self._config, pooling = self._read(_CONFIG), self._read(_POOLING)
        self._first_only = bool(pooling.get("pooling_mode_cls_token")) or pooling.get("pooling_mode") == "cls"
        averages = not pooling or pooling.get("pooling_mode_mean_tokens") or pooling.get("pooling_mode") == "mean"
        steps = {module["type"].rpartition(".")[2] for module in self._read(_MODULES)}
        if not (self._first_only or averages) or not steps.issubset(_KNOWN_MODULES):
            raise ModelUnavailable(f"the embedder {name} must end by taking its first token or the mean of its tokens")
        self.most_tokens: int = (
            self._read(_LENGTHS).get("max_seq_length") or self._config["max_position_embeddings"] - 2
        )
        self._tensors: Tensors | None = None
        if WEIGHTS in self._files and is_bert(self._config):
            self._tensors, graph = Tensors(self._fetch([WEIGHTS])), prepared / "encoder.onnx"
            if not graph.is_file():
                write_atomically(graph, self._written(self._tensors, quantised=True))
        else:
            graph = self._fetch(GRAPHS)
        self._cpu = onnxruntime.InferenceSession(str(graph), session_options(), ["CPUExecutionProvider"])

    def prompts(self) -> tuple[str, str]:
        """Return what the model expects before a query and before a passage."""
        prompts = self._read(_PROMPTS).get("prompts") or {}
        if not any(prompts.values()) and "e5-" in Path(self._name).name:  # that family says so only in its cards
            return "query: ", "passage: "
        return prompts.get("query", ""), prompts.get("document") or prompts.get("passage", "")

    def one(self, tokens: Sequence[int]) -> Floats:
        """Run one text on the CPU. Alone it needs no padding, and its 8-bit rounding depends on no other text."""
        vector: Floats = self._run(self._cpu, [tokens])[0]
        return vector

    def many(self, texts: Sequence[Sequence[int]]) -> Floats:
        """Run at least one text. A GPU takes them in batches of much the same length."""
        if self._gpu is None:
            return np.stack([self.one(tokens) for tokens in texts])
        order = np.argsort([len(tokens) for tokens in texts])
        batches = ([texts[at] for at in order[start : start + GPU_BATCH]] for start in range(0, len(order), GPU_BATCH))
        return np.concatenate([self._run(self._gpu, batch) for batch in batches])[np.argsort(order)]

    @cached_property
    def _gpu(self) -> onnxruntime.InferenceSession | None:
        if not has_cuda_provider():
            return None
        tensors = self._tensors
        return cuda_network(
            self._written(tensors, quantised=False) if tensors else self._fetch(GRAPHS[::-1]).read_bytes()
        )

    def _run(self, session: onnxruntime.InferenceSession, texts: Sequence[Sequence[int]]) -> Floats:
        lengths = np.array([len(tokens) for tokens in texts], np.int32)
        mask = np.arange(lengths.max()) < lengths[:, None]
        ids = np.full(mask.shape, self._config.get("pad_token_id") or 0, np.int64)
        ids[mask] = np.concatenate(texts)
        inputs: dict[str, Any]
        if self._tensors:
            inputs = {"vectors": look_up(self._tensors, self._config, ids), "lengths": lengths}
        else:
            inputs = {"input_ids": ids, "attention_mask": mask.astype(np.int64), "token_type_ids": np.zeros_like(ids)}
        states = session.run(None, {at.name: inputs[at.name] for at in session.get_inputs()})[0]
        pooled: Floats = states[:, 0] if self._first_only else states.mean(axis=1, where=mask[..., None])
        return pooled

    def _written(self, tensors: Tensors, *, quantised: bool) -> bytes:
        return write_graph(tensors, self._config, quantised=quantised, first_only=self._first_only)

    def _descriptions(self, files: Sequence[str]) -> list[str]:
        self._files = list(files)
        if TOKENISER not in files or _CONFIG not in files:
            raise ModelUnavailable(f"{self._name} is not an embedder: it lacks {TOKENISER} or {_CONFIG}")
        return [file for file in (TOKENISER, _CONFIG, _POOLING, _MODULES, _LENGTHS, _PROMPTS) if file in files]

    def _fetch(self, choices: Sequence[str]) -> Path:
        if not (file := next((file for file in choices if file in self._files), None)):
            raise ModelUnavailable(f"the embedder {self._name} must be a BERT with {WEIGHTS}, or have {GRAPHS[2]}")
        return model_folder(self._name, self._cache, lambda files: [f for f in files if f.startswith(file)]) / file

    def _read(self, file: str) -> Any:
        return json.loads((self.folder / file).read_bytes()) if file in self._files else {}
