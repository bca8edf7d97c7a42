"""Says what the scanner has to know about two looks that are far apart: did content come, go or change?"""

from enum import Enum, auto

from pipeline_lib.summary.cells import Cells, patches, widen
from pipeline_lib.summary.closeups import source
from pipeline_lib.summary.differences import Difference, vanished
from pipeline_lib.summary.edits import has_edit
from pipeline_lib.summary.evidence import FOOT, POINTER, SPOT, content_among, is_replaced
from pipeline_lib.summary.looks import Look


class News(Enum):
    """What happened, at most."""

    NONE = auto()
    CAME = auto()
    WENT = auto()


def news(first: Look, second: Look, unheeded: Cells) -> News:
    """Compare two looks, but for some cells. A pointer and subtitles are no news."""
    before, after = first.picture, second.picture
    if before.blank and not after.blank:
        return News.WENT
    difference = Difference(before, after)
    changed, faint = difference.cells() & ~unheeded, difference.faint() & ~unheeded
    if not faint.any():
        return News.NONE
    gone, come = (vanished(*pair) & changed for pair in ((before, after), (after, before)))
    if content_among(gone, changed).any() or is_replaced(before, after, difference.covered()):
        return News.WENT
    if has_edit(source(first), source(second), changed, faint, before.marked & after.marked):
        return News.WENT
    # One speck may be the pointer, if something went from elsewhere.
    spots = [own for (rows, _), own in patches(widen(come, 1)) if rows.start < FOOT * len(come) or own.sum() > SPOT**2]
    pointed = len(spots) == 1 and max(spots[0].shape) <= POINTER + 2 and (changed & ~widen(come, 1)).any()
    return News.CAME if spots and not pointed else News.NONE
