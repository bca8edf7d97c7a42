"""Finds the files that are one deck, such as a PPTX and its PDF, and pairs their pages by sequence alignment."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from pipeline_lib.summary.alignment.album import Album, correlation
from pipeline_lib.summary.alignment.grams import GramIndex, pages_of
from pipeline_lib.summary.alignment.records import Deck, Twins

SAMPLED = 16  # one run in so many stands for a deck when all are compared with all
FEWEST_SAMPLED = 32  # a deck with a smaller sample is compared by all its runs
SHARED_WORDS = 0.4  # of the larger deck's runs; with fewer in common, two decks' pages are not compared
SAME_WORDS, ENOUGH_RUNS = 0.7, 30  # the likeness at which two pages are one, if they share so many runs
SOME_WORDS, SOME_LOOKS = 0.4, 0.4  # or else the likeness of their words together with that of their pictures
SAME_PICTURE = 0.85  # or, where one has few words, that of their pictures with half that of their words
WIDEST_GAP = 2500  # pairs of pages between two sure ones whose pictures are compared
SHARED_PAGES = 0.7  # of the longer deck


def find_twins(decks: Sequence[Deck]) -> list[Twins]:
    """Return each pair of decks that have most pages in common. Whether two do depends on those two alone."""
    found = []
    for one, other in _suspects(sorted((deck for deck in decks if deck.lines), key=lambda deck: deck.key)):
        pages = _pair_pages(one, other)
        if len(pages) >= SHARED_PAGES * max(len(one.lines), len(other.lines)):
            found.append(Twins(one.key, other.key, pages))
    return found


def _suspects(decks: Sequence[Deck]) -> Iterator[tuple[Deck, Deck]]:
    whole = [np.unique(np.concatenate(list(pages_of(deck).values()))) for deck in decks]
    samples = [frozenset(grams[(grams >> np.uint64(40)) % np.uint64(SAMPLED) == 0].tolist()) for grams in whole]
    for at, one in enumerate(decks):
        for to in range(at + 1, len(decks)):
            if SHARED_PAGES * max(len(one.lines), len(decks[to].lines)) > min(len(one.lines), len(decks[to].lines)):
                continue
            if (size := max(len(samples[at]), len(samples[to]))) >= FEWEST_SAMPLED:
                shared = len(samples[at] & samples[to])
            else:
                shared, size = len(np.intersect1d(whole[at], whole[to])), max(len(whole[at]), len(whole[to]))
            if shared and shared >= SHARED_WORDS * size:
                yield one, decks[to]


def _pair_pages(one: Deck, other: Deck) -> dict[int, int]:
    """Pair the pages whose words agree, and then by their looks those that lie between such pairs."""
    ours, theirs, index = list(pages_of(one)), list(pages_of(other)), GramIndex([other])
    words, sure = np.zeros((2, len(ours), len(theirs)), np.float32)
    for row, grams in enumerate(pages_of(one).values()):
        overlap = index.overlap(grams)
        words[row] = overlap.likeness
        sure[row] = words[row] * ((words[row] >= SAME_WORDS) & (overlap.runs >= ENOUGH_RUNS))
    wordy = [np.array([len(grams) >= ENOUGH_RUNS for grams in pages_of(deck).values()]) for deck in (one, other)]
    pairs, album = _heaviest_chain(sure), Album()
    for (top, left), (bottom, right) in list(pairwise([(-1, -1), *pairs, words.shape])):
        gap = words[top + 1 : bottom, left + 1 : right]
        if 0 < gap.size <= WIDEST_GAP:
            columns = [album.sketch((other, number)) for number in theirs[left + 1 : right]]
            rows = (album.sketch((one, number)) for number in ours[top + 1 : bottom])
            looks = np.array([[correlation(row, column) for column in columns] for row in rows])
            scant = ~(wordy[0][top + 1 : bottom, None] & wordy[1][left + 1 : right])
            alike = (gap + looks) * np.where(
                scant, looks + gap / 2 >= SAME_PICTURE, (gap >= SOME_WORDS) & (looks >= SOME_LOOKS)
            )
            pairs += [(top + 1 + row, left + 1 + column) for row, column in _heaviest_chain(alike)]
    return {ours[row]: theirs[column] for row, column in sorted(pairs)}


def _heaviest_chain(weights: NDArray[np.floating]) -> list[tuple[int, int]]:
    """Return the cells, each below and right of the last, whose weights sum highest. None has the weight zero."""
    totals = np.zeros((len(weights) + 1, weights.shape[1] + 1), np.float32)
    for row, line in enumerate(weights):
        totals[row + 1, 1:] = np.maximum.accumulate(np.maximum(totals[row, 1:], totals[row, :-1] + line))
    chain, (row, column) = [], weights.shape
    while row and column:
        if totals[row, column] == totals[row - 1, column]:
            row -= 1
        elif totals[row, column] == totals[row, column - 1]:
            column -= 1
        else:
            row, column = row - 1, column - 1
            chain.append((row, column))
    return chain[::-1]
