"""Finds where the topic shifts, by change-point detection with a cosine kernel.

Dynamic programming picks the cuts that leave the least scatter of words within chapters. Each chapter has a cost, which
a new title or a section's slide lowers, and which grows with the square of its length.
"""

import math
from collections.abc import Sequence

import numpy as np

from pipeline_lib.summary.chapters.stretches import Stretch
from pipeline_lib.summary.chapters.vocabulary import Vector

CHAPTER_COST = 1.4
"""A cut anywhere among unrelated stretches lowers the scatter by one, so the evidence is what it gains beyond that."""
LENGTH_COST = 0.15
"""For a chapter of the usual length."""
USUAL_SECONDS = 6.0
"""Times the root of the lecture's seconds: six minutes in an hour, and a minute and a half in four."""
USUAL_SHARE = 0.4
"""Of a short clip, so that its few titles still part it."""
LEAST_SHARE, SHORT_COST = 0.2, 10.0
"""A chapter below this share of the usual length is made only if there is no other way."""
MOST_STRETCHES = 400
"""In a chapter, which keeps the work in step with the lecture's length."""


def cuts(stretches: Sequence[Stretch], vectors: Sequence[Vector], end: float) -> list[int]:
    """Return the stretches that begin a chapter, of which the first is one."""
    starts = np.array([*(stretch.start for stretch in stretches), end])
    usual = max(min(USUAL_SECONDS * math.sqrt(max(end, 0)), USUAL_SHARE * end), 1)
    best, firsts = np.zeros(len(starts)), [0] * len(starts)
    within, filled = np.zeros(len(vectors)), np.r_[0, np.cumsum([bool(vector) for vector in vectors])]
    holders: dict[str, list[tuple[int, float]]] = {}
    for last, vector in enumerate(vectors):
        low = max(last + 1 - MOST_STRETCHES, 0)
        likeness = [0.0] * (last - low) + [float(bool(vector))]
        for word, weight in vector.items():
            holders[word] = [held for held in holders.get(word, ()) if held[0] >= low]
            for other, theirs in holders[word]:
                likeness[other - low] += 2 * weight * theirs
            holders[word].append((last, weight))
        span = slice(low, last + 1)
        within[span] += np.cumsum(likeness[::-1])[::-1]
        count = filled[last + 1] - filled[span]
        scatter = np.maximum(count, 1) - np.where(count, within[span] / np.maximum(count, 1), 1)
        length = (starts[last + 1] - starts[span]) / usual
        costs = best[span] + scatter + CHAPTER_COST + LENGTH_COST * length**2 + SHORT_COST * (length < LEAST_SHARE)
        firsts[last + 1] = low + int(costs.argmin())
        best[last + 1] = costs.min() - (stretches[last + 1].worth if last + 1 < len(stretches) else 0)
    found = [firsts[-1]]
    while found[-1]:
        found.append(firsts[found[-1]])
    return found[::-1]
