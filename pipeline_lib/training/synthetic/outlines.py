"""The outlines of shapes, and rectangles to put them in, in pixels."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeline_lib.regions.geometry import Rect

Point = tuple[float, float]


def around(centre: Point, width: float, height: float) -> Rect:
    return Rect(centre[0] - width / 2, centre[1] - height / 2, centre[0] + width / 2, centre[1] + height / 2)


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
