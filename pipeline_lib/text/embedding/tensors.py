"""A safetensors file, memory-mapped. Nine tenths of a multilingual model is its token table, which is never loaded."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

_TYPES = {"F32": "<f4", "F16": "<f2", "BF16": "<u2"}  # numpy lacks bfloat16, which is the upper half of a float32
_LENGTH_BYTES = 8
_WRAPPERS = ("bert.", "roberta.")


class Tensors:
    """The floating-point tensors of a file, by name."""

    def __init__(self, path: Path) -> None:
        data = np.memmap(path, mode="r").view(np.ndarray)
        start = _LENGTH_BYTES + int.from_bytes(data[:_LENGTH_BYTES].tobytes(), "little")
        self._arrays: dict[str, NDArray[Any]] = {}
        for name, entry in json.loads(data[_LENGTH_BYTES:start].tobytes()).items():
            if entry.get("dtype") in _TYPES:
                begin, end = entry["data_offsets"]
                values = data[start + begin : start + end].view(_TYPES[entry["dtype"]]).reshape(entry["shape"])
                self._arrays[name.partition(".")[2] if name.startswith(_WRAPPERS) else name] = values

    def read(self, name: str, rows: Any = slice(None)) -> Floats:
        """Return a tensor, or some of its rows."""
        values: NDArray[Any] = self._arrays[name][rows]
        if values.dtype == np.uint16:
            return (values.astype(np.uint32) << 16).view(np.float32)
        return values.astype(np.float32)
