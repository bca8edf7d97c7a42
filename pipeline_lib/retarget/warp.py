"""The grid warp: each column and each row takes its own length, so straight edges of the grid stay straight.

Text, formulas and people lie in rigid columns and rows, which share one scale, so they keep their proportions.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pipeline_lib.models.runtime import Maps
from pipeline_lib.raster import Pixels, shrink
from pipeline_lib.records import Box
from pipeline_lib.regions.geometry import Rect
from pipeline_lib.retarget.glance import coverage
from pipeline_lib.retarget.importance import Importance
from pipeline_lib.retarget.layouts import Colour, Piece, Size, filled, rim_colour, scaled
from pipeline_lib.retarget.strips import Profile, Strips, Values

PICTURE_FLOOR, PICTURE_STRETCH = 0.3, 1.5
PAGE_FLOOR, PAGE_STRETCH = 0.25, 2.0
"""The least and the greatest factor of a strip. A page's empty ground shows no distortion, so it gives more."""
SCALES = 5
"""Tried between the one that shows all of a picture and the one that fills the result."""
WHOLENESS = (0.85, 1.35)
"""The power of the share of content kept, against the first power of its size, when columns go and when rows do.
Subjects stand side by side, so lost columns cost one of them at worst, and lost rows cost each its head or its feet."""
HEADROOM = 0.1
"""Of the height: how far above its body a head may be."""
PRESENT = 0.6
"""A row with a cell of this importance holds part of a subject, however thin."""
FIRM_SUBJECT, FIRM_FACE = 0.7, 0.04
"""A strip keeps its proportions if it has a cell of this importance, or with this chance of being a face."""
FACE_WEIGHT = 1.0
"""Of a column that surely holds a face, beside the one that holds the most of the subjects."""
_EDGE, _BUSY, _PROFILE = 14, 0.02, 240  # grey levels of an edge; the share of a strip that makes it busy; samples

_Axis = tuple[Values, Values]
"""Places in the source, and where they go."""


@dataclass(frozen=True, slots=True)
class Warp:
    size: Size
    scale: float
    """Of what is rigid."""
    columns: _Axis
    rows: _Axis
    ground: Colour
    """Of the room that the picture leaves empty."""

    @property
    def pieces(self) -> list[Piece]:
        columns, rows = (list(pairwise(np.transpose(axis).tolist())) for axis in (self.columns, self.rows))
        return [
            Piece(Rect(x0, y0, x1, y1), Rect(left, top, right, bottom))
            for (y0, top), (y1, bottom) in rows
            for (x0, left), (x1, right) in columns
        ]

    def paint(self, pixels: Pixels) -> Pixels:
        scale = min(self.scale, 1)
        source, result = scaled(pixels, scale) if scale < 1 else pixels, filled(self.size, self.ground)
        (across, xs), (down, ys) = (_samples(axis, scale) for axis in (self.columns, self.rows))
        source, xs, ys = _remappable(source, xs, ys)
        way = cv2.INTER_CUBIC if self.scale > 1 else cv2.INTER_LINEAR
        result[down, across] = cv2.remap(source, *np.meshgrid(xs, ys), way, borderMode=cv2.BORDER_REPLICATE)
        return result


def warp_picture(
    pixels: Pixels, size: Size, importance: Importance, rigid: Sequence[Rect], firm: Sequence[Box] = ()
) -> Warp:
    """Squeeze and crop what matters least, at the scale that keeps the most. What is ``firm`` may only be cropped."""
    lettered = coverage(np.reshape(firm, (-1, 4)), importance.cells.shape).any(axis=0)
    firmness = np.max([importance.cells / FIRM_SUBJECT, importance.faces / FIRM_FACE, lettered], axis=0).astype(float)
    both = _strips(pixels, [_across(importance, firmness), _down(importance, firmness)], rigid)
    limits = [room / each.edges[-1] for room, each in zip(size, both, strict=True)]
    tight = int(limits[1] < limits[0])
    largest = min(max(limits), size[tight] / max(both[tight].shortest(PICTURE_FLOOR), 1e-9))
    choices = []
    for scale in np.geomspace(min(limits), largest, SCALES).tolist():
        factors, kept = both[tight].squeezed(size[tight] / scale, PICTURE_FLOOR, crop=True)
        choices.append((scale * max(kept, 0) ** WHOLENESS[tight], scale, factors))
    _, scale, factors = max(choices, key=lambda choice: choice[0])
    loose = both[1 - tight].stretched(size[1 - tight] / scale, PICTURE_STRETCH)
    return _warp(pixels, size, scale, both, [loose, factors] if tight else [factors, loose])


