"""Scores the summaries of filmed lectures against their truth, in this process and without peers.

    COURSELENS_CORPUS=/path/to/corpus python -m benchmarks.summaries dev [--read] [--faults] [--draw DIR]

Without --read, only the pages are found, and each true item stands in for a region. With it, the pages are read with
their deck and with other decks that were not shown, and are matched to them. Then they are read without any deck.
"""

import time
from collections import defaultdict
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import cv2

from benchmarks.filming import scoring
from benchmarks.filming.catalogue import LECTURES, UNSHOWN
from benchmarks.filming.choosing import chosen, corpus, parser
from benchmarks.filming.tables import cell, heading, row
from pipeline_lib.formats import Medium
from pipeline_lib.models.runtime import limit_threads
from pipeline_lib.raster import decode
from pipeline_lib.records import Kind, Region
from pipeline_lib.stages import PageReader, read_pages
from pipeline_lib.summary.alignment import Deck, align
from pipeline_lib.summary.recording import read_recording
from pipeline_lib.summary.timing import with_times

SHOWN = {
    "content": "Content F1",
    "cuts": "Cut F1",
    "times": "Regions on time",
    "late": "Late lines on time",
    "edits": "Edits caught",
    "returns": "Returns",
    "ink": "Handwriting held",
}
READ = {
    "deck": "Deck pages",
    "unshown": "Unmatched, given only unshown decks",
    "words": "Words with the deck",
    "words alone": "Words without",
    "digits": "Edits read with the deck",
    "digits alone": "Edits read without",
}


@dataclass(frozen=True)
class Outcome:
    score: scoring.Score
    cpu: dict
    """Seconds for each step."""
    pages: list
    holdings: list


def summarise(film, read):
    truth, cpu = film.truth(), {}
    with _timing(cpu, "pages"):
        pages = list(read_recording(film.video))
    holdings = scoring.examine(truth, pages)
    score = scoring.score_cuts(truth.segments, [page.start for page in pages[1:]])
    score += scoring.score_content(truth, pages, holdings) + scoring.score_returns(truth, pages, holdings)
    if read:
        readings, of_words = _read(film, truth, pages, holdings, cpu)
        regions, lines = [each.regions for each in readings], [each.lines for each in readings]
        score += of_words
    else:
        stand_ins = ([Region(Kind.TEXT, box, "", 1.0) for box in each.whole.values()] for each in holdings)
        regions, lines = list(map(with_times, pages, stand_ins)), None
    return Outcome(score + scoring.score_times(truth, pages, holdings, regions, lines), cpu, pages, holdings)


def _read(film, truth, pages, holdings, cpu):
    """Return the pages as they are read without a deck, and the score of words and matches."""
    own = [_deck(film.deck)] if film.deck.exists() else []
    others = [_deck(corpus() / "decks-pdf" / name) for name in UNSHOWN]
    with _timing(cpu, "reading"):
        helped = alone = list(PageReader().read(pages))
    with _timing(cpu, "reading with decks"):
        if own:
            helped = list(PageReader(decks=[*others, *own]).read(pages))
    with _timing(cpu, "matching"):
        matches = align(_recorded(helped), [*others, *own])
    matched = {match.page: match.deck_page if match.deck == str(film.deck) else 0 for match in matches}
    score = scoring.score_matches(truth, pages, holdings, matched)
    strays = {match.page: match for match in align(_recorded(alone), [*others, *(_rest(d, truth) for d in own)])}
    for page in pages:
        score.mark("unshown", page.number not in strays, strays.get(page.number))
    for readings, ending in ((helped, ""), (alone, " alone")):
        texts = [" ".join(region.text for region in each.regions) for each in readings]
        score += scoring.score_words(truth, pages, texts, ending)
    return alone, score


@cache
def _deck(path):
    return _as_deck(str(path), list(PageReader().read(read_pages(path, Medium.PDF))))


def _recorded(readings):
    return replace(_as_deck("recording", readings), starts={each.page.number: each.page.start for each in readings})


def _as_deck(key, readings):
    pictures = {each.page.number: each.page.jpeg for each in readings}
    regions = {each.page.number: each.regions for each in readings}
    return Deck(key, {each.page.number: each.lines for each in readings}, pictures.get, regions=regions.get)


def _rest(deck, truth):
    """Make next week's deck, in the same template, from the pages after those that the lecture reaches."""
    examples = {truth.segments[edit.segment].deck_page for edit in truth.edits}
    last = max({segment.deck_page or 0 for segment in truth.segments} - examples)
    return replace(deck, lines={n: lines for n, lines in deck.lines.items() if n > last and n not in examples})


@contextmanager
def _timing(cpu, step):
    began = time.process_time()
    yield
    cpu[step] = time.process_time() - began


def by_style(scores):
    """Return the scores of lectures by name, followed by their sums for each style and for all."""
    sums = defaultdict(scoring.Score)
    for name, score in scores.items():
        sums[f"**every {LECTURES[name].style}**"] += score
    return scores | sums | {"**all**": sum(scores.values(), scoring.Score())} if len(scores) > 1 else scores


def report(scores, measures):
    heading("Lecture", *measures.values())
    for name, score in by_style(scores).items():
        row(name, *(cell(score, measure) for measure in measures))


def draw(outcome, stem):
    """Write each key frame with the items that it holds outlined."""
    stem.parent.mkdir(parents=True, exist_ok=True)
    for page, holding in zip(outcome.pages, outcome.holdings, strict=True):
        pixels = decode(page.jpeg).copy()
        height, width = pixels.shape[:2]
        for x0, y0, x1, y1 in holding.whole.values():
            corners = (round(x0 * width), round(y0 * height)), (round(x1 * width), round(y1 * height))
            cv2.rectangle(pixels, *corners, (0, 200, 0), 1)
        cv2.imwrite(f"{stem}-{page.number:03}.png", pixels)


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--read", action="store_true", help="read the pages too, and match them to decks")
    arguments.add_argument("--faults", action="store_true", help="list what is wrong")
    arguments.add_argument("--draw", type=Path, metavar="DIR", help="write the key frames there")
    options = arguments.parse_args()
    limit_threads(1)
    scores = {}
    for film in chosen(options.names, options.films):
        outcome = summarise(film, options.read)
        scores[film.name] = outcome.score
        costs = ", ".join(f"{step} {seconds:.1f}" for step, seconds in outcome.cpu.items())
        print(f"{film.name}: {len(outcome.pages)} pages; CPU s: {costs}", flush=True)
        for fault in outcome.score.faults if options.faults else ():
            print(f"  {fault}")
        if options.draw:
            draw(outcome, options.draw / film.name)
    report(scores, SHOWN)
    if options.read:
        report(scores, READ)


if __name__ == "__main__":
    main()
