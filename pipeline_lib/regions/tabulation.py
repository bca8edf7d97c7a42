"""Sorts the lines of a table into cells, from their places alone."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from pipeline_lib.regions.geometry import Rect

WRAPPED_STEP, WRAPPED_LEADING = 0.8, 1.8
"""The lines of one cell are closer than this share of the step between rows, and than this many of their heights."""
FULL_LINE, WRAPPED_WORDS = 0.75, 3
"""A line that wrapped fills this share of its column, with at least so many words."""


class Piece(NamedTuple):
    """A line's text and its place."""

    text: str
    rect: Rect


Row = list[Piece]
_Cells = dict[int, Piece]


def tabulate(rows: Sequence[Row]) -> list[list[str]]:
    """Return rows with one text for each column. A cell that spans columns is in the first of them."""
    starts, ends = _columns(rows)
    lines: list[_Cells] = [{} for _ in rows]
    for cells, row in zip(lines, rows, strict=True):
        for piece in row:
            _put(cells, min(bisect_right(ends, _core(piece.rect)[0]), len(ends) - 1), piece)
    middles = [median(piece.rect.y for piece in row) for row in rows]
    steps = [below - above for above, below in pairwise(middles)]
    height = median(piece.rect.height for row in rows for piece in row)
    between_rows = sorted(steps)[len(steps) * 3 // 4] if steps else 0
    table = [dict(lines[0])]
    for (above, cells), step in zip(pairwise(lines), steps, strict=True):
        close = step < WRAPPED_STEP * between_rows and min(len(above), len(cells)) < len(starts)
        runs_on = 0 not in cells and all(
            at in above and _runs_on(above[at], piece, ends[at] - starts[at]) for at, piece in cells.items()
        )
        if step > WRAPPED_LEADING * height or not (close or runs_on):
            table.append({})
        for at, piece in cells.items():
            _put(table[-1], at, piece)
    places = _places(table, len(starts), max(map(len, table)))
    texts = [[""] * (places[-1] + 1) for _ in table]
    for written, cells in zip(texts, table, strict=True):
        for at, piece in cells.items():
            written[places[at]] = piece.text
    return texts


def _put(cells: _Cells, column: int, piece: Piece) -> None:
    cells[column] = Piece(f"{cells[column].text} {piece.text}", piece.rect) if column in cells else piece


def _core(rect: Rect) -> tuple[float, float]:
    """The columns of pixels that a line surely takes, since OCR's boxes may reach into the next cell."""
    slack = min(rect.width, rect.height) / 4
    return rect.x0 + slack, rect.x1 - slack


def _columns(rows: Sequence[Row]) -> tuple[list[float], list[float]]:
    """The left and right sides of the columns. The fullest rows found them, so that no heading bridges two."""
    starts: list[float] = []
    ends: list[float] = []
    for row in sorted(rows, key=len, reverse=True):
        for x0, x1 in (_core(piece.rect) for piece in row):
            first, after = bisect_right(ends, x0), bisect_left(starts, x1)
            if after <= first:
                starts.insert(first, x0)
                ends.insert(first, x1)
            elif after == first + 1:
                starts[first], ends[first] = min(starts[first], x0), max(ends[first], x1)
    return starts, ends


def _runs_on(above: Piece, below: Piece, width: float) -> bool:
    full = above.rect.width > FULL_LINE * width and len(above.text.split()) >= WRAPPED_WORDS
    return full and below.text[0].islower() and not above.text.endswith(".")


def _places(table: Sequence[_Cells], count: int, fullest: int) -> list[int]:
    """Number the columns. One with only a heading joins a neighbour without any, whose cells are aligned otherwise."""
    filled: list[set[int]] = [set() for _ in range(count)]
    for row, cells in enumerate(table):
        for at in cells:
            filled[at].add(row)
    places, spare, joined = [0], count - fullest, False
    for left, right in pairwise(filled):
        joined = spare > 0 and not joined and {0} in (left, right) and not left & right
        spare -= joined
        places.append(places[-1] + (not joined))
    return places
