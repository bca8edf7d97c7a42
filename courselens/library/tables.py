"""The stages' records as Parquet, a row to a page or a cue. Rows pass in small batches, so memory stays flat."""

import hashlib
import os
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from itertools import islice
from typing import Any

# Arrow reads this as it is imported. Its own allocator reserves a gigabyte, which counts under `ulimit -v`.
os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")

import pyarrow as pa
import pyarrow.parquet as pq

from courselens.errors import DamageError
from courselens.library.results import Result
from pipeline_lib.records import Appearance, Cue, Face, Kind, Line, Page, Point, Region

BATCH_ROWS = 128
"""Enough for columns to compress well, and a few megabytes at most."""

_Row = dict[str, Any]
_BOX = pa.list_(pa.float64())
_LINES = pa.list_(pa.struct({"box": _BOX, "text": pa.string(), "confidence": pa.float64(), "face": pa.string()}))
_RATINGS = {"salience": pa.float64(), "confidence": pa.float64()}
_REGIONS = pa.list_(
    pa.struct(
        {
            "kind": pa.string(),
            "box": _BOX,
            "text": pa.string(),
            **_RATINGS,
            "caption": pa.int32(),
            "start": pa.float64(),
            "times": pa.list_(pa.struct({"offset": pa.int32(), "start": pa.float64()})),
        }
    )
)
_TIMES = {"start": pa.float64(), "end": pa.float64()}
_AREAS = ("unread", "pictures", "moving", "corners")
_HISTORY = {"appearances": pa.list_(pa.struct({"box": _BOX, "time": pa.float64()})), "same_as": pa.int32()}
_SCHEMAS = {
    "pages": pa.schema(
        {"page": pa.int32(), **_TIMES, "image": pa.string(), "layer": _LINES, **dict.fromkeys(_AREAS, pa.list_(_BOX))}
        | _HISTORY
    ),
    "words": pa.schema({"page": pa.int32(), "lines": _LINES}),
    "regions": pa.schema({"page": pa.int32(), "regions": _REGIONS, "scene": pa.string()}),
    "cues": pa.schema({**_TIMES, "text": pa.string()}),
    "codes": pa.schema({"page": pa.int32(), "codes": pa.binary()}),
    "blob": pa.schema({"data": pa.large_binary()}),
}
_FAULT = b"fault"


def pack_pages(result: Result, pages: Iterable[Page]) -> bytes:
    """Store each page's picture, and return the table for the caller to store once it trusts the file."""

    def row(page: Page) -> _Row:
        # Named by its own hash, a picture from a file that changed while it was read can never pass for a good one.
        image = hashlib.sha256(page.jpeg).hexdigest()
        result.store.put(result.picture(image), page.jpeg)
        fields: _Row = {"page": page.number, "start": page.start, "end": page.end, "image": image}
        fields |= {"appearances": list(map(asdict, page.appearances)), "same_as": page.same_as}
        return fields | {"layer": [asdict(line) for line in page.layer]} | {a: getattr(page, a) for a in _AREAS}

    return _pack("pages", map(row, pages))


def pack_words(pages: Iterable[tuple[int, Sequence[Line]]]) -> bytes:
    return _pack("words", ({"page": page, "lines": list(map(asdict, lines))} for page, lines in pages))


def pack_regions(pages: Iterable[tuple[int, Sequence[Region]]], scenes: Mapping[int, str] | None = None) -> bytes:
    """`scenes` is by page number."""
    named = scenes or {}
    rows = ({"page": page, "regions": list(map(asdict, each)), "scene": named.get(page)} for page, each in pages)
    return _pack("regions", rows)


def pack_cues(cues: Iterable[Cue], fault: str | None = None) -> bytes:
    """Return the table of captions or of speech. A `fault` says why a track gave no more."""
    return _pack("cues", map(asdict, cues), fault)


def pack_codes(pages: Iterable[tuple[int, bytes]]) -> bytes:
    return _pack("codes", ({"page": page, "codes": codes} for page, codes in pages))


def pack_blob(data: bytes, fault: str | None = None) -> bytes:
    """Return the table of a stage that has its own stored form: the vectors, or a sound print."""
    return _pack("blob", iter([{"data": data}]), fault)


