"""Weighs vanished ink: is it content, or only a pointer, a subtitle or a player's controls?"""

import cv2
import numpy as np

from pipeline_lib.summary.cells import MIN_CELLS, Cells, into_lines, patches
from pipeline_lib.summary.looks import Picture

POINTER, SPOT = 3, 6  # cells that a mouse pointer spans at most, and a laser dot or a pointer's round halo
MIN_SHARE = 0.015  # of the inked cells; less than this on a full slide is a blinking button or a clock
FOOT = 0.85  # below this share of the height lie a line of subtitles, a player's controls or a task bar
SUBTITLE_BAND = 0.76  # two lines of subtitles reach up to here
SUBTITLE_MIDDLE = 0.5  # and cross this share of the width
ALL_OVER = 0.85  # share of the picture; a built picture or a person covers less
RELIT = 0.8  # the ground of a room that is lit anew correlates at least this well with what it was


def content_among(gone: Cells, changed: Cells) -> Cells:
    """Return the cells that are no pointer and no subtitle. ``changed`` has new ink as well."""
    counted = np.zeros_like(gone)
    if gone.sum() < MIN_CELLS:
        return counted
    rows, middle = len(gone), SUBTITLE_MIDDLE * gone.shape[1]
    # A large dot is told from a short word by turning up somewhere else.
    jumped = sum(max(own.shape) <= SPOT for _, own in patches(into_lines(changed))) >= 2
    blobs = list(patches(into_lines(gone)))
    low = [across for (down, across), _ in blobs if down.start >= SUBTITLE_BAND * rows]
    subtitled = any(across.start - POINTER < middle < across.stop + POINTER for across in low)
    for window, own in blobs:
        if max(own.shape) > (SPOT if jumped else POINTER) and window[0].start < rows * (
            SUBTITLE_BAND if subtitled else FOOT
        ):
            counted[window] |= own & gone[window]
    return counted


def is_enough(cells: int, picture: Picture) -> bool:
    """Say whether so many cells of content make a picture another."""
    return bool(cells >= max(MIN_CELLS, MIN_SHARE * picture.marked.sum()))


def is_replaced(before: Picture, after: Picture, covered: Cells, share: float = ALL_OVER) -> bool:
    """Say whether the whole ground is another, which is all there is to see when a picture with little ink goes."""
    if covered.mean() < share:
        return False
    return bool(cv2.matchTemplate(before.shades, after.shades, cv2.TM_CCOEFF_NORMED)[0, 0] < RELIT)
