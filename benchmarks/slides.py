"""Compares slide images read into typed regions with Tesseract's plain text, in CPU time and in words found.

    python -m benchmarks.slides DATA_DIR [--set test] [--pages N]

The pages of a data set of `benchmarks.layout` become 1080p JPEG files. Each program reads them all in one
command on one thread, and start-up counts. The true words are those of the pages' text layers.
"""

import argparse
import json
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.filming.tables import heading, row
from benchmarks.layout import full_hd, spread, write_pages
from benchmarks.processes import COURSELENS, run
from pipeline_lib.records import Face
from pipeline_lib.training.tallies import search_words

_PLAIN = str.maketrans("‘’“”−–", "''\"\"--")


def courselens(files):
    outcome = run(*COURSELENS, "analyze", *files, "--json", "--workers", "1")
    pages = {Path(found["source"]).name: found["pages"][0] for found in map(json.loads, outcome.output.splitlines())}
    return outcome.cpu, [" ".join(region["text"] for region in pages[file.name]["regions"]) for file in files]


def tesseract(files):
    listing = files[0].with_name("files.txt")
    listing.write_text("".join(f"{file}\n" for file in files))
    outcome = run("tesseract", listing, "stdout")
    return outcome.cpu, outcome.output.split("\f")[: len(files)]


def exact_words(text):
    """All that stands between spaces, with its case, digits and punctuation. Only quotes and dashes are unified."""
    return Counter(text.translate(_PLAIN).split())


def recall(truths, texts, words):
    pairs = [(Counter(words(truth)), Counter(words(text))) for truth, text in zip(truths, texts, strict=True)]
    return sum((true & found).total() for true, found in pairs) / sum(true.total() for true, _ in pairs)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--set", default="validation")
    parser.add_argument("--pages", type=int, help="at most this many")
    options = parser.parse_args()
    samples = spread(options.data / f"{options.set}.parquet", options.pages)
    truths = [" ".join(line.text for line in sample.lines if line.face is not Face.UNKNOWN) for sample in samples]
    with tempfile.TemporaryDirectory() as folder:
        files = sorted(write_pages(Path(folder), samples, full_hd).iterdir())
        results = {"Courselens": courselens(files), "Tesseract": tesseract(files)}
    heading(f"{len(files)} pages", "CPU s a page", "Word recall", "Exact recall")
    for name, (cpu, texts) in results.items():
        scores = cpu / len(files), recall(truths, texts, search_words), recall(truths, texts, exact_words)
        row(name, *(f"{score:.3f}" for score in scores))
    print(f"\nCourselens takes {results['Courselens'][0] / results['Tesseract'][0]:.2f} of Tesseract's time.")


if __name__ == "__main__":
    main()
