"""Finds the content instances where the canvas has changed: the detector's lines, and the ink that is in none."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeline_lib.models.classes import STRIDE
from pipeline_lib.summary.cells import CELL, Cells, Edges, around, into_lines, patches, pixels_of, under, widen
from pipeline_lib.summary.looks import Picture

SCALE = 2 / 3  # of a look, for the detector. It halves the cost, and type too small for it is followed as plain ink
LINE_PIXEL, UNCLIP = 0.3, 1.6  # the probability of a line's core, and the ratio by which training shrank the line
CONTEXT = 3  # cells that the detector sees around a change
LEAST_CELLS = 6  # less ink than this is not worth its time
TALLEST = 0.15  # share of the height, for a line
PIECE = (5, 16)  # rows and columns of cells; other ink is cut up, so that a frame's box does not hold what it frames
APPEARANCE = (32, 4)  # the columns and rows of an instance's appearance


@dataclass(frozen=True, eq=False)
class Instance:
    """A line of text or a piece of a drawing."""

    box: Edges
    appearance: NDArray[np.float32] | None = None
    """A unit vector, for a line."""


def find_lines(picture: Picture, area: Cells) -> list[Instance]:
    """Run the detector over some cells of a picture."""
    inked = area & picture.marked
    if inked.sum() < LEAST_CELLS:
        return []
    x, y, width, height = (CELL * side for side in cv2.boundingRect(widen(inked, CONTEXT).view(np.uint8)))
    cores = _probability(picture.grey[y : y + height, x : x + width]) > LINE_PIXEL
    lines = []
    for (rows, columns), own in patches(cores):
        reach = UNCLIP * own.size / sum(own.shape) / 2
        loose = np.array([columns.start - 2 * reach, rows.start - reach, columns.stop + 2 * reach, rows.stop + reach])
        box = _tightened(picture.inked, loose / SCALE + (x, y, x, y))
        if box is not None and _is_line(box, picture) and inked[under(box)].any():
            lines.append(Instance(box, _appearance(picture, box)))
    return lines


def find_pieces(picture: Picture, area: Cells) -> Iterator[Instance]:
    """Yield the ink in some cells, in pieces."""
    inked = picture.inked & pixels_of(area)
    for (rows, columns), own in patches(into_lines(area & picture.marked)):
        for top in range(0, own.shape[0], PIECE[0]):
            for left in range(0, own.shape[1], PIECE[1]):
                part = own[top : top + PIECE[0], left : left + PIECE[1]]
                y, x = rows.start + top, columns.start + left
                whole = around(np.s_[y : y + part.shape[0], x : x + part.shape[1]])
                right, down, width, height = cv2.boundingRect((inked[under(whole, 1)] & pixels_of(part)).view(np.uint8))
                if width:
                    yield Instance(whole[[0, 1, 0, 1]] + (right, down, right + width, down + height))


def _probability(grey: NDArray[np.uint8]) -> NDArray[np.float32]:
    # Importing onnxruntime takes longer than reading a short clip that shows nothing.
    from pipeline_lib.models.files import BUNDLED
    from pipeline_lib.models.runtime import engine
    from pipeline_lib.models.views import run_tiled

    small = cv2.resize(grey, None, fx=SCALE, fy=SCALE, interpolation=cv2.INTER_AREA)
    height, width = small.shape
    padded = cv2.copyMakeBorder(small, 0, -height % STRIDE, 0, -width % STRIDE, cv2.BORDER_REPLICATE)
    view = np.asarray(cv2.cvtColor(padded, cv2.COLOR_GRAY2BGR), np.uint8)
    return np.asarray(run_tiled(engine(BUNDLED), "lines", [view])[0][0][0, :height, :width])


def _tightened(inked: NDArray[np.bool_], box: Edges) -> Edges | None:
    rows, columns = under(box, 1)
    x, y, width, height = cv2.boundingRect(np.ascontiguousarray(inked[rows, columns]).view(np.uint8))
    if min(width, height) < 2:
        return None
    return np.array([x, y, x + width, y + height], np.float64) + (columns.start, rows.start) * 2


def _is_line(box: Edges, picture: Picture) -> bool:
    """The detector also answers to a photograph's texture."""
    width, height = box[2:] - box[:2]
    return bool(width > 2 * height and height < TALLEST * len(picture.grey))


def _appearance(picture: Picture, box: Edges) -> NDArray[np.float32]:
    """Describe a line by where its ink is. Each row's mean is left out, since all lines of one font share it."""
    coarse = cv2.resize(picture.contrast[under(box, 1)].astype(np.float32), APPEARANCE, interpolation=cv2.INTER_AREA)
    vector = (coarse - coarse.mean(axis=1, keepdims=True)).ravel()
    return np.asarray(vector / max(float(np.linalg.norm(vector)), 1.0), np.float32)
