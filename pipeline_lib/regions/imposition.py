"""Finds the slides of a sheet that a program such as pdfpages or pgfpages filled, by trying each of its grids."""

from collections.abc import Iterator, Sequence
from itertools import product

import cv2
import numpy as np

from pipeline_lib.raster import Pixels
from pipeline_lib.regions.geometry import Rect

SLIDE_SHAPES = (4 / 3, 16 / 9, 16 / 10, 3 / 2, 2**0.5)
INK, STROKE = 14, 40
"""Levels of 255: how much darker than the paper a pale background or a reduced hairline is, and writing."""
ALIKE = 0.04
"""The share of a slide's width by which sizes may differ. Rows and columns may be off by the skew besides."""
LEAST_COVER = 0.3
"""The share of a landscape sheet that its slides fill. An upright page is no slide, so it needs no such proof."""
FOOT, HEAD, SAME_FOOT = 0.08, 0.25, 0.75
"""The shares of a slide's height that hold its footer and its title, and the least correlation between footers."""
FRAMED = 0.9
"""The share of their sides along which touching slides show a frame. A dark band hides the rest."""
STRAY = 0.0005
"""The share of a blank area that may be dust."""
GRIDS = ((2, 1), (1, 2), (2, 2), (3, 1), (3, 2), (2, 3), (4, 2), (3, 3))
"""Rows and columns that imposing programs offer."""


def imposed_slides(grey: Pixels, ink: Pixels) -> list[Rect]:
    """Slides that touch or have no outline, told by frames or footers just where an imposing program puts them."""
    total = cv2.integral(ink)

    def inked(rect: Rect) -> int:
        sums = total[rect.grown(0.5, 0.5).window()]
        return int(sums[-1, -1] - sums[0, -1] - sums[-1, 0] + sums[0, 0])

    for slides in _impositions(ink.shape[1], ink.shape[0]):
        outside = ink.copy()
        for slide in slides:
            outside[slide.grown(2, 2).window()] = 0
        if cv2.countNonZero(outside) > STRAY * (ink.size - sum(slide.area for slide in slides)):
            continue
        headed = sum(inked(Rect(s.x0, s.y0, s.x1, s.y0 + HEAD * s.height)) > 0 for s in slides)
        marked = _are_framed(grey, slides) or _share_footer(grey, slides)
        if marked and 2 * headed > len(slides) and not any(_is_cut(grey, slide) for slide in slides):
            return slides
    return []


def _impositions(width: int, height: int) -> Iterator[list[Rect]]:
    """Slides as large as fit: packed in the sheet's middle as by pdfpages, or each in its cell as by pgfpages."""
    for (rows, columns), shape in product(GRIDS, SLIDE_SHAPES[:3]):
        w = min(width / columns, height / rows * shape)
        h = w / shape
        if rows * columns * w * h < 1.2 * LEAST_COVER * width * height:
            continue
        for across, down in (w, h), (width / columns, height / rows):
            left, top = (width - (columns - 1) * across - w) / 2, (height - (rows - 1) * down - h) / 2
            corners = ((left + c * across, top + r * down) for r, c in product(range(rows), range(columns)))
            yield [Rect(x, y, x + w, y + h) for x, y in corners]


def _are_framed(grey: Pixels, slides: Sequence[Rect]) -> bool:
    """Whether a line runs along the sides of all the slides."""
    lined = []
    for s in slides:
        sides = [cv2.getRectSubPix(grey, (round(s.width), 11), (s.x, y - 0.5)) for y in (s.y0, s.y1)]
        sides += [cv2.getRectSubPix(grey, (11, round(s.height)), (x - 0.5, s.y)).T for x in (s.x0, s.x1)]
        lined += [float((side.max(0) - side[3:8].min(0) > INK).mean()) for side in sides]
    return sum(lined) > FRAMED * len(lined)


def _share_footer(grey: Pixels, slides: Sequence[Rect]) -> bool:
    """Whether most slides have one footer. A cover may lack it."""
    size = round(slides[0].width) - 4, round(FOOT * slides[0].height)
    strips = (cv2.getRectSubPix(grey, size, (s.x - 0.5, s.y1 - size[1] / 2 - 0.5)) for s in slides)
    feet = np.array([cv2.blur(strip, (2, 2)).ravel() for strip in strips], np.float32)
    feet = feet[np.ptp(feet, axis=1) > INK]
    needed = max(len(slides) * 3 // 4, 2)
    return len(feet) >= needed and int((np.corrcoef(feet) > SAME_FOOT).sum(1).max()) >= needed


def _is_cut(grey: Pixels, slide: Rect) -> bool:
    """Whether writing or drawing runs across the slide's top or left side, as it would on an ordinary page."""
    for picture, at, start, end in (grey, slide.y0, slide.x0, slide.x1), (grey.T, slide.x0, slide.y0, slide.y1):
        if at > 3:
            sides = picture[[round(at) - 3, round(at) + 2], round(start) + 4 : round(end) - 4]
            strokes = cv2.morphologyEx(sides, cv2.MORPH_BLACKHAT, np.ones((1, 7), np.uint8)) > STROKE
            if strokes.all(0).mean() > ALIKE / 2:
                return True
    return False
