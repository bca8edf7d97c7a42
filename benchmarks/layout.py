"""Scores and times the bundled layout model beside rapid-layout, and prints the results as Markdown.

    python -m benchmarks.layout DATA_DIR [--set validation] [--pages N] [--parts scores frames peer time memory gpu]

DATA_DIR holds ``validation``, ``test``, ``boxed-frames`` and ``whiteboards``, each as a ``.parquet`` data set. Dropping
furniture by its repetition needs whole decks, and these are single pages, so each page is judged alone.
"""

import argparse
import json
import os
import platform
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from benchmarks import layout_peer
from benchmarks.layout_costs import MEMORY_PAGES
from pipeline_lib.models.device import CUDA, device
from pipeline_lib.models.files import BUNDLED
from pipeline_lib.models.runtime import limit_threads
from pipeline_lib.raster import decode, encode
from pipeline_lib.training.evaluation import predict
from pipeline_lib.training.metrics import score
from pipeline_lib.training.samples import Sample, read_samples
from pipeline_lib.training.variants import filmed

PARTS = ("scores", "frames", "peer", "time", "memory", "gpu")
FRAME_SETS = ("boxed-frames", "whiteboards")
SEED = 0
FULL_HD = (1920, 1080)
ROWS = {
    "region_f1": ("Salient regions, F1", "0.93"),
    "region_iou": ("Salient regions, mean IoU", "0.87"),
    "matched_salience_ap": ("Salience, AP among the salient regions that were found", "0.90"),
    "matched_salience_ap_by_area": ("Those ranked by area", ""),
    "matched_salience_ap_by_position": ("Those ranked by position", ""),
    "salience_ap": ("Salience, AP with every error of detection counted", "0.90"),
    "salience_ap_by_area": ("All regions ranked by area", ""),
    "salience_ap_by_position": ("All regions ranked by position", ""),
    "line_precision": ("Lines, precision", "0.93"),
    "line_recall": ("Lines, recall", "0.93"),
    "word_recall": ("Words, recall", "0.97"),
    "figure_ap50": ("Figures, AP50", ""),
    "table_ap50": ("Tables, AP50", ""),
    "mean_ap50": ("Figures and tables, AP50", "0.90"),
    "title_found": ("Title found", "0.95"),
    "macro_f1": ("Kinds, macro F1", "0.85"),
}
"""Each score's name and target."""
OF_LINES = ("line_precision", "line_recall", "word_recall")

Column = Mapping[str, float | None]


def spread(path: Path, most: int | None) -> list[Sample]:
    """A set's pages, or some at even steps through it, since those of one author are together."""
    samples = list(read_samples(path))
    count = min(most or len(samples), len(samples))
    return [samples[at * len(samples) // count] for at in range(count)]


def our_scores(samples: Sequence[Sample], *, layered: bool = False) -> Column:
    """With a text layer the true lines are given, so they are not scored."""
    scores = asdict(score((sample, predict(sample, BUNDLED, layered=layered)) for sample in samples))
    return scores | dict.fromkeys(OF_LINES if layered else ())


def columns(options: argparse.Namespace, samples: Sequence[Sample]) -> Iterator[tuple[str, Column]]:
    sets = {}
    if "scores" in options.parts:
        yield f"{options.set}, text layer ({len(samples)})", our_scores(samples, layered=True)
        sets[f"{options.set}, pixels"] = samples
        sets[f"{options.set}, filmed"] = [filmed(s, np.random.default_rng([SEED, at])) for at, s in enumerate(samples)]
    if "frames" in options.parts:
        sets |= {name: spread(options.data / f"{name}.parquet", options.pages) for name in FRAME_SETS}
    for name, pages in sets.items():
        print(f"scoring {name}", file=sys.stderr)
        yield f"{name} ({len(pages)})", our_scores(pages)
        if "peer" in options.parts:
            with tempfile.TemporaryDirectory() as folder:
                found = layout_peer.run("boxes", write_pages(Path(folder), pages, lambda jpeg: jpeg))
            yield f"{name}: rapid-layout", layout_peer.best_scores(pages, found)


def print_scores(table: Mapping[str, Column]) -> None:
    print("| | Target |", " | ".join(table), "|")
    print("|---" * (len(table) + 2) + "|")
    for field, (name, target) in ROWS.items():
        values = (column.get(field) for column in table.values())
        print(f"| {name} | {target} |", " | ".join("–" if v is None else f"{v:.3f}" for v in values), "|")
    print("\nPages are in brackets, and each is judged alone. A dash is a score that does not apply.")


def write_pages(folder: Path, samples: Sequence[Sample], change: Callable[[bytes], bytes]) -> Path:
    for number, sample in enumerate(samples):
        (folder / f"{number:06}.jpg").write_bytes(change(sample.jpeg))
    return folder


def full_hd(jpeg: bytes) -> bytes:
    """The page as a 1080p screen shows it, between black bars if it has another shape."""
    pixels, (width, height) = decode(jpeg), FULL_HD
    scale = min(width / pixels.shape[1], height / pixels.shape[0])
    shown = cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC)
    screen = np.zeros((height, width, 3), np.uint8)
    top, left = (height - shown.shape[0]) // 2, (width - shown.shape[1]) // 2
    screen[top : top + shown.shape[0], left : left + shown.shape[1]] = shown
    return encode(screen)


def measure(part: str, folder: Path) -> Any:
    """Run a part of `benchmarks.layout_costs` in a fresh process, which sees the GPU only if that is the part."""
    hidden = {} if part == "gpu" else {"CUDA_VISIBLE_DEVICES": "", "OMP_NUM_THREADS": "1"}
    command = [sys.executable, "-m", "benchmarks.layout_costs", part, str(folder)]
    return json.loads(subprocess.check_output(command, env=os.environ | hidden))


def costs(parts: Sequence[str], folder: Path) -> Iterator[tuple[str, str]]:
    if "time" in parts:
        ours, recognition = measure("time", folder)
        yield "Layout of a 1080p page on one core, before recognition", f"{ours:.3f} CPU s"
        yield "Recognition of its lines", f"{recognition:.3f} CPU s"
        if "peer" in parts:
            theirs = layout_peer.run("time", folder)
            yield "rapid-layout, boxes alone", f"{theirs:.3f} CPU s"
            yield "Layout's cost over rapid-layout's (target 1)", f"{ours / theirs:.2f}"
    if "memory" in parts:
        yield f"Peak memory in reading {MEMORY_PAGES} pages (target 1,500 MB)", f"{measure('memory', folder):,.0f} MB"
    if "gpu" in parts and device() == CUDA:
        card, batched, whole = measure("gpu", folder)
        yield f"{card}: the batched stages (target 200)", f"{batched:.1f} pages a second"
        yield f"{card}: from JPEG file to regions, with recognition", f"{whole:.1f} pages a second"
    elif "gpu" in parts:
        yield "Layout on a GPU", "not measured: there is none"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--set", default="validation", help="the pages that are scored in three modes, and timed")
    parser.add_argument("--pages", type=int, help="at most this many of each set")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS, help="peer adds to the other parts")
    options = parser.parse_args()
    limit_threads(1)
    samples = spread(options.data / f"{options.set}.parquet", options.pages)
    if table := dict(columns(options, samples)):
        print_scores(table)
        if "peer" in options.parts:
            print(layout_peer.TERMS)
    with tempfile.TemporaryDirectory() as folder:
        if rows := list(costs(options.parts, write_pages(Path(folder), samples, full_hd))):
            print(f"\n| On {platform.machine()}, from {len(samples)} pages of {options.set} | |\n|---|---|")
            print("\n".join(f"| {name} | {value} |" for name, value in rows))


if __name__ == "__main__":
    main()
