"""Catches an edit as small as one digit. The looks only hint at it, and close-ups of the two frames decide."""

from pipeline_lib.media.video_frames import brightness
from pipeline_lib.summary.cells import Cells, Window, into_lines, patches, widen
from pipeline_lib.summary.closeups import Source
from pipeline_lib.summary.looks import Look
from pipeline_lib.summary.moves import STILL, Move

SPAN = (5, 12)  # rows and columns of cells; a larger change is judged as ink that came and went
BODY = (0.04, 0.9)  # shares of the height; above and below are a menu bar's clock and a slide's number
MAX_SUSPECTS = 8  # more small changes at once are a sharper key frame or a camera's focus


def source(look: Look, move: Move = STILL) -> Source:
    """Return a look's frame for close-ups."""
    return Source(brightness(look.frame), look.picture.size, move)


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
