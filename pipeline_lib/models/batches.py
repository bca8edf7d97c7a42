"""Runs a network on rows in batches that are halved when the device runs out of memory, in either runtime."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

_EXHAUSTED = (
    "out of memory",  # torch's allocator, and CUDA itself
    "Failed to allocate memory",  # onnxruntime's arena
    "is smaller than requested bytes",  # that arena when it has a limit
    "_ALLOC_FAILED",  # cuBLAS, and cuDNN 8
    "_ALLOCATION_FAILED",  # cuDNN 9
)


def in_batches(
    run: Callable[[NDArray[Any]], Sequence[NDArray[Any]]], rows: NDArray[Any], size: int
) -> tuple[list[NDArray[Any]], int]:
    """Return each output for all the rows, and the batch size that fitted. If one row does not fit, that is raised."""
    parts, done = [], 0
    while done < len(rows):
        batch = rows[done : done + size]
        try:
            parts.append(run(batch))
            done += len(batch)
        except Exception as error:  # onnxruntime has no class for this error, and torch has one only for its allocator
            if len(batch) == 1 or not any(sign in str(error) for sign in _EXHAUSTED):
                raise
            size = len(batch) // 2
    return [np.concatenate(output) for output in zip(*parts, strict=True)], size
