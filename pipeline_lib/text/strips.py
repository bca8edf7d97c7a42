"""The rectangle around one line of text, fitted to the line's ink."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from pipeline_lib.raster import Pixels

Rect = tuple[int, int, int, int]
"""``x0, y0, x1, y1`` in pixels."""

INK_SHARE = 0.35  # of a line's contrast: a pixel that differs this much from the paper is ink
WORD_ASPECT = 2.0  # a find that is squarer than this is as likely an eye or a button as a word
ROOM = 1.45  # times the ink's height; the recogniser was trained on lines with about this much room
LEAST_ROOM = 0.55  # of the detector's rectangle, for a line such as "one" that has no tall letters


@dataclass(frozen=True, slots=True)
class Strip:
    """A possibly tilted rectangle around one line, in pixels. ``width`` runs within 45 degrees of the horizontal."""

    centre: tuple[float, float]
    width: float
    height: float
    degrees: float
    core: Rect
    """The upright rectangle that is tight around the ink."""
    ink: float
    """The height of the ink, across the line."""

    @property
    def rect(self) -> Rect:
        """The upright rectangle that holds the strip."""
        return _upright(self.centre, self.width, self.height, self.degrees)


def fit(
    pixels: Pixels,
    centre: tuple[float, float],
    width: float,
    height: float,
    degrees: float,
    ignored: Sequence[Rect] = (),
) -> Strip:
    """Make a strip of the detector's rectangle, which is far too tall around small type."""
    core = _ink_rect(pixels, _clear_of(ignored, _upright(centre, width, height, degrees)))
    ink = core[3] - core[1]
    if degrees or width < height:
        return Strip(centre, width, height, degrees, core, min(width, height) / ROOM)
    fitted = float(np.clip(ROOM * ink, LEAST_ROOM * height, height))
    slack = (height - fitted) / 2
    middle = float(np.clip((core[1] + core[3]) / 2, centre[1] - slack, centre[1] + slack))
    return Strip((centre[0], middle), width, fitted, 0.0, core, ink)


def _upright(centre: tuple[float, float], width: float, height: float, degrees: float) -> Rect:
    corners = cv2.boxPoints((centre, (width, height), degrees))
    (x0, y0), (x1, y1) = corners.min(axis=0), corners.max(axis=0)
    return max(int(x0), 0), max(int(y0), 0), int(x1) + 1, int(y1) + 1


def _clear_of(covers: Sequence[Rect], rect: Rect) -> Rect:
    """Cut off an end that runs under something taller, such as a webcam tile, which would pass for the line's ink."""
    left, top, right, bottom = rect
    middle, reach = (left + right) / 2, (bottom - top) / 4
    for x0, y0, x1, y1 in covers:
        if y0 <= top + reach and y1 >= bottom - reach:
            left = x1 if x0 <= left < x1 < middle else left
            right = x0 if middle < x0 < right <= x1 else right
    return left, top, right, bottom


def _ink_rect(pixels: Pixels, rect: Rect) -> Rect:
    """Shrink a rectangle to its ink, leaving out what reaches in from the lines above and below."""
    left, top, right, bottom = rect
    patch = cv2.cvtColor(pixels[top:bottom, left:right], cv2.COLOR_BGR2GRAY)
    distance = cv2.absdiff(patch, np.full_like(patch, int(np.median(patch[::2, ::2].astype(np.uint8)))))
    ink = (distance >= INK_SHARE * distance.max()).astype(np.uint8)
    middle = len(ink) // 2
    empty = np.flatnonzero(~ink.any(axis=1))
    reach = len(ink) // 6  # the dot of an i or an accent floats above a gap, but close to the line's middle
    y0 = int(empty[empty < middle - reach].max(initial=0))
    y1 = int(empty[empty > middle + reach].min(initial=len(ink)))
    x, y, w, h = cv2.boundingRect(ink[y0:y1])
    if not w:
        x, y, w, h = 0, 0, ink.shape[1], y1 - y0
    return left + x, top + y0 + y, left + x + w, top + y0 + y + h
