"""Writes MobileNetV3's convolutions as an ONNX graph, from the weights that timm publishes.

Batch normalisation is folded in. The large kernels are stored in 8 bits, and widened when the graph is opened.
"""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper
from safetensors.numpy import load_file

from pipeline_lib.models.hub import model_folder
from pipeline_lib.models.weights_file import Weights

MODEL = "timm/mobilenetv3_large_100.ra_in1k@96f46a1c52932f27492dff66c72378eb99b443a7"
STAGES = ((1, 1), (2, 2), (3, 2), (4, 2), (2, 1), (3, 2))
"""The blocks of each, and the stride of its first."""
FIRST_SWISH, MIDDLE = 3, 4
"""The stage from which hard swish replaces ReLU, and the one whose result is the finer output."""
MEAN, DEVIATION = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
"""Of ImageNet's red, green and blue."""
_FILE, _EPSILON, _OPSET, _IR = "model.safetensors", 1e-5, 17, 8
_SMALL = 20_000  # weights. Smaller kernels cost little, and suffer most from rounding


def export(cache: Path) -> ModelProto:
    """Return the graph from a view in OpenCV's order to features at strides of 16 and 32."""
    graph = _Graph(load_file(model_folder(MODEL, cache, lambda _: [_FILE]) / _FILE))
    x = graph.node("Cast", graph.node("Transpose", "view", perm=(0, 3, 1, 2)), to=TensorProto.FLOAT)
    x = graph.node("Gather", x, graph.constant(np.array([2, 1, 0])), axis=1)
    for operation, values in (("Sub", MEAN), ("Div", DEVIATION)):
        x = graph.node(operation, x, graph.constant(np.array(values, np.float32).reshape(3, 1, 1) * 255))
    x, outputs = graph.node("HardSwish", graph.normed(x, "conv_stem", "bn1", 2)), []
    for stage, (count, stride) in enumerate(STAGES):
        for at in range(count):
            y = graph.block(
                x, f"blocks.{stage}.{at}", 1 if at else stride, "Relu" if stage < FIRST_SWISH else "HardSwish"
            )
            x = graph.node("Add", x, y) if at or not stage else y
        outputs += [x] if stage == MIDDLE else []
    outputs.append(graph.node("HardSwish", graph.normed(x, "blocks.6.0.conv", "blocks.6.0.bn1")))
    view = helper.make_tensor_value_info("view", TensorProto.UINT8, [1, "rows", "columns", 3])
    results = [helper.make_tensor_value_info(name, TensorProto.FLOAT, [1, None, None, None]) for name in outputs]
    whole = helper.make_graph(graph.nodes, "objects", [view], results, graph.constants)
    return helper.make_model(whole, opset_imports=[helper.make_opsetid("", _OPSET)], ir_version=_IR)


class _Graph:
    def __init__(self, weights: Weights) -> None:
        self._weights = weights
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def node(self, operation: str, *inputs: str, **attributes: object) -> str:
        self.nodes.append(
            helper.make_node(operation, inputs, [f"n{len(self.nodes)}"], None, None, None, None, **attributes)
        )
        return str(self.nodes[-1].output[0])

    def constant(self, values: NDArray[np.generic]) -> str:
        self.constants.append(numpy_helper.from_array(values, f"c{len(self.constants)}"))
        return str(self.constants[-1].name)

    def block(self, x: str, name: str, stride: int, activation: str) -> str:
        """An inverted residual without its shortcut. The first of all has no expansion."""
        if f"{name}.conv_pwl.weight" not in self._weights:
            x = self.node(activation, self.normed(x, f"{name}.conv_dw", f"{name}.bn1"))
            return self.normed(x, f"{name}.conv_pw", f"{name}.bn2")
        x = self.node(activation, self.normed(x, f"{name}.conv_pw", f"{name}.bn1"))
        x = self.node(activation, self.normed(x, f"{name}.conv_dw", f"{name}.bn2", stride))
        if f"{name}.se.conv_reduce.weight" in self._weights:
            gate = self.node("Relu", self._biased(self.node("GlobalAveragePool", x), f"{name}.se.conv_reduce"))
            x = self.node("Mul", x, self.node("HardSigmoid", self._biased(gate, f"{name}.se.conv_expand"), alpha=1 / 6))
        return self.normed(x, f"{name}.conv_pwl", f"{name}.bn3")

    def normed(self, x: str, name: str, norm: str, stride: int = 1) -> str:
        gain, bias, mean, variance = (
            self._weights[f"{norm}.{part}"] for part in ("weight", "bias", "running_mean", "running_var")
        )
        gain = gain / np.sqrt(variance + _EPSILON)
        return self._conv(x, self._weights[f"{name}.weight"] * gain[:, None, None, None], bias - mean * gain, stride)

    def _biased(self, x: str, name: str) -> str:
        return self._conv(x, self._weights[f"{name}.weight"], self._weights[f"{name}.bias"], 1)

    def _conv(self, x: str, kernel: NDArray[np.floating], bias: NDArray[np.floating], stride: int) -> str:
        groups = len(kernel) if kernel.shape[1] == 1 else 1
        if groups > 1 or kernel.size < _SMALL:
            stored = self.constant(kernel)
        else:
            step = np.abs(kernel).max(axis=(1, 2, 3), keepdims=True).clip(1e-12) / 127
            whole = self.node("Cast", self.constant((kernel / step).round().astype(np.int8)), to=TensorProto.FLOAT)
            stored = self.node("Mul", whole, self.constant(step))
        pads = [kernel.shape[2] // 2] * 4
        return self.node("Conv", x, stored, self.constant(bias), group=groups, pads=pads, strides=[stride] * 2)
