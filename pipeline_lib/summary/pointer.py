"""Tells a mouse pointer or a laser dot from an edit: what went from one place has turned up in another."""

from collections.abc import Iterable
from itertools import combinations

import cv2
import numpy as np

from pipeline_lib.summary.cells import Cells, Window, around, patches, widen
from pipeline_lib.summary.closeups import Floats, Source, source
from pipeline_lib.summary.looks import Picture
from pipeline_lib.summary.moves import STILL
from pipeline_lib.summary.steps import Step

SPAN, MAX_SPOTS = 8, 6  # cells of a pointer with its halo and a margin, and how many small changes are tried
MOST_CELLS = 100  # beside a larger change, which is a slide or a bullet, it does not matter
STEP, LEAST_PIXELS = 25, 30  # a pointer changes at least so many pixels of a close-up by so many grey levels
MIRRORED = 0.65  # correlation of the two changes
AT_ONCE, LONE = 0.5, 0.3  # print may hide a part of one; if they come at once, and alone, they are seldom two edits
OTHER_GROUND, ALIKE = 40, 0.75  # across so many grey levels of ground only its own look compares, by this correlation
SAMPLED = 0.6  # the same for a sample of it, even over print
MAX_SAMPLES = 4
PLAIN = 3.0  # standard deviation of a ground on which a pointer's own look shows
MARGIN = np.array([-6, -6, 6, 6])  # pixels of a look in which the rest of a pointer may lie

Pair = tuple[Floats, Floats]


def pointer_moves(
    before: Source, after: Source, changed: Cells, alike: float = MIRRORED
) -> tuple[Window, Window] | None:
    """Return the two windows between which something small has moved, if their changes are so much alike."""
    spots = _spots(changed)
    if not 2 <= len(spots) <= MAX_SPOTS:
        return None
    closeups = [(before.closeup(around(window)), after.closeup(around(window))) for window in spots]
    pairs = list(combinations(range(len(spots)), 2))
    for likeness, least in ((_mirrored, alike), (_same_thing, ALIKE)):
        best, one, other = max((likeness(closeups[one], closeups[other]), one, other) for one, other in pairs)
        if best > least:
            return spots[one], spots[other]
    return None


def _spots(changed: Cells) -> list[Window]:
    return [window for window, own in patches(widen(changed, 1)) if max(own.shape) <= SPAN]


def _same_thing(one: Pair, other: Pair) -> float:
    """Return how well what goes from either of two unlike grounds matches what comes to the other."""
    if abs(one[0].mean() - other[0].mean()) <= OTHER_GROUND:
        return 0.0
    tried = (one, other), (other, one), (one[::-1], other[::-1]), (other[::-1], one[::-1])
    return max(_turns_up(*each) for each in tried)


def _mirrored(one: Pair, other: Pair) -> float:
    """Return how well one change undoes the other."""
    window, field = _changed(one), other[1] - other[0]
    if window is None or field.std() < 1:
        return 0.0
    went = (one[0] - one[1])[window]
    rows, columns = (max(ours - theirs, 0) for ours, theirs in zip(went.shape, field.shape, strict=True))
    overlap = cv2.matchTemplate(np.pad(field, ((rows, rows), (columns, columns))), went, cv2.TM_CCORR).max()
    return float(overlap / (np.linalg.norm(went) * np.linalg.norm(field)))


def _turns_up(source: Pair, target: Pair) -> float:
    """Return how well the thing that one place loses correlates with what another gains."""
    if (window := _changed(source)) is None:
        return 0.0
    thing, changed = source[0][window], (np.abs(source[0] - source[1])[window] > STEP).view(np.uint8)
    mask = cv2.morphologyEx(changed, cv2.MORPH_CLOSE, np.ones((9, 9), np.uint8)).astype(np.float32)
    if thing.shape[0] > target[0].shape[0] or thing.shape[1] > target[0].shape[1]:
        return 0.0
    was, now = (np.nan_to_num(cv2.matchTemplate(each, thing, cv2.TM_CCOEFF_NORMED, mask=mask)) for each in target)
    return float(now[(now <= 1) & (was < now - ALIKE / 3)].max(initial=0))


def _changed(pair: Pair) -> Window | None:
    changed = np.abs(pair[0] - pair[1]) > STEP
    x, y, width, height = cv2.boundingRect(changed.view(np.uint8))
    return np.s_[y : y + height, x : x + width] if changed.sum() >= LEAST_PIXELS else None


class Pointer:
    """Where a mouse pointer or a laser dot has lately been, so that the letters under it are not taken for edited."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self.excused: Cells = np.zeros(shape, bool)
        """The cells that it changed, and that the canvas has not yet taken in."""
        self._place: Cells = np.zeros(shape, bool)
        self._samples: list[Pair] = []  # plain grounds of unlike shades with it, and without

    def follow(self, step: Step, differing: Cells, ignored: Cells) -> None:
        """Take in a look, with the cells in which it may differ from the canvas."""
        changed, old, new = step.came.changed & ~ignored, step.came.before, step.look.picture
        self.excused &= widen(differing, 1)
        if step.came.move is not STILL or not changed.any():
            return
        before, after = source(step.came.earlier), source(step.look)
        on_ink, spots = changed & new.marked & old.marked, _spots(changed)
        samples = [self._sample_for(new, window) for window in spots]
        if not on_ink.any():
            if (self._place & changed).any():  # it has left for bare ground
                self._place = np.zeros_like(changed)
            if not all(samples):
                self._learn(new, before, after, pointer_moves(before, after, changed) or ())
            return
        # Once its look is known, a pair of changes no longer gets the benefit of the doubt.
        lone = not any(samples) and len(list(patches(widen(changed, 1)))) == 2
        windows = list(pointer_moves(before, after, changed, LONE if lone else AT_ONCE) or ())
        for window, sample in zip(spots, samples, strict=True) if changed.sum() <= MOST_CELLS else ():
            if sample and window not in windows and on_ink[window].any() and _shows(sample, before, after, window):
                windows.append(window)
        stirred = [window for window in spots if self._place[window].any()]  # it left, hid, or took another shape
        if windows and (stirred or not any(samples)):
            self._place = np.zeros_like(changed)
        for window in windows:
            self._place[window] |= not any(samples) or new.ink[window].sum() >= old.ink[window].sum()
            self.excused[window] = True
        for window in stirred:
            self.excused[window] |= old.marked[window]

    def _sample_for(self, picture: Picture, window: Window) -> Pair | None:
        ground = picture.shades[::2, ::2][window].mean()
        return next((each for each in self._samples if abs(each[1].mean() - ground) <= OTHER_GROUND), None)

    def _learn(self, picture: Picture, before: Source, after: Source, windows: Iterable[Window]) -> None:
        for window in windows:
            without, with_it = sorted((each.closeup(around(window)) for each in (before, after)), key=np.std)
            if without.std() < PLAIN and not self._sample_for(picture, window):
                self._samples = [(with_it, without), *self._samples][:MAX_SAMPLES]


def _shows(sample: Pair, before: Source, after: Source, window: Window) -> bool:
    """Say whether the pointer of a sample has come to a window, or gone from it."""
    was, now = (each.closeup(around(window) + MARGIN) for each in (before, after))
    return any(_turns_up(sample, pair) > SAMPLED for pair in ((was, now), (now, was)))
