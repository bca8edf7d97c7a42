"""Puts the chapters together: stretches, the cuts between them, and a title and summary for each part."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from pipeline_lib.records import Cue
from pipeline_lib.summary.chapters.extracts import maybe_misread, summary_of, title_of
from pipeline_lib.summary.chapters.stretches import Shown, Stretch, stretches
from pipeline_lib.summary.chapters.vocabulary import rarities, stems, weighted

TITLE_WEIGHT = 4
"""A title's word counts as this many others."""


@dataclass(frozen=True, slots=True)
class Chapter:
    """A part of a lecture on one topic, between two times on the player's clock."""

    start: float
    end: float
    title: str
    summary: str


def chapters(shown: Sequence[Shown], cues: Sequence[Cue]) -> tuple[Chapter, ...]:
    """Return chapters that follow each other from time zero to the end, or none for a lecture without words."""
    from pipeline_lib.summary.chapters.shifts import cuts

    parts = stretches(sorted(shown, key=lambda page: page.start), sorted(cues, key=lambda cue: cue.start))
    counts = [_counts(part) for part in parts]
    if not any(counts) and not any(part.title for part in parts):
        return ()
    end = max([page.end for page in shown] + [cue.end for cue in cues])
    rarity = rarities(counts)
    firsts = cuts(parts, [weighted(count, rarity) for count in counts], end)
    found: list[Chapter] = []
    misread = maybe_misread(parts)
    for first, stop in pairwise([*firsts, len(parts)]):
        own, total = parts[first:stop], Counter[str]()
        for count in counts[first:stop]:
            total.update(count)
        centroid = weighted({word: count**1.5 for word, count in total.items()}, rarity)
        taken = {chapter.title for chapter in found}
        title = title_of(own, centroid, rarity, taken, misread) or f"Part {len(found) + 1}"
        until = parts[stop].start if stop < len(parts) else end
        found.append(Chapter(own[0].start, until, title, summary_of(own, centroid, rarity)))
    return tuple(found)


def _counts(part: Stretch) -> Counter[str]:
    body = " ".join([*part.said, *(region.text for region in part.written)])
    return Counter(stems(body) + stems(part.title) * TITLE_WEIGHT)
