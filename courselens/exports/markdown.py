"""A summary as CommonMark with GitHub's tables, in an archive with its pictures."""

import re
from collections.abc import Iterator
from typing import IO
from zipfile import ZIP_DEFLATED, ZipFile

from courselens.clock import clock
from courselens.exports.subject import Subject, one_line, printable
from courselens.exports.summary import Sheet, summarise
from pipeline_lib.records import Cue, Kind, Region
from pipeline_lib.regions.wording import starts_item

_MARKUP = re.compile(r"[\\`*_\[\]<>&|~$#!{}@]|^[-+=:]|(?<=\d)[.)](?= |$)|:(?=//)|(?<=www)\.")
_LEFT_OUT = (Kind.FURNITURE, Kind.PRESENTER)


def write_markdown(subject: Subject, out: IO[bytes]) -> None:
    blocks = [f"# {_escaped(subject.name)}"]
    with ZipFile(out, "w") as archive:
        for part in summarise(subject):
            if isinstance(part, Sheet):
                archive.writestr(image := f"images/{part.number:04}.jpg", part.jpeg)
                blocks += _sheet(subject, part, image)
            elif isinstance(part, Cue):
                blocks.append(_speech(subject, part))
            else:
                blocks += [f"## {_escaped(part.title)} {_time(subject, part.start)}", _escaped(part.summary)]
        archive.writestr("summary.md", "\n\n".join(filter(None, blocks)) + "\n", ZIP_DEFLATED)


def _sheet(subject: Subject, sheet: Sheet, image: str) -> Iterator[str]:
    yield f"{'###' if subject.chapters else '##'} {_escaped(sheet.title) or f'Page {sheet.number}'}"
    shown = "Shown at " + ", ".join(_time(subject, time) for time in sheet.times) if sheet.times else ""
    yield " · ".join(filter(None, (shown or f"Page {sheet.number}", _escaped(sheet.slide))))
    yield f"![Page {sheet.number}]({image})"
    for region in sheet.regions:
        if region.kind not in _LEFT_OUT and one_line(region.text) not in ("", sheet.title):
            late = sheet.times and region.start is not None and int(region.start) > int(sheet.times[0])
            yield _region(region, _time(subject, region.start or 0) if late else "")
    yield from (_speech(subject, paragraph) for paragraph in sheet.said)


def _region(region: Region, time: str) -> str:
    rows = printable(region.text).split("\n")
    if region.kind is Kind.CODE:
        fence = "`" * max(3, 1 + max(map(len, re.findall("`+", region.text)), default=0))
        block = "\n".join([fence, *rows, fence])
    elif region.kind is Kind.TABLE:
        cells = [[_escaped(cell) for cell in row.split("\t")] for row in rows]
        width = max(map(len, cells))
        cells.insert(1, ["---"] * width)
        block = "\n".join(f"| {' | '.join(row + [''] * (width - len(row)))} |" for row in cells)
    else:
        flowing = region.kind not in (Kind.FORMULA, Kind.HANDWRITING)
        parts = ((" " if flowing and not starts_item(row) else "  \n") + _escaped(row) for row in rows if one_line(row))
        return f"{''.join(parts)} {time}".strip()
    return f"{time}\n\n{block}".lstrip()


def _speech(subject: Subject, paragraph: Cue) -> str:
    return f"> {_time(subject, paragraph.start)} {_escaped(paragraph.text)}"


def _time(subject: Subject, seconds: float) -> str:
    return f"[{clock(seconds)}]({subject.address(seconds).replace('&', '&amp;')})"


def _escaped(text: str) -> str:
    """One line that renders as itself, with no markup, HTML or link made of it."""
    return _MARKUP.sub(r"\\\g<0>", one_line(text))
