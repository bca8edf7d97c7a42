"""The cosine-histogram index: exact cosines of a query's histogram with those of all permitted pages or regions.

Only the query is weighted by how rare its words are, so a segment's norms hold however the archive grows.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Lock

import numpy as np
from cachetools import LRUCache, cachedmethod

from index.listing import Listed, read_listing
from index.pictures.arrays import Flags, Floats, Integers, largest, unit
from index.pictures.codebook import Words
from index.pictures.segments import NO_KIND, Entry, Segment
from index.records import FURNITURE, KINDS, Scope

POSTINGS = 1_000_000
"""The most that a query reads. Past it, its commonest words get no weight: they cost the most and say the least."""
RARITY_POWER = 2.0
"""Once for the query's histogram, and once for the stored ones, which have no such weight of their own."""
KEPT_SCOPES = 32
"""Whose masks stay in memory, at a byte for each page and each region."""


@dataclass(frozen=True, slots=True)
class Near:
    """A page, or a slot of one, and its cosine with a query."""

    entry: Entry
    slot: int
    cosine: float


@dataclass(frozen=True, slots=True)
class Weighted:
    """A query's histogram as it is compared."""

    rarities: Floats
    bins: Words
    """Of unit length."""
    lists: list[tuple[Integers, Integers]]
    """For each segment, where each word's postings start and how many they are."""


class CosineIndex:
    """Searches the segments that `update` left in a folder. Threads may share it."""

    def __init__(self, folder: Path) -> None:
        self.segments = [Segment(folder, each) for each in read_listing(folder, Listed)]
        self._pages = sum(len(segment.pages) for segment in self.segments)
        self._masks: LRUCache[tuple[frozenset[str], str | None, bool], list[Flags | None]] = LRUCache(KEPT_SCOPES)
        self._lock = Lock()

    def entry(self, content: str, page: int) -> Entry | None:
        for segment in self.segments:
            rows = segment.live.get(content, range(0))
            for place in np.flatnonzero(segment.pages["number"][rows.start : rows.stop] == page):
                return segment.entry(rows[place])
        return None

    def weigh(self, histogram: Words, postings: int = POSTINGS) -> Weighted:
        lists = [segment.lists(histogram.words) for segment in self.segments]
        counts = sum((lengths for _, lengths in lists), np.zeros(len(histogram.words), np.intp))
        rarities = np.log1p(self._pages / np.maximum(counts, 1)).astype(np.float32) ** RARITY_POWER
        heights = histogram.heights * rarities
        if counts.sum() > postings:
            order = np.argsort(counts / heights)
            heights[order[np.cumsum(counts[order]) > postings]] = 0
        return Weighted(rarities, replace(histogram, heights=unit(heights)), lists)

    def nearest(self, query: Weighted, scope: Scope, top: int, *, regions: bool = False) -> Iterator[Near]:
        """Yield the permitted pages or regions with the greatest cosines, the greatest first."""
        best: list[tuple[float, int, int]] = []
        masks = self._permitted(frozenset(scope.contents), scope.kind, regions)
        for number, (segment, mask, (starts, lengths)) in enumerate(
            zip(self.segments, masks, query.lists, strict=True)
        ):
            if mask is not None:
                used = np.flatnonzero(query.bins.heights * lengths)
                cosines = segment.cosines(query.bins.take(used), starts[used], lengths[used], regions=regions) * mask
                best += [(-float(cosines[row]), number, row) for row in largest(cosines, top).tolist()]
        for negative, number, row in sorted(best)[:top]:
            segment = self.segments[number]
            page = int(segment.first_slots.searchsorted(row, "right")) - 1 if regions else row
            yield Near(segment.entry(page), row - int(segment.first_slots[page]) if regions else 0, -negative)

    @cachedmethod(lambda self: self._masks, lock=lambda self: self._lock)
    def _permitted(self, contents: frozenset[str], kind: str | None, regions: bool) -> list[Flags | None]:
        """Mark in each segment the regions that may be found, or the pages that have one. None stands for no mark."""
        masks = []
        for segment in self.segments:
            allowed = np.array([content in contents and content in segment.live for content in segment.contents])
            pages = allowed[segment.pages["content"]]
            slots = np.repeat(pages, segment.pages["slots"]) & of_kind(segment.regions["kind"], kind)
            if regions and kind is None:
                slots &= segment.regions["kind"] != KINDS.index(FURNITURE)
            mask = slots if regions else np.logical_or.reduceat(slots, segment.first_slots[:-1])
            masks.append(mask if mask.any() else None)
        return masks


def of_kind(kinds: np.ndarray, kind: str | None) -> Flags:
    return np.asarray(kinds != NO_KIND if kind is None else kinds == KINDS.index(kind))
