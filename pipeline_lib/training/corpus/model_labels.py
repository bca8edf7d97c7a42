"""Reads the model-labelled pages that are kept in ``labels/``, whose README gives the format."""

import csv
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from pipeline_lib.records import Box, Kind
from pipeline_lib.training.samples import Label

LABELS = Path(__file__).with_name("labels")
IGNORE, EMPTY = "ignore", "empty"
"""The kinds of rows that are no region."""


@dataclass(frozen=True, slots=True)
class Marks:
    """What is known of one page's regions, as in `Sample`."""

    labels: tuple[Label, ...] = ()
    ignored: tuple[Box, ...] = ()


def read_model_labels(folder: Path) -> dict[str, dict[int, Marks]]:
    """Return the marks by the file's path below the corpus and by page."""
    files: defaultdict[str, dict[int, Marks]] = defaultdict(dict)
    for path in sorted(folder.glob("*.tsv")):
        with path.open(encoding="utf-8", newline="") as file:
            for row in csv.DictReader(file, delimiter="\t"):
                pages, number = files[row["file"]], int(row["page"])
                pages[number] = _with(pages.get(number, Marks()), row)
    return dict(files)


def _with(marks: Marks, row: dict[str, str]) -> Marks:
    if row["kind"] == EMPTY:
        return marks
    box = float(row["x0"]), float(row["y0"]), float(row["x1"]), float(row["y1"])
    if row["kind"] == IGNORE:
        return Marks(marks.labels, (*marks.ignored, box))
    return Marks((*marks.labels, Label(Kind(row["kind"]), box, row["key"] == "1")), marks.ignored)
