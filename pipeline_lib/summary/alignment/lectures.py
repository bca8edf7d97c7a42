"""Tells whether two recordings are of one lecture, by whether the same slides come at the same intervals in both."""

from statistics import median

import numpy as np

from pipeline_lib.summary.alignment.grams import GramIndex, pages_of
from pipeline_lib.summary.alignment.records import Deck

SAME_SLIDE, CLOSE = 0.4, 0.9  # the least likeness of words, and its least share of that of the best page
TOLERANCE = 1.0  # seconds by which one change of slide may be timed differently
FEWEST_CHANGES, MOST_CHANGES = 3, 0.6  # so many changes must agree, and this share of those to slides that both have


def lecture_offset(one: Deck, other: Deck) -> float | None:
    """Return the seconds to add to a time of one recording to get the other's. None if the lectures differ.

    Another year's lecture shows the same slides, but at its own pace.
    """
    index = GramIndex([other])
    starts = np.array([other.starts[number] for _, number in index.leaves])
    changes = []
    for number, grams in list(pages_of(one).items())[1:]:  # a first page starts with the file, not with its slide
        likeness = index.overlap(grams).likeness[1:]
        if likeness.max(initial=0) >= SAME_SLIDE:
            changes.append(starts[1:][likeness >= CLOSE * likeness.max()] - one.starts[number])
    if len(changes) < FEWEST_CHANGES:
        return None
    offsets = np.sort(np.concatenate(changes))
    votes = np.searchsorted(offsets, offsets + TOLERANCE, "right") - np.searchsorted(offsets, offsets - TOLERANCE)
    nearest = [each[abs(each - offsets[votes.argmax()]).argmin()] for each in changes]
    agreeing = [float(offset) for offset in nearest if abs(offset - offsets[votes.argmax()]) <= TOLERANCE]
    return round(median(agreeing), 3) if len(agreeing) >= max(FEWEST_CHANGES, MOST_CHANGES * len(changes)) else None
