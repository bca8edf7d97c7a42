"""Catches an edit as small as one digit. The looks only hint at it, and close-ups of the two frames decide."""

import numpy as np

from pipeline_lib.summary.cells import Cells, Window, into_lines, patches, widen
from pipeline_lib.summary.closeups import Source, is_edit, source
from pipeline_lib.summary.differences import Difference
from pipeline_lib.summary.moves import Move, between, moved_cells, seen_after
from pipeline_lib.summary.pointer import pointer_moves
from pipeline_lib.summary.steps import Step
from pipeline_lib.summary.takes import Take, Takes
from pipeline_lib.summary.tracker import YOUNG, Tracker

REWRITTEN = 0.3  # share of a change to handwriting that must be ink taken away, or a letter was only finished
NEIGHBOURS = 3  # cells that a close-up takes in; an older take may have another character there
SPAN = (5, 12)  # rows and columns of cells; a larger change is judged as ink that came and went
BODY = (0.04, 0.9)  # shares of the height; above and below are a menu bar's clock and a slide's number
MAX_SUSPECTS = 8  # more small changes at once are a sharper key frame or a camera's focus


def find_edits(step: Step, windows: list[Window], tracker: Tracker, takes: Takes) -> Cells:
    """Return the windows in which a character of a lifeline is another than in the takes that showed it.

    The first and the last of those must agree, since a codec can garble small type in one frame.
    """
    edited, now = np.zeros_like(step.moves), step.look.time
    for window in windows:
        cells = np.zeros_like(edited)
        cells[window] = True
        lines, showing = tracker.at(cells), [take for take in takes if _shows(take, cells, step.pose)]
        showing = [take for take in showing if take.calm] or showing
        if showing and lines and all(each.born <= now - YOUNG for each in lines):
            removed = REWRITTEN if any(each.by_hand for each in lines) else 0.0
            first = next((take for take in showing if _shows(take, widen(cells, NEIGHBOURS), step.pose)), showing[-1])
            sources = (source(take.look, between(take.pose, step.pose)) for take in {first, showing[-1]})
            edited[window] |= all(is_edit(each, source(step.look), window, removed) for each in sources)
    return edited


def has_come_to_rest(step: Step, takes: Takes) -> bool:
    """Say whether this is the first calm look after a pan or a zoom."""
    moved = bool(takes) and not takes[-1].calm and any(take.calm and take.pose is not step.pose for take in takes)
    return moved and step.came.calm and step.goes.calm


def edits_during_move(step: Step, inked: Cells, tracker: Tracker, takes: Takes) -> Cells:
    """Compare a look with the last one from before the camera moved, since a moving picture hides small changes."""
    if not has_come_to_rest(step, takes):
        return np.zeros_like(inked)
    take, now = next(take for take in reversed(takes) if take.calm), step.look.picture
    move = between(take.pose, step.pose)
    difference = Difference(seen_after(take.look, move, now), now)
    inked = inked & take.seen_from(step.pose)
    windows = suspects(difference.cells(moving=True) & inked, difference.cells() & inked, inked)
    return find_edits(step, windows, tracker, (take,))


def has_edit(old: Source, new: Source, changed: Cells, faint: Cells, inked: Cells, *, wary: bool = False) -> bool:
    """Say whether a character differs between two pictures, other than where a pointer has come or gone.

    Two digits can change as if one had moved to the other. Whoever is ``wary`` takes that for two edits.
    """
    edits = [window for window in suspects(changed, faint, inked) if is_edit(old, new, window)]
    if not edits or (wary and len(edits) > 1):
        return bool(edits)
    pointed = np.zeros_like(changed)
    for window in pointer_moves(old, new, changed) or ():
        pointed[window] = True
    return not all(pointed[window].any() for window in edits)


def _shows(take: Take, cells: Cells, pose: Move) -> bool:
    clear = take.good & ~widen(take.people, 1)
    return bool(moved_cells(clear, between(take.pose, pose))[cells].all())


def suspects(changed: Cells, faint: Cells, inked: Cells) -> list[Window]:
    """Return the windows of small changes, the plain before the faint, that touch cells with ink before and after."""
    plain = _small(changed, inked)
    return [*plain, *_small(faint, inked & ~widen(changed, 1))][:MAX_SUSPECTS]


def _small(cells: Cells, inked: Cells) -> list[Window]:
    if not (cells & inked).any():
        return []
    small = [
        (own.sum(), window)
        for window, own in patches(into_lines(cells))
        if own.shape[0] <= SPAN[0] and own.shape[1] <= SPAN[1] and (own & inked[window]).any()
        if BODY[0] * len(cells) <= window[0].start and window[0].stop <= BODY[1] * len(cells) + 1
    ]
    return [window for _, window in sorted(small, key=lambda pair: -pair[0])]
