"""The one place that picks CPU or GPU."""

import ctypes
import os
from functools import cache
from importlib.util import find_spec

CPU, CUDA = "cpu", "cuda"
_DRIVER = "nvcuda.dll" if os.name == "nt" else "libcuda.so.1"


@cache
def device() -> str:
    """`CUDA` if torch is installed and sees a GPU. An empty ``CUDA_VISIBLE_DEVICES`` hides them all."""
    if os.environ.get("CUDA_VISIBLE_DEVICES") == "":
        return CPU
    try:
        ctypes.CDLL(_DRIVER)  # importing torch takes seconds, which a machine without the driver is spared
    except OSError:
        return CPU
    if find_spec("torch") is None:
        return CPU
    import torch

    return CUDA if torch.cuda.is_available() else CPU