def warp_page(pixels: Pixels, size: Size, rigid: Sequence[Rect]) -> Warp:
    """Crop nothing, and take the room from between the regions, first where there is no ink."""
    grey = cv2.cvtColor(shrink(pixels, _PROFILE, _PROFILE), cv2.COLOR_BGR2GRAY)
    busy = [(cv2.absdiff(each[:, 1:], each[:, :-1]) > _EDGE).mean(axis=0) / _BUSY for each in (grey, grey.T.copy())]
    smooth, none = [np.convolve(each, np.ones(5) / 5, "same").clip(0, 1) for each in busy], np.zeros(1)
    both = _strips(pixels, [Profile(each, none, none) for each in smooth], rigid)
    limits = [room / each.edges[-1] for room, each in zip(size, both, strict=True)]
    tightest = (room / each.lengths.dot(_page_floors(each)) for room, each in zip(size, both, strict=True))
    scale = max(min(max(limits), *tightest), min(limits))
    factors = [
        each.squeezed(room / scale, PAGE_FLOOR, crop=False)[0]
        if limit < scale
        else each.stretched(room / scale, PAGE_STRETCH)
        for room, each, limit in zip(size, both, limits, strict=True)
    ]
    return _warp(pixels, size, scale, both, factors)


def _page_floors(strips: Strips) -> Values:
    return np.where(strips.rigid, 1, strips.weights.clip(PAGE_FLOOR, 1))


def _across(importance: Importance, firmness: Values) -> Profile:
    mass, faces = importance.cells.mean(axis=0, dtype=float), importance.faces.max(axis=0).astype(float)
    weights = mass / max(mass.max(), 1e-9) + FACE_WEIGHT * faces
    return Profile(weights / max(weights.max(), 1e-9), faces, firmness.max(axis=0))


def _down(importance: Importance, firmness: Values) -> Profile:
    """A body draws the eye more than the head above it, which is the worse to lose. So importance leans upwards."""
    rows, faces = importance.cells.max(axis=1).astype(float), importance.faces.max(axis=1).astype(float)
    reach = round(HEADROOM * len(rows))
    below = sliding_window_view(np.pad((rows / PRESENT).clip(0, 1) ** 2, (0, reach)), reach + 1).max(axis=1)
    weights = below * np.linspace(1, 1 - HEADROOM, len(rows)) + FACE_WEIGHT * faces
    return Profile(weights / max(weights.max(), 1e-9), faces, firmness.max(axis=1))


def _strips(pixels: Pixels, profiles: Sequence[Profile], rigid: Sequence[Rect]) -> list[Strips]:
    return [
        Strips.of(pixels.shape[1], profiles[0], [(rect.x0, rect.x1) for rect in rigid]),
        Strips.of(pixels.shape[0], profiles[1], [(rect.y0, rect.y1) for rect in rigid]),
    ]


def _warp(pixels: Pixels, size: Size, scale: float, both: Sequence[Strips], factors: Sequence[Values]) -> Warp:
    axes = []
    for room, strips, each in zip(size, both, factors, strict=True):
        shown = np.flatnonzero(each)
        places = np.cumsum([0, *(strips.lengths * each * scale)[shown]])
        spare = room - places[-1]
        places += (
            spare / 2 if spare > 0 else spare * strips.rigid[shown[-1]]
        )  # an overrun is cut at the end that may be
        turns = [0, *np.flatnonzero(np.diff(each[shown])) + 1, len(shown)]
        sources, targets = strips.edges[shown[0] : shown[-1] + 2][turns], places[turns]
        ends = np.unique(targets.clip(0, room))
        axes.append((np.interp(ends, targets, sources), ends))
    return Warp(size, float(scale), axes[0], axes[1], rim_colour(pixels))


def _samples(axis: _Axis, scale: float) -> tuple[slice, Maps]:
    """Return the pixels of the result that the picture covers, and where each is read."""
    sources, targets = axis
    first, last = int(targets[0]), int(np.ceil(targets[-1]))
    places = np.interp(np.arange(first, last) + 0.5, targets, sources) * scale - 0.5
    return slice(first, last), places.astype(np.float32)


def _remappable(source: Pixels, xs: Maps, ys: Maps) -> tuple[Pixels, Maps, Maps]:
    """OpenCV remaps under 32,767 pixels a side. Of a longer strip it gets only the pixels that are read."""
    for axis, places in enumerate((ys, xs)):
        if source.shape[axis] >= 2**15 - 1:
            source = source.take(places.round().astype(np.intp), axis, mode="clip")
            places[:] = np.arange(len(places))
    return source, xs, ys
