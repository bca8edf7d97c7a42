"""A page's codes as they are stored. Indexing them needs no image library."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from index.pictures.arrays import Box, Flags, Floats, inside
from index.pictures.codebook import PARTS, Codes

ATOMS_IN_USE = 2
"""For each part of a keypoint's descriptor."""

POINT = np.dtype(
    [
        ("place", "<u2", 2),
        ("size", "u1"),
        ("strength", "u1"),
        ("atoms", "<u2", (PARTS, ATOMS_IN_USE)),
        ("weights", "u1", (PARTS, ATOMS_IN_USE)),
        ("residuals", "<u4", (PARTS, ATOMS_IN_USE)),
    ]
)
Points = NDArray[np.void]
PLACE_STEPS = 65_535
"""Across the page."""
LOG_STEPS = 24
"""To a doubling of a size or a strength."""
_EXTENT = np.dtype(("<u4", 2))


@dataclass(frozen=True, slots=True, eq=False)
class PageCodes:
    """All that picture search keeps of a page. It does not depend on the page's regions."""

    extent: tuple[int, int]
    """The width and height at which it was described."""
    points: Points

    @staticmethod
    def from_bytes(stored: bytes) -> PageCodes:
        """Read what `to_bytes` gave. Raises `ValueError` if it is cut short."""
        width, height = np.frombuffer(stored, _EXTENT, 1)[0].tolist()
        return PageCodes((width, height), np.frombuffer(stored, POINT, offset=_EXTENT.itemsize))

    def to_bytes(self) -> bytes:
        return np.array(self.extent, _EXTENT.base).tobytes() + self.points.tobytes()

    def places(self) -> Floats:
        """Return x and y in 0..1."""
        return np.asarray(self.points["place"] / np.float32(PLACE_STEPS), np.float32)

    def within(self, box: Box) -> Flags:
        return inside(self.places(), np.array([box], np.float32))[:, 0]

    def without(self, boxes: Iterable[Box]) -> PageCodes:
        """Leave out what lies in some boxes that were not known when the page was described."""
        covered = inside(self.places(), np.array(list(boxes), np.float32).reshape(-1, 4))
        return PageCodes(self.extent, self.points[~covered.any(axis=1)])


def codes_of(points: Points) -> Codes:
    return Codes(points["atoms"].astype(np.intp), points["weights"].astype(np.float32), points["residuals"].copy())


def measure_of(points: Points, name: str) -> Floats:
    """Return the points' ``size`` or ``strength``."""
    return np.asarray(np.exp2(points[name] / np.float32(LOG_STEPS)), np.float32)
