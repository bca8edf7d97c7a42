"""Measures text search by MRR@10: each sentence that a lecturer spoke should find the slide that was showing.

    python -m benchmarks.ranking LECTURES --library LIBRARY [--every N]

LECTURES has a folder for each lecture, with ``slides.pdf`` and ``sentences.tsv`` (columns ``slide`` and ``sentence``).
They are ingested into LIBRARY and searched together. The weights were tuned on the first, third, fifth... by name; the
others are held out. Short queries are made from the held-out slides: a title, two words of a region, and a misspelling.

A step of an overlay is merged into its fullest page, so its own number is never a hit. The first figure counts that as
a miss; the one in brackets takes the next page that was kept as right.
"""

import argparse
import csv
import random
import statistics
import tempfile
from collections import defaultdict
from dataclasses import replace
from functools import cache
from pathlib import Path

from benchmarks.ranking_peers import Peers
from courselens import ingest
from courselens.finding import Question, Searcher
from courselens.finding.questions import LONGEST_QUERY
from courselens.library.documents import documents
from courselens.settings import load_settings
from index import embedded
from index.analysis import words
from index.grammar import FILLERS, FUNCTION_WORDS
from index.meaning import Meaning
from index.ranking import rank
from index.records import FURNITURE, TITLE, Scope

TOP = 10
FEWEST_WORDS = 12
"""Shorter sentences, such as "Any questions?", say nothing of their slide."""


def sentences(lecture, content, pages):
    """Yield each query with the slide that it should find, and with the page that this was merged into."""
    with (lecture / "sentences.tsv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            if (slide := int(row["slide"])) > 0 and len(row["sentence"].split()) >= FEWEST_WORDS:
                kept = next((page for page in pages if page >= slide), slide)
                yield row["sentence"][:LONGEST_QUERY], {(content, slide)}, {(content, kept)}


def short_queries(pages, asked):
    """Make queries from the pages of some contents. Any page with that title, or both words in a region, is right."""
    chance, titled, regions = random.Random(0), defaultdict(set), []
    for page in pages:
        for passage in page.passages:
            if passage.kind != FURNITURE:
                regions.append(((page.content, page.page), passage, set(words(passage.text))))
            if passage.kind == TITLE and 0 < len(title := words(passage.text)) <= 6:
                titled[" ".join(title)].add((page.content, page.page))
    made = {"Titles": [(title, right, right) for title, right in titled.items() if any(c in asked for c, _ in right)]}
    made |= {"Two words": [], "With a slip": []}
    for (content, _), _, held in regions:
        telling = sorted(word for word in held - FILLERS - FUNCTION_WORDS if word.isalpha() and len(word) >= 6)
        if content in asked and len(telling) >= 3:
            one, other = chance.sample(telling, 2)
            right, at = {slide for slide, _, its in regions if {one, other} <= its}, chance.randrange(1, len(one) - 1)
            made["Two words"].append((f"{one} {other}", right, right))
            made["With a slip"].append((f"{one[:at]}{one[at + 1]}{one[at]}{one[at + 2 :]} {other}", right, right))
    return made


def systems(searcher, pages, folder):
    edition, view = searcher.edition(), searcher.view()
    embedder, vectors = edition.embedder(), edition.opened().meaning
    embedder.query = cache(embedder.query)  # five systems ask for each
    scope = Scope(frozenset(edition.held))
    contents = {place.file: place.content for place in edition.everything}
    even = [replace(page, passages=tuple(replace(each, salience=0.5) for each in page.passages)) for page in pages]
    embedded.update(folder, remove=(), add=even)

    def ranked(engine, *, by_meaning):
        def search(text):
            meaning = Meaning(vectors, embedder) if by_meaning else None
            return [(m.document.content, m.document.page) for m in rank(engine, text, scope, TOP, meaning=meaning)]

        return search

    peers = Peers(pages, embedder, TOP)
    return {
        "Courselens": lambda text: [
            (contents[hit.file], hit.page) for hit in view.search(Question(text, top=TOP)).hits
        ],
        "Without salience": ranked(embedded.EmbeddedEngine(folder), by_meaning=True),
        "Without meaning": ranked(edition.opened().text, by_meaning=False),
        "Plain hybrid": peers.hybrid,
        "BM25": peers.bm25,
    }


def cell(search, queries):
    ranks = [
        [next((1 / place for place, slide in enumerate(search(text), 1) if slide in right), 0.0) for right in rights]
        for text, *rights in queries
    ]
    strict, merged = (f"{statistics.mean(column):.3f}" for column in zip(*ranks, strict=True))
    return strict if strict == merged else f"{strict} ({merged})"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("lectures", type=Path)
    parser.add_argument("--library", required=True, help="a library for these lectures alone")
    parser.add_argument("--every", type=int, default=1, help="ask only every Nth sentence")
    options = parser.parse_args()
    ingest(options.lectures, library=options.library)
    searcher = Searcher(load_settings(library=options.library))
    edition = searcher.edition()
    lectures = sorted((place.entry.course, place.content) for place in edition.everything)
    decks = {content: list(documents(edition.library.store, edition.held[content])) for _, content in lectures}
    pages = [page for deck in decks.values() for page in deck]
    spoken = [list(sentences(options.lectures / name, c, [page.page for page in decks[c]])) for name, c in lectures]
    tuned, held_out = ([query for each in spoken[side::2] for query in each][:: options.every] for side in (0, 1))
    sets = {"Held out": held_out, "Tuned on": tuned, "All": held_out + tuned}
    sets |= short_queries(pages, {content for _, content in lectures[1::2]})
    print("| MRR@10 |", " | ".join(f"{name}, {len(queries)}" for name, queries in sets.items()), "|")
    print("|---" * (len(sets) + 1) + "|")
    with tempfile.TemporaryDirectory() as folder:
        for name, search in systems(searcher, pages, Path(folder)).items():
            remembered = cache(search)
            print(f"| {name} |", " | ".join(cell(remembered, queries) for queries in sets.values()), "|", flush=True)


if __name__ == "__main__":
    main()
