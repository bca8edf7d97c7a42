"""A region's text keeps the arrangement of its lines."""

import random

import pytest

from pipeline_lib.records import WHOLE_PAGE, Kind, Line
from pipeline_lib.regions.geometry import Rect
from pipeline_lib.regions.transcript import transcribe


def written(kind, *placed):
    """Transcribe texts that are placed by column and row of a monospaced grid, a little off and in any order."""
    chance, lines = random.Random(3), []
    for text, column, row, *size in placed:
        x, y, scale = 12 * column + chance.uniform(-1, 1), 24 * row + chance.uniform(-1, 1), size[0] if size else 1
        lines.append((Line(WHOLE_PAGE, text), Rect(x, y - 9 * scale, x + 12 * scale * len(text), y + 9 * scale)))
    chance.shuffle(lines)
    return transcribe(kind, lines)


def test_a_table_keeps_empty_cells_and_joins_wrapped_ones():
    cells = [("Results of both", 12, 0), ("Name", 0, 2), ("Cost", 10, 2), ("Note", 20, 2), ("Heap", 0, 4)]
    cells += [("Sorts in", 20, 4), ("place", 20, 5), ("Merge", 0, 7), ("12", 12, 7)]
    assert written(Kind.TABLE, *cells) == "\tResults of both\t\nName\tCost\tNote\nHeap\t\tSorts in place\nMerge\t12\t"


def test_code_keeps_indentation_blank_lines_gaps_and_its_gutter():
    code = [("def twice(x):", 5, 0), ("y = 2 * x", 9, 1), ("# double", 22, 1), ("return y", 9, 3)]
    rows = ["def twice(x):", "    y = 2 * x    # double", "", "    return y"]
    assert written(Kind.CODE, *code) == "\n".join(rows)
    gutter = [(str(8 + row), 1 - row // 2, row) for row in range(4)]
    assert written(Kind.CODE, *code, *gutter).split("\n") == [f"{8 + n:2} {row}".rstrip() for n, row in enumerate(rows)]


def test_a_formula_has_its_stacked_parts_in_place():
    first = [("y =", 0, 1), ("a + b", 4, 0.5), ("2c", 5, 1.5), ("+ z", 10, 1)]
    second = [("=", 2, 4), ("n", 4.2, 3.3, 0.6), ("∑", 4, 4), ("i=1", 3.6, 4.7, 0.6), ("w(i) x(i)", 6, 4)]
    assert written(Kind.FORMULA, *first, *second) == "y = a + b 2c + z\n= n ∑ i=1 w(i) x(i)"


def test_a_turned_label_swallows_no_rows():
    lines = [(Line(WHOLE_PAGE, str(n)), Rect(40, 30 * n, 50, 30 * n + 15)) for n in range(3)]
    assert transcribe(Kind.FIGURE, [(Line(WHOLE_PAGE, "Loss"), Rect(0, 0, 15, 80)), *lines]) == "0\n1\n2\nLoss"


@pytest.mark.parametrize("kind", [Kind.TABLE, Kind.CODE, Kind.FORMULA, Kind.FIGURE, Kind.TEXT])
@pytest.mark.parametrize("count", [0, 1, 2, 30, 3000])
def test_every_line_comes_once(kind, count):
    chance = random.Random(count)
    placed = [(f"w{n}", chance.uniform(0, 80), chance.uniform(0, count / 4), chance.random() * 2) for n in range(count)]
    assert sorted(written(kind, *placed).split()) == sorted(text for text, *_ in placed)
