"""An ONNX graph that is built node by node."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

MICROSOFT = "com.microsoft"
"""The domain of onnxruntime's fused operators."""
FLOAT, INT32 = TensorProto.FLOAT, TensorProto.INT32
_IR_VERSION, _OPSETS = 8, {"": 17, MICROSOFT: 1}  # not the newest, which an older onnxruntime would refuse


class Graph:
    """Each node has one output, and `add` returns its name."""

    def __init__(self, inputs: Mapping[str, int]) -> None:
        """`inputs` gives each input's ONNX type."""
        self._inputs = [helper.make_tensor_value_info(name, kind, None) for name, kind in inputs.items()]
        self._nodes: list[NodeProto] = []
        self._weights: list[TensorProto] = []

    def add(self, operator: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        """An input is a name, an array of weights, or empty for an optional one that is left out."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        self._nodes.append(helper.make_node(operator, names, [output := f"v{len(self._nodes)}"], **attributes))
        return output

    def model(self, output: str) -> bytes:
        """Return the content of an ONNX file."""
        outputs = [helper.make_tensor_value_info(output, FLOAT, None)]
        graph = helper.make_graph(self._nodes, "encoder", self._inputs, outputs, self._weights)
        opsets = [helper.make_opsetid(*opset) for opset in _OPSETS.items()]
        return bytes(helper.make_model(graph, ir_version=_IR_VERSION, opset_imports=opsets).SerializeToString())

    def _constant(self, values: NDArray[Any]) -> str:
        self._weights.append(numpy_helper.from_array(np.ascontiguousarray(values), name := f"w{len(self._weights)}"))
        return name
