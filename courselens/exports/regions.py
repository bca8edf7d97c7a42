"""A file's regions as data: a Parquet table with a row for each, or COCO labels in an archive with their pictures."""

import json
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

import pyarrow as pa
import pyarrow.parquet as pq

from courselens.exports.subject import Subject, size_of
from pipeline_lib.models.classes import KINDS

SCHEMA = pa.schema(
    dict.fromkeys(("file", "source", "course"), pa.string())
    | dict.fromkeys(("page", "region"), pa.int32())
    | dict.fromkeys(("kind", "text"), pa.string())
    | dict.fromkeys(("x0", "y0", "x1", "y1", "salience", "confidence", "start", "end"), pa.float64())
    | dict.fromkeys(("caption", "same_as"), pa.int32())
)


def write_parquet(subject: Subject, out: IO[bytes]) -> None:
    file, rows = subject.file, []
    for page, regions in zip(subject.pages, subject.view.regions(file.id), strict=True):
        for at, r in enumerate(regions):
            start = page.start if r.start is None else r.start
            place = file.id, file.source, file.course, page.number, at
            row = *place, r.kind.value, r.text, *r.box, r.salience, r.confidence, start, page.end, r.caption
            rows.append(dict(zip(SCHEMA.names, (*row, page.same_as), strict=True)))
    pq.write_table(pa.Table.from_pylist(rows, SCHEMA), out, compression="zstd")


def write_coco(subject: Subject, out: IO[bytes]) -> None:
    """Pictures are named by the file's id, so that those of several exports can lie in one folder."""
    images: list[dict[str, Any]] = []
    annotations: list[dict[str, Any]] = []
    with ZipFile(out, "w") as archive:
        for page, _, regions in subject.stored():
            name, (width, height) = f"{subject.file.id}-{page.number:04}.jpg", size_of(page.jpeg)
            archive.writestr(f"images/{name}", page.jpeg)
            images.append(
                {"id": page.number, "file_name": name, "width": width, "height": height}
                | {"start": page.start, "end": page.end}
            )
            for region in regions:
                x0, y0, x1, y1 = (side * n for side, n in zip(region.box, (width, height) * 2, strict=True))
                box = [round(value, 2) for value in (x0, y0, x1 - x0, y1 - y0)]
                annotations.append(
                    {"id": len(annotations) + 1, "image_id": page.number, "category_id": KINDS.index(region.kind) + 1}
                    | {"bbox": box, "area": round(box[2] * box[3], 2), "iscrowd": 0, "segmentation": []}
                    | {"score": region.confidence, "text": region.text, "salience": region.salience}
                )
        coco = {
            "info": {"description": f"Model-labelled regions of {subject.file.source}"},
            "licenses": [],
            "categories": [
                {"id": at, "name": kind.value, "supercategory": "region"} for at, kind in enumerate(KINDS, 1)
            ],
            "images": images,
            "annotations": annotations,
        }
        archive.writestr("annotations/instances_default.json", json.dumps(coco), ZIP_DEFLATED)
