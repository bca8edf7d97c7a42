"""Tells a mouse pointer or a laser dot from an edit: what went from one place has turned up in another."""

from itertools import combinations

import cv2
import numpy as np

from pipeline_lib.summary.cells import CELL, Cells, Window, around, patches, widen
from pipeline_lib.summary.closeups import ZOOM, Floats, Source
from pipeline_lib.summary.edits import source
from pipeline_lib.summary.moves import STILL
from pipeline_lib.summary.steps import Step

SPAN, MAX_SPOTS = 8, 6  # cells of a pointer with its halo and a margin, and how many small changes are tried
STEP, LEAST_PIXELS = 25, 30  # a pointer changes at least so many pixels of a close-up by so many grey levels
MIRRORED = 0.55  # correlation of the two changes; print under the pointer hides a part of one
OTHER_GROUND, ALIKE = 40, 0.75  # across so many grey levels of ground only its own look compares, by this correlation
ROOM = 24  # pixels around a close-up in which the other change is sought

Pair = tuple[Floats, Floats]


def pointer_moves(before: Source, after: Source, changed: Cells) -> tuple[Window, Window] | None:
    """Return the two windows between which something small has moved, if there are such."""
    spots = [window for window, own in patches(widen(changed, 1)) if max(own.shape) <= SPAN]
    if not 2 <= len(spots) <= MAX_SPOTS:
        return None
    closeups = [(before.closeup(around(window)), after.closeup(around(window))) for window in spots]
    best, one, other = max(
        (_likeness(closeups[one], closeups[other]), one, other) for one, other in combinations(range(len(spots)), 2)
    )
    return (spots[one], spots[other]) if best > 1 else None


def _likeness(one: Pair, other: Pair) -> float:
    """Return more than 1 if either change undoes the other."""
    if abs(one[0].mean() - other[0].mean()) > OTHER_GROUND:
        tried = (one, other), (other, one), (one[::-1], other[::-1]), (other[::-1], one[::-1])
        if (alike := max(_turns_up(*each) for each in tried) / ALIKE) > 1:
            return alike
    window, field = _changed(one), _padded(other[1] - other[0])
    if window is None or field.std() < 1:
        return 0.0
    went = (one[0] - one[1])[window]
    overlap = cv2.matchTemplate(field, went, cv2.TM_CCORR).max()
    return float(overlap / (np.linalg.norm(went) * np.linalg.norm(field)) / MIRRORED)


def _turns_up(source: Pair, target: Pair) -> float:
    """Return how well the thing that one place loses correlates with what another gains."""
    if (window := _changed(source)) is None:
        return 0.0
    thing, changed = source[0][window], (np.abs(source[0] - source[1])[window] > STEP).view(np.uint8)
    mask = cv2.morphologyEx(changed, cv2.MORPH_CLOSE, np.ones((9, 9), np.uint8)).astype(np.float32)
    was, now = (
        np.nan_to_num(cv2.matchTemplate(_padded(each), thing, cv2.TM_CCOEFF_NORMED, mask=mask)) for each in target
    )
    return float(now[(now <= 1) & (was < now - ALIKE / 3)].max(initial=0))


def _changed(pair: Pair) -> Window | None:
    changed = np.abs(pair[0] - pair[1]) > STEP
    x, y, width, height = cv2.boundingRect(changed.view(np.uint8))
    return np.s_[y : y + height, x : x + width] if changed.sum() >= LEAST_PIXELS else None


def _padded(closeup: Floats) -> Floats:
    """Add room, up to a size in which any spot fits."""
    rows, columns = (max(ROOM, (SPAN * CELL * ZOOM - side + 1) // 2) for side in closeup.shape)
    return np.asarray(cv2.copyMakeBorder(closeup, rows, rows, columns, columns, cv2.BORDER_REPLICATE), np.float32)


class Pointer:
    """Where a mouse pointer or a laser dot has lately been, so that the letters under it are not taken for edited."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self.excused: Cells = np.zeros(shape, bool)
        """The cells that it changed, and that the canvas has not yet taken in."""
        self._place: Cells = np.zeros(shape, bool)

    def follow(self, step: Step, differing: Cells, ignored: Cells) -> None:
        """Take in a look, with the cells in which it may differ from the canvas."""
        changed = step.came.changed & ~ignored
        self.excused &= widen(differing, 1)
        if step.came.move is not STILL or not (changed & step.look.picture.marked & step.came.before.marked).any():
            return
        if moved := pointer_moves(source(step.came.earlier), source(step.look), changed):
            self._place = np.zeros_like(changed)
            for window in moved:
                self._place[window] = self.excused[window] = True
            return
        # It was nudged, hid itself, or took another shape.
        self.excused |= self._place & widen(changed, 1)
