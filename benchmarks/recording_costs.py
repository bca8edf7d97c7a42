"""Measures what a recording costs, beside FFmpeg's scene filter and Tesseract on the frames that it picks.

    COURSELENS_CORPUS=/path/to/corpus python -m benchmarks.recording_costs speed streams [--deck] [--alone]

CPU time is that of whole processes, start-up included, on one thread and without speech. Ours is an ingest into a new
library, with layout, vectors, picture codes and indices. Cuts and words are scored on what that ingest stored.
"""

import shutil
import sys
import tempfile
from pathlib import Path

from benchmarks.filming import scoring
from benchmarks.filming.choosing import chosen, parser
from benchmarks.filming.tables import cell, heading, row
from benchmarks.processes import ingest, run
from benchmarks.recording_peers import scene_filter
from courselens.library import tables
from courselens.library.results import Result
from courselens.library.snapshot import Library
from courselens.settings import load_settings

FIND_PAGES = """
import cv2, pathlib, sys
from pipeline_lib.summary.recording import read_recording
cv2.setNumThreads(1)
for page in read_recording(pathlib.Path(sys.argv[1])): pass
"""
COLUMNS = "Lecture", "System", "CPU s", "Times less", "CPU s an hour", "MB an hour", "Peak MiB", "Cut F1", "Words"


def stored(folder):
    """Return the pages of the one recording in a library, and their texts."""
    library = Library(load_settings(library=folder))
    results = (Result(library.store, each.content, each.recipe) for each in library.snapshot().holdings.values())
    result = next(result for result in results if tables.load_times(result)[0][1] is not None)
    texts = [" ".join(region.text for region in regions) for regions in tables.load_regions(result)]
    return list(tables.load_pages(result)), texts


def scores(truth, pages, texts):
    cuts = scoring.score_cuts(truth.segments, [page.start for page in pages[1:]])
    return cell(cuts, "cuts"), cell(scoring.score_words(truth, pages, texts), "words")


def size(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def measure(film, with_deck, alone):
    truth, peer = film.truth(), None
    name, hours = f"{film.name}, {truth.seconds:.0f} s", truth.seconds / 3600

    def report(system, cpu, theirs=None, *rest):
        row(name, system, f"{cpu:.1f}", f"{theirs / cpu:.1f}" if theirs else "", f"{cpu / hours:.0f}", *rest)

    if not alone:
        picks = scene_filter(film.video, read=True)
        peer = picks.filter_cpu + picks.tesseract_cpu
        report("FFmpeg and Tesseract", peer, None, "", "", *scores(truth, picks.pages, picks.texts))
        report("Finding the pages, against the filter", find_pages(film.video), picks.filter_cpu)
    for system in ("Courselens", "With the deck")[: 1 + (with_deck and film.deck.exists())]:
        with tempfile.TemporaryDirectory() as folder:
            course, library = Path(folder, "media", "course"), Path(folder, "library")
            course.mkdir(parents=True)
            if system != "Courselens":
                shutil.copy(film.deck, course)
                row(name, "The deck's own ingest", f"{ingest(course.parent, library).cpu:.1f}")
            before = size(library)
            shutil.copy(film.video, course)
            cost = ingest(course.parent, library)
            kept = f"{(size(library) - before) / hours / 1e6:.1f}", f"{cost.peak_mebibytes:.0f}"
            report(system, cost.cpu, peer, *kept, *scores(truth, *stored(library)))


def find_pages(video):
    return run(sys.executable, "-c", FIND_PAGES, video).cpu


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--deck", action="store_true", help="also with the lecture's deck in the library")
    arguments.add_argument("--alone", action="store_true", help="without the peer")
    options = arguments.parse_args()
    films = chosen(options.names, options.films)
    heading(*COLUMNS)
    for film in films:
        measure(film, options.deck, options.alone)


if __name__ == "__main__":
    main()
