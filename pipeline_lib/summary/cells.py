"""The grid of cells over a look, on which changes are judged, and boxes on that grid."""

from collections.abc import Iterator

import cv2
import numpy as np
from numpy.typing import NDArray

Cells = NDArray[np.bool_]
"""One flag for each cell of the grid over a look."""
Times = NDArray[np.float64]
"""A moment for each cell."""
Window = tuple[slice, slice]
Edges = NDArray[np.float64]
"""``x0, y0, x1, y1`` in the pixels of a look."""

CELL = 6  # pixels of a look; about one letter of a slide's body text
MIN_CELLS = 4  # a short word
THICK = 4  # cells
JOIN = 2  # cells across which letters join into words and lines


def count(pixels: NDArray[np.bool_], side: int = CELL) -> NDArray[np.int16]:
    """Count the flagged pixels of each cell, which has ``side`` of them each way."""
    sums = cv2.integral(pixels.view(np.uint8))[::side, ::side].astype(np.int16)
    return np.asarray(sums[1:, 1:] - sums[:-1, 1:] - sums[1:, :-1] + sums[:-1, :-1])


def pixels_of(cells: Cells) -> NDArray[np.bool_]:
    """Flag every pixel of the flagged cells."""
    return cells.repeat(CELL, axis=1).repeat(CELL, axis=0)


def widen(cells: Cells, by: int) -> Cells:
    """Add the cells within a given distance."""
    return np.asarray(cv2.dilate(cells.view(np.uint8), np.ones((2 * by + 1,) * 2, np.uint8))).view(np.bool_)


def thick(cells: Cells) -> Cells:
    """Return the cells in or beside a patch that is too thick to be a line of bold type."""
    core = cv2.morphologyEx(cells.view(np.uint8), cv2.MORPH_OPEN, np.ones((THICK, THICK), np.uint8))
    return widen(np.asarray(core).view(np.bool_), THICK - 1) & widen(cells, 1)


def into_lines(cells: Cells) -> Cells:
    """Fill the gaps between letters and words."""
    joined = cv2.morphologyEx(cells.view(np.uint8), cv2.MORPH_CLOSE, np.ones((1, 2 * JOIN + 1), np.uint8))
    return np.asarray(joined).view(np.bool_)


def patches(cells: Cells) -> Iterator[tuple[Window, Cells]]:
    """Yield the window around each connected patch, and which cells of that window belong to it."""
    if cells.any():
        _, labels, boxes, _ = cv2.connectedComponentsWithStats(cells.view(np.uint8))
        for label, (x, y, width, height, _) in enumerate(boxes[1:].tolist(), 1):
            window = np.s_[y : y + height, x : x + width]
            yield window, labels[window] == label


def under(box: Edges, side: int = CELL) -> Window:
    """Index the cells that a box touches, or with a side of 1 its pixels."""
    x0, y0, x1, y1 = [round(edge) if edge > 0 else 0 for edge in box.tolist()]
    return slice(y0 // side, -(-y1 // side)), slice(x0 // side, -(-x1 // side))


def around(window: Window) -> Edges:
    """Return the box of a window of cells."""
    rows, columns = window
    return np.array([columns.start, rows.start, columns.stop, rows.stop], np.float64) * CELL
