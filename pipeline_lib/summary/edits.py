"""Catches an edit as small as one digit. The looks only hint at it, and close-ups of the two frames decide."""

import numpy as np

from pipeline_lib.summary.cells import Cells, Window, into_lines, patches, widen
from pipeline_lib.summary.closeups import is_edit, source
from pipeline_lib.summary.moves import between, moved_cells
from pipeline_lib.summary.steps import Step
from pipeline_lib.summary.takes import Takes, latest_of
from pipeline_lib.summary.tracker import YOUNG, Tracker

REWRITTEN = 0.3  # share of a change to handwriting that must be ink taken away, or a letter was only finished
SPAN = (5, 12)  # rows and columns of cells; a larger change is judged as ink that came and went
BODY = (0.04, 0.9)  # shares of the height; above and below are a menu bar's clock and a slide's number
MAX_SUSPECTS = 8  # more small changes at once are a sharper key frame or a camera's focus


def find_edits(step: Step, windows: list[Window], tracker: Tracker, takes: Takes) -> Cells:
    """Return the windows in which a character of a lifeline is another than in the latest take that showed it."""
    edited, now = np.zeros_like(step.moves), step.look.time
    for window in windows:
        cells = np.zeros_like(edited)
        cells[window] = True
        lines, take = tracker.at(cells), latest_of(takes, window, step.pose)
        if not take or not lines or any(each.born > now - YOUNG for each in lines):
            continue
        move, removed = between(take.pose, step.pose), REWRITTEN if any(each.by_hand for each in lines) else 0.0
        if not widen(moved_cells(take.people, move), 1)[window].any():
            edited[window] |= is_edit(source(take.look, move), source(step.look), window, removed)
    return edited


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
