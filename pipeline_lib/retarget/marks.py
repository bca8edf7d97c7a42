"""Finds the ink that lies outside a page's regions, and says by its shape what each piece is."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeline_lib.raster import Pixels, shrink
from pipeline_lib.regions.geometry import Rect

VIEW = 640
"""Pixels along the longer side of the view in which ink is sought. The lengths below are in these."""
EDGE = 30
"""Levels between neighbours, in any colour, that make an edge."""
SPECK, SMALL, THIN, RIM = 4, 18, 5, 9
"""The longer side of noise and of a bullet or a letter, the thickness of a rule, and of a frame with its shadow."""
BAND = 0.975
"""Of the width: a level edge this long is the template's, and must not tie together all that touches it."""
BUSY = 0.2
"""What runs off the page is the template's art, unless edges fill this much of it, as in a photograph."""
CLOSED, PLAIN = 0.9, 0.85
"""A frame encloses this much of its box, and has this much of its ink on its rim or in level lines."""
MOST_MARKS, MOST_ART = 400, 0.08
"""A page with more marks, or with art on more of it, lies on a picture or has regions that missed most of it."""


class Shape(Enum):
    DOT = auto()
    """A bullet, a letter or a dash."""
    RULE = auto()
    FRAME = auto()
    DRAWING = auto()


@dataclass(frozen=True, slots=True, eq=False)
class Mark:
    """One connected piece, in the page's pixels. ``rect`` and ``points`` have only what lies outside the regions."""

    shape: Shape
    rect: Rect
    points: NDArray[np.float64]
    holds: tuple[int, ...]
    """The regions that it encloses."""

    def distance(self, rect: Rect) -> float:
        outside = np.maximum((rect.x0, rect.y0) - self.points, self.points - (rect.x1, rect.y1))
        return float(outside.max(axis=1).min())

    @property
    def ends(self) -> list[Rect]:
        """Its first and last points along its longer side."""
        along = self.points[:, int(self.rect.height > self.rect.width)]
        return [Rect(*self.points[at].tolist() * 2) for at in (along.argmin(), along.argmax())]


def find_marks(pixels: Pixels, rects: Sequence[Rect]) -> list[Mark] | None:
    """Return None if there is too much to make sense of."""
    step = max(pixels.shape[:2]) / VIEW
    edges, inside = _edges(pixels, step), [rect.times(1 / step) for rect in rects]
    outside = edges.copy()
    for rect in inside:
        outside[rect.grown(2, 2).window()] = 0
    art, bands = cv2.countNonZero(outside), edges.mean(axis=1) > BAND
    edges[bands] = outside[bands] = 0
    count, labels, stats, _ = cv2.connectedComponentsWithStats(edges)
    found = np.flatnonzero(
        (np.bincount(labels[outside > 0], minlength=count) >= SPECK) & (stats[:, 2:4].max(1) > SPECK)
    )
    if len(found) > MOST_MARKS:
        return None
    marks = []
    for label in found.tolist():
        x, y, width, height, area = stats[label].tolist()
        box = Rect(x, y, x + width, y + height)
        whole = (labels[box.window()] == label).view(np.uint8)
        own, body = whole & outside[box.window()], _filled(whole)
        holds = tuple(at for at, rect in enumerate(inside) if _encloses(body, rect.moved(-x, -y)))
        bleeds = min(x, y, edges.shape[1] - box.x1, edges.shape[0] - box.y1) < 2
        if not bleeds or (not holds and area > BUSY * box.area and min(width, height) > 2 * SMALL):
            points = (np.argwhere(own)[:, ::-1] + (x + 0.5, y + 0.5)) * step
            rect = Rect(*points.min(axis=0).tolist(), *points.max(axis=0).tolist()).grown(step / 2, step / 2)
            marks.append(Mark(_shape(own, body, rect.times(1 / step), bool(holds)), rect, points, holds))
            art -= len(points)
    return marks if art < MOST_ART * edges.size else None


def _edges(pixels: Pixels, step: float) -> Pixels:
    view = shrink(pixels, *(max(round(side / step), 1) for side in pixels.shape[1::-1]))
    blue, green, red = cv2.split(cv2.morphologyEx(view, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)))
    return (cv2.max(cv2.max(blue, green), red) > EDGE).view(np.uint8)


def _filled(outline: Pixels) -> Pixels:
    contours = cv2.findContours(outline, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    return np.asarray(cv2.drawContours(outline.copy(), contours, -1, (1,), cv2.FILLED), np.uint8)


def _encloses(body: Pixels, rect: Rect) -> bool:
    box = Rect(0, 0, body.shape[1], body.shape[0])
    return rect.area < CLOSED * box.area and rect.mostly_in(box) and body[rect.window()].sum() > 0.7 * rect.area


def _shape(own: Pixels, body: Pixels, rect: Rect, holds: bool) -> Shape:
    if max(rect.width, rect.height) < SMALL:
        return Shape.DOT
    if min(rect.width, rect.height) <= THIN:
        return Shape.RULE
    inner = own[RIM:-RIM, RIM:-RIM]
    stray = inner.sum(where=inner.sum(axis=1, keepdims=True) < inner.shape[1] / 2)
    return Shape.FRAME if holds and body.mean() > CLOSED and stray < (1 - PLAIN) * own.sum() else Shape.DRAWING
