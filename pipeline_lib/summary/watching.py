"""Takes in a recording look by look. It keeps the canvas, the lifelines and the takes, and reports what was deleted."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from pipeline_lib.summary.arrivals import Arrivals
from pipeline_lib.summary.camera import is_scroll
from pipeline_lib.summary.canvas import NEW_SHOT, Canvas, Comparison
from pipeline_lib.summary.cells import MIN_CELLS, Cells, Times, patches, under, widen
from pipeline_lib.summary.deletions import Cause, Deletion
from pipeline_lib.summary.edits import edits_during_move, find_edits, has_come_to_rest, suspects
from pipeline_lib.summary.evidence import ALL_OVER
from pipeline_lib.summary.instances import Instance
from pipeline_lib.summary.kalman import BoxFilter
from pipeline_lib.summary.looks import Picture
from pipeline_lib.summary.losses import Losses, unsettled_loss
from pipeline_lib.summary.motion import REMEMBERED, Motion
from pipeline_lib.summary.moves import STILL, moved_cells
from pipeline_lib.summary.people import People
from pipeline_lib.summary.pointer import Pointer
from pipeline_lib.summary.steps import Step
from pipeline_lib.summary.takes import Take, Takes, outdated, with_take
from pipeline_lib.summary.tracker import YOUNG, Lifeline, Tracker

WRITING = 1.0  # seconds; ink that takes longer to come is timed part by part
SMALL = 0.15  # share of the ink
ASTRAY = 0.35  # with this share of its ink unlike the canvas, a look is part of a transition
LEAVING = 0.2  # with this share of its ink about to change, a look may be the first of a fade
TILE = 0.4  # share of the height; a taller place that keeps moving is where a presenter goes to and fro
SEEN = 0.8  # share of a place that was known before, for its ink to be new; a pointer may have hidden the rest
LATE = 0.3  # seconds after a cut; what began to go before then is part of that cut


@dataclass(frozen=True, slots=True)
class Change:
    """What one look did to the canvas."""

    deletion: Deletion | None
    before: Picture
    out_of_view: list[Lifeline]
    intact: bool
    """Most of the canvas's ink is still to be seen."""


