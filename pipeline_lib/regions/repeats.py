"""Recognises furniture by its coming back at the same place on many different slides of a deck or recording.

Slides are counted, not pages. Pages under one title, or that build on each other, are one slide, so that whatever stays
on them or is shown again with them counts once.
"""

import re
from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import product

import cv2
import numpy as np
from numpy.typing import NDArray
from rapidfuzz.fuzz import ratio

from pipeline_lib.raster import Pixels, pixel_box
from pipeline_lib.records import FURNITURE_SALIENCE, Box, Kind, Region

LARGEST_AREA, TALLEST = 0.06, 0.25
"""Shares of the page. A larger region is content however often it returns."""
EDGE, MARGIN = 0.07, 0.15
"""How near a side of the page the middle of a running head is, and that of any other furniture."""
SMALL_PRINT = 0.04
"""The share of the page's height that a row of a header or footer stays under, and a title does not."""
SAME_PLACE = 0.02
"""The share of the page by which a region's middle may move, as a page number's does with its digits."""
SAME_WORDS, SAME_PICTURE, SAME_SIZE = 85, 0.85, 0.7
"""The least likeness of words (in 100), correlation of thumbnails, and ratio of sizes."""
THUMBNAIL = 12, 12
FEWEST_SLIDES = 4
"""Anything can be on three slides."""
COMMON, EVERYWHERE = 0.4, 0.8
"""The share of the slides that a thing in the margin must be on, and that a thing elsewhere must be on."""
CARRIED_OVER = 0.6
"""A page without a title builds on the one before if one has this share of the other's words."""
REMEMBERED = 24
"""Things kept in mind for each place. It bounds the comparisons, so that the time is linear in the pages."""

_NEVER = frozenset({Kind.PRESENTER, Kind.TABLE, Kind.CODE})
_DIGITS = re.compile(r"\d+")
_NOT_WORD = re.compile(r"\W+")


@dataclass(slots=True)
class _Thing:
    """A region as it first appeared, and the page and index of each appearance."""

    box: Box
    words: str
    look: NDArray[np.float32]
    seen: list[tuple[int, int]] = field(default_factory=list)

    def matches(self, other: "_Thing") -> bool:
        (x, y, width, height), (u, v, across, down) = _measure(self.box), _measure(other.box)
        if max(abs(x - u), abs(y - v)) > SAME_PLACE or min(height, down) < SAME_SIZE * max(height, down) - 0.005:
            return False
        if self.words and other.words:
            return ratio(self.words, other.words) >= SAME_WORDS
        return min(width, across) >= SAME_SIZE * max(width, across) and float(self.look @ other.look) > SAME_PICTURE


class Repeats:
    """Takes the pages of one file in order, and then tells which of their regions are furniture."""

    def __init__(self) -> None:
        self._pages: list[tuple[Region, ...]] = []
        self._things: list[_Thing] = []
        self._recent: defaultdict[tuple[int, int], deque[_Thing]] = defaultdict(lambda: deque(maxlen=REMEMBERED))

    def add(self, pixels: Pixels, regions: Sequence[Region]) -> None:
        """Note the next page. Its picture is not kept."""
        for index, region in enumerate(regions):
            _, _, width, height = _measure(region.box)
            if region.kind not in _NEVER and height < TALLEST and width * height < LARGEST_AREA:
                words = _DIGITS.sub("0", _plain(region.text))
                self._recall(_Thing(region.box, words, _look(pixels, region.box))).seen.append(
                    (len(self._pages), index)
                )
        self._pages.append(tuple(regions))

    def settle(self) -> list[tuple[Region, ...]]:
        """Return every page's regions in their order, with those that repeat as furniture."""
        slides = _slides(self._pages)
        total = len(set(slides))
        found: list[set[int]] = [set() for _ in self._pages]
        for thing in self._things:
            regions = [self._pages[page][index] for page, index in thing.seen]
            if _is_furniture(regions, len({slides[page] for page, _ in thing.seen}), total):
                for page, index in thing.seen:
                    found[page].add(index)
        return [_demoted(regions, indices) for regions, indices in zip(self._pages, found, strict=True)]

    def _recall(self, new: _Thing) -> _Thing:
        """Return the known thing that this is again, or make it known."""
        column, row = (int(middle / SAME_PLACE) for middle in _measure(new.box)[:2])
        for place in product((column, column - 1, column + 1), (row, row - 1, row + 1)):
            for at, thing in enumerate(recent := self._recent.get(place, deque())):
                if thing.matches(new):
                    del recent[at]
                    recent.appendleft(thing)
                    return thing
        self._recent[column, row].appendleft(new)
        self._things.append(new)
        return new


