"""Runs the networks in torch, in batches that shrink when the device runs out of memory."""

from collections.abc import Sequence
from typing import Any

import torch
from numpy.typing import NDArray

from pipeline_lib.models.batches import in_batches
from pipeline_lib.models.networks.assembly import Networks
from pipeline_lib.models.runtime import Maps, Program

BATCH = 16


class TorchEngine:
    """The engine of a GPU, and of training on any device."""

    def __init__(self, networks: Networks, device: str) -> None:
        self._networks, self._device, self.batch = networks.to(device), device, BATCH

    def run(self, program: Program, *inputs: NDArray[Any]) -> Sequence[Maps]:
        if program == "units":  # its rows are the nodes of one graph
            return self._run(program, inputs)
        (views,) = inputs
        outputs, fitted = in_batches(lambda batch: self._run(program, [batch]), views, self.batch)
        if fitted < self.batch:
            self.batch = fitted
            torch.cuda.empty_cache()  # what torch keeps in reserve, the recogniser and other workers cannot use
        return outputs

    @torch.inference_mode()
    def _run(self, program: Program, inputs: Sequence[NDArray[Any]]) -> list[Maps]:
        # By default cuDNN convolves in TF32, whose 10-bit fractions would make a result depend on the card.
        with torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
            outputs = getattr(self._networks, program)(*(torch.from_numpy(x).to(self._device) for x in inputs))
        return [maps.cpu().numpy() for maps in outputs]
