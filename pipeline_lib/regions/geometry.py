"""Rectangles in pixels or in shares of a page, and ways to find and join the ones that lie close together."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from pipeline_lib.regions.sides import Sides, sides_of

MOSTLY, WITHIN = 0.65, 0.9
"""The share of a rectangle that lies in another if it belongs there, and if it is inside but for a ragged edge."""
_BATCH = 256
"""Rectangles that are swept at once, which bounds the memory on a crowded page."""


class Rect(NamedTuple):
    """An upright rectangle. ``y`` grows downwards."""

    x0: float
    y0: float
    x1: float
    y1: float

    @property
    def width(self) -> float:
        return self.x1 - self.x0

    @property
    def height(self) -> float:
        return self.y1 - self.y0

    @property
    def area(self) -> float:
        return self.width * self.height

    @property
    def x(self) -> float:
        """The centre's column."""
        return (self.x0 + self.x1) / 2

    @property
    def y(self) -> float:
        """The centre's row."""
        return (self.y0 + self.y1) / 2

    @property
    def centre(self) -> tuple[float, float]:
        return self.at(0.5, 0.5)

    @property
    def slices(self) -> tuple[slice, slice]:
        """Index the covered pixels, of which there may be none."""
        x0, y0, x1, y1 = (max(round(side), 0) for side in self)
        return slice(y0, y1), slice(x0, x1)

    def at(self, x: float, y: float) -> tuple[float, float]:
        """The point at these shares of the width and the height."""
        return self.x0 + x * self.width, self.y0 + y * self.height

    def part(self, x0: float, y0: float, x1: float, y1: float) -> "Rect":
        return Rect(*self.at(x0, y0), *self.at(x1, y1))

    def below(self, y: float) -> "Rect":
        return self._replace(y0=y)

    def meets(self, other: Sequence[float]) -> bool:
        return self.x0 < other[2] and other[0] < self.x1 and self.y0 < other[3] and other[1] < self.y1

    def gap_x(self, other: "Rect") -> float:
        """The horizontal space between the two; negative by as much as they share columns."""
        return max(self.x0, other.x0) - min(self.x1, other.x1)

    def gap_y(self, other: "Rect") -> float:
        """The vertical space between the two; negative by as much as they share rows."""
        return max(self.y0, other.y0) - min(self.y1, other.y1)

    def gap(self, other: "Rect") -> float:
        return max(self.gap_x(other), self.gap_y(other))

    def share_in(self, other: "Rect") -> float:
        """The part of this rectangle's area that the other covers."""
        shared = max(-self.gap_x(other), 0) * max(-self.gap_y(other), 0)
        return shared / self.area if shared else 0.0

    def mostly_in(self, other: "Rect") -> bool:
        return self.share_in(other) > MOSTLY

    def within(self, other: "Rect") -> bool:
        return self.share_in(other) > WITHIN

    def level_with(self, other: "Rect") -> bool:
        """Whether the two stand in one row: they share half of the lower one's height."""
        return -self.gap_y(other) > min(self.height, other.height) / 2

    def grown(self, dx: float, dy: float | None = None) -> "Rect":
        dy = dx if dy is None else dy
        return Rect(self.x0 - dx, self.y0 - dy, self.x1 + dx, self.y1 + dy)

    def moved(self, dx: float, dy: float) -> "Rect":
        return Rect(self.x0 + dx, self.y0 + dy, self.x1 + dx, self.y1 + dy)

    def times(self, scale: float) -> "Rect":
        return Rect(self.x0 * scale, self.y0 * scale, self.x1 * scale, self.y1 * scale)

    def window(self, step: int = 1) -> tuple[slice, slice]:
        """Index the covered pixels, at least one, of a picture that is ``step`` times smaller than the working one."""
        x0, y0, x1, y1 = (max(round(side / step), 0) for side in self)
        return slice(y0, max(y1, y0 + 1)), slice(x0, max(x1, x0 + 1))


def hull(rects: Iterable[Sequence[float]]) -> Rect:
    """The smallest rectangle around one or more."""
    x0, y0, x1, y1 = zip(*rects, strict=True)
    return Rect(min(x0), min(y0), max(x1), max(y1))


def touching(rects: Sequence[Rect]) -> list[tuple[int, int]]:
    """Every pair of indices whose rectangles meet, the lower index first, in order."""
    sides = sides_of(rects)
    return sorted({(min(a, b), max(a, b)) for a, b in _sweep(sides, sides) if a != b})


def meeting(first: Sequence[Rect], second: Sequence[Rect]) -> list[tuple[int, int]]:
    """Every index into ``first`` with every index into ``second`` whose rectangles meet, in order."""
    a, b = sides_of(first), sides_of(second)
    return sorted({*_sweep(a, b), *((at, index) for index, at in _sweep(b, a))})


def _sweep(first: Sides, second: Sides) -> Iterator[tuple[int, int]]:
    """Pairs that meet and whose second begins beside its first. No rectangle is compared with those far below it."""
    order = np.argsort(second[:, 1], kind="stable")
    tops = second[order, 1]
    for offset in range(0, len(first), _BATCH):
        batch = first[offset : offset + _BATCH]
        starts = np.searchsorted(tops, batch[:, 1], side="left")
        counts = np.maximum(np.searchsorted(tops, batch[:, 3], side="right") - starts, 0)
        a = np.repeat(np.arange(len(batch)), counts)
        b = order[np.arange(len(a)) + (starts - np.cumsum(counts) + counts)[a]]
        met = (second[b, 0] <= batch[a, 2]) & (second[b, 2] >= batch[a, 0])
        yield from zip((a[met] + offset).tolist(), b[met].tolist(), strict=True)


def groups(count: int, links: Iterable[tuple[int, int]]) -> list[list[int]]:
    """Split ``range(count)`` into the sets that the links connect (union-find), in order of first member."""
    leader = list(range(count))

    def find(item: int) -> int:
        while leader[item] != item:
            leader[item] = leader[leader[item]]
            item = leader[item]
        return item

    for a, b in links:
        leader[find(a)] = find(b)
    members: dict[int, list[int]] = {}
    for item in range(count):
        members.setdefault(find(item), []).append(item)
    return list(members.values())
