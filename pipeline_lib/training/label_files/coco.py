"""Reads COCO labels: one JSON file that lists pictures, classes, and boxes or polygons in pixels."""

import json
import math
import unicodedata
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path, PurePosixPath
from typing import Any

from PIL import ExifTags, Image

from pipeline_lib.errors import MediaError
from pipeline_lib.records import Box
from pipeline_lib.training.label_files.export import (
    is_inside,
    is_litter,
    make_label,
    make_sample,
    polygon_box,
    read_picture,
    read_text,
)
from pipeline_lib.training.samples import Sample

SHAPE_TOLERANCE = 0.02
"""How far a picture's aspect may be from that of the size which the file states."""
SIDEWAYS = {5: (False, False), 6: (True, False), 7: (True, True), 8: (False, True)}
"""For the EXIF orientations that swap the axes: whether x, and whether y, is mirrored after the swap."""


def find_coco(folder: Path) -> list[Path]:
    """Return the JSON files in a folder, or one level below it, that say they hold annotations."""
    files = sorted(path for path in (*folder.glob("*.json"), *folder.glob("*/*.json")) if not is_litter(path, folder))
    instances = [path for path in files if path.name.startswith("instances_")]  # COCO's other tasks repeat the pictures
    return instances or [path for path in files if len(files) == 1 or "annotations" in _load(path, folder)]


def root_of(file: Path) -> Path:
    """Return the folder of the export that a COCO file is part of."""
    return file.parent.parent if file.parent.name == "annotations" else file.parent


def read_coco(file: Path, root: Path) -> list[Sample]:
    """Read a COCO file whose pictures lie in ``root``. A picture without annotations is an empty page."""
    try:
        return list(_samples(_load(file, root), file, root))
    except KeyError as error:
        raise MediaError(f"{file}: it is not a COCO file, as the field {error} is missing") from error
    except (TypeError, ValueError, AttributeError, ArithmeticError) as error:
        raise MediaError(f"{file}: it is not a COCO file, as a field has the wrong form ({error})") from error


def _load(file: Path, root: Path) -> dict[str, Any]:
    try:
        content = json.loads(read_text(file, root))
    except (json.JSONDecodeError, RecursionError) as error:
        raise MediaError(f"{file}: it is not valid JSON ({error})") from error
    return content if isinstance(content, dict) else {}


def _samples(coco: dict[str, Any], file: Path, root: Path) -> Iterator[Sample]:
    marks: dict[object, list[tuple[str, Box]]] = {entry["id"]: [] for entry in coco["images"]}
    if len(marks) < len(coco["images"]):
        raise MediaError(f"{file}: two images have the same id")
    classes = {category["id"]: category["name"] for category in coco["categories"]}
    for annotation in coco["annotations"]:
        for field, known in (("image_id", marks), ("category_id", classes)):
            if annotation[field] not in known:
                raise MediaError(f"{file}: an annotation has the {field} {annotation[field]}, which is not listed")
        marks[annotation["image_id"]].append((classes[annotation["category_id"]], _pixel_box(annotation)))
    # Label Studio states the size of a picture as it is stored, but its shares of that size are of the upright one.
    upright = "Label Studio" in str(coco.get("info"))
    for entry in coco["images"]:
        where, width, height = f"{file}, {entry['file_name']}", float(entry["width"]), float(entry["height"])
        image = _locate(entry["file_name"], file, root)
        jpeg = read_picture(image, root)
        mirrors = _sideways(image, jpeg, width / height, where)
        labels = []
        for name, (x0, y0, x1, y1) in marks[entry["id"]]:
            box = x0 / width, y0 / height, x1 / width, y1 / height
            labels.append(make_label(name, box if upright or mirrors is None else _turned(box, *mirrors), where))
        yield make_sample(image, root, jpeg, labels)


def _pixel_box(annotation: dict[str, Any]) -> Box:
    if not annotation.get("bbox") and annotation.get("segmentation"):
        return polygon_box([float(value) for polygon in annotation["segmentation"] for value in polygon])
    x, y, width, height = map(float, annotation["bbox"])
    return x, y, x + width, y + height


def _locate(file_name: str, file: Path, root: Path) -> Path:
    name = PurePosixPath(file_name.replace("\\", "/"))
    subset = file.stem.rpartition("_")[2]  # as in instances_train.json
    folders = file.parent, root / "images" / subset, root / subset, root / "images", root
    # Label Studio may name a picture by its place on the server, though the export holds it in images/.
    for path in (*(folder / name for folder in folders), file.parent / "images" / name.name):
        # macOS stores an accent as a character of its own, and an archive may change that.
        for spelled in (path, *(path.with_name(unicodedata.normalize(form, path.name)) for form in ("NFC", "NFD"))):
            if is_inside(spelled, root) and spelled.is_file():
                return spelled.resolve()
    if not all(is_inside(folder / name, root) for folder in folders):
        raise MediaError(f"{file}: the image {file_name} leads outside the folder {root}")
    raise MediaError(f"{file}: the image {file_name} is missing")


def _sideways(image: Path, jpeg: bytes, stated_aspect: float, where: str) -> tuple[bool, bool] | None:
    """Return the entry of `SIDEWAYS` if the stated size is that of the stored pixels, and None if it is as shown."""
    width, height = Image.open(BytesIO(jpeg)).size
    if math.isclose(width / height, stated_aspect, rel_tol=SHAPE_TOLERANCE):
        return None
    with Image.open(image) as stored:
        mirrors = SIDEWAYS.get(stored.getexif().get(ExifTags.Base.Orientation, 1))
    if mirrors is None or not math.isclose(height / width, stated_aspect, rel_tol=SHAPE_TOLERANCE):
        raise MediaError(f"{where}: the stated width and height do not have the picture's shape")
    return mirrors


def _turned(box: Box, mirror_x: bool, mirror_y: bool) -> Box:
    y0, x0, y1, x1 = box
    x0, x1 = (1 - x1, 1 - x0) if mirror_x else (x0, x1)
    y0, y1 = (1 - y1, 1 - y0) if mirror_y else (y0, y1)
    return x0, y0, x1, y1
