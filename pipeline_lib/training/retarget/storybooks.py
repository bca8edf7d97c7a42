"""The corpus's storybook pictures, with model-labelled boxes of their subjects and faces.

``storybooks.tsv`` gives the boxes in hundredths. They were marked by looking, before any retargeting had been run.
"""

import csv
from dataclasses import dataclass
from pathlib import Path

from pipeline_lib.records import Box, Scene

FOLDER = "illustrations/african-storybook"
PHOTOGRAPHED = "0016"
"""The one story that is told in photographs."""


@dataclass(frozen=True, slots=True)
class Storybook:
    """One picture."""

    path: Path
    story: str
    """Each has its own illustrator."""
    subjects: tuple[Box, ...]
    faces: tuple[Box, ...]

    @property
    def scene(self) -> Scene:
        return Scene.PHOTOGRAPH if self.story == PHOTOGRAPHED else Scene.ILLUSTRATION


def storybooks(corpus: Path, *, held_out: bool) -> list[Storybook]:
    """Return the pictures of every other story: those that train, or those that are held out."""
    with Path(__file__).with_suffix(".tsv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t", restval=""))
    chosen = sorted({row["picture"][:4] for row in rows})[held_out::2]
    return [
        Storybook(corpus / FOLDER / f"{row['picture']}.jpg", story, _boxes(row["subjects"]), _boxes(row["faces"]))
        for row in rows
        if (story := row["picture"][:4]) in chosen
    ]


def _boxes(text: str) -> tuple[Box, ...]:
    sides = ([int(side) / 100 for side in box.split(",")] for box in text.split())
    return tuple((x0, y0, x1, y1) for x0, y0, x1, y1 in sides)
