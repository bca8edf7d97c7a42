"""Cuts a recording into segments. Content that appears belongs to the same segment, and deletions end it."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pipeline_lib.summary.camera import is_scroll
from pipeline_lib.summary.cells import CELL, MIN_CELLS, Cells, Edges, widen
from pipeline_lib.summary.composing import MAX_GROWTH, fullest
from pipeline_lib.summary.deletions import TRANSITION, Cause, Deletion, Deletions
from pipeline_lib.summary.evidence import POINTER
from pipeline_lib.summary.motion import UNWATCHED
from pipeline_lib.summary.moves import Move, between
from pipeline_lib.summary.steps import SETTLED, Step
from pipeline_lib.summary.takes import Takes
from pipeline_lib.summary.tracker import Lifeline
from pipeline_lib.summary.watching import Change, Watcher

KEPT = 9  # of the latest states; enough to reach back past the longest fade
UNSETTLED = 20.0  # seconds between the stills that are taken from footage that never comes to rest
LIVELY = 0.06  # mean share of the picture in motion; a webcam tile stays below it and a talking head does not
REACH = 2  # cells around a movement that count as active
FLEETING = 1.0  # seconds; what scrolls past in less was not shown
SLIDE = 0.25  # share of the ink in view, the room's included
RIM = 1.5  # pixels of a look; ink this near the frame's edge may go on beyond it


@dataclass(frozen=True, slots=True)
class State:
    """The segment as it stood at one look."""

    time: float
    takes: Takes
    pose: Move
    boxes: dict[Lifeline, Edges]
    blank: bool


@dataclass(frozen=True, slots=True)
class Segment:
    """A stretch of the recording that shows one thing."""

    start: float
    end: float
    state: State
    """Its finished state."""
    restless: Cells
    activity: NDArray[np.float64]
    """For each cell, the share of the segment's time during which something kept moving there."""
    lively: bool
    """Much of the picture kept moving, so it may be a person and no slide."""
    cause: Cause
    """What ended the segment before."""
    adds: bool
    """It has content that no earlier key frame holds."""


