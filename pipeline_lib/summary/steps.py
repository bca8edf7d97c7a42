"""Puts each look between the one before and the one after, since only those show what stood still."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pipeline_lib.summary.camera import find_move, is_scroll
from pipeline_lib.summary.cells import Cells, pixels_of, widen
from pipeline_lib.summary.differences import Difference
from pipeline_lib.summary.looks import Look, Picture
from pipeline_lib.summary.moves import STILL, Move, between, moved_cells, reach, seen_after

SETTLED = 0.7  # seconds for which a cell must stay the same before it is believed
MARGIN = 1  # cells around anything that moves, which are not believed either
TREMOR = 2.5  # pixels of a look; a camera that moves less than this gives a sharp frame


@dataclass(frozen=True)
class Link:
    """What happened between two looks. The cells are those of the later one."""

    earlier: Look
    seconds: float
    move: Move
    before: Picture
    """The earlier look, as it would be after the move."""
    changed: Cells
    covered: Cells
    """The changed cells whose ground is another."""
    fixed: Cells
    """The cells that did not take part in a scroll."""

    @property
    def calm(self) -> bool:
        """Whether the picture moved by no more than a tremor."""
        return reach(self.move, self.before.size) < TREMOR


@dataclass(frozen=True)
class Step:
    """A look with the links on either side of it."""

    look: Look
    pose: Move
    """From the first look's pixels to this one's. It is the same object for as long as the picture does not move."""
    came: Link
    goes: Link
    following: Look | None

    @cached_property
    def moves(self) -> Cells:
        """The cells that differ in the next look."""
        return self.from_next(self.goes.changed)

    @cached_property
    def settled(self) -> Cells:
        """The cells that stand still for long enough to be believed."""
        unsettled = self.came.changed | self.moves
        if max(self.goes.seconds, self.following.held if self.following else 0) >= SETTLED:
            unsettled &= self.moves
        if self.came.seconds >= SETTLED:
            unsettled &= self.came.changed
        return ~widen(unsettled & (self.look.held < SETTLED), MARGIN)

    def from_next(self, cells: Cells) -> Cells:
        """Return this look's cells for some of the next look's."""
        return moved_cells(cells, between(self.goes.move, STILL))


def steps(looks: Iterator[Look], end: Callable[[], float]) -> Iterator[Step]:
    """Yield a step for each look. ``end`` gives the recording's end, once the looks have run out."""
    look = next(looks)
    pose, came = STILL, _no_change(look, 0.0)
    for following in looks:
        goes = _link(look, following, came.move)
        yield Step(look, pose, came, goes, following)
        look, came, pose = following, goes, pose if goes.move is STILL else goes.move @ pose
    yield Step(look, pose, came, _no_change(look, end() - look.time), None)


def _no_change(look: Look, seconds: float) -> Link:
    none = np.zeros_like(look.picture.marked)
    return Link(look, seconds, STILL, look.picture, none, none, none)


def _link(first: Look, second: Look, last: Move) -> Link:
    seconds, new = second.time - first.time, second.picture
    difference = Difference(first.picture, new)
    changed = difference.cells()
    if not changed.any():
        return _no_change(first, seconds)
    covered, fixed = difference.covered() & changed, np.zeros_like(changed)
    move = find_move(first.picture, new, changed, covered, last)
    if move is None:
        return Link(first, seconds, STILL, first.picture, changed, covered, fixed)
    before = seen_after(first, move, new)
    if is_scroll(move):
        fixed = ~changed & Difference(before, new).cells(moving=True)
        before = Picture(np.where(pixels_of(fixed), new.grey, before.grey))
    difference = Difference(before, new)
    changed = difference.cells(moving=True)
    return Link(first, seconds, move, before, changed, difference.covered() & changed, fixed)
