"""What the formats share: class names, boxes, and the files of a labelling tool's export."""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path

from pipeline_lib.errors import MediaError
from pipeline_lib.media.image import read_image
from pipeline_lib.media.plain_text import WESTERN, decoded
from pipeline_lib.records import Box, Kind
from pipeline_lib.training.samples import Label, Sample

SYNONYMS = {
    Kind.TITLE: "heading headline slide-title section-header",
    Kind.TEXT: "paragraph caption list list-item bullet body body-text plain-text text-box subtitle footnote",
    Kind.FORMULA: "equation math maths",
    Kind.CODE: "listing source-code pseudocode algorithm",
    Kind.TABLE: "",
    Kind.FIGURE: "picture image photo chart diagram graph plot illustration drawing screenshot",
    Kind.HANDWRITING: "handwritten",
    Kind.FURNITURE: "header footer page-header page-footer page-number slide-number logo date navigation",
    Kind.PRESENTER: "speaker instructor lecturer teacher person webcam",
}
OVERHANG = 0.01
"""The share of the picture by which a box may cross its edge, as rounding or a dragged corner makes it."""

_KINDS = {name: kind for kind, synonyms in SYNONYMS.items() for name in (kind.value, *synonyms.split())}
_LAYOUT_FOLDER = re.compile(r"images?|data|default|(train|val|valid|validation|test)\d*|obj_\w+_data", re.IGNORECASE)
# Label Studio puts a hash before a file's name, and Roboflow one after it.
_TOOL_MARKS = re.compile(r"^(?!\d{8})[0-9a-f]{8}-|(_[a-zA-Z]{3,4})?\.rf\.\w+$")


def read_text(path: Path, root: Path) -> str:
    check_inside(path, root)
    try:
        return decoded(path.read_bytes(), WESTERN)
    except ValueError as error:
        raise MediaError(f"{path}: {error}") from error


def is_inside(path: Path, root: Path) -> bool:
    """Whether a path stays in the export's folder, once links are followed."""
    return path.resolve().is_relative_to(root)


def check_inside(path: Path, root: Path) -> None:
    if not is_inside(path, root):
        raise MediaError(f"{path}: it leads outside the folder {root}")


def is_litter(path: Path, root: Path) -> bool:
    """Whether an operating system or an archiver left the file there."""
    return any(part.startswith((".", "__MACOSX")) for part in path.relative_to(root).parts)


def make_label(name: str, box: Box, where: str) -> Label:
    """Check a class name and a box in 0..1. ``where`` begins the message of a refusal."""
    kind = _KINDS.get(re.sub(r"[\s_-]+", "-", name.strip().casefold()))
    if kind is None:
        (nearest,) = get_close_matches(name.casefold(), _KINDS, n=1, cutoff=0)
        accepted = f"the nearest is {nearest!r}, and the accepted classes are {', '.join(_KINDS)}"
        raise MediaError(f"{where}: the class {name!r} is unknown; {accepted}")
    if not all(-OVERHANG <= side <= 1 + OVERHANG for side in box):
        raise MediaError(f"{where}: a box lies outside its picture")
    x0, y0, x1, y1 = (min(max(side, 0.0), 1.0) for side in box)
    if x0 >= x1 or y0 >= y1:
        raise MediaError(f"{where}: a box has no area")
    return Label(kind, (x0, y0, x1, y1), False if kind in (Kind.FURNITURE, Kind.PRESENTER) else None)


def polygon_box(points: Sequence[float]) -> Box:
    """The box around ``x, y, x, y, ...``."""
    return min(points[::2]), min(points[1::2]), max(points[::2]), max(points[1::2])


def read_picture(image: Path, root: Path) -> bytes:
    check_inside(image, root)
    try:
        return next(read_image(image)).jpeg
    except MediaError as error:
        raise MediaError(f"{image}: {error}") from error


def make_sample(image: Path, root: Path, jpeg: bytes, labels: Sequence[Label]) -> Sample:
    """The author is the picture's own subfolder, or else its name without the number at its end."""
    name = image.relative_to(root)
    folders = [part for part in name.parent.parts if not _LAYOUT_FOLDER.fullmatch(part)]
    series = re.sub(r"[\W_]*\d+\)?$", "", _TOOL_MARKS.sub("", name.stem))
    return Sample(name.as_posix(), folders[0] if folders else series or root.name, jpeg, tuple(labels))
