"""Joins the components of each scale by a morphological closing of that scale's size.

Letters become lines, dashes become curves, and dots become clouds.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeline_lib.raster import Pixels
from pipeline_lib.regions.cleaning import WORKING_PIXELS
from pipeline_lib.regions.sides import Sides, Values
from pipeline_lib.regions.strokes import Components, straight_runs

STEP = 2
"""Closing is done on a picture this many times smaller than the working one."""
STROKES_ACROSS, STROKES_DOWN = 8, 3
"""The closing's size in stroke widths: wider than the space between words, lower than that between lines."""
WIDEST = 24
"""Pixels. Solid shapes have strokes so wide that they would otherwise join across a column's gutter."""
RULE = 21
"""A horizontal or vertical run of this many pixels is ruled, not drawn or written."""
CROSSING = 0.7
"""A rule of a table's lattice is at least this share of its length: merged cells interrupt it."""
RIM = 0.12
"""A frame's ink keeps within this share of its shorter side from its bounds, even if it is slightly askew."""
MOST_SHAPES = 150
"""For each working page's worth of pixels. Beyond the largest of them, shapes are only texture."""
SHAPE_MEASURES = 6


@dataclass(frozen=True, slots=True)
class Shapes:
    """Patches of ink that hang together and lie in no line of text, as parallel arrays."""

    sides: Sides
    measures: Values
    """The pixels of ink; the shares of them that are in no horizontal or vertical rule, that are only the edge between
    two colours of paper, and that lie well inside the rectangle; their mean contrast with the paper; and into how many
    cells rules divide the shape, or 0 if they are too few for a table."""
    scale: NDArray[np.intp]
    """The cluster of each one's largest component."""


def close_scales(parts: Components, scales: NDArray[np.intp], chosen: NDArray[np.bool_]) -> Pixels:
    """The union of every scale's closing of the chosen components, `STEP` times smaller."""
    closed = parts.mask(chosen, STEP)
    for scale in np.unique(scales[chosen]):
        stroke = float(np.median(parts.stroke[scales == scale]))
        size = [round(min(count * stroke, WIDEST) / STEP) | 1 for count in (STROKES_ACROSS, STROKES_DOWN)]
        kernel = cv2.getStructuringElement(cv2.MORPH_RECT, size)
        ink = parts.mask(chosen & (scales == scale), STEP)
        closed |= cv2.morphologyEx(ink, cv2.MORPH_CLOSE, kernel, borderValue=0).astype(np.uint8, copy=False)
    return closed


def find_shapes(parts: Components, scales: NDArray[np.intp], chosen: NDArray[np.bool_], closed: Pixels) -> Shapes:
    """Measure each connected patch of the chosen components' closing. The largest come first."""
    count, labels = cv2.connectedComponents(closed, connectivity=8)
    drawn = chosen[parts.member]
    points = parts.points[drawn]
    ys, xs = np.divmod(points, parts.shape[1])
    patch = np.asarray(labels, np.intp)[
        np.minimum(ys // STEP, closed.shape[0] - 1), np.minimum(xs // STEP, closed.shape[1] - 1)
    ]
    rules = straight_runs(parts.mask(chosen), RULE, RULE)
    ruled = rules.ravel()[points]
    ink, curved = np.bincount(patch, minlength=count), np.bincount(patch, 1 - ruled, count)

    home = np.zeros(len(chosen), np.intp)
    home[parts.member[drawn]] = patch
    low, high = np.full((count, 2), max(parts.shape), np.int32), np.zeros((count, 2), np.int32)
    np.minimum.at(low, home[chosen], parts.sides[chosen, :2])
    np.maximum.at(high, home[chosen], parts.sides[chosen, 2:])
    depth = np.minimum.reduce([xs - low[patch, 0], ys - low[patch, 1], high[patch, 0] - xs, high[patch, 1] - ys])
    inner = np.bincount(patch, depth > RIM * (high - low).min(axis=1)[patch] + STEP, count)
    edge = np.bincount(home[chosen], parts.edge[chosen], count)
    contrast = np.bincount(home[chosen], (parts.contrast * parts.ink)[chosen], count) / np.maximum(ink, 1)
    by_ink = np.flatnonzero(chosen)[np.argsort(parts.ink[chosen], kind="stable")]
    scale = dict(zip(home[by_ink].tolist(), scales[by_ink].tolist(), strict=True))

    limit = MOST_SHAPES * math.ceil(parts.shape[0] * parts.shape[1] / WORKING_PIXELS)
    largest = [at for at in np.argsort(-ink, kind="stable")[:limit] if ink[at]]
    sides = np.hstack([low, high])[largest]
    cells = [
        _count_cells(rules[y0:y1, x0:x1]) if ink[at] - curved[at] > 2 * (x1 - x0 + y1 - y0) else 0
        for at, (x0, y0, x1, y1) in zip(largest, sides.tolist(), strict=True)
    ]
    shares = np.stack([curved, edge, inner], axis=1)[largest] / ink[largest, None]
    measures = np.column_stack([ink[largest], shares, contrast[largest], cells])
    return Shapes(sides.astype(np.float64), measures, np.array([scale[at] for at in largest], np.intp))


def _count_cells(rules: Pixels) -> int:
    spaces = []
    for axis in (0, 1):
        crossing = np.flatnonzero(rules.mean(axis=axis) > CROSSING)
        spaces.append(int(np.count_nonzero(np.diff(crossing, prepend=0, append=rules.shape[1 - axis]) > RULE / 2)))
    columns, rows = spaces
    return columns * rows if rows > 1 and columns * rows > 3 else 0
