"""Starts a detector from PP-OCRv6's small text detector, whose backbone and pyramid it shares."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn

from pipeline_lib.errors import MediaError
from pipeline_lib.models.networks.detector import Detector


def load_pretrained(detector: Detector, path: Path) -> None:
    """Copy the convolutions of ``PP-OCRv6_det_small.onnx``, which come in the order of the detector's own."""
    head = detector.lines
    parts = (detector.backbone, head.laterals, head.branches, head.fuse, head.upscale, head.score)
    ours = [layer for part in parts for layer in part.modules() if isinstance(layer, nn.Conv2d | nn.ConvTranspose2d)]
    theirs = list(_convolutions(onnx.load(path).graph))
    if [layer.weight.shape for layer in ours] != [weight.shape for weight, _ in theirs]:
        raise MediaError(f"{path} is not PP-OCRv6's small detector in floating point")
    for layer, (weight, bias) in zip(ours, theirs, strict=True):
        layer.load_state_dict({"weight": weight} | ({} if bias is None else {"bias": bias.flatten()}))


def _convolutions(graph: onnx.GraphProto) -> Iterator[tuple[Tensor, Tensor | None]]:
    """Yield each convolution's weights, and the constant that is added to its output if there is one."""
    stored = {tensor.name: tensor for tensor in graph.initializer}
    stored |= {node.output[0]: node.attribute[0].t for node in graph.node if node.op_type == "Constant"}
    values = {name: torch.tensor(numpy_helper.to_array(tensor)) for name, tensor in stored.items()}
    nodes = []
    for node in graph.node:
        if node.op_type == "Identity" and node.input[0] in values:
            values[node.output[0]] = values[node.input[0]]
        elif node.op_type not in ("Identity", "Constant"):
            nodes.append(node)
    for node, following in pairwise(nodes):
        if node.op_type.startswith("Conv"):
            yield values[node.input[1]], values.get(following.input[1]) if following.op_type == "Add" else None
