"""Labelled pages, and the Parquet files that hold a data set of them."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from pipeline_lib.records import Box, Face, Kind, Line

BATCH_ROWS = 32


@dataclass(frozen=True, slots=True)
class Label:
    """A true region. Its box is tight around its ink."""

    kind: Kind
    box: Box
    key: bool | None = None
    """Whether it is key content, or None if nobody judged."""


@dataclass(frozen=True, slots=True)
class Sample:
    """A page's picture with what is known to be on it."""

    name: str
    author: str
    """Pages of one author are near copies, so data is split by this."""
    jpeg: bytes = field(repr=False)
    labels: tuple[Label, ...] | None = None
    """None on a page that nobody labelled, and empty on one that shows nothing."""
    lines: tuple[Line, ...] | None = None
    """Every line of text, formula or handwriting, with its words. None where they are not known."""
    ignored: tuple[Box, ...] = ()
    """Where the labels do not say what the regions are."""
    pictures: tuple[Box, ...] = ()
    """As in `Page`."""


_BOX = pa.list_(pa.float64())
_SCHEMA = pa.schema(
    {
        "name": pa.string(),
        "author": pa.string(),
        "jpeg": pa.binary(),
        "labels": pa.list_(pa.struct({"kind": pa.string(), "box": _BOX, "key": pa.bool_()})),
        "lines": pa.list_(
            pa.struct({"box": _BOX, "text": pa.string(), "confidence": pa.float64(), "face": pa.string()})
        ),
        "ignored": pa.list_(_BOX),
        "pictures": pa.list_(_BOX),
    }
)


def write_samples(path: Path, samples: Iterable[Sample]) -> int:
    """Write a data set and return its size. The file appears only when it is whole."""
    rows, count, draft = map(asdict, samples), 0, path.with_suffix(".part")
    path.parent.mkdir(parents=True, exist_ok=True)
    with pq.ParquetWriter(draft, _SCHEMA) as writer:
        while batch := list(islice(rows, BATCH_ROWS)):
            writer.write_batch(pa.RecordBatch.from_pylist(batch, _SCHEMA))
            count += len(batch)
    draft.replace(path)
    return count


def read_samples(path: Path) -> Iterator[Sample]:
    """Yield the samples of a file that `write_samples` wrote."""
    for batch in pq.ParquetFile(path).iter_batches(BATCH_ROWS, use_threads=False):
        yield from map(_sample, batch.to_pylist())


def _sample(row: dict[str, Any]) -> Sample:
    labels, lines = row["labels"], row["lines"]
    return Sample(
        row["name"],
        row["author"],
        row["jpeg"],
        None if labels is None else tuple(Label(Kind(x["kind"]), tuple(x["box"]), x["key"]) for x in labels),
        None
        if lines is None
        else tuple(Line(tuple(x["box"]), x["text"], x["confidence"], Face(x["face"])) for x in lines),
        tuple(map(tuple, row["ignored"])),
        tuple(map(tuple, row["pictures"])),
    )
