"""Tells which format a file or folder of labels is in."""

from pathlib import Path

import pyarrow as pa

from pipeline_lib.errors import MediaError
from pipeline_lib.training.label_files.coco import find_coco, read_coco, root_of
from pipeline_lib.training.label_files.yolo import CLASS_LISTS, find_class_list, read_yolo
from pipeline_lib.training.samples import Sample, read_samples


def read_labelled(path: Path) -> list[Sample]:
    """Return the labelled pages. Raises `MediaError`, with the file and the cause, if any of them is unsound."""
    try:
        samples = _read(path.resolve(strict=True))
    except OSError as error:
        raise MediaError(f"{error.filename or path}: {error.strerror or error}") from error
    if not samples:
        raise MediaError(f"{path}: it holds no labelled pages")
    return samples


def _read(path: Path) -> list[Sample]:
    if path.is_dir():
        if class_list := find_class_list(path):
            return read_yolo(path, class_list)
        if files := find_coco(path):
            return [sample for file in files for sample in read_coco(file, root_of(path / file.name))]
    elif path.suffix.lower() == ".parquet":
        return _read_parquet(path)
    elif path.suffix.lower() == ".json":
        return read_coco(path, root_of(path))
    elif path.suffix.lower() in (".yaml", ".yml") or path.name in CLASS_LISTS:
        return read_yolo(path.parent, path)
    lists = ", ".join(CLASS_LISTS)
    raise MediaError(f"{path}: expected a COCO .json file, a .parquet data set, or a YOLO folder with one of {lists}")


def _read_parquet(path: Path) -> list[Sample]:
    try:
        return [sample for sample in read_samples(path) if sample.labels is not None]
    except (pa.ArrowException, KeyError, TypeError, ValueError) as error:
        raise MediaError(f"{path}: it is damaged, or not a data set of labelled pages ({error})") from error
