"""Printing lines of text and JSON. All that comes from files and their names passes through `plain`."""

from __future__ import annotations

import json
import logging
import sys
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from datetime import datetime
from typing import TYPE_CHECKING

import click

from courselens.cli.options import FAILED

if TYPE_CHECKING:
    from courselens.jobs.export import ExportReport
    from courselens.jobs.failures import Failure
    from courselens.jobs.retarget import RetargetReport
    from pipeline_lib.records import Box

EXCERPT_CHARACTERS = 200
"""Of a region's text: two lines of a terminal. JSON has all of it."""
LEAD_CHARACTERS = 40
"""Of a long text, so many are shown before its first highlight."""
LISTED_FILES = 20
"""Of a list of files. JSON has all of them."""


def plain(text: str) -> str:
    """Return one line with nothing that a terminal would act on: no escape, line break or change of direction."""
    return "".join(char if char.isprintable() else " " if char.isspace() else "\ufffd" for char in text)


def note(message: str) -> None:
    print(plain(message), file=sys.stderr)


class _Notes(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage())


def note_logs() -> None:
    """Show what the jobs log as they go. Other libraries' logs, which may quote requests, stay out."""
    for package in ("courselens", "pipeline_lib"):
        logging.getLogger(package).addHandler(_Notes())
        logging.getLogger(package).setLevel(logging.INFO)


def note_failures(failed: Iterable[Failure]) -> None:
    for failure in failed:
        note(f"failed: {failure.source}: {failure.error}")


def end_with_written(report: ExportReport | RetargetReport, as_json: bool) -> None:
    if as_json:
        show_json(report)
    else:
        for written in report.written:
            show(written.path)
    note_failures(report.failed)
    if report.failed:
        raise SystemExit(FAILED)


def show_json(result: object) -> None:
    print(json.dumps(result, default=asdict), flush=True)


def show(line: str) -> None:
    print(plain(line).rstrip(), flush=True)


def show_list(heading: str, lines: Sequence[str]) -> None:
    if lines:
        show(heading)
    for line in lines[:LISTED_FILES]:
        show(f"  {line}")
    if len(lines) > LISTED_FILES:
        show(f"  and {len(lines) - LISTED_FILES:,} more, which --json lists")


def excerpt(text: str, highlights: Sequence[tuple[int, int]] = ()) -> str:
    """Return one line that is safe to print, from shortly before the first highlight."""
    start = 0
    if highlights and highlights[0][1] > EXCERPT_CHARACTERS - LEAD_CHARACTERS and len(text) > EXCERPT_CHARACTERS:
        earliest = max(highlights[0][0] - LEAD_CHARACTERS, 0)
        start = next((at + 1 for at in range(earliest, highlights[0][0]) if text[at].isspace()), earliest)
    end, line = start + EXCERPT_CHARACTERS, "... " if start else ""
    for first, last in highlights:
        if start <= first and last <= end:
            line += plain(text[start:first]) + click.style(plain(text[first:last]), bold=True)
            start = last
    return " ".join((line + plain(text[start:end]) + (" ..." if end < len(text) else "")).split())


def corners(box: Box) -> str:
    return f"[{', '.join(f'{edge:.2f}' for edge in box)}]"


def minute(timestamp: str) -> str:
    return f"{datetime.fromisoformat(timestamp):%Y-%m-%d %H:%M} UTC"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
