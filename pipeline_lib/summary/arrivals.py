"""Finds when ink was first to be seen, by looking for it in the latest looks. A hand hides what it has just written."""

from collections import deque
from dataclasses import dataclass
from itertools import islice, product, takewhile

import cv2
import numpy as np

from pipeline_lib.raster import Pixels
from pipeline_lib.summary.cells import Cells, Edges, around, under
from pipeline_lib.summary.looks import Picture
from pipeline_lib.summary.moves import Move, between
from pipeline_lib.summary.steps import Step

KEPT = 96  # looks, or 40 s of a busy picture; they take 12 MB
BEGUN, BARE = 0.2, 0.7  # share of the ink that must be there, and that must be bare ground for it not to be
LEAST_PIXELS = 5
PART = (12, 18)  # rows and columns of pixels; about two written letters
HIDDEN = 4  # times the energy of an edit; a look that differs by more has somebody in front
ALIKE = 0.35  # share of the ink's contrast by which a pixel may differ
CLEAR = 0.7  # share of the ground around that ink which must look as it does now, or it is somebody's dark sleeve


@dataclass(frozen=True, slots=True)
class Part:
    """Some ink of an instance, in 0..1 on the instance's box, and when it was first to be seen."""

    box: Edges
    time: float


@dataclass(frozen=True, slots=True)
class _Seen:
    grey: Pixels
    pose: Move
    time: float
    onset: float


class Arrivals:
    """The latest looks."""

    def __init__(self) -> None:
        self._seen: deque[_Seen] = deque(maxlen=KEPT)

    def note(self, step: Step) -> None:
        """Remember a look."""
        self._seen.append(_Seen(step.look.picture.grey, step.pose, step.look.time, step.look.onset))

    def parts(self, box: Edges, new: Picture, old: Picture, since: float) -> list[Part]:
        """Return when each part of the new ink in a box began to show. A line is written a letter at a time."""
        (rows, columns), size = under(box, 1), box[2:] - box[:2]
        ink, parts = (new.inked[rows, columns] & ~old.inked[rows, columns]).view(np.uint8), []
        for top, left in product(range(0, ink.shape[0], PART[0]), range(0, ink.shape[1], PART[1])):
            if (own := ink[top : top + PART[0], left : left + PART[1]]).sum() >= 2 * LEAST_PIXELS:
                x, y, width, height = cv2.boundingRect(own)
                within = np.array([x, y, x + width, y + height], np.float64) + np.tile((left, top), 2)
                time = self.first_seen(within + np.tile((columns.start, rows.start), 2), new, old, since)
                parts.append(Part(within / np.tile(size, 2), time))
        return parts

    def first_seen(self, box: Edges, new: Picture, old: Picture | None, since: float) -> float:
        """Return when the ink in a box of the latest look, but for that of an older picture, began to show."""
        window, latest = under(np.add(box, (-1, -1, 1, 1)), 1), self._seen[-1]
        inked = new.inked[window]
        ink = inked if old is None else inked & ~old.inked[window]
        if ink.sum() < LEAST_PIXELS:
            ink = inked
        wanted, allowed = new.grey[window], ALIKE * new.contrast[window][ink].mean() if ink.any() else 0
        onset, least = latest.onset, max(BEGUN * ink.sum(), LEAST_PIXELS)
        for seen in takewhile(lambda each: each.time >= since, islice(reversed(self._seen), 1, None)):
            grey = _crop(seen, latest.pose, window, wanted)
            alike = cv2.absdiff(grey, wanted) < allowed
            there = alike & ink
            beside = cv2.dilate(there.view(np.uint8), np.ones((3, 3), np.uint8)).view(np.bool_) & ~inked
            if there.sum() >= least and alike[beside].sum() >= CLEAR * beside.sum():
                onset = seen.onset
            elif (cv2.absdiff(grey, new.ground[window])[ink] < allowed).sum() > BARE * ink.sum():
                break
        return max(onset, since)

    def changed_at(self, cells: Cells, new: Picture, old: Picture) -> float:
        """Return when some cells of the latest look were first more like a new picture than like an old one."""
        x, y, width, height = cv2.boundingRect(cells.view(np.uint8))
        window, latest = under(around(np.s_[y : y + height, x : x + width]), 1), self._seen[-1]
        wanted, onset = new.grey[window], latest.onset
        change = wanted.astype(np.float32) - old.grey[window]
        for seen in reversed(self._seen):
            apart = wanted.astype(np.float32) - _crop(seen, latest.pose, window, wanted)
            if (apart**2).sum() < HIDDEN * (change**2).sum():
                if (apart * change).sum() > (change**2).sum() / 2:
                    break
                onset = seen.onset
        return onset


def _crop(seen: _Seen, pose: Move, window: tuple[slice, slice], like: Pixels) -> Pixels:
    if seen.pose is pose:
        return seen.grey[window]
    move = between(seen.pose, pose)[:2] - [[0, 0, window[1].start], [0, 0, window[0].start]]
    return np.asarray(cv2.warpAffine(seen.grey, move, like.shape[::-1]), np.uint8)
