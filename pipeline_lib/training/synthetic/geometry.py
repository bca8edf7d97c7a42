"""Rectangles and the outlines of shapes, in pixels."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

Point = tuple[float, float]


class Rect(NamedTuple):
    """A rectangle in pixels."""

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
    def centre(self) -> Point:
        return self.at(0.5, 0.5)

    @property
    def slices(self) -> tuple[slice, slice]:
        x0, y0, x1, y1 = (max(round(edge), 0) for edge in self)
        return slice(y0, y1), slice(x0, x1)

    def at(self, x: float, y: float) -> Point:
        """Return the point at these shares of the width and the height."""
        return self.x0 + x * self.width, self.y0 + y * self.height

    def part(self, x0: float, y0: float, x1: float, y1: float) -> "Rect":
        return Rect(*self.at(x0, y0), *self.at(x1, y1))

    def grown(self, margin: float) -> "Rect":
        return Rect(self.x0 - margin, self.y0 - margin, self.x1 + margin, self.y1 + margin)

    def below(self, y: float) -> "Rect":
        return self._replace(y0=y)

    def meets(self, other: Sequence[float]) -> bool:
        return self.x0 < other[2] and other[0] < self.x1 and self.y0 < other[3] and other[1] < self.y1


def around(centre: Point, width: float, height: float) -> Rect:
    return Rect(centre[0] - width / 2, centre[1] - height / 2, centre[0] + width / 2, centre[1] + height / 2)


def union(boxes: Iterable[Sequence[float]]) -> Rect:
    x0, y0, x1, y1 = zip(*boxes, strict=True)
    return Rect(min(x0), min(y0), max(x1), max(y1))


def ink_rect(mask: NDArray[np.bool_], left: float = 0, top: float = 0) -> Rect | None:
    """Return the bounds of what is true in a mask whose corner is at ``left, top``."""
    x, y, width, height = cv2.boundingRect(mask.view(np.uint8)) if mask.size else (0, 0, 0, 0)
    return Rect(left + x, top + y, left + x + width, top + y + height) if width else None


def outline(rect: Rect, radius: float = 0) -> list[Point]:
    """Return a rectangle's corners, rounded by ``radius``."""
    radius = min(radius, rect.width / 2, rect.height / 2)
    inner, steps = rect.grown(-radius), range(5 if radius else 1)
    return [
        polar(inner.at(*corner), radius, (quarter + step / 4) * math.pi / 2)
        for quarter, corner in enumerate([(1, 1), (0, 1), (0, 0), (1, 0)])
        for step in steps
    ]


def ellipse(rect: Rect, corners: int = 28) -> list[Point]:
    """Return an ellipse, or with few ``corners`` a polygon, that fills the rectangle."""
    return [rect.at(*polar((0.5, 0.5), 0.5, math.tau * step / corners)) for step in range(corners)]


def polar(centre: Point, radius: float, angle: float) -> Point:
    return centre[0] + radius * math.cos(angle), centre[1] + radius * math.sin(angle)


def cells(rect: Rect, columns: int, rows: int) -> list[Rect]:
    """Divide a rectangle evenly, row by row."""
    return [
        rect.part(x / columns, y / rows, (x + 1) / columns, (y + 1) / rows) for y in range(rows) for x in range(columns)
    ]
