"""Chapters and captions as WebVTT, for a player's ``<track>``."""

from collections.abc import Iterable
from html import escape
from typing import IO

from courselens.exports.subject import Subject, one_line
from pipeline_lib.records import Cue


def write_chapters(subject: Subject, out: IO[bytes]) -> None:
    _write((Cue(each.start, each.end, each.title or "Untitled") for each in subject.chapters), out)


def write_captions(subject: Subject, out: IO[bytes]) -> None:
    _write(subject.captions, out)


def _write(cues: Iterable[Cue], out: IO[bytes]) -> None:
    """With its ``>`` escaped and on one line, no text can end its cue or pass for a tag or a timing."""
    out.write(b"WEBVTT\n")
    for number, cue in enumerate(sorted(cues, key=lambda cue: cue.start), 1):
        start = max(round(cue.start * 1000), 0)
        times = f"{_stamp(start)} --> {_stamp(max(round(cue.end * 1000), start + 1))}"
        out.write(f"\n{number}\n{times}\n{escape(one_line(cue.text), quote=False)}\n".encode())


def _stamp(milliseconds: int) -> str:
    minutes, rest = divmod(milliseconds, 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{rest / 1000:06.3f}"
