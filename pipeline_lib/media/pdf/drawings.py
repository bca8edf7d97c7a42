"""Tells whether all that one page draws is still to be seen on another.

Each mark must be drawn again, which tells a changed picture from one that is added to. Then the rendered outlines are
compared, which tells whether something new hides the old.
"""

from collections import defaultdict
from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeline_lib.media.pdf.ink import Ink
from pipeline_lib.media.pdf.marks import Colour, Mark
from pipeline_lib.media.pdf.rects import grow, window
from pipeline_lib.raster import Pixels

SAME_PLACE = 1.5
"""In pixels. Producers round positions anew on each page."""
BAR_HEIGHT = 0.025
"""A share of the page's height. A thinner strip that starts at a side of the page is a progress bar."""
BULLET_SIZE, RULE_HEIGHT, MOST_ALERTED = 0.04, 0.006, 6
"""So many bullets and fraction bars, of these shares of the page's height, may change colour with their text."""
FADED, FADING_ERROR = 0.5, 32
"""A greyed-out colour keeps at most this share of its distance from the paper's, give or take these levels."""
EDGE, FAINT_EDGE = 64, 24
"""Responses of the Sobel filter, which are four times the step in grey: one that must stay, and one that is there."""
PARALLEL = 0.7
"""The least cosine between the directions of an edge and of the same edge on the other page."""
CROSSING = 9
"""In pixels. The width of the thickest line that may cross a drawing without hiding it."""
MOST_HIDDEN = 40
"""Pixels of outline: what the tip of an arrow covers, and less than one small digit has."""


def keeps_drawings(part: Ink, marks: Sequence[Mark], whole: Ink, others: Sequence[Mark], shift: float) -> bool:
    """Whether `whole` shows the marks of `part`, each in its place or `shift` pixels further down."""
    height, width = part.bare.shape
    bars = [mark for mark in (*marks, *others) if _is_bar(mark, width, height)]
    unmatched = defaultdict(list)
    for mark in others:
        unmatched[mark.form, round(mark.rect[0] / SAME_PLACE)].append(mark)
    paper = np.median(part.picture[::16, ::16], axis=(0, 1))
    alerted = 0
    for mark in marks:
        twin = _take_twin(mark, unmatched, shift)
        if _is_bar(mark, width, height):
            continue
        if twin is None:
            return False
        if not (_is_shade(mark.fill, twin.fill, paper) and _is_shade(mark.stroke, twin.stroke, paper)):
            wide, high = (mark.rect[2] - mark.rect[0]) / height, (mark.rect[3] - mark.rect[1]) / height
            alerted += 1
            if alerted > MOST_ALERTED or (max(wide, high) > BULLET_SIZE and high > RULE_HEIGHT):
                return False
    lines = [mark for added in unmatched.values() for mark in added if mark.stroke and not mark.fill]
    return _count_hidden(part.bare, whole.bare, shift, bars, lines) <= MOST_HIDDEN


def _is_bar(mark: Mark, width: int, height: int) -> bool:
    x0, y0, x1, y1 = mark.rect
    at_side = x0 < SAME_PLACE or x1 > width - SAME_PLACE
    return at_side and y1 - y0 < BAR_HEIGHT * height and (mark.fill or mark.stroke) is not None


def _take_twin(mark: Mark, unmatched: dict[tuple[str, int], list[Mark]], shift: float) -> Mark | None:
    """Remove and return the first mark of the same form and place. Marks that coincide pair up in drawing order."""
    column = round(mark.rect[0] / SAME_PLACE)
    for down in dict.fromkeys((shift, 0.0)):
        for at in column, column - 1, column + 1:
            row = unmatched.get((mark.form, at), [])
            for index, other in enumerate(row):
                sides = zip(mark.rect, other.rect, (0, down, 0, down), strict=True)
                if all(abs(old + move - new) <= SAME_PLACE for old, new, move in sides):
                    return row.pop(index)
    return None


def _is_shade(old: Colour | None, new: Colour | None, paper: NDArray[np.float64]) -> bool:
    """Whether the old colour is the new one, or the new one greyed out."""
    if old is None or new is None or old == new:
        return old == new
    if old[:3] == new[:3]:
        return old[3] < new[3]
    faint, full = np.subtract(old[:3], paper), np.subtract(new[:3], paper)
    share = np.clip(faint @ full / max(full @ full, 1), 0, FADED)
    return bool(np.abs(faint - share * full).max() < min(FADING_ERROR, np.abs(full).max() / 4))


def _count_hidden(part: Pixels, whole: Pixels, shift: float, bars: Sequence[Mark], lines: Sequence[Mark]) -> int:
    """Count the pixels of outlines in `part` that `whole` lacks, but for those on bars and beneath added lines."""
    if np.array_equal(part, whole):
        return 0
    (old_x, old_y), (new_x, new_y) = cv2.spatialGradient(part), cv2.spatialGradient(whole)
    edges = np.abs(old_x) + np.abs(old_y) > EDGE
    for bar in bars:
        edges[window(grow(bar.rect, 2 * SAME_PLACE, 2 * SAME_PLACE))] = False
    crossed = np.zeros(part.shape, bool)
    for line in lines:
        crossed[window(grow(line.rect, SAME_PLACE, SAME_PLACE))] = True
    drawn = (np.abs(new_x) + np.abs(new_y) > FAINT_EDGE).astype(np.uint8)
    crossed &= cv2.dilate(drawn, np.ones((CROSSING, CROSSING), np.uint8)) > 0
    rows, columns = np.nonzero(edges)
    old = np.array([old_x[rows, columns], old_y[rows, columns]], np.float32)
    kept = np.zeros(len(rows), bool)
    for down in {0, *(round(shift) + step for step in (-1, 0, 1) if shift)}:
        at = np.clip(rows + down, 0, len(part) - 1), columns
        new = np.array([new_x[at], new_y[at]], np.float32)
        strength = np.hypot(*new)
        parallel = np.abs((old * new).sum(0)) >= PARALLEL * strength * np.hypot(*old)
        kept |= crossed[at] | (parallel & (strength > FAINT_EDGE))
    return int((~kept).sum())
