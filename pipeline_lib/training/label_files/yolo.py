"""Reads YOLO labels: a list of classes, and for each picture a text file with a row for each box or polygon.

Boxes are on the picture as a viewer shows it. A picture without a text file is not labelled, and is left out.
"""

import math
import re
from collections.abc import Mapping
from pathlib import Path

import yaml

from pipeline_lib.errors import MediaError
from pipeline_lib.formats import Medium, medium_of
from pipeline_lib.training.label_files.export import (
    is_litter,
    make_label,
    make_sample,
    polygon_box,
    read_picture,
    read_text,
)
from pipeline_lib.training.samples import Label, Sample

CLASS_LISTS = "data.yaml", "data.yml", "dataset.yaml", "classes.txt", "obj.names"
BOX_NUMBERS, TRIANGLE_NUMBERS = 4, 6

_NOT_LABELS = re.compile(r"classes|train|val|valid|validation|test|default|licen[cs]e|readme.*", re.IGNORECASE)


def find_class_list(root: Path) -> Path | None:
    candidates = (folder / name for folder in (root, root / "labels") for name in CLASS_LISTS)
    return next(filter(Path.is_file, candidates), None)


def read_yolo(root: Path, class_list: Path) -> list[Sample]:
    """Read every label file in a folder. The paths in data.yaml are not used: they are often another machine's."""
    classes = _classes(class_list, root)
    files = sorted(path for path in root.rglob("*") if path.is_file() and not is_litter(path, root))
    images = {path.with_suffix(""): path for path in files if medium_of(path.name) is Medium.IMAGE}
    samples = []
    for file in (path for path in files if path.suffix.lower() == ".txt"):
        stem = file.with_suffix("")
        mirrored = root.joinpath(*("images" if part == "labels" else part for part in stem.relative_to(root).parts))
        if image := images.get(mirrored) or images.get(stem):
            rows = enumerate(read_text(file, root).splitlines(), 1)
            labels = [_label(row, classes, f"{file}, line {number}") for number, row in rows if row.strip()]
            samples.append(make_sample(image, root, read_picture(image, root), labels))
        elif not _NOT_LABELS.fullmatch(file.stem):
            raise MediaError(f"{file}: its image is missing from {mirrored.parent}")
    return samples


def _classes(path: Path, root: Path) -> dict[str, str]:
    """Return the classes' names by their numbers, as those are written."""
    text = read_text(path, root)
    try:
        names = text.strip().splitlines() if path.suffix in (".txt", ".names") else yaml.safe_load(text)["names"]
    except yaml.YAMLError as error:
        raise MediaError(f"{path}: it is not valid YAML ({' '.join(str(error).split())})") from error
    except (KeyError, TypeError):
        names = None
    if not names or not isinstance(names, list | dict):
        raise MediaError(f"{path}: it has no list of class names")
    return {str(number): str(name) for number, name in (names.items() if isinstance(names, dict) else enumerate(names))}


def _label(row: str, classes: Mapping[str, str], where: str) -> Label:
    number, *fields = row.split()
    try:
        values = [float(field) for field in fields]
    except ValueError:
        values = []
    polygon = len(values) >= TRIANGLE_NUMBERS and len(values) % 2 == 0
    if not (polygon or len(values) == BOX_NUMBERS) or not all(map(math.isfinite, values)):
        raise MediaError(f"{where}: expected a class number, then a box's centre and size or a polygon's points")
    if number not in classes:
        raise MediaError(f"{where}: the class number {number} is not in the list of {len(classes)} classes")
    if polygon:
        return make_label(classes[number], polygon_box(values), where)
    x, y, width, height = values
    return make_label(classes[number], (x - width / 2, y - height / 2, x + width / 2, y + height / 2), where)