def _measure(box: Box) -> tuple[float, float, float, float]:
    """The middle, the width and the height."""
    return (box[0] + box[2]) / 2, (box[1] + box[3]) / 2, box[2] - box[0], box[3] - box[1]


def _plain(text: str) -> str:
    return _NOT_WORD.sub("", text).casefold()


def _look(pixels: Pixels, box: Box) -> NDArray[np.float32]:
    """A thumbnail of length one, so that the product of two is their correlation."""
    x0, y0, x1, y1 = pixel_box(box, pixels.shape)
    small = cv2.resize(pixels[y0:y1, x0:x1], THUMBNAIL, interpolation=cv2.INTER_AREA)
    grey = np.atleast_3d(small).mean(2).ravel()
    grey -= grey.mean()
    return np.asarray(grey / max(float(np.linalg.norm(grey)), 1.0), np.float32)


def _slides(pages: Sequence[Sequence[Region]]) -> list[int]:
    """For each page, the first page that shows the same slide."""
    firsts: dict[str, int] = {}
    slides: list[int] = []
    before: set[str] = set()
    for number, regions in enumerate(pages):
        title = _DIGITS.sub("", "".join(_plain(region.text) for region in regions if region.kind is Kind.TITLE))
        body = [region for region in regions if region.kind is not Kind.FURNITURE and _inset(region.box) > MARGIN]
        words = {_plain(word) for region in body for word in region.text.split()} - {""}
        builds = not title and number > 0 and len(words & before) >= CARRIED_OVER * min(len(words), len(before))
        slides.append(firsts.setdefault(title or " ".join(sorted(words)), slides[-1] if builds else number))
        before = words
    return slides


def _inset(box: Box) -> float:
    """How far the middle is from the nearest side of the page. Text at the left side is the body's."""
    x, y, _, _ = _measure(box)
    return min(y, 1 - y, 1 - x, box[2])


def _is_furniture(regions: Sequence[Region], slides: int, total: int) -> bool:
    """Judge a thing by its appearances, which are on `slides` of the file's `total` slides."""
    first = regions[len(regions) // 2]
    _, y, _, height = _measure(first.box)
    if slides < FEWEST_SLIDES:
        return False
    if 2 * sum(region.kind is Kind.FURNITURE for region in regions) > len(regions):
        return True
    small = height / (first.text.count("\n") + 1) < SMALL_PRINT
    if small and min(y, 1 - y) < EDGE:  # such as the name of a section, which is on only a part of the slides
        return True
    if _inset(first.box) < MARGIN:
        return slides >= COMMON * total
    return slides >= max(EVERYWHERE * total, 2 * FEWEST_SLIDES)


def _demoted(regions: tuple[Region, ...], found: set[int]) -> tuple[Region, ...]:
    """Turn the regions at some indices into furniture. A page keeps a title."""
    titles = {index for index, region in enumerate(regions) if region.kind is Kind.TITLE}
    if titles <= found:
        found = found - titles
    return tuple(
        replace(region, kind=Kind.FURNITURE, salience=min(region.salience, FURNITURE_SALIENCE), caption=None)
        if index in found
        else replace(region, caption=None)
        if region.caption in found
        else region
        for index, region in enumerate(regions)
    )
