"""Measures a part by its connected pieces of ink: which are its own, how large its type is, and what panels it has."""

from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeline_lib.raster import Pixels
from pipeline_lib.regions.geometry import Rect
from pipeline_lib.retarget.layouts import Colour
from pipeline_lib.retarget.rows import Ink, components, grown, runs

FRAME = 0.85
"""A thin outline that spans this much of a text, both ways, is no letter."""
INTRUDER = 1.75
"""In sizes. What comes in from outside and is taller, or four times as wide, is no letter either."""
SPECK = 3
"""Pixels of ink. Compression leaves smaller ones around strong letters."""
GUTTER, PANEL, MAIN_PIECE = 0.02, 0.2, 0.55
"""Panels are this much of a figure apart and at least this much of it wide. One piece spans this much of each."""


def ink_of(pixels: Pixels, ground: Colour) -> Ink:
    """Return 1 where a pixel differs from the ground by more than noise does. Dimmed text beside strong text counts."""
    blue, green, red = cv2.split(cv2.absdiff(pixels, (*ground, 0)))  # type: ignore[call-overload]
    contrast = cv2.max(cv2.max(blue, green), red)
    least = min(max(int(contrast.max()) * 0.3, 16), 36)
    return np.asarray(cv2.threshold(contrast, least, 1, cv2.THRESH_BINARY)[1], np.uint8)


def own_letters(ink: Ink, rect: Rect, rivals: Sequence[tuple[Rect, bool]]) -> tuple[Ink, Ink, float] | None:
    """Return the ink of the text in ``rect``, the other ink, and the height of a line. None if they cannot be parted.

    ``rivals`` are the other parts in view, each with whether it may own a letter that lies in both.
    """
    labels, stats, centres = components(ink)
    x, y, widths, heights, areas = stats.T
    depth = _depth(centres, rect)
    cut = (np.minimum(x, y) == 0) | (x + widths == ink.shape[1]) | (y + heights == ink.shape[0])
    frames = (widths > FRAME * rect.width) & (heights > FRAME * rect.height) & (areas < widths * heights / 5)
    foreign = (cut & (depth < 0)) | (frames & (len(frames) > 1))
    for rival, equal in rivals:
        other = _depth(centres, rival)
        foreign |= (other > depth) & (depth < 0)
        foreign |= equal & (other > 0) & (rival.area < rect.area)
    letters = heights[(heights > 2) & (heights < 8 * widths + 16) & ~foreign]
    if not len(letters):
        return None
    size = 1.3 * float(np.quantile(letters, 0.85))
    large = cut & (np.maximum(heights, widths / 4) > INTRUDER * size)
    foreign |= large
    own = np.append(False, ~foreign & (areas >= SPECK)).view(np.uint8)[labels]
    others = np.append(False, foreign).view(np.uint8)[labels] if foreign.any() else np.zeros_like(own)
    if (large | frames).any():  # letters may have run into them, and would be lost with them
        lost = np.append(False, (large | frames) & foreign)[labels]
        for rival, _ in rivals:
            lost[rival.grown(2, 2).window()] = False
        if lost[rect.grown(-size / 4, -size / 3).window()].sum() > size:
            return None
    return (own, grown(others, 2) & ~own, size) if own.any() else None


def label_size(ink: Ink, count: int) -> float:
    """Return the height of a line of a plate's type, from the ``count`` tallest pieces shaped like letters, or 0."""
    widths, heights, areas = components(ink)[1][:, 2:].T
    letters = heights[
        (heights > 4) & (widths > heights / 3) & (widths < 3 * heights) & (areas < 0.85 * widths * heights)
    ]
    return 1.55 * float(np.median(np.sort(letters)[-count:])) if len(letters) and count else 0.0


def panels(ink: Ink) -> list[Rect]:
    """Return the plots or pictures that stand side by side with nothing between them, or none if it is one thing."""
    height, width = ink.shape
    gutters = [
        (b - a, (a + b) // 2) for a, b in runs(ink.max(axis=0) == 0) if b - a > GUTTER * width and a and b < width
    ]
    if not gutters:
        return []
    x, _, across, down, _ = components(ink)[1].T
    large = (down > MAIN_PIECE * height) & (across > MAIN_PIECE * PANEL * width)
    main = sorted(zip(x[large].tolist(), (x + across)[large].tolist(), strict=True))
    between = ([each for each in gutters if end < each[1] < start] for (_, end), (start, _) in pairwise(main))
    cuts, found = [max(each)[1] for each in between if each], []
    for left, right in pairwise([0, *cuts, width]):
        x0, y0, wide, high = cv2.boundingRect(ink[:, left:right])
        if wide < PANEL * width or not any(left <= a < right and b - a > MAIN_PIECE * wide for a, b in main):
            return []
        found.append(Rect(left + x0, y0, left + x0 + wide, y0 + high))
    return found if cuts else []


def _depth(points: NDArray[np.floating], rect: Rect) -> NDArray[np.floating]:
    """How far inside a rectangle each point is. It is negative outside."""
    return np.asarray(np.minimum(points - (rect.x0, rect.y0), (rect.x1, rect.y1) - points).min(axis=1))
