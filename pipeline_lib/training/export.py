"""Exports the networks' programs as ONNX graphs without weights. Run it after any change to their code.

python -m pipeline_lib.training.export
"""

import io
from pathlib import Path

import onnx
import torch
from onnx.external_data_helper import set_external_data
from torch import Tensor, nn

from pipeline_lib.models.classes import EDGE_FEATURES, NEIGHBOURS, NODE_FEATURES
from pipeline_lib.models.networks.assembly import Networks
from pipeline_lib.models.runtime import GRAPHS, Program

OPSET = 20
_PREFIX = "networks."


class _Runner(nn.Module):
    def __init__(self, program: Program) -> None:
        super().__init__()
        self.networks, self.program = Networks(), program
        for values in self.networks.state_dict().values():
            values.copy_(torch.rand(values.shape))  # the exporter would store equal tensors once, under one name

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        return tuple(getattr(self.networks, self.program)(*inputs))


def export(folder: Path) -> None:
    """Write each program's graph, and beside it the names of the weights that it takes."""
    views = {"views": torch.zeros(2, 64, 96, 3, dtype=torch.uint8)}
    graph = {
        "nodes": torch.zeros(3, NODE_FEATURES),
        "edges": torch.zeros(3, NEIGHBOURS, EDGE_FEATURES),
        "neighbours": torch.zeros(3, NEIGHBOURS, dtype=torch.int64),
    }
    programs: dict[Program, dict[str, Tensor]] = {"page": views, "lines": views, "features": views, "units": graph}
    for program, inputs in programs.items():
        model, names = _trace(program, inputs), []
        _fold_padding(model.graph)
        for tensor in model.graph.initializer:
            tensor.name = tensor.name.removeprefix(_PREFIX)
            set_external_data(tensor, "weights")
            tensor.ClearField("raw_data")
            names.append(tensor.name)
        for node in model.graph.node:
            node.input[:] = [name.removeprefix(_PREFIX) for name in node.input]
        (folder / f"{program}.onnx").write_bytes(model.SerializeToString())
        (folder / f"{program}.txt").write_text("".join(f"{name}\n" for name in names))


def _fold_padding(graph: onnx.GraphProto) -> None:
    """Let the stem's layers pad for themselves, at their far sides, which torch cannot express.

    The padded maps are never negative, so the zeros that the maximum now leaves out could not have won it.
    """
    pads = [node for node in graph.node if node.op_type == "Pad" and "/stem/" in node.name]
    sources = {pad.output[0]: pad.input[0] for pad in pads}
    for node in graph.node:
        if node.input and node.input[0] in sources:
            node.input[0] = sources[node.input[0]]
            next(attribute for attribute in node.attribute if attribute.name == "pads").ints[:] = (0, 0, 1, 1)
    for pad in pads:
        graph.node.remove(pad)


def _trace(program: Program, inputs: dict[str, Tensor]) -> onnx.ModelProto:
    file, axes = io.BytesIO(), {0: "count"} if program == "units" else {0: "count", 1: "height", 2: "width"}
    torch.onnx.export(
        _Runner(program).eval(),
        tuple(inputs.values()),
        file,  # type: ignore[arg-type]
        input_names=list(inputs),
        dynamic_axes=dict.fromkeys(inputs, axes),
        opset_version=OPSET,
        do_constant_folding=False,  # folding would merge weights under new names; onnxruntime folds them as it loads
        dynamo=False,
    )
    return onnx.load_from_string(file.getvalue())


if __name__ == "__main__":
    export(GRAPHS)
