"""Runs the networks in torch, in batches that shrink when the device runs out of memory."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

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
        (views,), parts, done = inputs, [], 0
        while done < len(views):
            batch = views[done : done + self.batch]
            try:
                parts.append(self._run(program, [batch]))
                done += len(batch)
            except torch.OutOfMemoryError:
                if len(batch) == 1:
                    raise
                self.batch = len(batch) // 2
        return [np.concatenate(maps) for maps in zip(*parts, strict=True)]

    @torch.inference_mode()
    def _run(self, program: Program, inputs: Sequence[NDArray[Any]]) -> list[Maps]:
        outputs = getattr(self._networks, program)(*(torch.from_numpy(x).to(self._device) for x in inputs))
        return [maps.cpu().numpy() for maps in outputs]
