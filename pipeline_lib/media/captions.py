"""WebVTT and SRT captions as plain text, with the lines that automatic captions carry over given once.

One reader serves both formats, because files are often one under the other's name. A cue is a timing line and the
text up to the next cue, so that a missing or a stray empty line loses nothing.
"""

import html
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from pipeline_lib.errors import MediaError
from pipeline_lib.media.limits import MAX_CAPTION_BYTES, check_size
from pipeline_lib.media.plain_text import WINDOWS, decoded
from pipeline_lib.records import Cue

CARRY_SECONDS = 0.5
"""A carried line stays on screen without a break. After a longer pause, the same words were said again."""

_TIME = r"(?:(\d{1,4}):)?(\d{1,3}):(\d{1,2})(?:[.,:](\d{1,9}))?"
_TIMING = re.compile(rf"\s*{_TIME}\s*-->\s*{_TIME}(?!\S)")
_BROKEN_TIMING = re.compile(r"\s*-?\d+:\d\S*\s*-+>")
_ASIDE = re.compile(r"^[ \t]*\n(?:NOTE|STYLE|REGION|WEBVTT)(?!\S)", re.MULTILINE)
_LINE_BREAK = re.compile(r"<br\s*/?>|\\N", re.IGNORECASE)
# Only the formats' own tags go: SRT has no escapes, so "a < b > c" and "List<String>" are text.
_MARKUP = re.compile(
    r"<rt\b[^<>]*>[^<]*|</?(?:[bciuv]|ruby|rt|lang|font|span|em|strong)(?:[.\s][^<>]*)?>|<[\d:.]{5,}>|\{\\[^{}]*\}"
    r"|[\u200b\u200e\u200f\u202a-\u202e\ufeff\0]",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Caption:
    """The lines that one cue puts on screen."""

    start: float
    end: float
    lines: list[str]


def read_cues(path: Path) -> tuple[Cue, ...]:
    """Return what a caption file says, in order of time."""
    check_size(path, MAX_CAPTION_BYTES)
    try:
        text = decoded(path.read_bytes(), WINDOWS)
    except ValueError as error:
        raise MediaError(f"the file holds no WebVTT or SRT captions, or {error}") from error
    shown = list(_parse(text))
    if not shown and not text.lstrip().startswith("WEBVTT"):
        raise MediaError("the file holds no WebVTT or SRT captions")
    return cues_of(shown)


def cues_of(shown: Iterable[Caption]) -> tuple[Cue, ...]:
    """Return what the captions say, in order of time and with each carried line once."""
    return tuple(_said_once(sorted(shown, key=lambda cue: cue.start)))


def plain_lines(rows: Iterable[str]) -> list[str]:
    """Return the lines that a player would show for these rows of a cue, without their markup."""
    return [plain for row in rows for part in _LINE_BREAK.split(row) if (plain := _plain(part))]


def _parse(text: str) -> Iterator[Caption]:
    rows = re.split(r"\r*\n|\r", text)
    timings = []
    for index, row in enumerate(rows):
        if timing := _TIMING.match(row):
            timings.append((index, timing.groups()))
        elif _BROKEN_TIMING.match(row):
            raise MediaError(f"line {index + 1} should read like '00:01:02.500 --> 00:01:04.000', not {row[:60]!r}")
    for position, (index, times) in enumerate(timings, 1):
        following = timings[position][0] if position < len(timings) else None
        body = _spoken(rows[index + 1 : following], last=following is None)
        start = _seconds(*times[:4])
        yield Caption(start, max(start, _seconds(*times[4:])), plain_lines(body))


def _spoken(rows: list[str], *, last: bool) -> list[str]:
    """Return the text among the rows after a timing, without notes, styles and the label of the next cue."""
    if len(rows) > 2 and not any(rows[::2]):  # saved with an empty row after every row
        rows = rows[1::2]
    labelled = rows and not last and (rows[-1].strip().isdigit() or (len(rows) > 1 and not rows[-2].strip()))
    text = "\n".join(rows[:-1] if labelled else rows)
    return _ASIDE.split(text, maxsplit=1)[0].split("\n")


def _seconds(hours: str | None, minutes: str, seconds: str, fraction: str | None) -> float:
    return float(f"{int(hours or 0) * 3600 + int(minutes) * 60 + int(seconds)}.{fraction or 0}")


def _plain(row: str) -> str:
    return " ".join(unicodedata.normalize("NFC", html.unescape(_MARKUP.sub("", row))).split())


def _said_once(shown: Iterable[Caption]) -> Iterator[Cue]:
    """Drop the lines at the top of each cue that were at the foot of the cue before it."""
    before = Caption(0, 0, [])
    for cue in shown:
        old = before.lines if cue.start - before.end <= CARRY_SECONDS else []
        if fresh := _fresh(old, cue.lines):
            yield Cue(cue.start, cue.end, fresh)
        before = cue


def _fresh(old: list[str], lines: list[str]) -> str:
    """Return what `lines` add to the last of the `old` ones, of which the very last may have grown by some words."""
    text = "\n".join(lines)
    for first in range(len(old)):
        carried = "\n".join(old[first:])
        if text.startswith(carried) and not text[len(carried) : len(carried) + 1].strip():
            return " ".join(text[len(carried) :].split())
    return " ".join(lines)
