"""Answers a photo with the pages that it shows, and a region with those that look like it."""

from collections import Counter
from pathlib import Path

import numpy as np

from index.pictures.arrays import Floats
from index.pictures.checking import Sighting, sight
from index.pictures.codebook import Codebook
from index.pictures.cosines import POSTINGS, CosineIndex, of_kind
from index.pictures.geometry import pair_up
from index.pictures.histograms import FAINTEST_ASKED, look, pool
from index.pictures.pages import Points, codes_of
from index.pictures.photos import Photo, View
from index.pictures.segments import Entry
from index.records import Found, Scope

PAIRED, CHECKED = 24, 8
"""Of the pages with the nearest histograms, how many have their keypoints paired, and how many get the whole check."""
LEAST_LIKENESS = 0.01


class PictureIndex:
    """Searches the index that `update` left in a folder. Threads may share it."""

    def __init__(self, folder: Path) -> None:
        self.histograms = CosineIndex(folder)

    def counts(self) -> dict[str, int]:
        """Count the pages of each content."""
        counts = Counter[str]()
        for segment in self.histograms.segments:
            counts.update({content: len(rows) for content, rows in segment.live.items()})
        return dict(counts)

    def has_traces(self, content: str) -> bool:
        """Tell whether the files hold any of a content. What is removed stays in them until a merge or a purge."""
        return any(content in segment.contents for segment in self.histograms.segments)

    def search(self, photo: Photo, scope: Scope, top: int) -> list[Found]:
        """Return the pages that a photo shows, the best first, each with the region that fills most of the photo."""
        for number, view in enumerate(photo.views()):
            seen = [each for each in self.sightings(photo, view, scope, 3 if number else 1) if each[1].convincing]
            if seen:
                found = (_region_in_view(entry, sighting, scope.kind) for entry, sighting in seen)
                return sorted(filter(None, found), key=lambda each: -each.score)[:top]
        return []

    def sightings(self, photo: Photo, view: View, scope: Scope, thrift: int = 1) -> list[tuple[Entry, Sighting]]:
        """Check the pages whose histograms are nearest to a view's, with the usual effort divided by ``thrift``."""
        query = self.histograms.weigh(view.histogram, POSTINGS // thrift)
        rarities = query.rarities[view.histogram.words.searchsorted(view.words.words)]
        paired = [
            (near.cosine * len(pairs.agreeing) ** 0.5, near.entry, pairs)
            for near in self.histograms.nearest(query, scope, PAIRED // thrift)
            if (pairs := pair_up(near.entry.codes, photo, view, rarities))
        ]
        best = sorted(paired, key=lambda each: -each[0])[: CHECKED // thrift]
        return [(entry, seen) for _, entry, pairs in best if (seen := sight(entry.codes, photo, view, pairs))]

    def like(self, content: str, page: int, number: int, scope: Scope, top: int) -> list[Found]:
        """Return the regions of other pages whose histograms are nearest to this region's, with their cosines."""
        points = self._points(content, page, number)
        if points is None:
            return []
        query = self.histograms.weigh(pool(codes_of(points), FAINTEST_ASKED))
        best: dict[tuple[str, int], Found] = {}
        for near in self.histograms.nearest(query, scope, 3 * top + 3, regions=True):
            entry = near.entry
            if near.cosine >= LEAST_LIKENESS and (entry.content, entry.page) != (content, page):
                found = Found(entry.content, entry.page, int(entry.regions["number"][near.slot - 1]), near.cosine)
                best.setdefault((entry.content, entry.page), found)
        return list(best.values())[:top]

    def look(self, content: str, page: int, number: int, codebook: Codebook) -> Floats | None:
        """Return a short unit vector of a region's look, or None if the index has nothing of it."""
        points = self._points(content, page, number)
        return None if points is None else look(points, codebook)

    def _points(self, content: str, page: int, number: int) -> Points | None:
        entry = self.histograms.entry(content, page)
        if entry is None or number not in entry.regions["number"]:
            return None
        box = entry.regions["box"][entry.regions["number"] == number][0]
        return entry.codes.points[entry.codes.within(box)]


def _region_in_view(entry: Entry, sighting: Sighting, kind: str | None) -> Found | None:
    """Choose the region that overlaps the photo best. Of a whole page, that is a large and salient one."""
    boxes, window = entry.regions["box"].astype(np.float32), sighting.window
    shared = (np.minimum(boxes[:, 2:], window[2:]) - np.maximum(boxes[:, :2], window[:2])).clip(0).prod(axis=1)
    either = (boxes[:, 2:] - boxes[:, :2]).prod(axis=1) + (window[2:] - window[:2]).prod() - shared
    fits = shared / np.maximum(either, 1e-9) * (0.2 + entry.regions["salience"]) * of_kind(entry.regions["kind"], kind)
    if kind is not None and not fits.any():
        return None
    return Found(entry.content, entry.page, int(entry.regions["number"][fits.argmax()]), sighting.score)
