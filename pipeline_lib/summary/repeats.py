"""Recognises a key frame that shows again what an earlier one did, to the last digit."""

from collections import deque
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from pipeline_lib.raster import Pixels, decode_grey
from pipeline_lib.records import Page
from pipeline_lib.summary.camera import refined
from pipeline_lib.summary.cells import CELL, MIN_CELLS, Cells, widen
from pipeline_lib.summary.closeups import Source
from pipeline_lib.summary.composing import KeyFrame
from pipeline_lib.summary.differences import Difference, vanished
from pipeline_lib.summary.edits import has_edit
from pipeline_lib.summary.evidence import content_among, is_replaced
from pipeline_lib.summary.looks import Picture, reduced
from pipeline_lib.summary.moves import STILL, Move, between, rescaled, spread

MAX_BYTES = 32 << 20  # of earlier key frames, which is some 150 slides; it keeps memory flat
COARSE = 3  # pixels of a look to one of a sketch
ALIKE, CANDIDATES = 0.6, 4  # the cosine from which sketches are worth comparing in full, and how many are
ASTRAY = 0.45  # the same cosine after a camera's moves, whose errors add up
OUTSIDE = 0.4  # share of the later picture's ink that may lie beyond the earlier's frame
SCROLLED = 3.0, 1.0  # pixels of a look: a move this far up or down and no further sideways shows another part of a page
MOST = 0.7  # share of the earlier ink that a return holds, as when the last bullet has yet to come again


@dataclass(frozen=True, eq=False)
class Shown:
    """What is remembered of a key frame."""

    number: int
    jpeg: bytes
    pose: Move
    good: Cells
    """The cells that show the slide, and no person or clip."""
    sketch: Pixels

    @staticmethod
    def of(page: Page, frame: KeyFrame) -> "Shown":
        """Remember a key frame. The room around a screen is left out."""
        good = frame.good
        if page.corners:
            outline = np.rint(np.multiply(page.corners, good.shape[::-1]) - 0.5).astype(np.int32)
            good = good & np.asarray(cv2.fillPoly(np.zeros(good.shape, np.uint8), [outline], (1,))).view(np.bool_)
        grey = np.asarray(cv2.cvtColor(frame.pixels, cv2.COLOR_BGR2GRAY), np.uint8)
        contrast = reduced(grey, _size(good)).contrast
        sketch = cv2.resize(contrast, None, fx=1 / COARSE, fy=1 / COARSE, interpolation=cv2.INTER_AREA)
        sketch *= good.repeat(CELL // COARSE, axis=0).repeat(CELL // COARSE, axis=1)
        return Shown(page.number, page.jpeg, frame.pose, good, np.asarray(sketch, np.uint8))

    def source(self, move: Move = STILL) -> Source:
        """Decode it for close-ups."""
        return Source(decode_grey(self.jpeg), _size(self.good), move)


class Repeats:
    """The first showings of a recording."""

    def __init__(self) -> None:
        self._firsts: deque[Shown] = deque()
        self._bytes = 0

    def first_showing(self, new: Shown, unlike: int | None = None) -> int | None:
        """Return the number of the page that a key frame repeats, or else remember it. One may be known to differ."""
        others = (old for old in self._firsts if old.number != unlike)
        scored = sorted(((*_likeness(old, new), old) for old in others), key=lambda each: -each[0])
        for score, move, old in scored[:CANDIDATES]:
            if score > (ALIKE if old.pose is new.pose else ASTRAY) and _Pair(old, new, move).kept() >= MOST:
                return old.number
        self._firsts.append(new)
        self._bytes += len(new.jpeg) + new.sketch.nbytes
        while self._bytes > MAX_BYTES:
            oldest = self._firsts.popleft()
            self._bytes -= len(oldest.jpeg) + oldest.sketch.nbytes
        return None


def kept(old: Shown, new: Shown, least: float) -> bool:
    """Say whether a key frame adds nothing to an earlier one, and has at least some share of its ink."""
    score, move = _likeness(old, new)
    return score > ALIKE * least and _Pair(old, new, move).kept() >= least


def _size(cells: Cells) -> tuple[int, int]:
    return cells.shape[1] * CELL, cells.shape[0] * CELL


def _likeness(old: Shown, new: Shown) -> tuple[float, Move]:
    """Return the cosine of two sketches in the frame's place or in the camera's, whichever is better, and that move."""
    camera = between(old.pose, new.pose)
    scrolled = abs(camera[1, 2]) > SCROLLED[0] and abs(camera[0, 2]) < SCROLLED[1]
    moves = [STILL] if camera is STILL or scrolled else [STILL, camera]
    return max(((_cosine(old.sketch, new.sketch, move), move) for move in moves), key=lambda each: each[0])


def _cosine(old: Pixels, new: Pixels, move: Move) -> float:
    matrix, size = rescaled(move, 1 / COARSE, 1 / COARSE)[:2], new.shape[::-1]
    first = cv2.warpAffine(old, matrix, size).astype(np.float32).ravel()
    second = (new * cv2.warpAffine(np.ones_like(old), matrix, size)).astype(np.float32).ravel()
    return float(first @ second) / max(float(np.linalg.norm(first) * np.linalg.norm(second)), 1.0)


class _Pair:
    """An earlier key frame laid over a later one."""

    def __init__(self, old: Shown, new: Shown, guess: Move) -> None:
        self._new, before = new.source(), old.source()
        self._after = reduced(self._new.grey, self._new.size)
        move = STILL if old.pose is new.pose else self._refined(before, guess)
        self._old = Source(before.grey, before.size, move)
        self._outside = new.good & ~spread(np.ones_like(old.good), move, new.good.shape)
        self._both = new.good & spread(old.good, move, new.good.shape)
        if move is not STILL:  # a border looks like ink where one picture ends
            self._both = ~widen(np.pad(~self._both, 1, constant_values=True), 2)[1:-1, 1:-1]

    @cached_property
    def _before(self) -> Picture:
        return self._laid(self._old)

    def kept(self) -> float:
        """Return the share of the earlier ink that the later holds, or -1 if the later has anything else."""
        before, after, moving = self._before, self._after, self._old.move is not STILL
        difference = Difference(before, after)
        changed = difference.cells(moving) & self._both
        come, gone = (
            content_among(vanished(*pair, moving) & changed, changed) for pair in ((after, before), (before, after))
        )
        if after.marked[self._outside].sum() > OUTSIDE * after.marked.sum() or come.sum() >= MIN_CELLS:
            return -1.0
        faint, inked = difference.faint() & self._both, before.marked & after.marked
        edited = has_edit(self._old, self._new, changed, faint, inked, wary=True)
        if edited or is_replaced(before, after, difference.covered()):
            return -1.0
        return float(1 - gone.sum() / max((before.marked & self._both).sum(), 1))

    def _refined(self, old: Source, guess: Move) -> Move:
        better = refined(self._laid(Source(old.grey, old.size, guess)), self._after, STILL)
        return guess if better is None else better @ guess

    def _laid(self, old: Source) -> Picture:
        if old.move is STILL and old.size == self._new.size:
            return reduced(old.grey, old.size)
        whole = old.closeup(np.array([0, 0, *self._new.size], np.float64), smooth=False)
        return reduced(whole.astype(np.uint8), self._new.size)
