"""The layers of a BERT as an ONNX graph, written from the weights in a safetensors file."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pipeline_lib.text.embedding.tensors import Floats, Tensors

FAMILIES = ("bert", "roberta", "xlm-roberta")
"""The values of ``model_type`` whose layers are BERT's."""
LEVELS = 63
"""Of an 8-bit weight, each side of zero. With more, sums of products overflow on processors without VNNI."""


def is_bert(config: Mapping[str, Any]) -> bool:
    plain = config.get("hidden_act") == "gelu" and config.get("position_embedding_type", "absolute") == "absolute"
    return plain and config.get("model_type") in FAMILIES


def look_up(tensors: Tensors, config: Mapping[str, Any], tokens: NDArray[np.int64]) -> Floats:
    """Return the graph's input for a batch of token ids: the sums of their tokens' and their positions' vectors."""
    first = 0 if config["model_type"] == "bert" else config["pad_token_id"] + 1
    positions = tensors.read("embeddings.position_embeddings.weight", slice(first, first + tokens.shape[1]))
    positions += tensors.read("embeddings.token_type_embeddings.weight", 0)
    return tensors.read("embeddings.word_embeddings.weight", tokens) + positions


def write_graph(tensors: Tensors, config: Mapping[str, Any], *, quantised: bool, first_only: bool) -> bytes:
    """Return a model from ``vectors`` and ``lengths`` to the last layer's states, or to the first token's alone."""
    from pipeline_lib.text.embedding.graphs import FLOAT, INT32, MICROSOFT, Graph  # onnx is slow to import

    graph = Graph({"vectors": FLOAT, "lengths": INT32})
    epsilon = float(config["layer_norm_eps"])

    def parameters(name: str) -> tuple[Floats, Floats]:
        return tensors.read(f"{name}.weight"), tensors.read(f"{name}.bias")

    def dense(x: str, name: str) -> str:
        weight, bias = parameters(name)
        if not quantised:
            return graph.add("Add", graph.add("MatMul", x, weight.T), bias)
        scales = np.maximum(np.abs(weight).max(axis=1), np.finfo(np.float32).eps) / np.float32(LEVELS)
        levels = np.rint(weight.T / scales).astype(np.int8)
        return graph.add("DynamicQuantizeMatMul", x, levels, scales, "", bias, domain=MICROSOFT)

    def joined(x: str, skipped: str, name: str) -> str:
        inputs = dense(x, f"{name}.dense"), skipped, *parameters(f"{name}.LayerNorm")
        return graph.add("SkipLayerNormalization", *inputs, domain=MICROSOFT, epsilon=epsilon)

    x = graph.add("LayerNormalization", "vectors", *parameters("embeddings.LayerNorm"), epsilon=epsilon)
    for number in range(layers := config["num_hidden_layers"]):
        layer = f"encoder.layer.{number}"
        keys, values = dense(x, f"{layer}.attention.self.key"), dense(x, f"{layer}.attention.self.value")
        if first_only and number == layers - 1:
            x = graph.add("Gather", x, np.zeros(1, np.int64), axis=1)
        inputs = dense(x, f"{layer}.attention.self.query"), keys, values, "", "lengths"
        attended = graph.add("MultiHeadAttention", *inputs, domain=MICROSOFT, num_heads=config["num_attention_heads"])
        x = joined(attended, x, f"{layer}.attention.output")
        x = joined(graph.add("Gelu", dense(x, f"{layer}.intermediate.dense"), domain=MICROSOFT), x, f"{layer}.output")
    return graph.model(x)
