"""Measures PDFs with a text layer: an ingest's CPU time a page, where it goes, and its memory as pages grow.

    COURSELENS_CORPUS=/path/to/corpus python -m benchmarks.documents [--decks N] [--pages N] [--parts time memory]

It takes the first N decks of each source. An ingest is a whole process with one worker, and makes the vectors, the
picture codes and the indices too. The stages are then timed apart in this process, beside rendering plus Tesseract.
"""

import argparse
import os
import shutil
import tempfile
import time
from itertools import islice
from pathlib import Path
from statistics import fmean

import pypdfium2 as pdfium

from benchmarks.filming.tables import heading, row
from benchmarks.layout_costs import timing
from benchmarks.processes import ingest, run
from benchmarks.tenfold import write_deck
from pipeline_lib.media.pdf import read_pdf
from pipeline_lib.media.pdf.canvas import SLIDE_PIXELS
from pipeline_lib.models.runtime import limit_threads
from pipeline_lib.stages import PageReader
from pipeline_lib.text.words import WordReader


def ingest_cost(folder):
    return ingest(folder, folder.with_name(f"{folder.name}-library"))


def copy_beginning(deck, pages, target):
    with pdfium.PdfDocument(deck) as document:
        while pages and len(document) > pages:
            document.del_page(pages)
        document.save(target)


def stage_seconds(deck):
    """Return the numbers of the pages that are kept, and the time for reading the file, for OCR and for layout."""
    began = time.process_time()
    pages = list(read_pdf(deck))
    read = time.process_time()
    with timing(WordReader, "read") as ocr:
        for _ in PageReader().read(pages):
            pass
    return [page.number for page in pages], (read - began, sum(ocr), time.process_time() - read - sum(ocr))


def peer_seconds(deck, number):
    """Render a page at the same size, and have Tesseract read it."""
    with tempfile.TemporaryDirectory() as folder, pdfium.PdfDocument(deck) as document:
        picture, began = Path(folder, "page.pgm"), time.process_time()
        page = document[number - 1]
        page.render(SLIDE_PIXELS / max(page.get_size()), grayscale=True).to_pil().save(picture)
        return time.process_time() - began + run("tesseract", picture, "stdout", "tsv").cpu


def report_times(decks, most_pages, peer_every, course):
    course.mkdir()
    copies = [course / f"{number}.pdf" for number in range(len(decks))]
    for deck, copy in zip(decks, copies, strict=True):
        copy_beginning(deck, most_pages, copy)
    whole = ingest_cost(course).cpu
    limit_threads(1)
    list(PageReader().read(islice(read_pdf(copies[0]), 1)))
    numbers, seconds = zip(*map(stage_seconds, copies), strict=True)
    pages = [(copy, number) for copy, kept in zip(copies, numbers, strict=True) for number in kept]
    reading, ocr, layout = (sum(stage) / len(pages) for stage in zip(*seconds, strict=True))
    rows = {
        "Ingest": whole / len(pages),
        "OCR inside pictures": ocr,
        "Ingest less that OCR (target 0.4)": whole / len(pages) - ocr,
        "Rendering, text layer and JPEG": reading,
        "Layout and scene": layout,
        "The rest: vectors, picture codes, storage, indices and start-up": whole / len(pages) - reading - ocr - layout,
    }
    if shutil.which("tesseract"):
        sample = pages[::peer_every]
        rows[f"Rendering plus Tesseract, on {len(sample)} of them"] = fmean(peer_seconds(*page) for page in sample)
    heading(f"{len(pages):,} pages of {len(decks)} decks", "CPU s a page")
    for name, value in rows.items():
        row(name, f"{value:.3f}")


def report_memory(lengths, scratch):
    heading("Pages of one made-up PDF", "Peak MiB", "CPU s")
    for count in lengths:
        (course := scratch / f"pages-{count}").mkdir()
        write_deck(course / "deck.pdf", count)
        cost = ingest_cost(course)
        row(f"{count:,}", f"{cost.peak_mebibytes:.0f}", f"{cost.cpu:.0f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--parts", nargs="+", choices=("time", "memory"), default=("time", "memory"))
    parser.add_argument("--decks", type=int, default=1, help="of each source")
    parser.add_argument("--pages", type=int, help="at most this many from the beginning of each deck")
    parser.add_argument("--peer-every", type=int, default=10, help="the peer reads one page in so many")
    parser.add_argument("--lengths", type=int, nargs="+", default=[100, 1000], help="in pages, for memory")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        if "time" in options.parts:
            sources = sorted(Path(os.environ.get("COURSELENS_CORPUS", ""), "decks-pdf").glob("*/"))
            decks = [deck for source in sources for deck in sorted(source.glob("*.pdf"))[: options.decks]]
            if not decks:
                parser.error("set COURSELENS_CORPUS to a folder that holds decks-pdf/SOURCE/*.pdf")
            layered = [deck for deck in decks if any(page.layer for page in islice(read_pdf(deck), 3))]
            report_times(layered, options.pages, options.peer_every, Path(scratch, "course"))
        if "memory" in options.parts:
            report_memory(options.lengths, Path(scratch))


if __name__ == "__main__":
    main()
