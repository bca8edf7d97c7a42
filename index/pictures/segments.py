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
from index.pictures.codebook import WORDS, Words
from index.pictures.histograms import FAINTEST_STORED, agreement, norm_of_sum, pool, slots_of
from index.pictures.pages import POINT, PageCodes, codes_of

MOST_PAGES = 32_768
"""Of a segment. Writing one takes 32 bytes of memory for each word of each page: about 600 MB."""
MOST_REGIONS = 255
"""Of a page, so that a slot fits in a byte."""

REGION = np.dtype([("number", "<i4"), ("kind", "u1"), ("salience", "<f2"), ("box", "<f2", 4)])
_PAGE = np.dtype([("content", "<u4"), ("number", "<u4"), ("extent", "<u4", 2), ("points", "<u4"), ("slots", "<u4")])
_POSTING = np.dtype([("signs", "<u4"), ("owner", "<u2"), ("slot", "u1"), ("height", "u1")])
_ARRAYS = ("pages", "regions", "page_norms", "region_norms", "vocabulary", "starts", "postings")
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
    pages, regions, page_norms, region_norms, words, postings = [], [], [], [], bytearray(), bytearray()
    with points_path.open("xb") as file:
        for row, entry in enumerate(entries):
            points, slots = entry.codes.points, len(entry.regions) + 1
            file.write(points.tobytes())
            counts[entry.content] = counts.get(entry.content, 0) + 1
            if entry.content != next(reversed(counts)):
                raise ValueError(f"the pages of {entry.content} must come one after another")
            pages.append((len(counts) - 1, entry.page, entry.codes.extent, len(points), slots))
            regions += [np.array([(-1, NO_KIND, 0, 0)], REGION).tobytes(), entry.regions.tobytes()]
            owners = slots_of(entry.codes.places(), entry.regions["box"].astype(np.float32))
            bins = pool(codes_of(points).words(FAINTEST_STORED), owners)
            page_norms.append(norm_of_sum(bins))
            region_norms.append(np.sqrt(np.bincount(bins.owners, bins.heights**2, slots)))
            words += bins.words.astype(np.uint32).tobytes()
            postings += _postings(bins, row).tobytes()
    lists = _inverted(np.frombuffer(words, np.uint32), np.frombuffer(postings, np.uint64))
    tables = np.array(pages, _PAGE), np.frombuffer(b"".join(regions), REGION)
    norms = (np.maximum(each, 1).astype("<f4") for each in (np.array(page_norms), np.concatenate(region_norms)))
    for path, array in zip(paths, (*tables, *norms, *lists), strict=True):
        np.save(path, array)
    return counts


def _postings(bins: Words, row: int) -> NDArray[np.void]:
    postings = np.empty(len(bins.words), _POSTING)
    postings["signs"], postings["height"] = bins.signs, bins.heights
    postings["owner"], postings["slot"] = row, bins.owners
    return postings


def _inverted(words: NDArray[np.uint32], postings: NDArray[np.uint64]) -> tuple[NDArray[Any], ...]:
    """Return a bit for each word that is in use, where each such word's postings start, and the postings by word."""
    order = np.arange(len(words))
    order |= words.astype(np.intp) << 32
    order.sort()
    order &= 0xFFFF_FFFF
    words, used = words[order], np.zeros(WORDS, bool)
    used[words] = True
    starts = np.flatnonzero(np.r_[True, words[1:] != words[:-1], len(words) > 0])
    return np.packbits(used, bitorder="little").view("<u8"), starts.astype("<u4"), postings[order]


class Segment:
    """Reads a segment. The lists are mapped into memory. The keypoints, which are most of it, stay on the disk."""

    def __init__(self, folder: Path, listed: Listed) -> None:
        points_path, *paths = _files(folder, listed.name)
        self.contents = list(listed.sizes)
        self.live = {content: range(rows.start, rows.stop) for content, rows in listed.live()}
        """The rows of each content that has not been removed."""
        arrays = (np.asarray(np.load(path, mmap_mode="r")) for path in paths)
        self.pages, self.regions, self.page_norms, self.region_norms, self._vocabulary, *lists = arrays
        self._starts, self._postings = lists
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

    def cosines(self, query: Words, starts: Integers, lengths: Integers, *, regions: bool) -> Floats:
        """Return each page's cosine, or each slot's, with a unit histogram whose words have these lists."""
        postings = self._postings.take(spans(starts, lengths)).view(_POSTING)
        owners = postings["owner"].astype(np.intp)
        if regions:
            owners = self.first_slots.take(owners) + postings["slot"]
        products = agreement(np.repeat(query.signs, lengths), postings["signs"])
        products *= np.repeat(query.heights, lengths)
        products *= postings["height"]
        norms = self.region_norms if regions else self.page_norms
        sums = np.zeros(len(norms), np.float32)
        np.add.at(sums, owners, products)
        return np.asarray(sums / norms, np.float32)


def _firsts(counts: NDArray[np.integer]) -> Integers:
    return np.asarray(np.r_[0, np.cumsum(counts, dtype=np.intp)], np.intp)
