"""Parts a text's ink into rows. Where descenders reach below the next row's ascenders, each letter goes to its own."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

Ink = NDArray[np.uint8]

# These are in sizes: the height of a line from ascender to descender.
ACCENT, TALLEST_ROW = 0.45, 1.5
"""A lower band of ink belongs to its neighbour, and a taller one may be several rows."""
LEAST_PITCH, SCRIPT_PITCH, SCRIPT_INDENT = 0.7, 1.15, 3
"""The middles of rows are at least the first apart. Up to the second, a few letters this far in are a sum's limits."""
TALLEST_LETTERS = 2.2
"""Two letters that touch are no taller. What is, such as a brace, ties its rows together."""


@dataclass(frozen=True, slots=True, eq=False)
class Row:
    top: int
    ink: Ink
    """Its own alone, across the whole text."""
    whole: bool = False
    """Whether it is several rows that cannot be parted, and so must not be cut across."""

    @property
    def bottom(self) -> int:
        return self.top + len(self.ink)


def runs(inked: NDArray[np.bool_]) -> list[list[int]]:
    """Return the start and the end of each."""
    ends: list[list[int]] = np.flatnonzero(np.diff(inked, prepend=False, append=False)).reshape(-1, 2).tolist()
    return ends


def components(ink: Ink) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.float64]]:
    """Return each pixel's piece, from 1, and each piece's x, y, width, height and area, and its centre."""
    _, labels, stats, centres = cv2.connectedComponentsWithStats(ink)
    return np.asarray(labels, np.int32), np.asarray(stats[1:], np.int32), np.asarray(centres[1:], np.float64)


def grown(ink: Ink, by: int) -> Ink:
    return np.asarray(cv2.dilate(ink, np.ones((2 * by + 1, 2 * by + 1), np.uint8)), np.uint8)


def find_rows(ink: Ink, size: float, *, printed: bool = True) -> list[Row]:
    """A pen's rows slant and its strokes run from one to the next, so only blank paper parts them."""
    rows = []
    for top, bottom in _bands(ink, size):
        band = Row(top, ink[top:bottom], whole=bottom - top > TALLEST_LETTERS * size)
        rows += _parted(band, size) if printed and bottom - top > TALLEST_ROW * size else [band]
    return rows


def _bands(ink: Ink, size: float) -> list[list[int]]:
    bands = runs(ink.max(axis=1) > 0)
    while len(bands) > 1 and (low := [at for at, (top, bottom) in enumerate(bands) if bottom - top < ACCENT * size]):
        at = low[0]
        if at == len(bands) - 1 or (at and bands[at][0] - bands[at - 1][1] < bands[at + 1][0] - bands[at][1]):
            at -= 1
        bands[at : at + 2] = [[bands[at][0], bands[at + 1][1]]]
    return bands


def _parted(band: Row, size: float) -> list[Row]:
    labels, stats, centres = components(band.ink)
    centres = centres[:, 1]
    middles = _middles(stats, centres, size, len(band.ink))
    if len(middles) < 2:
        return [Row(band.top, band.ink)]
    tops, heights = stats[:, 1:2], stats[:, 3:4]
    crossing = ((tops <= middles) & (middles < tops + heights)).sum(axis=1) > 1
    if (heights[crossing] > TALLEST_LETTERS * size).any():
        return [Row(band.top, band.ink, whole=True)]
    cuts = (middles[1:] + middles[:-1]) / 2
    owners = np.append(-1, np.searchsorted(cuts, centres))[labels]
    by_height = np.searchsorted(cuts, np.arange(len(labels)))[:, None]
    owners = np.where(np.append(False, crossing)[labels], by_height, owners)
    rows = []
    for at in range(len(middles)):
        if spans := runs((own := owners == at).any(axis=1)):
            rows.append(Row(band.top + spans[0][0], own[spans[0][0] : spans[-1][1]].view(np.uint8)))
    return rows


def _middles(stats: NDArray[np.integer], centres: NDArray[np.floating], size: float, height: int) -> NDArray[np.intp]:
    """Return the heights at which the letters' centres crowd, from the top."""
    letters = (stats[:, 3] > 0.3 * size) & (stats[:, 3] < TALLEST_ROW * size)
    lefts, widths, centres = stats[letters, 0], stats[letters, 2], centres[letters]
    counts = np.bincount(centres.astype(np.intp), widths, height).astype(float)
    crowd, found = cv2.GaussianBlur(counts[:, None], (1, 0), 0, sigmaY=size / 8).ravel(), dict[int, float]()
    left = np.where(counts > 0, crowd, 0)
    while left.max() > 0:
        middle = int(left.argmax())
        start = lefts[np.abs(centres - middle) < LEAST_PITCH * size / 2 + 1].min()
        if not any(
            abs(middle - at) < SCRIPT_PITCH * size
            and start > x + SCRIPT_INDENT * size
            and crowd[middle] < crowd[at] / 4
            for at, x in found.items()
        ):
            found[middle] = start
        left[np.abs(np.arange(height) - middle) < LEAST_PITCH * size] = 0
    return np.array(sorted(found), np.intp)
