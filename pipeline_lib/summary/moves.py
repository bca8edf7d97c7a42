"""A move is a 3 x 3 matrix from the pixels of one look to those of another. This module applies them."""

from typing import TypeVar

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeline_lib.media.video_frames import brightness
from pipeline_lib.raster import Pixels
from pipeline_lib.summary.cells import CELL, Cells, Edges
from pipeline_lib.summary.looks import Look, Picture, reduced

Move = NDArray[np.float64]
Value = TypeVar("Value", np.float64, np.uint8)

STILL: Move = np.eye(3)


def between(first: Move, second: Move) -> Move:
    """Given two moves from one origin, return the move from the first's end to the second's."""
    return STILL if first is second else np.asarray(second @ np.linalg.inv(first), np.float64)


def shifting(right: float, down: float) -> Move:
    """Return the move that only shifts."""
    return np.array([[1, 0, right], [0, 1, down], [0, 0, 1]], np.float64)


def enlarging(across: float, down: float) -> Move:
    """Return the move that resizes a picture. A pixel's centre is half a pixel from its corner."""
    return np.array([[across, 0, (across - 1) / 2], [0, down, (down - 1) / 2], [0, 0, 1]])


def rescaled(move: Move, across: float, down: float) -> Move:
    """Return the same move for pictures that are larger by two factors."""
    return enlarging(across, down) @ move @ enlarging(1 / across, 1 / down)


def reach(move: Move, size: tuple[int, int]) -> float:
    """Return how far a move takes a corner of a picture, across or down."""
    return 0.0 if move is STILL else float(np.abs((move - STILL) @ [[0, size[0]], [0, size[1]], [1, 1]]).max())


def moved_box(box: Edges, move: Move) -> Edges:
    """Move a box by its centre and scale it, so that a slight turn does not make it grow."""
    x, y, _ = move @ ((box[0] + box[2]) / 2, (box[1] + box[3]) / 2, 1)
    across, down = (box[2:] - box[:2]) * np.hypot(move[0, 0], move[1, 0]) / 2
    return np.array([x - across, y - down, x + across, y + down])


def moved_values(values: NDArray[Value], move: Move, outside: float) -> NDArray[Value]:
    """Move a number for each cell."""
    if move is STILL:
        return values
    matrix, size = rescaled(move, 1 / CELL, 1 / CELL)[:2], values.shape[::-1]
    return np.asarray(cv2.warpAffine(values, matrix, size, flags=cv2.INTER_NEAREST, borderValue=(outside,)))


def moved_cells(cells: Cells, move: Move) -> Cells:
    """Move a flag for each cell. Those that come from outside are not set."""
    return moved_values(cells.view(np.uint8), move, 0).view(np.bool_)


def spread(cells: Cells, move: Move, shape: tuple[int, ...], share: float = 0.9) -> Cells:
    """Move flags onto a grid of another shape, setting the cells that lie by more than a share in flagged ones."""
    matrix = rescaled(move, 1 / CELL, 1 / CELL)[:2]
    return np.asarray(cv2.warpAffine(cells.astype(np.float32), matrix, shape[::-1]) > share)


def moved_grey(grey: Pixels, move: Move, onto: Pixels) -> Pixels:
    """Move a picture onto a copy of another, which shows wherever the first does not reach."""
    size = onto.shape[1], onto.shape[0]
    return np.asarray(cv2.warpAffine(grey, move[:2], size, onto.copy(), borderMode=cv2.BORDER_TRANSPARENT), np.uint8)


def seen_after(look: Look, move: Move, onto: Picture) -> Picture:
    """Return a look as it would be after a move. The frame itself is moved: thin type does not survive it otherwise."""
    (width, height), grey = onto.size, brightness(look.frame)
    if grey.shape[1] >= 4 * width:
        grey = reduced(grey, (2 * width, 2 * height)).grey
    matrix = rescaled(move, grey.shape[1] / width, grey.shape[0] / height)[:2]
    large = cv2.warpAffine(grey, matrix, grey.shape[::-1], borderMode=cv2.BORDER_REPLICATE)
    small = reduced(np.asarray(large, np.uint8), onto.size).grey
    reached = cv2.warpAffine(np.ones_like(small), move[:2], onto.size, flags=cv2.INTER_NEAREST)
    inside = cv2.erode(reached, np.ones((3, 3), np.uint8))
    return Picture(np.where(inside, small, onto.grey))
