"""Which fragments are joined in the region graph."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pipeline_lib.models.classes import NEIGHBOURS
from pipeline_lib.regions.fragments import Fragments, Sort
from pipeline_lib.regions.sides import Values, areas, centres, extents, gaps, share_in

BATCH = 256
"""Fragments are compared with this many above and below them, so the cost is linear on a crowded page."""
BULLET, BULLET_SPACE = 1.1, 2.6
"""A bullet's greatest size, and the widest space after it, in ems."""
HELD, PANEL = 0.7, 1.5
"""The share of a fragment that lies in its home, and the least side in ems of a shape that can be one."""
NONE = -1
SIDES = ("above", "below", "left", "right")
"""A line's first neighbours are its nearest lines on these sides, where it has them."""


@dataclass(frozen=True, slots=True)
class Neighbourhood:
    """Parallel arrays, with a row for each fragment."""

    neighbours: NDArray[np.intp]
    """`NEIGHBOURS` indices. A fragment stands in for those that it lacks."""
    beside: NDArray[np.intp]
    """The nearest line on each of `SIDES`, or `NONE`."""
    start: Values
    """Where a line begins, with a bullet that is drawn before it."""
    homes: NDArray[np.intp]
    """The most confident proposal, the smallest placed picture and the smallest large shape that hold it, or `NONE`."""


def find_neighbours(fragments: Fragments) -> Neighbourhood:
    """Join each fragment to the lines on its four sides, the boxes that hold it, and then to the nearest."""
    count = len(fragments.rects)
    found = Neighbourhood(
        np.zeros((count, NEIGHBOURS), np.intp),
        np.zeros((count, len(SIDES)), np.intp),
        fragments.rects[:, 0].copy(),
        np.zeros((count, 3), np.intp),
    )
    order = np.argsort(centres(fragments.rects)[:, 1], kind="stable")
    boxes = np.flatnonzero(fragments.sort >= Sort.PROPOSAL)
    for first in range(0, count, BATCH):
        others = np.union1d(order[max(first - BATCH, 0) : first + 2 * BATCH], boxes)
        _join(fragments, order[first : first + BATCH], others, found)
    return found


def _join(fragments: Fragments, own: NDArray[np.intp], others: NDArray[np.intp], found: Neighbourhood) -> None:
    a, b, size = fragments.rects[own, None], fragments.rects[None, others], fragments.size[own, None]
    across, down = np.moveaxis(gaps(a, b), -1, 0)
    right, below = np.moveaxis(centres(b) - centres(a), -1, 0)
    level = -down > np.minimum(extents(a), extents(b))[..., 1] / 2
    distance = np.hypot(np.maximum(across, 0), np.maximum(down, 0)) + 0.03 * np.hypot(right, below)
    other, sort = others != own[:, None], fragments.sort[others]

    stacked = (across < size) & ~level
    for side, lying in enumerate(
        (stacked & (below < 0), stacked & (below > 0), level & (right < 0), level & (right > 0))
    ):
        apart = np.where(lying & other & (sort == Sort.LINE), (down if side < 2 else across) + distance / 100, np.inf)
        found.beside[own, side] = np.where(np.isfinite(apart.min(axis=1)), others[apart.argmin(axis=1)], NONE)
    bullets = level & (right < 0) & (across < BULLET_SPACE * size) & (extents(b).max(axis=-1) < BULLET * size) & other
    found.start[own] = np.minimum(np.where(bullets, b[..., 0], np.inf).min(axis=1), found.start[own])

    held, large = share_in(a, b) > HELD, extents(b).min(axis=-1) > PANEL * fragments.body
    for at, home in enumerate((sort == Sort.PROPOSAL, sort == Sort.PICTURE, (sort == Sort.SHAPE) & large)):
        rank = np.where(held & home, areas(b) if at else others, np.inf)
        found.homes[own, at] = np.where((held & home).any(axis=1), others[rank.argmin(axis=1)], NONE)

    far = fragments.frame.width + fragments.frame.height
    distance -= far * (found.beside[own, :, None] == others).any(axis=1)
    distance -= far * ((sort >= Sort.PROPOSAL) & (share_in(a, b) > 0.5))
    nearest = np.argsort(np.where(other, distance, np.inf), axis=1, kind="stable")[:, :NEIGHBOURS]
    found.neighbours[own] = own[:, None]
    found.neighbours[own, : nearest.shape[1]] = others[nearest]
