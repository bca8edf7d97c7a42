"""Weighs the ink that the canvas loses. Specks count for nothing, until they add up to a word, as under an eraser."""

from dataclasses import replace

import numpy as np

from pipeline_lib.summary.canvas import Canvas, Comparison
from pipeline_lib.summary.cells import MIN_CELLS, Cells, Times
from pipeline_lib.summary.deletions import TRANSITION, Cause, Deletion
from pipeline_lib.summary.evidence import content_among
from pipeline_lib.summary.motion import LARGE

WIPED = 0.85  # share of the ink that, once gone, ends the segment even if nothing has come to rest
LEAST_CELLS = 2


class Losses:
    """The cells that lifelines lately lost, and that have not yet counted."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self._noticed, self._left = np.full(shape, -np.inf), np.zeros(shape)
        self._passed: Cells = np.zeros(shape, bool)
        self._projected = -np.inf  # when ink last came with nobody there

    def counted(self, lost: Cells, changed: Cells, now: float) -> Cells:
        """Return the lost cells that are content, together with the earlier ones that they go on from."""
        earlier = self._noticed > now - TRANSITION
        return content_among(lost | earlier, changed | earlier) if lost.any() else lost

    def by_hand(self, counted: Cells, come: Cells, passed: Cells, left: Times, now: float) -> bool:
        """Say whether somebody was before most of them as they went, and no ink came elsewhere meanwhile."""
        if (come & ~passed).sum() >= 2 * MIN_CELLS:
            self._projected = now
        handled = (counted & (passed | self._passed)).sum() > counted.sum() / 2
        return bool(handled and self._projected < left[counted].min(initial=now))

    def add(self, lost: Cells, passed: Cells, left: Times, now: float) -> None:
        """Remember cells that lifelines have lost for good, and when each began to change."""
        self._noticed[lost], self._left[lost] = now, left[lost]
        self._passed = np.where(lost, passed, self._passed) & (self._noticed > now - TRANSITION)

    def deletion(self, cause: Cause, counted: Cells, arrived: Times, now: float) -> Deletion | None:
        """Make a deletion of the remembered cells among some, and forget them."""
        cells = counted & (self._noticed > now - TRANSITION)
        if cells.sum() < LEAST_CELLS:
            return None
        deletion = replace(Deletion.of(cause, self._left[cells], arrived[cells]), noticed=self._noticed[cells].min())
        self._noticed[cells] = -np.inf
        return deletion


def unsettled_loss(canvas: Canvas, found: Comparison, people: Cells, now: float) -> Deletion | None:
    """Notice that the ink has been gone for a while, although nothing has come to rest in its place."""
    inked = canvas.known & found.old.marked
    if canvas.blank or (found.changed & inked).sum() <= WIPED * inked.sum():
        return None
    gone = found.gone & inked & ~(people & (people.mean() < LARGE))
    if gone.sum() > WIPED * inked.sum() and (left := np.median(canvas.left[gone])) < now - TRANSITION:
        return Deletion.at(Cause.NEW_SHOT, float(left))
    return None
