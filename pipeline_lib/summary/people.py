"""Keeps track of whoever is in front of the slide or the board.

A person is first told by movement, and is then followed by the ground that they hide, even while they stand still.
"""

import cv2
import numpy as np

from pipeline_lib.summary.camera import is_scroll
from pipeline_lib.summary.canvas import Canvas, Comparison
from pipeline_lib.summary.cells import Cells, Times, Window, patches, thick, widen
from pipeline_lib.summary.looks import Picture
from pipeline_lib.summary.moves import STILL, moved_cells, moved_values
from pipeline_lib.summary.steps import Step

FIGURE, GIRTH = 30, 6  # a person stirs more cells than a pen, and is at most twice the second number wide
OPAQUE = 0.4  # of that many cells hide the ground, which a stroke of ink does not
BLEND, BLENDED = 0.7, 0.5  # where two changes in a row correlate so well, in this share of the cells, it is a dissolve
BODY = 14  # cells from the legs to the head, between which a shirt may be as dark as the slide
TRUNK, HEAD = (9, 5), 10  # rows and columns of cells that a trunk fills at least, and the rows of a head at most
ARM = 3  # cells; what newly hides the ground this near to someone is their hand
LINGER, UNSEEN = 0.5, 2.0  # seconds for which a place stays taken after a movement, and if its ground is not known
MOTIONLESS = 20.0  # seconds after which what stands quite still is part of the scene
WHOLE = 0.5  # share of the picture; what moves all over is a transition or the camera
BROAD = 0.08  # share of the picture; a smaller patch may be wide and still only an arm or a pair of shoulders
TALL = 0.3  # share of the height; someone who touches no edge of the picture is at least this tall


class People:
    """The cells in which somebody is, and was."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self.cells: Cells = np.zeros(shape, bool)
        self.heads: Cells = np.zeros(shape, bool)
        """Those of them above a body. A face may be as light as the board, and its features look like ink."""
        self.visited = np.full(shape, -np.inf)
        """When someone was last in each cell."""
        self._stirred = np.full(shape, -np.inf)

    def around(self, since: Times | float) -> Cells:
        """Return the cells above and beside where someone has been since a time. Only a part of them may show."""
        reach = np.ones((2 * BODY + 1, 2 * ARM + 1), np.uint8)
        return np.asarray(cv2.dilate(self.visited.clip(-1), reach) >= np.maximum(since, 0))

    def find(self, step: Step, found: Comparison, canvas: Canvas) -> None:
        """Take in a look and its comparison with the canvas."""
        move, now = step.came.move, step.look.time
        if move is not STILL and not is_scroll(move):
            self.cells = moved_cells(self.cells, move)
            self.visited, self._stirred = (moved_values(each, move, -np.inf) for each in (self.visited, self._stirred))
        self._stirred[_figures(step, found.covered & self.cells, self.cells)] = now
        moving = self._stirred >= now - np.where(canvas.known, LINGER, UNSEEN)
        hiding = (found.solid & canvas.likely) | (widen(found.covered, 1) & (self._stirred >= now - UNSEEN))
        self.cells = moving | (self.cells & hiding & (not found.other_shot))
        self.cells &= widen(self._stirred >= now - MOTIONLESS, GIRTH)
        near = widen(self.cells, ARM)
        if (step.came.changed & ~widen(near, ARM)).sum() < FIGURE / 2:  # or it is the next slide that has come
            self.cells |= widen(near & found.covered & step.came.covered, 1)
        for window, own in patches(self.cells):
            if not moving[window][own].any() and not _is_someone(window, own, found):
                self.cells[window] &= ~own
        self.visited[self.cells] = now
        stirring = found.changed & widen(canvas.arrived >= now - UNSEEN, 1)
        alone = (stirring & ~widen(self.cells, HEAD)).sum() < FIGURE / 2
        self.heads = _heads(self.cells & found.covered, stirring & alone)
        self.cells |= self.heads


def _heads(bodies: Cells, stirring: Cells) -> Cells:
    """Return the thick patches of changing cells that lie just above a trunk."""
    trunks = cv2.morphologyEx(bodies.view(np.uint8), cv2.MORPH_OPEN, np.ones(TRUNK, np.uint8))
    if not trunks.any():
        return np.zeros_like(bodies)
    above = np.asarray(cv2.dilate(trunks, np.ones((HEAD, 1), np.uint8), anchor=(0, 0))).view(np.bool_)
    return thick(stirring & above) & above


def _figures(step: Step, hidden: Cells, people: Cells) -> Cells:
    """Return the cells of large, opaque things that move both before and after a look, and what moves beside people."""
    outline = widen(step.moves, 1) & (widen(step.came.changed, 1) if step.came.seconds else True)
    if outline.sum() < FIGURE or step.look.held > LINGER or outline.mean() > WHOLE:
        return np.zeros_like(outline)
    opaque = outline & (hidden | step.came.covered | step.from_next(step.goes.covered))
    if opaque.sum() < OPAQUE * FIGURE:
        return np.zeros_like(outline)
    dissolving = _blending(step)
    blending = opaque & dissolving
    outline &= widen(opaque & ~blending, 2) | (widen(people, ARM) & ~widen(dissolving, 1))
    figures = np.zeros_like(outline)
    for window, own in patches(widen(outline, GIRTH // 2)):
        solid = (opaque[window] & own).sum()
        large = (outline[window] & own).sum() >= FIGURE and solid >= OPAQUE * FIGURE
        if large and (blending[window] & own).sum() < BLENDED * solid:
            figures[window] |= outline[window] & own
    return ~widen(~widen(figures, GIRTH), GIRTH)


def _blending(step: Step) -> Cells:
    """Return the cells that change after a look just as they did before it, which is what a dissolve does."""
    if step.following is None or not step.goes.calm:
        return np.zeros_like(step.moves)
    old, now, new = (
        p.grey[::2, ::2].astype(np.float32) for p in (step.came.before, step.look.picture, step.following.picture)
    )
    came, goes, grid = now - old, new - now, step.moves.shape[::-1]
    both, first, second = (
        cv2.resize(a * b, grid, interpolation=cv2.INTER_AREA) for a, b in ((came, goes), (came, came), (goes, goes))
    )
    return np.asarray(both > BLEND * np.sqrt(first * second) + 1)


def _is_someone(window: Window, own: Cells, found: Comparison) -> bool:
    """Say whether a patch at rest is a person, and not a picture or the place where someone once stood."""
    (rows, columns), (height, width) = found.changed.shape, own.shape
    at_edge = window[0].stop == rows or window[1].start == 0 or window[1].stop == columns
    if (width > height and own.sum() > BROAD * rows * columns) or not (at_edge or height > max(width, TALL * rows)):
        return False
    patch = np.zeros_like(found.changed)
    patch[window] = own & found.covered[window]
    rim = widen(patch, 1) & widen(~patch, 1)
    return _outline(found.new, rim) > _outline(found.old, rim)


def _outline(picture: Picture, rim: Cells) -> int:
    """Measure how sharply the ground changes along a rim."""
    steps = cv2.morphologyEx(picture.shades, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    return int(steps[::2, ::2][rim].sum())
