"""Reads a team's judged queries from a CSV file: one row for each query and a place that answers it."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from courselens.errors import UsageError
from courselens.finding.questions import check_length
from courselens.settings import Location
from courselens.spreadsheets import heading, read_sheet, sheet_text

HIGHEST_GRADE = 100
LONGEST_HOURS = 12
"""No lecture lasts so long, but a spreadsheet saves 31:05 as 31:05:00."""

_HEADINGS = {  # as `heading` spells them
    "query": "query querytext question search searchterm anfrage suchanfrage frage consulta requête 查询",
    "source": "source file filename path filepath document datei dateiname archivo fichier 文件",
    "page": "page pagenumber pageno slide slidenumber slideno seite folie página diapositiva diapositive 页码",
    "time": "time start starttime timestamp second seconds zeit tiempo temps 时间",
    "grade": "grade relevance relevant rating score judgement judgment relevanz relevancia pertinence 相关性",
}
_ANSWERS = dict.fromkeys(("yes", "y", "true", "x", "ja", "wahr", "sí", "oui", "vrai"), 1.0)
_ANSWERS |= dict.fromkeys(("no", "n", "false", "nein", "falsch", "non", "faux"), 0.0)
_NOTHING = ("", "-", "\u2013", "\u2014", "n/a", "na", "#n/a", "null", "none", "nan")
_NUMBER = r"\d{1,9}(?:[.,]\d+)?(?:[Ee][-+]0\d)?"
_THOUSANDS = re.compile(r"[1-9],\d{3}")  # or else a decimal comma
_PAGE = re.compile(r"(\d{1,7})(?:[.,]0{1,2})?")
_CLOCK = re.compile(r"(?:(\d{1,3}):)?(\d{1,3}):([0-5]\d(?:[.,]\d+)?)")


@dataclass(frozen=True, slots=True)
class JudgedQuery:
    """A query, and how well a place answers it. With neither page nor time, any hit in the file does."""

    query: str
    source: str
    """The path below SOURCE, or as much of its end as names one file."""
    page: int | None = None
    time: float | None = None
    """In a recording, a second at which the answer is shown or spoken."""
    grade: float = 1.0
    """0 is no answer, and 2 counts twice as much as 1."""


def read_queries(path: Location) -> list[JudgedQuery]:
    """Read a whole file or nothing of it. A row without a query has that of the row above, as merged cells save."""
    return parse_queries(sheet_text(Path(path)), str(path))


def parse_queries(text: str, name: str = "the judged queries") -> list[JudgedQuery]:
    """Read the text of such a file, which errors call `name`."""

    def is_header(names: Sequence[str]) -> bool:
        return all(set(names) & set(_HEADINGS[column].split()) for column in ("query", "source"))

    sheet = read_sheet(name, text, is_header, "the columns query and source, and if you wish page, time and grade")
    columns = {column: at for column in _HEADINGS if (at := _column(name, sheet.header, column)) is not None}
    judged: list[JudgedQuery] = []
    for line, cells in sheet.rows:
        row = {column: cells[at] for column, at in columns.items()}
        if any(row.values()):
            try:
                judged.append(_judged(row, judged[-1].query if judged else ""))
            except ValueError as error:
                raise UsageError(f"{name}, line {line}: {error}") from error
    if not any(each.grade for each in judged):
        raise UsageError(f"{name} has no row with an answer to a query")
    spellings = {_plain(each.query): each.query for each in reversed(judged)}
    return [replace(each, query=spellings[_plain(each.query)]) for each in judged]


def _plain(query: str) -> str:
    """Rows that spell a query with other capitals, or end it with a full stop, are rows of one query."""
    return unicodedata.normalize("NFKC", query).casefold().rstrip(".?! ")


def _column(name: str, header: Sequence[str], column: str) -> int | None:
    found = [at for at, each in enumerate(header) if each in _HEADINGS[column].split()]
    found = [at for at in found if header[at] == column] or found
    if len(found) > 1:
        raise UsageError(f"{name} has {len(found)} columns that could be the {column}: call just one of them {column}")
    return found[0] if found else None


def _judged(row: Mapping[str, str], above: str) -> JudgedQuery:
    page, time, grade = (_value(row.get(column, "")) for column in ("page", "time", "grade"))
    if not (query := " ".join(row["query"].split()) or above):
        raise ValueError("there is no query")
    check_length(query)
    if not row["source"]:
        raise ValueError(f"the query {query[:80]!r} has no source")
    if "grade" in row and not grade:
        raise ValueError("there is no grade: give 0 for no answer, and 1 or more for an answer")
    return JudgedQuery(
        query, row["source"], _page(page) if page else None, _time(time) if time else None, _grade(grade or "1")
    )


def _value(cell: str) -> str:
    return "" if cell.casefold() in _NOTHING else cell


def _page(cell: str) -> int:
    if not (parts := _PAGE.fullmatch(cell)) or not int(parts[1]):
        raise ValueError(f"the page must be one number from 1, not {cell[:40]!r}: give each page a row")
    return int(parts[1])


def _time(cell: str) -> float:
    if parts := _CLOCK.fullmatch(cell):
        if int(parts[1] or 0) >= LONGEST_HOURS:
            raise ValueError(f"a spreadsheet has taken minutes for hours in {cell}: write 31:05 as 0:31:05")
        return int(parts[1] or 0) * 3600 + int(parts[2]) * 60 + _number(parts[3])
    if not re.fullmatch(_NUMBER, cell) or _THOUSANDS.fullmatch(cell):
        raise ValueError(f"the time must be like 1865, 31:05 or 0:31:05, not {cell[:40]!r}")
    return _number(cell)


def _grade(cell: str) -> float:
    if re.fullmatch(_NUMBER, cell) and _number(cell) <= HIGHEST_GRADE:
        return _number(cell)
    if cell.isalpha() and heading(cell) in _ANSWERS:
        return _ANSWERS[heading(cell)]
    raise ValueError(f"the grade must be yes, no or a number from 0 to {HIGHEST_GRADE}, not {cell[:40]!r}")


def _number(cell: str) -> float:
    return float(cell.replace(",", "."))
