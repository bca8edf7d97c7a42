"""Ingests ten times the pages, files and hours, and compares CPU time and peak memory with the usual size.

    python -m benchmarks.tenfold [--only PART]... [--recording FILE]

Each run is a whole process with one worker, without speech. The net ratio leaves out what a run on the smallest input
costs, since start-up would otherwise hide a cost that grows faster than the job. No two made-up pages are alike.
"""

import argparse
import random
import re
import tempfile
from functools import partial
from pathlib import Path
from pydoc_data.topics import topics

import av
from reportlab.pdfgen.canvas import Canvas

from benchmarks.filming.tables import heading, row
from benchmarks.processes import FFMPEG, ingest, run

USUAL = {"pages": 20, "decks": 20, "captions": 200}
"""Pages of one PDF, one-page decks in one course, and caption files in courses of 20."""
WORDS = re.findall(r"\b[a-z]{2,11}\b", " ".join(topics.values()))
"""Those of Python's manual, each as often as it stands there."""


def _phrase(chance, length):
    return " ".join(chance.choices(WORDS, k=length)).capitalize()


def write_deck(path, pages):
    chance, canvas = random.Random(path.name), Canvas(str(path), pagesize=(960, 540))
    for _ in range(pages):
        canvas.setFont("Helvetica-Bold", 36)
        canvas.drawString(60, 460, _phrase(chance, 3))
        canvas.setFont("Helvetica", 24)
        for line in range(5):
            canvas.drawString(60, 380 - 64 * line, f"\N{BULLET} {_phrase(chance, chance.randint(4, 7))}")
        canvas.showPage()
    canvas.save()


def pages(folder, count):
    write_deck(folder / "deck.pdf", count)


def decks(folder, count):
    for number in range(count):
        write_deck(folder / f"deck-{number}.pdf", 1)


def captions(folder, count):
    chance = random.Random(0)
    for number in range(count):
        path = folder.with_name(f"course-{number // 20}") / f"talk-{number}.vtt"
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"WEBVTT\n\n00:01.000 --> 00:05.000\n{_phrase(chance, 12)}\n")


def seconds(recording, folder, count):
    run(*FFMPEG, "-i", recording, "-t", str(count), "-c", "copy", folder / recording.name)


def cost(make, count):
    with tempfile.TemporaryDirectory() as scratch:
        course = Path(scratch, "media", "course")
        course.mkdir(parents=True)
        make(course, count)
        return ingest(course.parent, Path(scratch, "library"))


def compare(name, make, usual):
    least, small, large = (cost(make, count) for count in (1, usual, 10 * usual))
    net = (large.cpu - least.cpu) / (10 * usual - 1) / ((small.cpu - least.cpu) / (usual - 1)) * 10
    row(
        f"{usual:,} and {10 * usual:,} {name}",
        f"{small.cpu:.1f}; {large.cpu:.1f}",
        f"{large.cpu / small.cpu:.1f}",
        f"{net:.1f}",
        f"{small.peak_mebibytes:.0f}; {large.peak_mebibytes:.0f}",
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", choices=(*USUAL, "seconds"), action="append")
    parser.add_argument("--recording", type=Path, help="a long one, which is compared with its first tenth")
    options = parser.parse_args()
    parts = {make.__name__: (make, USUAL[make.__name__]) for make in (pages, decks, captions)}
    if options.recording:
        with av.open(options.recording) as container:
            parts["seconds"] = partial(seconds, options.recording), container.duration // av.time_base // 10
    heading("Input", "CPU s", "Ratio", "Net ratio", "Peak MiB")
    for name, (make, usual) in parts.items():
        if name in (options.only or parts):
            compare(name, make, usual)


if __name__ == "__main__":
    main()
