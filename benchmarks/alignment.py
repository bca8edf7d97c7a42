"""Alignment on real material, with every deck of the corpus in one course.

    python -m benchmarks.alignment --work FOLDER [--set development|held-out] [--faults]

An author's own PDF stands for a recording of the editable deck, which LibreOffice sets with other fonts. The corpus's
camera frames stand for a filmed lecture. Each is aligned again without its deck, when any match is wrong.
Filmed lectures are measured by `benchmarks.summaries --read`.
"""

import argparse
import os
import pickle
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

from pipeline_lib.formats import medium_of
from pipeline_lib.models.runtime import limit_threads
from pipeline_lib.stages import PageReader, read_pages
from pipeline_lib.summary.alignment import Deck, align, find_twins

SETS = {"development": ("py4e", "goettingen"), "held-out": ("smu", "houston", "tampere")}
SEGMENT_SECONDS = 30


def stored(corpus, path, work):
    """Return a file's pages as tuples of a number, the path of a picture, lines and regions. It is read only once."""
    folder = work / path.relative_to(corpus)
    if not (folder / "pages.pickle").exists():
        folder.mkdir(parents=True, exist_ok=True)
        pages = []
        for each in PageReader().read(read_pages(path, medium_of(path.name))):
            (picture := folder / f"{each.page.number}.jpg").write_bytes(each.page.jpeg)
            pages.append((each.page.number, str(picture), each.lines, each.regions))
        (folder / "pages.pickle").write_bytes(pickle.dumps(pages))
    return pickle.loads((folder / "pages.pickle").read_bytes())


def deck_of(key, pages):
    pictures, regions = ({page[0]: page[part] for page in pages} for part in (1, 3))
    starts = {number: float(SEGMENT_SECONDS * place) for place, number in enumerate(pictures)}
    lines = {page[0]: page[2] for page in pages}
    return Deck(key, lines, lambda number: Path(pictures[number]).read_bytes(), starts, regions.get)


def name_of(deck):
    """What the two files of one deck share."""
    return Path(deck.key).parent.name, Path(deck.key).stem.removesuffix("-V2")


def score(recording, shown, others, faults):
    """Count the segments, of which the n-th shows the deck's n-th page, by what becomes of them."""
    truth = dict(zip(recording.lines, shown.lines, strict=True))
    began = time.process_time()
    matches = align(recording, [shown, *others])
    seconds = time.process_time() - began
    right = {m.page for m in matches if (m.deck, m.deck_page) == (shown.key, truth[m.page])}
    strays = [*(m for m in matches if m.deck != shown.key), *align(recording, others)]
    if faults and (strays or len(right) < len(truth)):
        found = {m.page: (m.deck_page, m.score) for m in matches}
        print(recording.key, {page: (truth[page], found.get(page)) for page in truth.keys() - right}, strays)
    return Counter(segments=len(truth), right=len(right), strays=len(strays), seconds=seconds)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--work", type=Path, required=True, help="Keeps what has been read, for the next run.")
    parser.add_argument("--set", choices=SETS, default="held-out")
    parser.add_argument("--faults", action="store_true")
    options, corpus = parser.parse_args(), Path(os.environ["COURSELENS_CORPUS"])
    limit_threads(1)

    def read(pattern):
        return [(path, stored(corpus, path, options.work)) for path in sorted(corpus.glob(pattern))]

    decks = [deck_of(str(path.relative_to(corpus)), pages) for path, pages in read("decks-*/*/*")]
    pairs = [(a, b) for a in decks for b in decks if a.key < b.key and name_of(a) == name_of(b)]
    chosen = [pair for pair in pairs if name_of(pair[0])[0].startswith(SETS[options.set])]
    rows = {"PDF as a recording of its PPTX": Counter()}
    for pdf, editable in chosen:
        others = [deck for deck in decks if name_of(deck) != name_of(pdf)]
        rows["PDF as a recording of its PPTX"].update(score(pdf, editable, others, options.faults))
    if options.set == "held-out":
        frames, slides = (
            deck_of(name, [(n, *pages[0][1:]) for n, (_, pages) in enumerate(read(f"photo-slide-pairs/*/{name}"), 1)])
            for name in ("0.jpg", "ppt.jpg")
        )
        rows["Real camera frames"] = score(frames, slides, decks, options.faults)
    print(f"| Among {len(decks)} decks | Segments | Right page | To a deck not shown | CPU ms a segment |")
    print("|---|---|---|---|---|")
    for name, row in rows.items():
        share, cost = row["right"] / row["segments"], 1000 * row["seconds"] / row["segments"]
        print(f"| {name} | {row['segments']} | {share:.3f} | {row['strays']} | {cost:.0f} |")

    began = time.process_time()
    twins = {(each.one, each.other): each.pages for each in find_twins([replace(deck) for deck in decks])}
    seconds, false = time.process_time() - began, twins.keys() - {(a.key, b.key) for a, b in pairs}
    truth = {(a.key, *pages) for a, b in chosen for pages in zip(a.lines, b.lines, strict=True)}
    found = {(a.key, *pages) for a, b in chosen for pages in twins.get((a.key, b.key), {}).items()}
    print(f"\nTwins: {len(found & truth)} of {len(truth)} pages paired, {len(found - truth)} wrongly;", end=" ")
    print(f"{len(false)} false pairs of decks; {seconds:.1f} CPU s for all {len(decks)}")
    if options.faults:
        print(sorted(truth - found), sorted(found - truth), false)


if __name__ == "__main__":
    main()