def load_pages(result: Result, places: Container[int] | None = None) -> Iterator[Page]:
    """Yield all pages, or those at some places among them, counting from 0."""
    for place, row in enumerate(_rows(result, "pages")):
        if places is not None and place not in places:
            continue
        jpeg = result.read(result.picture(row["image"]), row["image"])
        areas: _Row = {area: tuple(map(tuple, row[area])) for area in _AREAS}
        came = tuple(Appearance(tuple(each["box"]), each["time"]) for each in row["appearances"])
        page = Page(
            row["page"], jpeg, row["start"], row["end"], _lines(row["layer"]), appearances=came, same_as=row["same_as"]
        )
        yield replace(page, **areas)


def load_times(result: Result) -> list[tuple[int, float | None, float | None]]:
    """Return each page's number, start and end, without its picture."""
    return [(row["page"], row["start"], row["end"]) for row in _rows(result, "pages", ["page", "start", "end"])]


def load_pictures(result: Result) -> list[str]:
    """Return the hash of each page's picture."""
    return [row["image"] for row in _rows(result, "pages", ["image"])]


def load_album(result: Result) -> dict[int, tuple[str, tuple[Point, ...]]]:
    """Return the hash of each page's picture and the corners by which it can be straightened, by page number."""
    rows = _rows(result, "pages", ["page", "image", "corners"])
    return {row["page"]: (row["image"], tuple(map(tuple, row["corners"]))) for row in rows}


def load_repeats(result: Result) -> list[tuple[int, int]]:
    return [(row["page"], row["same_as"]) for row in _rows(result, "pages", ["page", "same_as"]) if row["same_as"]]


def load_words(result: Result) -> Iterator[tuple[Line, ...]]:
    return (_lines(row["lines"]) for row in _rows(result, "words"))


def load_regions(result: Result) -> Iterator[tuple[Region, ...]]:
    for row in _rows(result, "regions"):
        yield tuple(map(_region, row["regions"]))


def load_scenes(result: Result) -> list[str | None]:
    return [row.get("scene") for row in _rows(result, "regions", ["page", "scene"])]


def load_cues(result: Result) -> Iterator[Cue]:
    """Yield the transcript of a result that has one, and otherwise its captions."""
    return (Cue(**row) for row in _rows(result, "speech" if "speech" in result.stages else "cues"))


def load_codes(result: Result) -> Iterator[tuple[int, bytes]]:
    return ((row["page"], row["codes"]) for row in _rows(result, "codes"))


def load_blob(result: Result) -> bytes:
    (row,) = _rows(result, result.stages[-1])
    return bytes(row["data"])


def load_fault(result: Result, stage: str) -> str | None:
    with _opened(result, stage) as file:
        return (file.schema_arrow.metadata or {}).get(_FAULT, b"").decode() or None


def count_rows(result: Result, stage: str) -> int:
    """Read the whole of a stage's table, which checks it."""
    return sum(1 for _ in _rows(result, stage))


def _lines(rows: list[_Row]) -> tuple[Line, ...]:
    return tuple(Line(tuple(row["box"]), row["text"], row["confidence"], Face(row["face"])) for row in rows)


def _region(row: _Row) -> Region:
    times = tuple((each["offset"], each["start"]) for each in row.get("times", ()))
    typed: _Row = {"kind": Kind(row["kind"]), "box": tuple(row["box"]), "times": times}
    return Region(**row | typed)


def _pack(stage: str, rows: Iterator[_Row], fault: str | None = None) -> bytes:
    sink, schema = pa.BufferOutputStream(), _SCHEMAS[stage]
    if fault:
        schema = schema.with_metadata({_FAULT: fault.encode(errors="replace")})
    with pq.ParquetWriter(sink, schema, compression="zstd", write_page_checksum=True) as writer:
        while batch := list(islice(rows, BATCH_ROWS)):
            writer.write_batch(pa.RecordBatch.from_pylist(batch, schema))
    return bytes(sink.getvalue())


def _rows(result: Result, stage: str, columns: list[str] | None = None) -> Iterator[_Row]:
    with _opened(result, stage) as file:
        for batch in file.iter_batches(BATCH_ROWS, columns=columns, use_threads=False):
            yield from batch.to_pylist()


@contextmanager
def _opened(result: Result, stage: str) -> Iterator[pq.ParquetFile]:
    key = result.table(stage)
    try:
        yield pq.ParquetFile(pa.BufferReader(result.read(key)), page_checksum_verification=True)
    except (pa.ArrowException, OSError) as error:
        raise DamageError(result.store.location, key, f"cannot be read ({error})") from error
