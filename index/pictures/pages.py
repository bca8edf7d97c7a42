"""Describes a page: its keypoints, each with the sparse code of its edges and the signs of the residual."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from index.pictures.arrays import Box, Flags, Floats, Grey, inside
from index.pictures.codebook import PARTS, Codebook, Codes
from index.pictures.descriptors import telling_edges
from index.pictures.keypoints import Keypoints, find_keypoints, resized

PIXELS = 416_000
"""At which a page is described: 860 x 484 for a wide slide. Body text is then about as sharp as a camera leaves it."""
CANDIDATES, MOST_POINTS = 800, 520
"""Keypoints that are described, and that are kept."""
PENALTY, ATOMS_IN_USE = 0.9, 2
"""A high penalty admits a second atom only where a descriptor lies between two, which keeps histograms short."""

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


def describe(grey: Grey, codebook: Codebook, hidden: Iterable[Box] = ()) -> PageCodes:
    """Describe a page, except for the ``hidden`` boxes, such as those that show a person."""
    return encode_page(*page_edges(grey, hidden), codebook)


def page_edges(grey: Grey, hidden: Iterable[Box] = ()) -> tuple[Keypoints, Floats]:
    return telling_edges(find_keypoints(resized(grey, (PIXELS / grey.size) ** 0.5), CANDIDATES, hidden), MOST_POINTS)


def encode_page(keypoints: Keypoints, descriptors: Floats, codebook: Codebook) -> PageCodes:
    codes = codebook.encode(codebook.parts(descriptors), PENALTY, ATOMS_IN_USE)
    points = np.zeros(len(descriptors), POINT)
    points["place"] = np.rint((keypoints.places / keypoints.extent).clip(0, 1) * PLACE_STEPS)
    for name, values in (("size", keypoints.sizes), ("strength", keypoints.strengths)):
        points[name] = np.rint(np.log2(values) * LOG_STEPS).clip(0, 255)
    points["atoms"] = codes.atoms
    points["weights"] = np.rint(255 * codes.weights / np.maximum(codes.weights[..., :1], 1e-9))
    points["weights"][..., 0] = 255
    points["residuals"] = codes.residuals
    return PageCodes(keypoints.extent, points)


def codes_of(points: Points) -> Codes:
    return Codes(points["atoms"].astype(np.intp), points["weights"].astype(np.float32), points["residuals"].copy())


def measure_of(points: Points, name: str) -> Floats:
    """Return the points' ``size`` or ``strength``."""
    return np.asarray(np.exp2(points[name] / np.float32(LOG_STEPS)), np.float32)