class Segmenter:
    """Decides where segments end."""

    def __init__(self, first: Step) -> None:
        self.watcher = Watcher(first.look.picture)
        self._start, self._cause = first.look.time if first.look.time > SETTLED else 0.0, Cause.NEW_SHOT
        self._states: deque[State] = deque(maxlen=KEPT)
        self._calm: State | None = None  # the latest at which the picture was at rest
        self._intact: State | None = None  # the latest at which most of the ink was to be seen
        self._whole: State | None = None  # the latest before the present burst of deletions
        self._deletions, self._last_deletion = Deletions(), -np.inf
        self._active = np.zeros(first.moves.shape)  # seconds
        self._unwatched = 0.0  # seconds between distant looks, of which nothing is known
        self._size = first.look.picture.size

    def feed(self, step: Step) -> Iterator[Segment]:
        """Take in a look, and yield the segment that it finishes, if any."""
        watcher, now = self.watcher, step.look.time
        change = watcher.see(step)
        if self._states and (ending := self._ending(step, change)):
            cut, state = ending
            yield from self._close(state, cut.ends)
            watcher.restart(cut)
            self._start, self._cause = max(cut.starts, self._start), cut.cause
            self._states.clear()
            self._calm, self._whole, self._deletions = None, None, Deletions()
            self._last_deletion = now if cut.cause is Cause.WIPE else -np.inf
            self._active[:] = self._unwatched = 0.0
        boxes = {each: each.box for each in watcher.tracker.lifelines}
        state = State(now, watcher.takes, step.pose, boxes, watcher.canvas.blank)
        # Footage in which nothing rests has no finished state; an early one is sure not to belong to what follows.
        if not self._states or not state.blank or now - self._start < TRANSITION / 2:
            self._states.append(state)
        if change.intact or len(self._states) == 1:
            self._intact = state
        if step.came.calm:
            self._calm = state
        kept_moving = widen(step.moves, REACH) & (widen(step.came.changed, REACH) if step.came.seconds else True)
        self._active += min(step.goes.seconds, UNWATCHED) * kept_moving
        self._unwatched += max(step.goes.seconds - UNWATCHED, 0)
        if step.following is None:
            yield from self._close(self._states[-1], now + step.goes.seconds)

    def _ending(self, step: Step, change: Change) -> tuple[Deletion, State] | None:
        """Return what ends the segment at this look, and the segment's finished state."""
        last, deletion = self._states[-1], change.deletion
        if last.blank:
            return self._after_blank(step, last)
        wiping = self._cause is Cause.WIPE and step.look.time <= self._last_deletion + TRANSITION and not self._whole
        if deletion and wiping and _may_be_wiped(deletion, change):
            self._last_deletion = step.look.time
        elif deletion:
            if step.look.time > self._last_deletion + TRANSITION:
                self._whole = self._before(deletion.noticed)
            self._last_deletion = step.look.time
            cut = self._deletions.add(deletion, change.before)
            if cut and cut.cause is not Cause.WIPE:
                return cut, self._before(min(cut.leaves, cut.noticed))
            if cut and self._whole and _adds(self._whole):  # otherwise the wipe that began this segment goes on
                return cut, self._whole
        return self._out_of_view(step, change.out_of_view, last)

    def _before(self, time: float) -> State:
        """Return the latest state before a time, or else the earliest that is kept."""
        earliest = min(self._states[0], self._intact or self._states[0], key=lambda each: each.time)
        return next((each for each in reversed(self._states) if each.time < time), earliest)

    def _after_blank(self, step: Step, last: State) -> tuple[Deletion, State] | None:
        """After black, or after footage in which nothing stood still, a segment starts when ink comes to rest."""
        canvas, now = self.watcher.canvas, step.look.time
        if canvas.blank:
            return (Deletion.at(Cause.NEW_SHOT, now), last) if now - self._start > UNSETTLED else None
        arrived = float(np.median(canvas.arrived[canvas.known & canvas.picture.marked].clip(self._start)))
        return (Deletion.at(Cause.NEW_SHOT, arrived), last) if arrived - self._start > SETTLED else None

    def _out_of_view(self, step: Step, gone_by: list[Lifeline], last: State) -> tuple[Deletion, State] | None:
        """End the segment if content leaves that its key frame could not hold together with what comes."""
        unshown = (each for each in gone_by if not each.shown and each in last.boxes)
        leaving = [each for each in unshown if self._is_whole(last.boxes[each])]
        if not any(each.box[2] - each.box[0] > POINTER * CELL for each in leaving) or not (
            is_scroll(step.came.move) or self._outgrown(step)
        ):
            return None
        rested = self._calm and all(each in self._calm.boxes for each in leaving)
        return Deletion.at(Cause.OUT_OF_VIEW, step.look.onset), self._calm if self._calm and rested else last

    def _outgrown(self, step: Step) -> bool:
        """Say whether the camera has ranged further than one key frame may reach, even in its widest view."""
        boxes = np.array([each.box for each in self.watcher.tracker.lifelines if not each.shown])
        widest = min(between(step.pose, take.pose)[0, 0] for take in self.watcher.takes)
        return bool((widest * (boxes[:, 2:].max(axis=0) - boxes[:, :2].min(axis=0)) / self._size).max() > MAX_GROWTH)

    def _is_whole(self, box: Edges) -> bool:
        return bool(np.abs(box - (0, 0, *self._size)).min() > RIM)

    def _close(self, state: State, end: float) -> Iterator[Segment]:
        length = end - self._start
        fleeting = self._cause is Cause.OUT_OF_VIEW and length < FLEETING
        if length > 0 and not fullest(state.takes).look.picture.blank and (not state.blank or length > TRANSITION):
            activity = self._active / max(length - self._unwatched, min(length, UNWATCHED))
            lively = bool(state.blank or activity.mean() > LIVELY)
            restless, adds = self.watcher.motion.restless, not fleeting and (state.blank or _adds(state))
            yield Segment(self._start, end, state, restless, activity, lively, self._cause, adds)
        for each, box in state.boxes.items():
            each.shown = each.shown or (self._is_whole(box) and not fleeting)


def _may_be_wiped(deletion: Deletion, change: Change) -> bool:
    """Say whether a deletion may belong to a wipe that is under way. Much ink at once and by itself is a new slide."""
    slight = deletion.cells < SLIDE * change.before.marked.sum()
    return deletion.cause is Cause.WIPE or (deletion.cause is Cause.NEW_SLIDE and bool(slight))


def _adds(state: State) -> bool:
    return _cells([each for each in state.boxes if not each.shown]) >= MIN_CELLS


def _cells(lifelines: list[Lifeline]) -> float:
    return sum(float(np.prod(each.box[2:] - each.box[:2])) for each in lifelines) / CELL**2
