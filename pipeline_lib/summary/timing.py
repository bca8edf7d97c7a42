"""Gives each region of a recording's page, and each word in it, the moment at which it first appears."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

from pipeline_lib.records import Line, Page, Region
from pipeline_lib.regions.geometry import Rect

INSIDE = 0.5  # share of some ink's box that lies in a region which it belongs to, or of the region in that box
LARGER = 4  # times a region's area; a larger box holds other things too, and is its time only for want of another
SPECK, SPECK_SHARE = 0.001, 0.2  # ink that is less than this share of the page and of its region starts nothing

_Ink = Sequence[tuple[Rect, float]]
_WORD = re.compile(r"\S+")


def with_times(page: Page, regions: Sequence[Region], lines: Sequence[Line] = ()) -> tuple[Region, ...]:
    """Set each region's start to that of its earliest ink, or of the page where it has none. A still has no times.

    Ink that is left from an earlier page counts only in a region that has nothing new. The words of the page's
    ``lines`` are timed in the same way, but none starts before both its page and its region.
    """
    if page.start is None:
        return tuple(regions)
    ink = [(Rect(*appearance.box), appearance.time) for appearance in page.appearances]
    return tuple(_timed(region, lines, ink, page.start) for region in regions)


def words_in(line: Line) -> Iterator[tuple[int, int, Rect]]:
    """Yield each word's span in the line's stripped text, and about where it stands."""
    text, rect = line.text.strip(), Rect(*line.box)
    for word in _WORD.finditer(text):
        left, right = (rect.x0 + rect.width * at / len(text) for at in word.span())
        yield *word.span(), Rect(left, rect.y0, right, rect.y1)


def _timed(region: Region, lines: Sequence[Line], ink: _Ink, shown: float) -> Region:
    rect = Rect(*region.box)
    start = _earliest(rect, _own(rect, ink), shown, shown)
    times: list[tuple[int, float]] = []
    for offset, line in _located(region, lines):
        own = _own(Rect(*line.box), ink)
        begun = _earliest(Rect(*line.box), own, shown, start)
        for at, _, word in words_in(line):
            near = [(box, time) for box, time in own if max(box.share_in(word), word.share_in(box)) > INSIDE]
            time = max(_earliest(word, near, shown, begun), min(start, shown))
            if time != (times[-1][1] if times else start):
                times.append((offset + at, time))
    return replace(region, start=start, times=tuple(times))


def _located(region: Region, lines: Sequence[Line]) -> list[tuple[int, Line]]:
    """Find the lines of a region in its text. Long ones go first, since a short one may also be a part of another."""
    own = (line for line in lines if line.text.strip() and Rect(*line.box).share_in(Rect(*region.box)) > INSIDE)
    left, found = region.text, {}
    for line in sorted(own, key=lambda line: (-len(line.text.strip()), line.box[1])):
        if (offset := left.find(words := line.text.strip())) >= 0:
            left, found[offset] = left.replace(words, "\n" * len(words), 1), line
    return sorted(found.items())


def _own(rect: Rect, ink: _Ink) -> _Ink:
    own = [(box, time) for box, time in ink if _belongs(box, rect)]
    return own or [(rect, time) for box, time in ink if rect.share_in(box) > INSIDE]


def _earliest(rect: Rect, own: _Ink, shown: float, otherwise: float) -> float:
    parts = sorted((time, box.area * box.share_in(rect)) for box, time in own)
    least = min(SPECK, SPECK_SHARE * sum(area for _, area in parts))
    for chosen in ([part for part in parts if part[0] >= shown], parts):
        for (time, _), area in zip(chosen, accumulate(area for _, area in chosen), strict=True):
            if area >= least:
                return time
    return otherwise


def _belongs(box: Rect, region: Rect) -> bool:
    return box.share_in(region) > INSIDE or (region.share_in(box) > INSIDE and box.area < LARGER * region.area)
