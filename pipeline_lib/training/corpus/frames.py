"""Frames of recorded lectures with the boxes that the makers of FitVid and AccessMath drew. For evaluation only."""

import csv
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from pipeline_lib.media.image import read_image
from pipeline_lib.records import Box, Kind
from pipeline_lib.training.corpus.sources import author_of
from pipeline_lib.training.samples import Label, Sample

FITVID_KINDS = {
    "title": Kind.TITLE,
    "text box": Kind.TEXT,
    "picture": Kind.FIGURE,
    "figure": Kind.FIGURE,
    "diagram": Kind.FIGURE,
    "handwriting": Kind.HANDWRITING,
    "header": Kind.FURNITURE,
    "footer": Kind.FURNITURE,
    "instructor": Kind.PRESENTER,
}
BOARD_KINDS = {"hw": Kind.HANDWRITING, "speaker": Kind.PRESENTER}
"""By the first word of an object's name. The other objects are the board's surroundings."""
BOARD_ORIGIN, BOARD_SIZE = 40, (960, 540)
"""Where the frame lies in the coordinates of AccessMath's labelling tool."""
LEAST_SIDE = 0.004
"""A box with less than this of a side inside the frame has left it."""


def boxed_frames(corpus: Path) -> Iterator[Sample]:
    """Yield FitVid's frames, if the corpus has them."""
    labels = defaultdict(list)
    for table in corpus.glob("boxed-frames/boxes_for_images.csv"):
        with table.open(encoding="utf-8", newline="") as file:
            for row in csv.DictReader(file):
                sides = (float(row[column]) for column in ("X", "Y", "BB Width", "BB Height"))
                box = _box(*sides, size=(float(row["Image Width"]), float(row["Image Height"])))
                labels[table.parent / "images" / row["filename"]].append(_label(FITVID_KINDS[row["Type"]], box))
    return (_sample(corpus, path, found) for path, found in sorted(labels.items()))


def whiteboards(corpus: Path) -> Iterator[Sample]:
    """Yield AccessMath's key frames, each of which is named by its number in the video."""
    for listing in sorted(corpus.glob("whiteboards/*/objects.xml")):
        objects = [
            (kind, item)
            for item in ElementTree.parse(listing).iter("VideoObject")
            if (kind := BOARD_KINDS.get(item.findtext("Name", "").partition("_")[0]))
        ]
        for path in sorted(listing.parent.glob("keyframes/*.jpg")):
            labels = [_label(kind, box) for kind, item in objects if (box := _tracked(item, int(path.stem)))]
            yield _sample(corpus, path, labels)


def _tracked(item: ElementTree.Element, frame: int) -> Box | None:
    """Where an object shows in a frame. It moves evenly between its recorded places, and exists only between them."""
    fields = "Frame", "Visible", "X", "Y", "W", "H"
    places = sorted([float(place.findtext(name, "")) for name in fields] for place in item.iter("VideoObjectLocation"))
    frames, visible, *sides = np.transpose(places)
    if not frames[0] <= frame <= frames[-1] or not visible[frames <= frame][-1]:
        return None
    x, y, width, height = (float(np.interp(frame, frames, side)) for side in sides)
    box = _box(x - BOARD_ORIGIN, y - BOARD_ORIGIN, width, height, size=BOARD_SIZE)
    return box if min(box[2] - box[0], box[3] - box[1]) > LEAST_SIDE else None


def _box(*sides: float, size: tuple[float, float]) -> Box:
    x, y, width, height = sides
    x0, y0, x1, y1 = np.clip(np.divide((x, y, x + width, y + height), size * 2), 0, 1).tolist()
    return x0, y0, x1, y1


def _label(kind: Kind, box: Box) -> Label:
    return Label(kind, box, False if kind in (Kind.FURNITURE, Kind.PRESENTER) else None)


def _sample(corpus: Path, path: Path, labels: list[Label]) -> Sample:
    file = path.relative_to(corpus).as_posix()
    return Sample(f"{file}#1", author_of(file), next(read_image(path)).jpeg, tuple(labels))
