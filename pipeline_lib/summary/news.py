"""Says what the scanner has to know about two looks that are far apart: did content come, go or change?"""

from enum import Enum, auto

import numpy as np

from pipeline_lib.summary.cells import Cells
from pipeline_lib.summary.closeups import is_edit
from pipeline_lib.summary.differences import Difference, vanished
from pipeline_lib.summary.edits import source, suspects
from pipeline_lib.summary.evidence import FOOT, SPOT, content_among, is_replaced
from pipeline_lib.summary.looks import Look
from pipeline_lib.summary.pointer import pointer_moves


class News(Enum):
    """What happened, at most."""

    NONE = auto()
    CAME = auto()
    WENT = auto()


def news(first: Look, second: Look, restless: Cells | None) -> News:
    """Compare two looks. What keeps moving is left out, and so are a pointer and subtitles."""
    before, after = first.picture, second.picture
    if before.blank and not after.blank:
        return News.WENT
    difference = Difference(before, after)
    heeded = np.ones_like(before.marked) if restless is None else ~restless
    changed, faint = difference.cells() & heeded, difference.faint() & heeded
    if not faint.any():
        return News.NONE
    covered = difference.covered()
    if content_among(vanished(before, after) & changed, changed).any() or is_replaced(before, after, covered):
        return News.WENT
    old, new, inked = source(first), source(second), before.marked & after.marked
    come = vanished(after, before) & changed
    for window in pointer_moves(old, new, changed) or ():
        inked[window] = come[window] = False
    if any(is_edit(old, new, window) for window in suspects(changed, faint, inked)):
        return News.WENT
    return News.CAME if come[: round(FOOT * len(come))].sum() >= 2 or come.sum() > SPOT**2 else News.NONE
