"""Many rectangles at once, as arrays whose last axis is ``x0, y0, x1, y1``. Arguments broadcast."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Sides = NDArray[np.float64]
Values = NDArray[np.float64]

_TINY = 1e-9


def sides_of(rects: Sequence[Sequence[float]]) -> Sides:
    return np.array(rects, np.float64).reshape(-1, 4)


def extents(a: Sides) -> Values:
    """Widths and heights, on the last axis."""
    return a[..., 2:] - a[..., :2]


def centres(a: Sides) -> Values:
    return (a[..., 2:] + a[..., :2]) / 2


def areas(a: Sides) -> Values:
    return np.asarray((a[..., 2] - a[..., 0]) * (a[..., 3] - a[..., 1]))


def gaps(a: Sides, b: Sides) -> Values:
    """The space between two across and down, on the last axis. It is negative by as much as they share."""
    return np.maximum(a[..., :2], b[..., :2]) - np.minimum(a[..., 2:], b[..., 2:])


def shared(a: Sides, b: Sides) -> Values:
    """The area that two have in common."""
    common = np.minimum(gaps(a, b), 0)
    return np.asarray(common[..., 0] * common[..., 1])


def share_in(a: Sides, b: Sides) -> Values:
    """The part of ``a`` that ``b`` covers."""
    return shared(a, b) / np.maximum(areas(a), _TINY)


def iou(a: Sides, b: Sides) -> Values:
    common = shared(a, b)
    return common / np.maximum(areas(a) + areas(b) - common, _TINY)


def around(a: Sides) -> Sides:
    """The smallest rectangle that holds one or more."""
    return np.concatenate([a[:, :2].min(axis=0), a[:, 2:].max(axis=0)])


def grown(a: Sides, by: float | Values) -> Sides:
    return a + np.multiply.outer(by, (-1, -1, 1, 1))
