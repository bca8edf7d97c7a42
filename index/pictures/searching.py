"""Answers a photo with the pages that it shows, and a region with those that look like it."""

from collections import Counter
from dataclasses import dataclass
from itertools import chain, takewhile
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
from index.records import FURNITURE, Found, Scope

PAIRED, CHECKED = 24, 8
"""Of the pages with the nearest histograms, how many have their keypoints paired, and how many get the whole check."""
LEAST_COSINE, LEAST_AGREEING = 0.12, 0.3
"""Shares of the best page's cosine and of its pairs that agree. A page with less is not looked at further."""
THRIFT = 4
"""A view other than the likeliest gets this many times less of each, until it finds something."""
COSINE_POWER = 0.2
"""Of a page's cosine, beside the best, in its score. It decides between pages that the check finds nearly alike."""
RUNNER_UP = 0.7
"""Of the best score. A page with less is another slide of the same kind, not another copy."""
LEAST_LIKENESS, LEAST_OF_A_KIND = 0.02, 0.0015
"""The cosine of regions that have a part in common, and of two of one kind that are drawn or typeset alike."""


@dataclass(frozen=True, slots=True)
class Checked:
    """A page after the geometric check."""

    entry: Entry
    sighting: Sighting
    score: float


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
            if number and not any(each.sighting.convincing for each in self.check(photo, view, scope, THRIFT)):
                continue
            checked = self.check(photo, view, scope)
            seen = (_region_in_view(each, scope.kind) for each in checked if each.sighting.convincing)
            if found := sorted(filter(None, seen), key=lambda each: -each.score):
                return [each for each in found if each.score >= RUNNER_UP * found[0].score][:top]
        return []

    def check(self, photo: Photo, view: View, scope: Scope, thrift: int = 1) -> list[Checked]:
        """Check the pages whose histograms are nearest to a view's, with the usual effort divided by ``thrift``."""
        query = self.histograms.weigh(view.histogram, POSTINGS // thrift)
        nearest = self.histograms.nearest(query, scope, PAIRED // thrift)
        if (first := next(nearest, None)) is None:
            return []
        rarities = query.rarities[view.histogram.words.searchsorted(view.words.words)]
        rivals = chain([first], takewhile(lambda near: near.cosine >= LEAST_COSINE * first.cosine, nearest))
        paired = [(near, pairs) for near in rivals if (pairs := pair_up(near.entry.codes, photo, view, rarities))]
        paired.sort(key=lambda each: -each[0].cosine * len(each[1].agreeing))
        checked = []
        for near, pairs in paired[: CHECKED // thrift]:
            body = near.entry.regions["box"][~of_kind(near.entry.regions["kind"], FURNITURE)].astype(np.float32)
            if len(pairs.agreeing) >= LEAST_AGREEING * len(paired[0][1].agreeing) and (
                seen := sight(near.entry.codes, body, photo, view, pairs)
            ):
                checked.append(Checked(near.entry, seen, seen.score * (near.cosine / first.cosine) ** COSINE_POWER))
        return checked

    def like(self, content: str, page: int, number: int, scope: Scope, top: int) -> list[Found]:
        """Return the regions of other pages whose histograms are nearest to this region's.

        A score is the cube root of the cosine: 0.8 for a copy, 0.4 for a variant, and 0.2 for the same style.
        """
        if (example := self._region(content, page, number)) is None:
            return []
        points, kind = example
        query = self.histograms.weigh(pool(codes_of(points).words(FAINTEST_ASKED)))
        best: dict[tuple[str, int], Found] = {}
        for near in self.histograms.nearest(query, scope, 3 * top + 3, regions=True):
            key, region = (near.entry.content, near.entry.page), near.entry.regions[near.slot - 1]
            if key != (content, page) and near.cosine >= (
                LEAST_OF_A_KIND if region["kind"] == kind else LEAST_LIKENESS
            ):
                best.setdefault(key, Found(*key, int(region["number"]), near.cosine ** (1 / 3)))
        return list(best.values())[:top]

    def look(self, content: str, page: int, number: int, codebook: Codebook) -> Floats | None:
        """Return a short unit vector of a region's look, or None if the index has nothing of it."""
        region = self._region(content, page, number)
        return None if region is None else look(region[0], codebook)

    def _region(self, content: str, page: int, number: int) -> tuple[Points, int] | None:
        """Return a region's keypoints and its kind."""
        entry = self.histograms.entry(content, page)
        if entry is None or number not in entry.regions["number"]:
            return None
        region = entry.regions[entry.regions["number"] == number][0]
        return entry.codes.points[entry.codes.within(region["box"])], int(region["kind"])


def _region_in_view(checked: Checked, kind: str | None) -> Found | None:
    """Choose the region that overlaps the photo best. Of a whole page, that is a large and salient one."""
    entry, window = checked.entry, checked.sighting.window
    boxes = entry.regions["box"].astype(np.float32)
    shared = (np.minimum(boxes[:, 2:], window[2:]) - np.maximum(boxes[:, :2], window[:2])).clip(0).prod(axis=1)
    either = (boxes[:, 2:] - boxes[:, :2]).prod(axis=1) + (window[2:] - window[:2]).prod() - shared
    fits = shared / np.maximum(either, 1e-9) * (0.2 + entry.regions["salience"]) * of_kind(entry.regions["kind"], kind)
    if kind is not None and not fits.any():
        return None
    return Found(entry.content, entry.page, int(entry.regions["number"][fits.argmax()]), checked.score)
