"""Measures PDFs with a text layer: CPU time a page beside rendering plus Tesseract, and memory as pages grow.

    COURSELENS_CORPUS=/path/to/corpus python -m benchmarks.documents [--decks N] [--peer-every N]

It takes the first N decks of each source. Everything runs on one thread, with the models loaded beforehand. For
memory, the corpus's pages are bound into one PDF of each length, and a fresh process takes it through all stages.
"""

import argparse
import multiprocessing
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import cycle
from pathlib import Path
from statistics import fmean

import pypdfium2 as pdfium

from pipeline_lib.media.pdf import read_pdf
from pipeline_lib.media.pdf.canvas import SLIDE_PIXELS
from pipeline_lib.models.runtime import limit_threads
from pipeline_lib.records import WHOLE_PAGE, Page
from pipeline_lib.stages import PageReader

READ, UNDERSTAND, ALL = "Render, text layer and JPEG", "Regions, with OCR of pictures and drawings", "All stages"


def cpu_seconds() -> float:
    """Of this process and the children that it has waited for."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


@contextmanager
def timed(seconds: dict[str, float], stage: str) -> Iterator[None]:
    began = cpu_seconds()
    yield
    seconds[stage] = cpu_seconds() - began


def stage_times(deck: Path) -> Iterator[tuple[int, dict[str, float]]]:
    """Take a deck through all stages, and yield the number and the times of each page that has a text layer."""
    pages, reader = read_pdf(deck), PageReader()
    seconds: dict[str, float] = {}

    def rendered() -> Page | None:
        with timed(seconds, READ):
            return next(pages, None)

    readings = reader.read(iter(rendered, None))
    while True:
        seconds.clear()
        with timed(seconds, ALL):
            reading = next(readings, None)
        if reading is None:
            return
        if reading.page.layer:
            yield reading.page.number, {READ: seconds.get(READ, 0.0), ALL: seconds[ALL]}


def peer_seconds(deck: Path, number: int) -> float:
    """Render a page at the same size, and have Tesseract read it."""
    with tempfile.TemporaryDirectory() as folder, pdfium.PdfDocument(deck) as document:
        picture, began = Path(folder, "page.pgm"), cpu_seconds()
        page = document[number - 1]
        page.render(SLIDE_PIXELS / max(page.get_size()), grayscale=True).to_pil().save(picture)
        one_thread = os.environ | {"OMP_THREAD_LIMIT": "1"}
        subprocess.run(["tesseract", picture, "stdout", "tsv"], env=one_thread, capture_output=True, check=True)
        return cpu_seconds() - began


def bind(decks: Sequence[Path], count: int, target: Path) -> None:
    """Write a PDF of `count` pages, taking ten from each deck in turn so that every length has the same mix."""
    with pdfium.PdfDocument.new() as book:
        for deck in cycle(decks):
            if len(book) == count:
                break
            with pdfium.PdfDocument(deck) as document:
                book.import_pages(document, list(range(min(10, len(document), count - len(book)))))
        book.save(target)


def peak_mebibytes(book: Path) -> float:
    limit_threads(1)
    for _ in stage_times(book):
        pass
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def report_memory(decks: Sequence[Path], lengths: Sequence[int]) -> None:
    # A process inherits its parent's peak, so this runs while the parent is small and has others bind the books.
    with (
        tempfile.TemporaryDirectory() as folder,
        multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool,
    ):
        for count in lengths:
            pool.apply(bind, (decks, count, Path(folder, "book.pdf")))
            peak = pool.apply(peak_mebibytes, (Path(folder, "book.pdf"),))
            print(f"Peak memory for {count:,} pages: {peak:.0f} MiB", flush=True)


def report_times(decks: Sequence[Path], peer_every: int) -> None:
    limit_threads(1)
    first = replace(next(read_pdf(decks[0])), layer=(), unread=(WHOLE_PAGE,))
    list(PageReader().read([first]))
    pages = [(deck, number, seconds) for deck in decks for number, seconds in stage_times(deck)]
    mean = {stage: fmean(seconds[stage] for *_, seconds in pages) for stage in (READ, ALL)}
    rows = {READ: mean[READ], UNDERSTAND: mean[ALL] - mean[READ], ALL: mean[ALL]}
    if shutil.which("tesseract"):
        sample = pages[::peer_every]
        rows[f"All stages, on a sample of {len(sample)}"] = fmean(seconds[ALL] for *_, seconds in sample)
        rows["Rendering plus Tesseract, on that sample"] = fmean(peer_seconds(*page[:2]) for page in sample)
    else:
        print("Tesseract is not installed, so the peer is left out.", file=sys.stderr)
    print(f"\n| {len(pages):,} pages of {len(decks)} decks | CPU s a page |\n|---|---|")
    for name, value in rows.items():
        print(f"| {name} | {value:.3f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--decks", type=int, default=1, help="of each source")
    parser.add_argument("--peer-every", type=int, default=10, help="the peer reads one page in so many")
    parser.add_argument("--lengths", type=int, nargs="*", default=[100, 1000], help="in pages, for memory")
    options = parser.parse_args()
    sources = sorted(Path(os.environ.get("COURSELENS_CORPUS", ""), "decks-pdf").glob("*/"))
    decks = [deck for source in sources for deck in sorted(source.glob("*.pdf"))[: options.decks]]
    if not decks:
        parser.error("set COURSELENS_CORPUS to a folder that holds decks-pdf/SOURCE/*.pdf")
    report_memory(decks, options.lengths)
    report_times(decks, options.peer_every)


if __name__ == "__main__":
    main()
