"""Vectors as the library and the index keep them: a byte a dimension, which moves a cosine by about 0.0004."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load, save

from index.records import KINDS

Floats = NDArray[np.float32]
Rows = NDArray[np.intp]

WHOLE = "whole"
"""In place of a kind, for the vector of a whole page."""
KIND_CODES = {kind: code for code, kind in enumerate((*KINDS, WHOLE))}
_LEVELS = 127
_NUMBER_BITS = 32
_COMPARED_AT_ONCE = 256  # as floats, they fit in a core's cache
LAST_NUMBER = (1 << _NUMBER_BITS) - 1


def place(page: int | None, number: int) -> int:
    """Return a number that puts speech before pages, and passages in their order."""
    return (page or 0) << _NUMBER_BITS | number


def page_and_number(at: int) -> tuple[int | None, int]:
    page, number = divmod(at, 1 << _NUMBER_BITS)
    return page or None, number


@dataclass(frozen=True, slots=True, eq=False)
class Vectors:
    """Columns of one length. The rows of a content are in the order of their places."""

    places: NDArray[np.int64]
    kinds: NDArray[np.uint8]
    scales: Floats
    """What brings each row of `levels` to length 1."""
    levels: NDArray[np.int8]

    @classmethod
    def of(cls, passages: Sequence[tuple[int | None, int, str]], values: Floats) -> Self:
        """Store a vector for each page, number and kind."""
        places = np.array([place(page, number) for page, number, _ in passages], np.int64)
        kinds = np.array([KIND_CODES[kind] for _, _, kind in passages], np.uint8)
        peaks = np.abs(values).max(axis=1, keepdims=True, initial=np.finfo(np.float32).eps)
        levels = np.rint(values * (_LEVELS / peaks))
        scales = 1 / np.linalg.norm(levels, axis=1).clip(1)
        return cls(places, kinds, scales.astype(np.float32), levels.astype(np.int8))[np.argsort(places, kind="stable")]

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate([getattr(part, column) for part in parts]) for column in COLUMNS))

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """Raises `ValueError` for anything but what `to_bytes` gave."""
        try:
            columns: dict[str, Any] = load(data)
            return cls(**columns)
        except (SafetensorError, TypeError) as error:
            raise ValueError(f"these are not stored vectors: {error}") from error

    def to_bytes(self) -> bytes:
        return save({column: getattr(self, column) for column in COLUMNS})

    def __len__(self) -> int:
        return len(self.places)

    def __getitem__(self, rows: Rows | slice) -> Self:
        return type(self)(self.places[rows], self.kinds[rows], self.scales[rows], self.levels[rows])

    @property
    def width(self) -> int:
        return int(self.levels.shape[1])

    def values(self, rows: Rows | slice) -> Floats:
        values = self.levels[rows].astype(np.float32)
        values *= self.scales[rows, None]
        return values

    def similarities(self, rows: Rows, vector: Floats) -> Floats:
        products = np.empty(len(rows), np.float32)
        for start in range(0, len(rows), _COMPARED_AT_ONCE):
            batch = slice(start, start + _COMPARED_AT_ONCE)
            np.matmul(self.levels.take(rows[batch], axis=0).astype(np.float32), vector, out=products[batch])
        products *= self.scales.take(rows)
        return products


COLUMNS = tuple(field.name for field in fields(Vectors))
