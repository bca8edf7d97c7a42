"""The files of one segment of a vector index: a NumPy file for each column and, if it is large, a FAISS index."""

import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from index.listing import Listed
from index.vectors import searchers
from index.vectors.stored import COLUMNS, Vectors

QUANTISED_FROM = 4096
"""Rows. Fewer are scanned in about a millisecond."""


@dataclass(frozen=True)
class Segment(Listed):
    width: int
    quantised: bool

    @classmethod
    def write(cls, folder: Path, contents: Mapping[str, Vectors]) -> Self:
        vectors = Vectors.joined(list(contents.values()))
        sizes = {content: len(each) for content, each in contents.items()}
        segment = cls(secrets.token_hex(8), sizes, (), vectors.width, len(vectors) >= QUANTISED_FROM)
        for column in COLUMNS:
            np.save(segment._file(folder, f"{column}.npy"), getattr(vectors, column))
        if segment.quantised:
            segment._file(folder, "faiss").write_bytes(searchers.build(vectors))
        return segment

    def mapped(self, folder: Path) -> Vectors:
        """Map the columns into memory. They stay readable after their files are deleted."""
        paths = (self._file(folder, f"{column}.npy") for column in COLUMNS)
        return Vectors(*(np.load(path, mmap_mode="r").view(np.ndarray) for path in paths))

    def approximate(self, folder: Path) -> Any:
        """Read the IVF-PQ index, or return None if there is none."""
        return searchers.read(self._file(folder, "faiss")) if self.quantised else None

    def _file(self, folder: Path, ending: str) -> Path:
        return folder / f"{self.name}.{ending}"
