"""The cosine-histogram index: exact cosines of a query's histogram with those of all permitted pages or regions.

Only the query is weighted by how rare its words are, so a segment's norms hold however the archive grows.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from index.pictures.arrays import Flags, Floats, largest, unit
from index.pictures.histograms import Histograms
from index.pictures.segments import NO_KIND, Entry, Segment
from index.pictures.updating import read_listing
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
    heights: Floats
    """Of unit length."""
    lists: list[tuple[np.ndarray, np.ndarray]]


class CosineIndex:
    """Searches the segments that `update` left in a folder. Threads may share it."""

    def __init__(self, folder: Path) -> None:
        self.listing = read_listing(folder)
        self._segments = [Segment(folder, each.name, each.counts) for each in self.listing]
        self._shown = [each.shown for each in self.listing]
        self._pages = sum(len(segment.pages) for segment in self._segments)
        self._masks = lru_cache(KEPT_SCOPES)(self._permitted)

    def entry(self, content: str, page: int) -> Entry | None:
        for segment, shown in zip(self._segments, self._shown, strict=True):
            if content in shown:
                rows = np.flatnonzero(segment.pages["content"] == segment.contents.index(content))
                for row in rows[segment.pages["number"][rows] == page]:
                    return segment.entry(row)
        return None

    def weigh(self, histogram: Histograms, postings: int = POSTINGS) -> Weighted:
        lists = [segment.lists(histogram.words) for segment in self._segments]
        counts = sum((lengths for _, lengths in lists), np.zeros(len(histogram.words), np.intp))
        rarities = np.log1p(self._pages / np.maximum(counts, 1)).astype(np.float32) ** RARITY_POWER
        heights = histogram.heights * rarities
        if counts.sum() > postings:
            order = np.argsort(counts / heights)
            heights[order[np.cumsum(counts[order]) > postings]] = 0
        return Weighted(rarities, unit(heights), lists)

    def nearest(self, query: Weighted, scope: Scope, top: int, *, regions: bool = False) -> Iterator[Near]:
        """Yield the permitted pages or regions with the greatest cosines, the greatest first."""
        best: list[tuple[float, int, int]] = []
        masks = self._masks(frozenset(scope.contents), scope.kind, regions)
        for number, (segment, mask, (starts, lengths)) in enumerate(
            zip(self._segments, masks, query.lists, strict=True)
        ):
            if mask is not None:
                used = np.flatnonzero(query.heights * lengths)
                cosines = segment.cosines(starts[used], lengths[used], query.heights[used], regions=regions) * mask
                best += [(-float(cosines[row]), number, row) for row in largest(cosines, top).tolist()]
        for negative, number, row in sorted(best)[:top]:
            segment = self._segments[number]
            page = int(segment.first_slots.searchsorted(row, "right")) - 1 if regions else row
            yield Near(segment.entry(page), row - int(segment.first_slots[page]) if regions else 0, -negative)

    def _permitted(self, contents: frozenset[str], kind: str | None, regions: bool) -> list[Flags | None]:
        """Mark in each segment the regions that may be found, or the pages that have one. None stands for no mark."""
        masks = []
        for segment, shown in zip(self._segments, self._shown, strict=True):
            allowed = np.array([content in contents and content in shown for content in segment.contents])
            pages = allowed[segment.pages["content"]]
            slots = np.repeat(pages, segment.pages["slots"]) & of_kind(segment.regions["kind"], kind)
            if regions and kind is None:
                slots &= segment.regions["kind"] != KINDS.index(FURNITURE)
            mask = slots if regions else np.logical_or.reduceat(slots, segment.first_slots[:-1])
            masks.append(mask if mask.any() else None)
        return masks


def of_kind(kinds: np.ndarray, kind: str | None) -> Flags:
    return np.asarray(kinds != NO_KIND if kind is None else kinds == KINDS.index(kind))
