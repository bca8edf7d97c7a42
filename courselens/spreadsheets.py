"""Reads CSV files as spreadsheets and administrative systems save them: any usual separator, and titles on top."""

import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from courselens.errors import UsageError
from pipeline_lib.media.plain_text import WESTERN, decoded

LARGEST_FILE = 200_000_000
"""Bytes. Every enrolment of a university of 100,000 students is about half of this."""
SEPARATORS = ",;\t|"
TITLE_ROWS = 30
"""The header is looked for among this many rows."""
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


@dataclass(frozen=True, slots=True)
class Sheet:
    """A header as `heading` spells it, and then each row that is not empty, with its line's number."""

    header: Sequence[str]
    rows: Iterator[tuple[int, list[str]]]
    """Cells are stripped, and a short row is filled up to the header's length."""


def heading(text: str) -> str:
    """Spell a column's name so that ``Student ID``, ``student_id`` and ``StudentId`` are one."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text).casefold())


def sheet_text(path: Path) -> str:
    """Return what a CSV file holds."""
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise UsageError(f"{path} is larger than the limit of {LARGEST_FILE:,} bytes")
        data = path.read_bytes()
    except OSError as error:
        raise UsageError(f"cannot read {path}: {error.strerror}") from error
    if data.startswith(_WORKBOOKS):
        raise UsageError(f"{path} is a workbook: save it as CSV")
    try:
        return decoded(data, WESTERN)
    except ValueError as error:
        raise UsageError(f"{path}: {error}") from error


def read_sheet(name: str, text: str, is_header: Callable[[Sequence[str]], bool], needed: str) -> Sheet:
    """Find the first row whose headings satisfy `is_header`. If there is none, the error says what is `needed`."""
    found = []
    for separator in SEPARATORS:
        rows = _rows(name, text, separator, strict=False)
        for _, (line, cells) in zip(range(TITLE_ROWS), rows, strict=False):
            if is_header(header := [heading(cell) for cell in cells]):
                found.append((line, separator, header))
                break
    if not found:
        raise UsageError(f"{name} needs a header row with {needed}")
    start, separator, header = min(found, key=lambda each: (each[0], -len(each[2])))
    return Sheet(header, _body(name, _rows(name, text, separator, strict=True, after=start), header))


def _rows(name: str, text: str, separator: str, *, strict: bool, after: int = 0) -> Iterator[tuple[int, list[str]]]:
    """A strict reading refuses a quote that is never closed, which would swallow the rows after it."""
    lines = io.StringIO(text, newline="")
    for _ in range(after):
        lines.readline()
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    begins = after + 1
    try:
        for row in reader:
            if any(cells := [cell.strip() for cell in row]):
                yield after + reader.line_num, cells
            begins = after + reader.line_num + 1
    except csv.Error as error:
        if strict:
            raise UsageError(f"{name}, line {begins}: the quotes do not pair up ({error})") from error


def _body(name: str, rows: Iterator[tuple[int, list[str]]], header: Sequence[str]) -> Iterator[tuple[int, list[str]]]:
    for line, cells in rows:
        if any(cells[len(header) :]):
            raise UsageError(f"{name}, line {line} has more cells than the header: quote a cell that holds a separator")
        cells += [""] * (len(header) - len(cells))
        if heading(cells[0]) != header[0] or [heading(cell) for cell in cells[: len(header)]] != header:
            yield line, cells
