"""One immutable segment of the index: some pages' codes, and their histograms turned into a list of pages per word."""

import os
import weakref
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from index.listing import Listed
from index.pictures.arrays import Floats, Integers, spans
from index.pictures.codebook import WORDS
from index.pictures.histograms import pool, slots_of
from index.pictures.pages import POINT, PageCodes, codes_of

MOST_PAGES = 32_768
"""Of a segment. Writing one takes 20 bytes of memory for each word of each page: about 600 MB."""
MOST_REGIONS = 255
"""Of a page, so that a slot fits in a byte."""

REGION = np.dtype([("number", "<i4"), ("kind", "u1"), ("salience", "<f2"), ("box", "<f2", 4)])
_PAGE = np.dtype([("content", "<u4"), ("number", "<u4"), ("extent", "<u4", 2), ("points", "<u4"), ("slots", "<u4")])
_ARRAYS = ("pages", "regions", "page_norms", "region_norms", "vocabulary", "starts", "owners", "slots", "heights")
NO_KIND = 255
"""The kind of slot 0, which stands for all of a page that lies outside its regions."""


@dataclass(frozen=True, slots=True)
class Entry:
    """A page as the index holds it."""

    content: str
    page: int
    codes: PageCodes
    regions: NDArray[np.void]


def _files(folder: Path, name: str) -> list[Path]:
    return [folder / f"{name}.points", *(folder / f"{name}.{array}.npy" for array in _ARRAYS)]


def write_segment(folder: Path, name: str, entries: Iterable[Entry]) -> dict[str, int]:
    """Write at least one page and at most `MOST_PAGES`, one content after another. Return how many each has."""
    points_path, *paths = _files(folder, name)
    counts: dict[str, int] = {}
    pages, regions, page_norms, region_norms, postings = [], [], [], [], []
    with points_path.open("xb") as file:
        for row, entry in enumerate(entries):
            points, slots = entry.codes.points, len(entry.regions) + 1
            file.write(points.tobytes())
            counts[entry.content] = counts.get(entry.content, 0) + 1
            if entry.content != next(reversed(counts)):
                raise ValueError(f"the pages of {entry.content} must come one after another")
            pages.append((len(counts) - 1, entry.page, entry.codes.extent, len(points), slots))
            regions += [np.array([(-1, NO_KIND, 0, 0)], REGION).tobytes(), entry.regions.tobytes()]
            bins = pool(codes_of(points), slots_of(entry.codes.places(), entry.regions["box"].astype(np.float32)))
            page_norms.append(np.linalg.norm(np.bincount(np.unique(bins.words, return_inverse=True)[1], bins.heights)))
            region_norms.append(np.sqrt(np.bincount(bins.groups, bins.heights**2, slots)))
            postings.append(bins.words << 32 | row << 16 | bins.groups << 8 | bins.heights.astype(np.intp))
    tables = np.array(pages, _PAGE), np.frombuffer(b"".join(regions), REGION)
    norms = (np.maximum(each, 1).astype("<f4") for each in (np.array(page_norms), np.concatenate(region_norms)))
    for path, array in zip(paths, (*tables, *norms, *_inverted(postings)), strict=True):
        np.save(path, array)
    return counts


def _inverted(postings: list[Integers]) -> tuple[NDArray[Any], ...]:
    """Sort packed postings by word. Return a bit for each word in use, where each one's postings start, and those."""
    packed = np.concatenate(postings).astype("<i8", copy=False)
    postings.clear()
    packed.sort()
    fields = packed.view([("height", "u1"), ("slot", "u1"), ("owner", "<u2"), ("word", "<u4")])
    words = fields["word"]
    starts = np.flatnonzero(np.r_[len(words) > 0, words[1:] != words[:-1]])
    used = np.zeros(WORDS, bool)
    used[words[starts]] = True
    vocabulary = np.packbits(used, bitorder="little").view("<u8")
    lists = (np.ascontiguousarray(fields[name]) for name in ("owner", "slot", "height"))
    return vocabulary, np.r_[starts, len(words)].astype("<u4"), *lists


class Segment:
    """Reads a segment. The lists are mapped into memory. The keypoints, which are most of it, stay on the disk."""

    def __init__(self, folder: Path, listed: Listed) -> None:
        points_path, *paths = _files(folder, listed.name)
        self.contents = list(listed.sizes)
        self.live = {content: range(rows.start, rows.stop) for content, rows in listed.live()}
        """The rows of each content that has not been removed."""
        arrays = (np.asarray(np.load(path, mmap_mode="r")) for path in paths)
        self.pages, self.regions, self.page_norms, self.region_norms, self._vocabulary, *lists = arrays
        self._starts, self._owners, self._slots, self._heights = lists
        self.first_slots, self._first_points = _firsts(self.pages["slots"]), _firsts(self.pages["points"])
        self._words_before = _firsts(np.bitwise_count(self._vocabulary))
        self._points = os.open(points_path, os.O_RDONLY)
        weakref.finalize(self, os.close, self._points)

    def entry(self, row: int) -> Entry:
        content, number, extent, count, _ = self.pages[row].tolist()
        stored = os.pread(self._points, count * POINT.itemsize, int(self._first_points[row]) * POINT.itemsize)
        codes = PageCodes((int(extent[0]), int(extent[1])), np.frombuffer(stored, POINT, count))
        regions = self.regions[self.first_slots[row] + 1 : self.first_slots[row + 1]]
        return Entry(self.contents[content], number, codes, regions)

    def lists(self, words: Integers) -> tuple[Integers, Integers]:
        """Return where each word's postings start, and how many it has."""
        blocks, bits = self._vocabulary.take(words >> 6), np.uint64(1) << (words & 63).astype(np.uint64)
        places = self._words_before.take(words >> 6) + np.bitwise_count(blocks & (bits - np.uint64(1)))
        starts = self._starts.take(places).astype(np.intp)
        return starts, self._starts.take(places + (blocks & bits > 0)) - starts

    def cosines(self, starts: Integers, lengths: Integers, weights: Floats, *, regions: bool) -> Floats:
        """Return each page's cosine, or each slot's, with the unit histogram that has these lists and weights."""
        places = spans(starts, lengths)
        owners = self._owners.take(places).astype(np.intp)
        if regions:
            owners = self.first_slots.take(owners) + self._slots.take(places)
        products = np.repeat(weights, lengths)
        products *= self._heights.take(places)
        norms = self.region_norms if regions else self.page_norms
        sums = np.zeros(len(norms), np.float32)
        np.add.at(sums, owners, products)
        return np.asarray(sums / norms, np.float32)


def _firsts(counts: NDArray[np.integer]) -> Integers:
    return np.asarray(np.r_[0, np.cumsum(counts, dtype=np.intp)], np.intp)
