"""Takes in a recording look by look. It keeps the canvas, the lifelines and the takes, and reports what was deleted."""

from dataclasses import dataclass

import numpy as np

from pipeline_lib.summary.arrivals import Arrivals
from pipeline_lib.summary.camera import is_scroll
from pipeline_lib.summary.canvas import NEW_SHOT, Canvas, Comparison
from pipeline_lib.summary.cells import MIN_CELLS, Cells, patches, under, widen
from pipeline_lib.summary.closeups import is_edit
from pipeline_lib.summary.deletions import TRANSITION, Cause, Deletion
from pipeline_lib.summary.edits import source, suspects
from pipeline_lib.summary.evidence import ALL_OVER, content_among
from pipeline_lib.summary.instances import Instance
from pipeline_lib.summary.kalman import BoxFilter
from pipeline_lib.summary.looks import Picture
from pipeline_lib.summary.motion import REMEMBERED, Motion
from pipeline_lib.summary.moves import STILL, between, moved_cells
from pipeline_lib.summary.people import People
from pipeline_lib.summary.pointer import Pointer
from pipeline_lib.summary.steps import Step
from pipeline_lib.summary.takes import Take, Takes, latest_of, outdated, with_take
from pipeline_lib.summary.tracker import Lifeline, Tracker

YOUNG = 2.7  # seconds; a small change to ink that is younger than this is part of writing it
SMALL = 0.15  # share of the ink
REWRITTEN = 0.3  # share of a change to handwriting that must be ink taken away, or a letter was only finished
ASTRAY = 0.35  # with this share of its ink unlike the canvas, a look is part of a transition
WIPED = 0.85  # share of the ink that, once gone, ends the segment even if nothing has come to rest
LEAVING = 0.2  # with this share of its ink about to change, a look may be the first of a fade
TILE = 0.4  # share of the height; a taller place that keeps moving is where a presenter goes to and fro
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
        self._arrivals, self._pointer = Arrivals(), Pointer(shape)
        self._ready: Cells = np.zeros(shape, bool)

    def see(self, step: Step) -> Change:
        """Take in a look."""
        canvas, move, gone_by = self.canvas, step.came.move, []
        if move is not STILL:
            gone_by = self.tracker.follow(step.came, step.look.picture.marked, self.motion.restless | self.people.cells)
            self.takes = () if is_scroll(move) else self.takes
        found = canvas.compare(step)
        self.people.find(step, found, canvas.known)
        self._arrivals.note(step)
        faint = found.difference.faint()
        self._pointer.follow(step, faint, self.motion.restless | self.people.cells)
        ready = self._ready = step.settled & ~self.people.cells
        ink = step.look.picture.marked
        leaving = bool((step.moves & ~self.people.cells & ink).sum() > LEAVING * ink.sum())
        fresh = ready & (faint | ~canvas.known) | self._glimpsed(step, found, leaving)
        deletion = self._unsettled_loss(step, found)
        if fresh.any():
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
        self.start = max(cut.starts, self.start)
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
        return ~widen(found.covered & near, 1) & np.where(
            canvas.known, steady & found.come & ~found.gone, still & canvas.likely
        )

    def _take_in(self, step: Step, found: Comparison, faint: Cells, fresh: Cells) -> Deletion | None:
        """Paint the cells that have come to rest, and bring the lifelines up to date."""
        canvas, now = self.canvas, step.look.time
        known, left = canvas.known, canvas.left
        changed = found.changed & fresh & known
        lost = found.gone & changed & ~canvas.doubtful(found) if changed.any() else changed
        passed = self.people.visited >= np.minimum(left, now) - LATE
        shot = bool((found.covered & known).sum() > NEW_SHOT * max(known.sum(), NEW_SHOT * known.size))
        counted = content_among(lost & (left > self.start + LATE) & ~self._noise(found, passed, now, shot), changed)
        by_hand = not shot and (counted & passed).sum() > counted.sum() / 2
        if counted.sum() < SMALL * found.old.marked.sum():
            counted &= ~self.tracker.owned((e for e in self.tracker.at(counted) if e.born > now - YOUNG), counted)
        edited = counted if counted.sum() >= SMALL * found.old.marked.sum() else self._edits(step, found, faint, passed)

        def bear(instance: Instance) -> Lifeline:
            box, cells, onset = instance.box, under(instance.box), step.look.onset
            old = found.old if known[cells].all() else None
            since = max(min(left[cells].min() if old else self.start, onset), 0)
            parts = self._arrivals.parts(box, found.new, old, since) if old and (passed | writing)[cells].any() else []
            born = min(part.time for part in parts) if parts else self._arrivals.first_seen(box, found.new, old, since)
            return Lifeline(instance, BoxFilter(box), born, bool(old and passed[cells].any()), parts)

        writing = np.isfinite(left) & (canvas.arrived > left + TRANSITION / 3) & (counted.sum() < MIN_CELLS)
        canvas.paint(found, fresh)
        older = set(self.tracker.lifelines) if edited.any() else set()
        self.takes = outdated(self.takes, changed | (edited & fresh), step.pose)
        come = found.come & changed & ~self._pointer.excused if changed.any() else changed
        if (unseen := fresh & ~known).any():
            come = come | (unseen & ~self.tracker.owned(self.tracker.lifelines, unseen))
        if (come | lost | edited).any():
            broken = np.zeros_like(counted) if by_hand else counted | edited
            lost = counted | (lost & ~self._pointer.excused)
            counted = counted & self.tracker.update(found.old, canvas.picture, come, lost, broken, bear)
        if changed.mean() > NEW_SHOT / 2 and found.other_shot and (counted.any() or found.covered.mean() > ALL_OVER):
            return Deletion.of(Cause.NEW_SHOT, left[changed], canvas.arrived[changed])
        if edited.any() and counted.sum() < 2 * MIN_CELLS:
            time = self._arrivals.changed_at(edited, found.new, found.old)
            for each in set(self.tracker.lifelines) - older:
                each.born, each.parts = time, ()
            return Deletion.at(Cause.EDIT, time)
        cause = Cause.WIPE if by_hand else Cause.NEW_SHOT if shot else Cause.NEW_SLIDE
        return Deletion.of(cause, left[counted], canvas.arrived[counted]) if counted.sum() >= 2 else None

    def _noise(self, found: Comparison, passed: Cells, now: float, shot: bool) -> Cells:
        """Return the cells where lost ink says nothing: in a clip or a tile, or where someone was taken for ground."""
        if shot:
            return np.zeros_like(passed)
        covered, unvisited = widen(found.covered, 1), self.people.visited < now - REMEMBERED
        return (covered & passed) | (self.motion.restless & (covered | unvisited))

    def _edits(self, step: Step, found: Comparison, faint: Cells, passed: Cells) -> Cells:
        """Return the cells in which a character of a lifeline has become another."""
        edited, now = np.zeros_like(faint), step.look.time
        quiet = self._ready & self.canvas.known & ~self._pointer.excused & ~self._noise(found, passed, now, shot=False)
        for window in suspects(
            found.changed & ~self.people.cells, faint & ~self.people.cells, quiet & found.old.marked & found.new.marked
        ):
            cells = np.zeros_like(faint)
            cells[window] = True
            lines, take = self.tracker.at(cells), latest_of(self.takes, window, step.pose)
            clear = (
                take
                and not widen(self.people.cells | moved_cells(take.people, between(take.pose, step.pose)), 1)[
                    window
                ].any()
            )
            if (
                take
                and clear
                and lines
                and self._ready[window].all()
                and all(each.born <= now - YOUNG for each in lines)
            ):
                removed = REWRITTEN if any(each.by_hand for each in lines) else 0.0
                if is_edit(source(take.look, between(take.pose, step.pose)), source(step.look), window, removed):
                    edited |= cells & faint
        return edited

    def _unsettled_loss(self, step: Step, found: Comparison) -> Deletion | None:
        """Notice that the ink has been gone for a while, although nothing has come to rest in its place."""
        canvas = self.canvas
        inked = canvas.known & found.old.marked
        if canvas.blank or (found.changed & inked).sum() <= WIPED * inked.sum():
            return None
        gone = found.gone & inked
        if gone.sum() > WIPED * inked.sum() and (left := np.median(canvas.left[gone])) < step.look.time - TRANSITION:
            return Deletion.at(Cause.NEW_SHOT, float(left))
        return None
