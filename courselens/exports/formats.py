"""The formats, what each needs of a file, and the one function that writes any of them."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from pathlib import PurePosixPath
from typing import TYPE_CHECKING

from courselens.errors import UsageError
from courselens.exports.output import ZIP, Export
from courselens.typos import check_choice

if TYPE_CHECKING:
    from courselens.finding import View

LONGEST_STEM = 180
"""Bytes, which leaves room for any ending within a file system's 255."""
_UNSAFE = re.compile(r'[\x00-\x1f\x7f-\x9f<>:"/\\|?*\u202a-\u202e\u2066-\u2069]')


class NothingToExport(UsageError):
    """The file has none of what the format holds, as a deck has no captions."""


@dataclass(frozen=True, slots=True)
class Format:
    ending: str
    media_type: str
    writer: str
    """Its module and function, which are imported when they are needed."""
    needs: tuple[str, ...]
    """Properties of `Subject`, of which one must not be empty."""


FORMATS = {
    "pdf": Format(".summary.pdf", "application/pdf", "pdf:write_pdf", ("pages", "captions")),
    "markdown": Format(".summary.zip", ZIP, "markdown:write_markdown", ("pages", "captions")),
    "chapters": Format(".chapters.vtt", "text/vtt", "webvtt:write_chapters", ("chapters",)),
    "captions": Format(".captions.vtt", "text/vtt", "webvtt:write_captions", ("captions",)),
    "mpeg7": Format(".mpeg7.xml", "text/xml", "mpeg7:write_mpeg7", ("segments",)),
    "parquet": Format(".regions.parquet", "application/vnd.apache.parquet", "regions:write_parquet", ("pages",)),
    "coco": Format(".coco.zip", ZIP, "regions:write_coco", ("pages",)),
}


def export(
    view: View, file: str, format: str, link: Callable[[float], str] | None = None, *, straighten: bool = True
) -> Export:
    """Write one file, named by its id or its path, in one of the `FORMATS`.

    `link` gives the address of a second of the recording, by default as if it lay beside the export. With `straighten`,
    a summary shows a filmed screen or board from the front. Raises `NotFound`, or another `UsageError`.
    """
    from courselens.exports.subject import Subject

    chosen = format_named(format)
    subject = Subject(view, view.file(file), link, straighten)
    if not any(getattr(subject, need) for need in chosen.needs):
        raise NothingToExport(f"{subject.file.source} has no {' or '.join(chosen.needs)} to export as {format}")
    module, _, function = chosen.writer.partition(":")
    write = getattr(import_module(f"courselens.exports.{module}"), function)
    return Export.written(
        _stem(subject.file.source) + chosen.ending, chosen.media_type, lambda out: write(subject, out)
    )


def format_named(name: str) -> Format:
    check_choice("format", name, FORMATS)
    return FORMATS[name]


def _stem(source: str) -> str:
    """A file's name without its ending, and without what a file system or an HTTP header would act on."""
    stem = _UNSAFE.sub("_", PurePosixPath(source).stem).encode(errors="replace")[:LONGEST_STEM]
    return stem.decode(errors="ignore").strip(". ") or "export"
