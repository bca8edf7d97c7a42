"""Finds the patches of a picture whose type is too small for the detector's first, coarse pass."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from pipeline_lib.raster import Pixels
from pipeline_lib.regions import geometry
from pipeline_lib.text.strips import WORD_ASPECT, Rect, Strip

MARGINS = 10.0, 2.0  # heights of small type beside a patch, where a broken line may go on, and above and below it
STEM = 28  # grey levels between a letter's stem and the paper beside it
LEAST_HEIGHT = 5  # pixels; nothing smaller can be read at any scale
LINE_ASPECT = 8  # a row of stems that is shorter than this many heights is as likely a texture
SOLID = 0.5  # share of its rectangle that a line fills once its stems are joined


@dataclass(frozen=True, slots=True)
class Patch:
    """A rectangle around some lines whose ink is about ``ink`` pixels high."""

    rect: Rect
    ink: float

    def window(self, area: Rect) -> Rect:
        """What the detector is shown of it: room on all sides, within an area."""
        across, down = (round(margin * self.ink) for margin in MARGINS)
        (x0, y0, x1, y1), (left, top, right, bottom) = self.rect, area
        return max(x0 - across, left), max(y0 - down, top), min(x1 + across, right), min(y1 + down, bottom)


def small_patches(
    pixels: Pixels, area: Rect, strips: Sequence[Strip], ignored: Sequence[Rect], small: float
) -> list[Patch]:
    """Return the patches that hold lines less than ``small`` pixels high, whether the detector saw them or not."""
    lines = [Patch(s.rect, s.ink) for s in strips if s.width > WORD_ASPECT * s.ink and s.ink < small]
    lines += _overlooked(pixels, area, [*ignored, *(strip.rect for strip in strips)], small)
    near = geometry.touching([geometry.Rect(*line.window(area)) for line in lines])
    return [_joined([lines[at] for at in group]) for group in geometry.groups(len(lines), near)]


def _joined(lines: Sequence[Patch]) -> Patch:
    x0, y0, x1, y1 = map(int, geometry.hull(line.rect for line in lines))
    return Patch((x0, y0, x1, y1), float(np.median([line.ink for line in lines])))


def _overlooked(pixels: Pixels, area: Rect, seen: Sequence[Rect], small: float) -> Iterator[Patch]:
    """Yield the long, low rows of upright edges that no line accounts for."""
    left, top, right, bottom = area
    grey = cv2.cvtColor(pixels[top:bottom, left:right], cv2.COLOR_BGR2GRAY)
    stems = cv2.threshold(cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((1, 3), np.uint8)), STEM, 1, 0)[1]
    for x0, y0, x1, y1 in seen:
        stems[max(y0 - top, 0) : max(y1 - top, 0), max(x0 - left, 0) : max(x1 - left, 0)] = 0
    rows = cv2.morphologyEx(stems, cv2.MORPH_CLOSE, np.ones((1, round(small / 2) | 1), np.uint8))
    # Opening cuts off ascenders and descenders, which would tie close lines together.
    rows = cv2.morphologyEx(rows, cv2.MORPH_OPEN, np.ones((3, round(small) | 1), np.uint8))
    for contour in cv2.findContours(rows, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        x, y, w, h = cv2.boundingRect(contour)
        if LEAST_HEIGHT <= h < small and w > LINE_ASPECT * h and rows[y : y + h, x : x + w].mean() > SOLID:
            yield Patch((left + x, top + y - h // 2, left + x + w, top + y + h + h // 2), h)