class Watcher:
    """All that is known about the picture as it is now."""

    def __init__(self, first: Picture) -> None:
        shape = first.marked.shape
        self.canvas, self.people, self.motion = Canvas(first), People(shape), Motion(shape)
        self.tracker = Tracker(first.size)
        self.takes: Takes = ()
        self._latest: Takes = ()
        self.start = -np.inf
        """When the segment began."""
        self._arrivals, self._pointer, self._losses = Arrivals(), Pointer(shape), Losses(shape)
        self._ready: Cells = np.zeros(shape, bool)
        self._unproven: Cells = np.zeros(shape, bool)  # ink that was never seen apart from someone may be their shirt

    def see(self, step: Step) -> Change:
        """Take in a look."""
        canvas, move, gone_by = self.canvas, step.came.move, []
        if move is not STILL:
            gone_by = self.tracker.follow(step.came, step.look.picture.marked, self.motion.restless | self.people.cells)
            self.takes = () if is_scroll(move) else self.takes
        found = canvas.compare(step)
        self.people.find(step, found, canvas)
        self._arrivals.note(step)
        self._unproven = moved_cells(self._unproven, move) & (found.changed | self.people.around(step.look.time))
        faint = found.difference.faint()
        self._pointer.follow(step, faint, self.motion.restless | self.people.cells)
        ready = self._ready = step.settled & ~self.people.cells
        ink = step.look.picture.marked
        leaving = bool((step.moves & ~self.people.cells & ink).sum() > LEAVING * ink.sum())
        fresh = ready & (faint | ~canvas.known) | self._glimpsed(step, found, leaving)
        deletion = unsettled_loss(canvas, found, self.people.cells, step.look.time)
        if fresh.any() or has_come_to_rest(step, self.takes):
            deletion = self._take_in(step, found, faint, fresh) or deletion
        calm = step.came.calm and step.goes.calm and not leaving
        good = canvas.known & (~faint | fresh)
        self._latest = (Take(step.look, step.pose, good, self.people.cells, calm),)
        astray = (found.changed & canvas.known & ~fresh & ~self.people.cells & ink).sum() > ASTRAY * ink.sum()
        if not (astray and self.takes):
            self.takes = with_take(self.takes, *self._latest)
        if step.following:
            self.motion.note(step.moves, step.look.time, step.following.onset, step.following.time)
        intact = (found.changed & found.old.marked).sum() <= ASTRAY * found.old.marked.sum()
        return Change(deletion, found.old, gone_by, bool(intact))

    def unheeded(self) -> Cells:
        """Return the cells whose changes are not worth a closer look: a tile, a clip, and a presenter as they stand."""
        cells = self.motion.restless.copy()
        for window, own in patches(cells):
            if len(own) > TILE * len(cells):
                cells[window] &= ~(own & np.isfinite(self.people.visited[window]))
        return cells | widen(self.people.cells, 1)

    def restart(self, cut: Deletion) -> None:
        """Begin a segment. After a new slide, nothing is known of what cannot be seen."""
        self.start, self._losses = max(cut.starts, self.start), Losses(self._ready.shape)
        if cut.cause not in (Cause.NEW_SHOT, Cause.NEW_SLIDE):
            return
        self.takes = self._latest
        known = self.canvas.known = self.takes[0].good
        self.tracker.end(
            each for each in self.tracker.lifelines if 2 * known[each.cells].sum() <= known[each.cells].size
        )
        for each in self.tracker.lifelines:
            each.born, each.parts, each.shown, each.by_hand = self.start, (), False, False
        self.motion.calm(self._ready & ~self.motion.restless)
        if cut.cause is Cause.NEW_SHOT:
            self.motion.doubt(self.takes[0].look.time)

    def _glimpsed(self, step: Step, found: Comparison, leaving: bool) -> Cells:
        """Return the cells that may get no better chance: beside a person, or on a slide that is about to go."""
        near, canvas = widen(self.people.cells, 1), self.canvas
        if not (leaving or near.any()):
            return near
        still = near & ~step.came.changed & ~step.moves
        steady = (near & ~(step.came.changed & step.moves)) | (leaving & ~widen(step.came.changed, 1))
        body = widen(found.covered & near, 1) | self.people.heads
        return ~body & np.where(canvas.known, steady & found.come & ~found.gone, still & canvas.likely)

    def _take_in(self, step: Step, found: Comparison, faint: Cells, fresh: Cells) -> Deletion | None:
        """Paint the cells that have come to rest, and bring the lifelines up to date."""
        canvas, now, excused = self.canvas, step.look.time, self._pointer.excused
        known, left = canvas.known, canvas.left
        changed = found.changed & fresh & known
        lost = found.gone & changed & ~canvas.doubtful(found) if changed.any() else changed
        passed = self.people.visited >= np.minimum(left, now) - LATE
        shot = bool((found.covered & known).sum() > NEW_SHOT * max(known.sum(), NEW_SHOT * known.size))
        noise = np.zeros_like(lost) if shot else self._noise(found, passed, now)
        telling, edited = lost & (left > self.start + LATE) & ~noise & ~self._unproven, np.zeros_like(lost)
        handled = self.people.around(np.minimum(left, now) - LATE)
        if telling.sum() < SMALL * found.old.marked.sum():
            young = (each for each in self.tracker.at(telling) if each.born > now - YOUNG)
            telling &= ~self.tracker.owned(young, telling) & ~excused
            edited = self._edits(step, found, faint, known & ~excused & ~noise)
        counted = self._losses.counted(telling, changed, now)
        come = found.come & changed & ~excused if changed.any() else changed
        by_hand = self._losses.by_hand(counted, come & ~noise, handled, left, now) and not shot
        canvas.paint(found, fresh)
        self.takes = outdated(self.takes, changed | edited, step.pose)
        if (unseen := fresh & ~known).any():
            come = come | (unseen & ~self.tracker.owned(self.tracker.lifelines, unseen))
        self._unproven = self._unproven | (come & self.people.around(now) & ~counted.any())
        older = set(self.tracker.lifelines) if edited.any() else set()
        if (come | lost | edited).any():
            hidden = excused & found.new.marked
            broken = np.zeros_like(lost) if by_hand else (counted & telling) | edited
            gradual = passed | (np.isfinite(left) & (canvas.arrived > left + WRITING) & ~counted.any())
            bear = partial(self._bear, step, found, np.where(known, left, -np.inf), passed, gradual)
            harmed = self.tracker.update(found.old, canvas.picture, come, telling | (lost & ~hidden), broken, bear)
            self._losses.add(telling & harmed, handled, left, now)
        if changed.mean() > NEW_SHOT / 2 and found.other_shot and (counted.any() or found.covered.mean() > ALL_OVER):
            return Deletion.of(Cause.NEW_SHOT, left[changed], canvas.arrived[changed])
        if edited.any() and counted.sum() < 2 * MIN_CELLS:
            time = self._arrivals.changed_at(edited, found.new, found.old)
            for each in set(self.tracker.lifelines) - older:
                each.born, each.parts = time, ()
            return Deletion.at(Cause.EDIT, time)
        cause = Cause.WIPE if by_hand else Cause.NEW_SHOT if shot else Cause.NEW_SLIDE
        return self._losses.deletion(cause, counted, canvas.arrived, now)

    def _bear(
        self, step: Step, found: Comparison, left: Times, passed: Cells, gradual: Cells, new: Instance
    ) -> Lifeline:
        """Begin a lifeline at the time when its ink was first to be seen. Cells that were unknown left long ago."""
        cells = under(new.box)
        known = left[cells] > -np.inf
        old = found.old if known.all() or (known.mean() > SEEN and not passed[cells][known].any()) else None
        since = max(min(left[cells][known].min() if old else self.start, step.look.onset), 0)
        parts = self._arrivals.parts(new.box, found.new, old, since) if old and gradual[cells].any() else []
        born = min(part.time for part in parts) if parts else self._arrivals.first_seen(new.box, found.new, old, since)
        return Lifeline(new, BoxFilter(new.box), born, bool(old and passed[cells].any()), parts)

    def _noise(self, found: Comparison, passed: Cells, now: float) -> Cells:
        """Return the cells where lost ink says nothing: in a clip or a tile, or where someone was taken for ground."""
        unvisited = self.people.visited < now - REMEMBERED
        pictured = found.solid | (widen(found.covered, 1) & widen(found.new.marked, 1))
        return (found.solid & passed) | (self.motion.restless & (pictured | unvisited))

    def _edits(self, step: Step, found: Comparison, faint: Cells, heeded: Cells) -> Cells:
        clear, inked = self._ready & ~widen(self.people.cells, 1), heeded & found.old.marked & found.new.marked
        unexplained = ~self.people.cells & ~self._pointer.excused
        windows = suspects(found.changed & unexplained, faint & unexplained, clear & inked)
        edited = find_edits(step, [window for window in windows if clear[window].all()], self.tracker, self.takes)
        return edited & faint if edited.any() else edits_during_move(step, clear & inked, self.tracker, self.takes)
