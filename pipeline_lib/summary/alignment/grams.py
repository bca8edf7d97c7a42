"""Compares pages by their words: sets of six-character runs, which survive OCR's errors and work in any script."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from pipeline_lib.records import Line
from pipeline_lib.summary.alignment.records import Deck

Grams = NDArray[np.uint64]
"""The distinct hashes of a page's runs, in order."""
Shares = NDArray[np.float64]

RUN = 6  # longer than most words, so that runs tell the words' order too
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # odd, with its bits well mixed
_UNSPELT = re.compile(r"[^\w\n]|_")  # spaces and signs are what OCR and typesetters most often disagree on
_KNOWN: WeakKeyDictionary[Deck, dict[int, Grams]] = WeakKeyDictionary()


def grams_of(lines: Iterable[Line]) -> Grams:
    """Return the runs within each line. Its two ends count as characters, and a short line is filled up to one run."""
    rows = _UNSPELT.sub("", unicodedata.normalize("NFKC", "\n".join(line.text for line in lines)).casefold()).split()
    plain = "".join(f"\n{row:{RUN - 2}}\n" for row in rows)
    codes = np.frombuffer(plain.encode("utf-32-le"), np.uint32).astype(np.uint64)
    count = max(len(codes) - RUN + 1, 0)
    hashes, inside = np.zeros(count, np.uint64), np.ones(count, bool)
    for place in range(RUN):
        hashes = hashes * _MULTIPLIER + codes[place : place + count]
        if 0 < place < RUN - 1:
            inside &= codes[place : place + count] != ord("\n")
    return np.unique(hashes[inside])


def pages_of(deck: Deck) -> dict[int, Grams]:
    """Return the runs of each page, in the pages' order. They are kept for as long as the deck is."""
    if deck not in _KNOWN:
        _KNOWN[deck] = {number: grams_of(deck.lines[number]) for number in sorted(deck.lines)}
    return _KNOWN[deck]


def everywhere(pages: Sequence[Grams], share: float) -> Grams:
    """Return the runs that are on more than a share of some pages."""
    values, counts = np.unique(np.concatenate([np.zeros(0, np.uint64), *pages]), return_counts=True)
    return values[counts > share * len(pages)]


@dataclass(frozen=True, slots=True)
class Overlap:
    """What one text has in common with each page of an index."""

    explained: Shares
    """The share of the text that the page has."""
    covered: Shares
    """The share of the page that the text has."""
    runs: Shares
    """How much that is, counted in runs that only one page has."""

    @property
    def likeness(self) -> Shares:
        return 2 * self.explained * self.covered / np.maximum(self.explained + self.covered, 1e-9)


class GramIndex:
    """An inverted index of the pages of some decks. A run weighs less the more pages have it."""

    def __init__(self, decks: Sequence[Deck]) -> None:
        self.leaves = [(deck, number) for deck in decks for number in pages_of(deck)]
        pages = [pages_of(deck)[number] for deck, number in self.leaves]
        grams = np.concatenate([np.zeros(0, np.uint64), *pages])
        order = np.argsort(grams)
        self._grams = grams[order]
        self._pages = np.repeat(np.arange(len(pages)), [len(page) for page in pages] or 0)[order]
        counts = np.unique(self._grams, return_counts=True)[1]
        self.sizes = np.bincount(self._pages, np.repeat(self._weights(counts), counts), len(pages))
        """Each page's weight, in runs that only one page has."""

    def overlap(self, grams: Grams, backdrop: Grams | None = None) -> Overlap:
        """Compare a text with every page. Runs of the ``backdrop`` that no page has are not held against it."""
        first = np.searchsorted(self._grams, grams)
        counts = np.searchsorted(self._grams, grams, side="right") - first
        weights = self._weights(counts)
        if backdrop is not None:
            weights[(counts == 0) & np.isin(grams, backdrop, assume_unique=True)] = 0
        postings = np.arange(counts.sum()) + np.repeat(first - np.cumsum(counts) + counts, counts)
        runs = np.bincount(self._pages[postings], np.repeat(weights, counts), len(self.leaves)).astype(np.float64)
        return Overlap(runs / max(weights.sum(), 1e-9), runs / np.maximum(self.sizes, 1e-9), runs)

    def _weights(self, counts: NDArray[np.intp]) -> Shares:
        pages = max(len(self.leaves), 1) + 1
        return np.asarray(np.log(pages / np.maximum(counts, 1)) / np.log(pages), np.float64)
