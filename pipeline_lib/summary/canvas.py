"""What the slide or the board holds now, put together from the cells that stood still with nobody in front."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pipeline_lib.summary.cells import MIN_CELLS, Cells, pixels_of, thick
from pipeline_lib.summary.differences import Difference, vanished
from pipeline_lib.summary.evidence import is_replaced
from pipeline_lib.summary.looks import Picture
from pipeline_lib.summary.moves import STILL, moved_cells, moved_grey, moved_values
from pipeline_lib.summary.steps import Step

NEW_SHOT = 0.5  # share of the picture whose ground changes when the whole shot does


@dataclass(frozen=True)
class Comparison:
    """A look beside the canvas."""

    old: Picture
    new: Picture
    difference: Difference
    moving: bool

    @cached_property
    def changed(self) -> Cells:
        """The cells that differ."""
        return self.difference.cells(self.moving)

    @cached_property
    def covered(self) -> Cells:
        """The cells whose ground is another."""
        return self.difference.covered() & self.changed

    @cached_property
    def solid(self) -> Cells:
        """Those of them that a person or a picture hides, with a margin."""
        return thick(self.covered)

    @cached_property
    def other_shot(self) -> bool:
        """Whether most of the ground is another, and not the same in another light."""
        return is_replaced(self.old, self.new, self.covered, NEW_SHOT)

    @cached_property
    def gone(self) -> Cells:
        """The cells that have lost ink."""
        return vanished(self.old, self.new, self.moving) & self.changed if self.changed.any() else self.changed

    @cached_property
    def come(self) -> Cells:
        """The cells that have gained some."""
        return vanished(self.new, self.old, self.moving) & self.changed


class Canvas:
    """A picture in the place of the latest look. It follows the camera."""

    def __init__(self, first: Picture) -> None:
        self.picture = first
        self.known: Cells = np.zeros_like(first.marked)
        """Cells that were seen since the slide came."""
        self.likely: Cells = np.zeros_like(self.known)
        """Cells that were seen at any time. The picture has their ground, unless a new slide brought another."""
        self.left = np.full(self.known.shape, np.inf)
        """When each cell stopped looking as the canvas has it; infinity while it still does."""
        self.arrived = np.full(self.known.shape, -np.inf)
        """The onset of each cell's latest change."""
        self._blurred: Cells = np.zeros_like(self.known)  # moved along while out of sight

    @property
    def blank(self) -> bool:
        """Whether it is known to hold less ink than a short word."""
        return bool((self.known & self.picture.marked).sum() < MIN_CELLS)

    def compare(self, step: Step) -> Comparison:
        """Follow the camera, compare a look, and note when each cell began to differ."""
        look = step.look
        if step.came.move is not STILL:
            self._follow(step)
        found = Comparison(
            self.picture, look.picture, Difference(self.picture, look.picture), step.came.move is not STILL
        )
        self.left = np.where(found.changed, np.minimum(self.left, look.onset), np.inf)
        self.arrived[step.came.changed] = look.onset
        return found

    def doubtful(self, found: Comparison) -> Cells:
        """Return the cells of a comparison that have lost ink only if a blurred canvas is taken at its word."""
        if found.moving or not (self._blurred & found.gone).any():
            return np.zeros_like(self.known)
        return self._blurred & ~vanished(found.old, found.new, moving=True)

    def paint(self, found: Comparison, cells: Cells) -> None:
        """Take over some cells of the look."""
        if cells.any():
            self.picture = Picture(np.where(pixels_of(cells), found.difference.second_as_first(), self.picture.grey))
            self.known, self.likely = self.known | cells, self.likely | cells
            self._blurred = self._blurred & ~cells
            self.left = np.where(cells, np.inf, self.left)

    def _follow(self, step: Step) -> None:
        link, move = step.came, step.came.move
        inside = moved_cells(np.ones_like(self.known), move)
        differed = moved_cells(np.isfinite(self.left), move) & ~link.fixed
        carried = moved_grey(self.picture.grey, move, link.before.grey)
        self.picture = Picture(np.where(pixels_of(differed), carried, link.before.grey))
        self.known, self.likely = (moved_cells(each, move) | (link.fixed & each) for each in (self.known, self.likely))
        self.left = np.where(differed, moved_values(self.left, move, np.inf), np.inf)
        self.arrived = np.where(inside, moved_values(self.arrived, move, -np.inf), step.look.onset)
        self._blurred = differed
