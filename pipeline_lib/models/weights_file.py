"""Reads weights from safetensors, a format that holds only numbers, so opening a file runs no code of its own."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file

from pipeline_lib.errors import MediaError

Weights = dict[str, NDArray[np.float32]]

BACKBONE = "detector.backbone."
"""The tensors that never change, so that any line head fits any regions model."""
WORDS_PARTS = (BACKBONE, "detector.lines.")
"""The tensors of the words stage. All others are the regions stage's."""


def read_weights(path: Path) -> Weights:
    """Return a file's tensors by name. Raises `MediaError` if it is not safetensors."""
    try:
        return {name: values.astype(np.float32) for name, values in load_file(path).items()}
    except (SafetensorError, TypeError) as error:  # numpy refuses a type that it lacks, such as bfloat16
        raise MediaError(f"{path.name} is not a readable safetensors file ({error})") from error
