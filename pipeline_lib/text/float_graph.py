"""Rewrites a recogniser for onnxruntime's CUDA provider. It needs the ``onnx`` package, which the `gpu` extra has."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

_CLASS_AXIS = 2  # the recogniser's output is lines x steps x classes

_Weights = dict[str, NDArray[np.generic]]


def float_graph(recogniser: Path) -> bytes:
    """Return the network with float products, and three numbers for each step in place of every class's probability.

    The outputs are the best class's probability, that class, and the probability of the space, which is the last class.
    The CUDA provider has no ``DynamicQuantizeMatMul``, so each of those would go to the CPU and back.
    """
    model = onnx.load_from_string(recogniser.read_bytes())
    graph = model.graph
    weights: _Weights = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    nodes = [new for node in graph.node for new in _in_floats(node, weights)]
    steps = graph.output[0].name
    weights |= {"summary/one": np.array([1], np.int64), "summary/last": np.array([-1], np.int64)}
    nodes += [
        helper.make_node("TopK", [steps, "summary/one"], ["summary/sureness", "summary/best"], axis=_CLASS_AXIS),
        helper.make_node("Gather", [steps, "summary/last"], ["summary/space"], axis=_CLASS_AXIS),
    ]
    types = {"sureness": TensorProto.FLOAT, "best": TensorProto.INT64, "space": TensorProto.FLOAT}
    outputs = [helper.make_tensor_value_info(f"summary/{name}", kind, None) for name, kind in types.items()]
    used = sorted({name for node in nodes for name in node.input} & weights.keys())
    tensors = [numpy_helper.from_array(weights[name], name) for name in used]
    inputs = [value for value in graph.input if value.name not in weights]
    graph.CopyFrom(helper.make_graph(nodes, graph.name, inputs, outputs, tensors))
    return bytes(model.SerializeToString())


def _in_floats(node: NodeProto, weights: _Weights) -> Iterator[NodeProto]:
    if node.op_type != "DynamicQuantizeMatMul":
        yield node
        return
    source, matrix, scales, zero, bias = (*node.input, "", "")[:5]  # the last two are optional
    (target,) = node.output
    levels = weights[matrix].astype(np.float32) - (weights[zero].astype(np.float32) if zero else 0)
    weights[f"{target}/floats"] = levels * weights[scales].astype(np.float32)
    product = f"{target}/product" if bias else target
    yield helper.make_node("MatMul", [source, f"{target}/floats"], [product])
    if bias:
        yield helper.make_node("Add", [product, bias], [target])
