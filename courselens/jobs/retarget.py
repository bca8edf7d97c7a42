"""``retarget``: pictures and pages fitted to another size, with no library. No input is ever written over."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from courselens.errors import CourselensError, UsageError, as_usage
from courselens.jobs.failures import Failure
from courselens.scratch import scratch_folder
from courselens.settings import Location, local_path
from courselens.sources.source import is_clutter
from pipeline_lib.errors import MediaError
from pipeline_lib.formats import Medium, medium_of
from pipeline_lib.records import Box, Point, Scene
from pipeline_lib.retarget.wishes import boxes_of, point_of, size_of

if TYPE_CHECKING:
    from pipeline_lib.raster import Pixels

ENDINGS = (".png", ".jpg", ".jpeg", ".webp", ".tif", ".tiff", ".bmp")
"""Of the files that can be written."""
PAGED = (Medium.PDF, Medium.OFFICE)


@dataclass(frozen=True, slots=True)
class Retargeted:
    source: str
    page: int
    path: str
    scene: Scene
    method: str
    """``warp`` or ``reflow``."""
    gaze: tuple[Box, ...]
    """The patches of the gaze path, in order."""
    drawing: str | None = None


@dataclass(frozen=True, slots=True)
class RetargetReport:
    written: tuple[Retargeted, ...]
    failed: tuple[Failure, ...]


@dataclass(frozen=True, slots=True)
class _Order:
    size: tuple[int, int]
    focus: Point | None
    keep: tuple[Box, ...]
    scene: Scene | None
    draw: bool
    inputs: frozenset[tuple[int, int]]
    """The device and inode of each, by which it is known under any name."""


def retarget(
    source: Location,
    size: str | Sequence[int],
    out: Location,
    *,
    focus: str | Sequence[float] | None = None,
    keep: Sequence[str | Sequence[float]] = (),
    scene: str | None = None,
    draw: bool = False,
) -> RetargetReport:
    """Fit a picture to ``WxH`` and write it to the file `out`. For a document or a folder, `out` is a folder.

    The gaze starts at `focus`, and the boxes to `keep` stay whole and in proportion. Both are in 0..1 of the picture.
    With `draw`, a ``.gaze.jpg`` beside each result shows the patches, the path and the importance. A single file's
    failure raises `CourselensError`; in a folder it is listed.
    """
    if scene is not None and scene not in tuple(Scene):
        raise UsageError(f"the scene must be one of {', '.join(Scene)}, not {scene!r}")
    with as_usage():
        wishes = size_of(size), None if focus is None else point_of(focus), boxes_of(keep)
    root, written, failed = local_path(source), list[Retargeted](), []
    try:
        places = _places(root, local_path(out))
        order = _Order(*wishes, Scene(scene) if scene else None, draw, frozenset(map(_identity, places)))
    except OSError as error:
        raise CourselensError(f"cannot read {error.filename}: {error.strerror}") from error
    for path, place in places.items():
        try:
            written.extend(_fit(path, place, order))
        except (MediaError, CourselensError) as error:
            if root.is_dir():
                failed.append(Failure(str(path), str(error)))
            elif isinstance(error, MediaError):
                raise CourselensError(f"cannot read {path}: {error}") from error
            else:
                raise
    return RetargetReport(tuple(written), tuple(failed))


def _places(root: Path, out: Path) -> dict[Path, Path]:
    """Return the file that each input is written to. A document's pages add their numbers to its name."""
    root.stat()
    if not root.is_dir():
        if not root.is_file() or medium_of(root.name) not in (Medium.IMAGE, *PAGED):
            raise UsageError(f"{root} is not a picture, a PDF or an Office document")
        if out.suffix.lower() in ENDINGS and not out.is_dir():
            return {root: out}
        if not (out.is_dir() or medium_of(root.name) in PAGED):
            raise UsageError(f"--out must be a folder that exists, or end in one of {', '.join(ENDINGS)}")
        return {root: out / f"{root.stem}.png"}
    if out.resolve() == root.resolve():
        raise UsageError(f"--out is the folder of the pictures, {root}, and they are never overwritten: choose another")
    found = [
        path
        for path in sorted(root.rglob("*"))
        if medium_of(path.name) in (Medium.IMAGE, *PAGED) and path.is_file() and not is_clutter(path.name)
        if out.resolve() not in path.resolve().parents or out.resolve() in root.resolve().parents
    ]
    if not found:
        raise UsageError(f"{root} holds no pictures or documents")
    stems = Counter(str(path.with_suffix("")).lower() for path in found)

    def name(path: Path) -> str:
        if path.suffix.lower() in ENDINGS:
            return path.name
        return f"{path.stem if stems[str(path.with_suffix('')).lower()] == 1 else path.name}.png"

    return {path: out / path.parent.relative_to(root) / name(path) for path in found}


def _fit(path: Path, place: Path, order: _Order) -> Iterator[Retargeted]:
    _check(place, order)
    from pipeline_lib.models.files import BUNDLED
    from pipeline_lib.models.runtime import engine
    from pipeline_lib.raster import decode
    from pipeline_lib.retarget.drawing import draw_plan
    from pipeline_lib.retarget.planning import plan
    from pipeline_lib.stages import PageReader, read_pages

    medium = medium_of(path.name) or Medium.IMAGE
    for reading in PageReader().read(read_pages(path, medium)):
        pixels, number = decode(reading.page.jpeg), reading.page.number
        scene = order.scene or reading.scene
        made = plan(
            engine(BUNDLED), pixels, order.size, reading.regions, focus=order.focus, keep=order.keep, scene=scene
        )
        target = place.with_stem(f"{place.stem}-{number:04}") if medium in PAGED or number > 1 else place
        _save(made.layout.paint(pixels), target, order)
        if drawing := target.with_name(f"{target.name}.gaze.jpg") if order.draw else None:
            _save(draw_plan(pixels, made), drawing, order)
        gaze = tuple(map(tuple, made.gaze.path.astype(float).round(4).tolist()))
        yield Retargeted(str(path), number, str(target), scene, made.method, gaze, str(drawing) if drawing else None)


def _save(pixels: Pixels, path: Path, order: _Order) -> None:
    """Write beside the file's place and then move, so that it is never seen in part."""
    import cv2

    _check(path, order)
    encoded, data = cv2.imencode(path.suffix, pixels)
    if not encoded:
        raise UsageError(f"a {path.suffix} file cannot hold a picture of this size")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with scratch_folder(path.parent) as folder:
            (folder / "draft").write_bytes(data.tobytes())
            (folder / "draft").replace(path)
    except OSError as error:
        raise CourselensError(f"cannot write {path}: {error.strerror}") from error


def _check(path: Path, order: _Order) -> None:
    with suppress(OSError):  # it is not there yet, or else writing it will fail with the cause
        if _identity(path) in order.inputs:
            raise UsageError(f"{path} is an input, and is never overwritten: choose another --out")


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino
