"""Matches a recording's pages to those of decks: by words, by looks where words do not settle it, and then by order.

Decks are judged over the whole recording. One that only shares a stock slide with it is not shown, and of two
revisions only the closer is.
"""

import math
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from pipeline_lib.summary.alignment.grams import GramIndex, Grams, Overlap, everywhere, pages_of
from pipeline_lib.summary.alignment.records import Deck, Leaf, Match
from pipeline_lib.summary.alignment.sighting import Spotter

Options = dict[int, float]
"""The places in the index of the pages that a segment may show, with their scores."""

BACKDROP, BACKDROP_PAGES = 0.6, 5  # words on this share of a recording's pages, of at least so many, frame the slides
HINT = 0.2  # the likeness of words at which a page comes into question
SURE, SURE_RUNS = 0.55, 40  # that at which words alone will do, if they are about two lines' worth
PART = 0.8  # so do words of which a page has this share, as in a build that was left unfinished
RIVAL = 0.1  # pages this close to the best in words are told apart by their looks
SCANT_RUNS = 40  # a page with fewer may be on show whatever words a segment has
WORDY_RUNS = 120  # a segment with fewer may show any page, of which OCR could read little
LOOKS_ALONE, LOOKS_HELPED = 0.65, 0.3  # the likeness of pictures that will do, with no words and with all of them
WORDY_LOOKS = 0.85, 1.0  # the first of those for a page of text, as others look like it: if unread, and if read
TIE = 0.002  # scores this close are told apart by the pages' order
MOST_RIVALS, MOST_PICTURES = 12, 400  # they bound the pictures that are fetched for one segment
MANY_PAGES, FAIR_SHARE, NEARLY_ALL = 6, 0.3, 0.8  # see `_shown`


def align(recording: Deck, decks: Sequence[Deck]) -> list[Match]:
    """Return, in order, a match for each page of a recording that shows a page of one of the decks."""
    segments = pages_of(recording)
    backdrop = everywhere(list(segments.values()), BACKDROP) if len(segments) >= BACKDROP_PAGES else None
    decks = sorted((deck for deck in decks if deck.lines), key=lambda deck: deck.key)
    if not (contenders := _contenders(list(segments.values()), backdrop, decks)):
        return []
    index = GramIndex(contenders)
    spotter, options, last = Spotter(index.leaves), {}, -1
    for number, grams in segments.items():
        if found := _options(index.overlap(grams, backdrop), index, spotter, (recording, number), last):
            options[number], last = found, max(found, key=found.__getitem__)
    chosen = _in_order(options)
    shown = _shown([index.leaves[place] for place in chosen.values()], len(segments))
    return [
        Match(number, deck.key, page, round(options[number][place], 3))
        for number, place in chosen.items()
        for deck, page in [index.leaves[place]]
        if deck in shown
    ]


def _contenders(segments: Sequence[Grams], backdrop: Grams | None, decks: Sequence[Deck]) -> list[Deck]:
    """Take the deck that explains most of the words, and then others while one explains what those do not."""
    if not decks or not segments:
        return []
    index, firsts = GramIndex(decks), np.cumsum([0, *(len(deck.lines) for deck in decks[:-1])])
    best = np.array([np.maximum.reduceat(index.overlap(grams, backdrop).likeness, firsts) for grams in segments])
    chosen: list[Deck] = []
    explained = np.zeros((len(segments), 1))
    while True:
        gains = np.where(best - explained >= HINT, best**2 - explained**2, 0).sum(axis=0)
        if not gains.any():
            return chosen
        chosen.append(decks[gains.argmax()])
        explained = np.maximum(explained, best[:, [gains.argmax()]])


def _options(overlap: Overlap, index: GramIndex, spotter: Spotter, segment: Leaf, last: int) -> Options:
    words = overlap.likeness
    ranked = np.argsort(-words, kind="stable")[:MOST_RIVALS].tolist()
    best = ranked[0]
    rivals = [place for place in ranked if words[place] >= max(words[best] - RIVAL, HINT)]
    if overlap.runs[best] >= SURE_RUNS and (words[best] >= SURE or overlap.explained[best] >= PART):
        if len(rivals) < 2:
            return {best: float(words[best])}
        looks = spotter.looks(segment, rivals, rivals[:1])
        # Words that a page lacks count against it more than its words that the frame lacks, which may be hidden.
        return {place: float(words[place] + overlap.explained[place] * 2 + looks[place]) / 4 for place in rivals}
    likely = [place for place in ranked if words[place] >= HINT / 2]
    sought, others = [place for place in likely[:2] if words[place] >= HINT], np.arange(len(words))
    if (runs := len(pages_of(segment[0])[segment[1]])) >= WORDY_RUNS:
        others = others[index.sizes < SCANT_RUNS]
    else:
        sought += others[last + 1 : last + 3].tolist()
    nearest = others[np.argsort(abs(others - last), kind="stable")][:MOST_PICTURES].tolist()
    looks = spotter.looks(segment, list(dict.fromkeys([*likely, *nearest])), sought)
    alone = np.where(index.sizes < SCANT_RUNS, LOOKS_ALONE, WORDY_LOOKS[runs >= SCANT_RUNS])
    needed = alone * (1 - words) + LOOKS_HELPED * words
    return {place: float(words[place] + look) / 2 for place, look in looks.items() if look >= needed[place]}


def _in_order(options: dict[int, Options]) -> dict[int, int]:
    """Choose each segment's best page. Among equals, such as an agenda that returns, go the shortest way (Viterbi)."""
    ways: list[tuple[float, tuple[int, ...]]] = [(0.0, ())]
    for scores in options.values():
        equals = [place for place, score in scores.items() if score >= max(scores.values()) - TIE]
        ways = [min((cost + _step(way, place), (*way, place)) for cost, way in ways) for place in equals]
    return dict(zip(options, min(ways)[1], strict=True))


def _step(way: Sequence[int], place: int) -> float:
    """The cost of going on to a page. A lecture may begin anywhere."""
    return math.sqrt(abs(place - way[-1] - 1)) if way else 0.0


def _shown(leaves: Sequence[Leaf], segments: int) -> set[Deck]:
    """Keep the decks with many pages on show, or a fair share of the recording or of themselves.

    Where the decks explain nearly all of a recording, two pages are enough, as of last week's deck in a recap.
    """
    pages: defaultdict[Deck, list[int]] = defaultdict(list)
    for deck, number in leaves:
        pages[deck].append(number)
    enough = 2 if len(leaves) >= NEARLY_ALL * segments else MANY_PAGES
    return {
        deck
        for deck, numbers in pages.items()
        if len(set(numbers)) >= min(enough, FAIR_SHARE * len(deck.lines)) or len(numbers) >= FAIR_SHARE * segments
    }
