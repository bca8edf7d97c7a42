"""Follows each content instance from its birth to its deletion, and so gives it a lifeline.

Only lifelines whose place has changed are predicted and matched. One that is hidden or out of view simply goes on.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from pipeline_lib.summary.arrivals import Part
from pipeline_lib.summary.camera import is_scroll
from pipeline_lib.summary.cells import Cells, Edges, Window, under, widen
from pipeline_lib.summary.instances import Instance, find_lines, find_pieces
from pipeline_lib.summary.kalman import BoxFilter
from pipeline_lib.summary.looks import Picture
from pipeline_lib.summary.matching import match
from pipeline_lib.summary.steps import Link

ERASED = 0.5  # share of its inked cells that ends a lifeline, whatever took them
NEW_LINE = 0.6  # share of a detected line's inked cells that must be new for it to be born whole
FIXED = 0.5  # share of its cells that stood out of a scroll, for a lifeline to be part of the window's frame
BESIDE = 3  # cells by which a webcam's picture reaches beyond what moves in it
IN_VIEW = 0.9  # share of its box
MAX_LIFELINES = 1500  # the oldest go first, which bounds the memory of a page that scrolls for ever
YOUNG = 2.7  # seconds; a small change to ink that is younger than this is part of writing it
TOGETHER = 3  # lines
FLIGHT = 1.0  # seconds that a line is taken to have been on its way, when its place is found changed


@dataclass(eq=False)
class Lifeline:
    """One instance through time."""

    instance: Instance
    filter: BoxFilter
    born: float
    by_hand: bool
    """Somebody was there when it came."""
    parts: Sequence[Part] = ()
    """Where it did not come at once."""
    shown: bool = False
    """An earlier segment's key frame holds it."""
    cells: Window = field(init=False)
    """The cells under it."""

    def __post_init__(self) -> None:
        self.cells = under(self.filter.box)

    @property
    def box(self) -> Edges:
        """Where it is in the latest look, which may be outside."""
        return self.filter.box


class Tracker:
    """The lifelines that have not ended."""

    def __init__(self, size: tuple[int, int]) -> None:
        self.lifelines: list[Lifeline] = []
        self._size = size

    def in_view(self, lifeline: Lifeline) -> bool:
        """Say whether a lifeline is inside the frame."""
        (x0, y0, x1, y1), (width, height) = lifeline.box.tolist(), self._size
        inside = max(min(x1, width) - max(x0, 0), 0) * max(min(y1, height) - max(y0, 0), 0)
        return bool(inside >= IN_VIEW * (x1 - x0) * (y1 - y0))

    def at(self, cells: Cells) -> list[Lifeline]:
        """Return the lifelines that touch some cells."""
        return [each for each in self.lifelines if cells[each.cells].any()] if cells.any() else []

    def owned(self, lifelines: Iterable[Lifeline], like: Cells) -> Cells:
        """Return the cells under some lifelines."""
        cells = np.zeros_like(like)
        for each in lifelines:
            cells[each.cells] = True
        return cells

    def follow(self, link: Link, marked: Cells, live: Cells) -> list[Lifeline]:
        """Move with the picture, given its ink and its webcam tiles. Return the lifelines that went out of sight."""
        scroll, left = is_scroll(link.move), []
        stays = marked & (link.fixed | widen(live, BESIDE))
        for each in self.lifelines:
            inked = marked[each.cells]
            if scroll and stays[each.cells].sum() > FIXED * max(inked.sum(), FIXED * inked.size):
                continue
            seen = self.in_view(each)
            each.filter.carry(link.move)
            each.cells = under(each.box)
            if seen and (not self.in_view(each) or (scroll and link.fixed[each.cells].mean() > FIXED)):
                left.append(each)
        if scroll:  # what comes back is shown anew, and what is under a toolbar is not where the toolbar is
            self.end(left)
        return left

    def update(
        self, old: Picture, new: Picture, fresh: Cells, lost: Cells, broken: Cells, bear: Callable[[Instance], Lifeline]
    ) -> Cells:
        """Take in a change of the canvas, and return the cells that lifelines lost for good.

        ``fresh`` and ``lost`` are the cells where ink came and went. A ``broken`` cell ends its lifeline by itself.
        """
        shaken = [
            each
            for each in self.at(lost | broken)
            if broken[each.cells].any() or lost[each.cells].sum() >= ERASED * old.marked[each.cells].sum()
        ]
        touched = self.at(lost)
        vacated = self.owned(shaken, lost)
        detected = find_lines(new, fresh | vacated)
        moved = self._rematch([each for each in shaken if each.instance.appearance is not None], detected)
        # Where a pane has scrolled, what an earlier key frame holds may go.
        harmed = self.owned((each for each in touched if not each.shown or len(moved) < TOGETHER), lost)
        self.end(each for each in shaken if each not in moved)
        for each, (_, place) in moved.items():
            harmed[place] = fresh[each.cells] = vacated[each.cells] = False
        found = {id(instance) for instance, _ in moved.values()}
        # What is left of an ended lifeline is born again, unless another holds it.
        free = (fresh | (vacated & ~self.owned(self.lifelines, lost))) & new.marked
        for line in detected:
            cells = under(line.box)
            if id(line) not in found and free[cells].sum() > NEW_LINE * new.marked[cells].sum():
                self.lifelines.append(bear(line))
        free &= ~self.owned((each for each in self.lifelines if each.instance in detected), lost)
        self.lifelines = [*self.lifelines, *map(bear, find_pieces(new, free))][-MAX_LIFELINES:]
        return lost & harmed

    def end(self, lifelines: Iterable[Lifeline]) -> None:
        """Drop some lifelines."""
        ended = set(lifelines)
        self.lifelines = [each for each in self.lifelines if each not in ended]

    def _rematch(self, lines: list[Lifeline], detected: list[Instance]) -> dict[Lifeline, tuple[Instance, Window]]:
        """Find lines that left their places among the detections. Return each with its detection and its old cells."""
        places = [each.box for each in lines]
        for each in lines:
            each.filter.predict(FLIGHT)
        predicted = [Instance(each.box, each.instance.appearance) for each in lines]
        moved = {}
        for at, partner in match(predicted, [each.filter.reach for each in lines], detected).items():
            line, instance = lines[at], detected[partner]
            # In its old place it is a line with a changed word, which is another.
            if np.abs(instance.box - places[at])[:2].max() > 2:
                line.filter.correct(instance.box)
                moved[line] = instance, line.cells
                line.instance, line.cells = instance, under(line.box)
        return moved
