"""Writes out a region's lines so that a table keeps its cells, code its indentation and a formula its order."""

from collections.abc import Sequence
from itertools import pairwise
from statistics import median, median_low

from pipeline_lib.records import Kind, Line
from pipeline_lib.regions.geometry import Rect, hull
from pipeline_lib.regions.tabulation import Piece, Row, tabulate
from pipeline_lib.regions.wording import ADVANCE, has_relation, type_size

TURNED = 1.5
"""A line of several characters that is this many times higher than wide runs up or down the page."""
TALLEST = 1.5
"""In usual heights. Only so much of a line's middle decides its row, so that a tall one does not join two."""
TYPICAL_LENGTH = 8
"""Characters. The side bearings of a shorter line spoil the measure of its advance."""
WIDEST_PITCH, USUAL_PITCH = 3.4, 2.0
"""In advances. Rows of code that are all further apart than the first have blank lines between them."""
STACKED = 0.6
"""In usual heights. The widest gap between a formula's row and a limit, numerator or denominator."""
SCRIPT = 0.8
"""The type of a limit is smaller than this share of the formula's."""


def transcribe(kind: Kind, lines: Sequence[tuple[Line, Rect]]) -> str:
    """Return a region's text, a row to a line. The rectangles are in square pixels with the writing level."""
    pieces = [Piece(text, rect) for line, rect in lines if (text := line.text.strip())]
    if not pieces:
        return ""
    if kind is Kind.TABLE:
        return "\n".join("\t".join(cells) for cells in tabulate(_rows(pieces)))
    if kind is Kind.CODE:
        return "\n".join(_listing(_rows(pieces)))
    if kind is Kind.FORMULA:
        return "\n".join(_spaced(_unstacked(storey)) for storey in _storeys(_rows(pieces)))
    turned = [[piece] for piece in sorted(filter(_is_turned, pieces), key=lambda piece: piece.rect.x)]
    return "\n".join(map(_spaced, _rows([piece for piece in pieces if not _is_turned(piece)]) + turned))


def _is_turned(piece: Piece) -> bool:
    return len(piece.text) > 2 and piece.rect.height > TURNED * piece.rect.width


def _spaced(row: Row) -> str:
    return " ".join(piece.text for piece in row)


def _rows(pieces: Sequence[Piece]) -> list[Row]:
    """Group lines into rows from the top down, each from left to right."""
    tallest = TALLEST * median_low(piece.rect.height for piece in pieces) if pieces else 0
    rows: list[Row] = []
    anchor = None
    for piece in sorted(pieces, key=lambda piece: (piece.rect.y, piece.rect.x0)):
        core = piece.rect.grown(0, min(tallest - piece.rect.height, 0) / 2)
        if anchor is None or not core.level_with(anchor):
            rows.append([])
            anchor = core
        elif anchor.height < core.height / 2:  # a quote or an exponent is no measure of its row
            anchor = core
        rows[-1].append(piece)
    return [sorted(row, key=lambda piece: piece.rect.x0) for row in rows]


def _listing(rows: Sequence[Row]) -> list[str]:
    pieces = [piece for row in rows for piece in row]
    typical = [piece for piece in pieces if len(piece.text) >= TYPICAL_LENGTH and piece.text.isascii()]
    advances = [piece.rect.width / len(piece.text) for piece in typical]
    advance = max(median(advances or [ADVANCE * _size(piece) for piece in pieces]), 1.0)
    numbers = _gutter(rows)
    code = [row[1:] if number else row for number, row in zip(numbers, rows, strict=True)]
    columns = _columns([piece.rect.x0 for row in code for piece in row], advance)
    middles = [median(piece.rect.y for piece in row) for row in rows]
    steps = [0.0, *(below - above for above, below in pairwise(middles))]
    pitch, digits = _pitch(steps[1:], advance), max(map(len, numbers))
    written = []
    for number, row, step in zip(numbers, code, steps, strict=True):
        text = ""
        for piece in row:
            text = text.ljust(max(columns[piece.rect.x0], len(text) + bool(text))) + piece.text
        written += [""] * (round(step / pitch) - 1)
        written.append(f"{number:>{digits}} {text}".rstrip() if digits else text)
    return written


def _size(piece: Piece) -> float:
    return type_size(piece.text, piece.rect.width, piece.rect.height)


def _gutter(rows: Sequence[Row]) -> list[str]:
    """Each row's line number, if rising numbers stand by themselves to the left of all the code."""
    numbers = [row[0].text if row[0].text.rstrip(":.").isdecimal() else "" for row in rows]
    values = [(len(number), number) for number in numbers if number]
    starts = [piece.rect.x0 for number, row in zip(numbers, rows, strict=True) for piece in row[bool(number) :]]
    ends = [row[0].rect.x1 for number, row in zip(numbers, rows, strict=True) if number]
    numbered = len(values) > 1 and starts and max(ends) <= min(starts) and all(a < b for a, b in pairwise(values))
    return numbers if numbered else [""] * len(rows)


def _columns(starts: Sequence[float], advance: float) -> dict[float, int]:
    """The column of each left edge. Edges that differ only by their letters' side bearings share one."""
    stops: list[list[float]] = []
    for start in sorted(starts):
        if not stops or start - stops[-1][0] > 0.6 * advance:
            stops.append([])
        stops[-1].append(start)
    places = [median(stop) for stop in stops]
    return {x: round((place - places[0]) / advance) for place, stop in zip(places, stops, strict=True) for x in stop}


def _pitch(steps: Sequence[float], advance: float) -> float:
    """The step from one row to the next where no blank line comes between."""
    single = [step for step in steps if advance < step < WIDEST_PITCH * advance]
    return median_low(single) if single else USUAL_PITCH * advance


def _storeys(rows: Sequence[Row]) -> list[Row]:
    """Join each row of limits, numerators or denominators to the nearer of the rows that it may belong to."""
    height = median(piece.rect.height for row in rows for piece in row)
    size = _size(max((piece for row in rows for piece in row), key=lambda piece: piece.rect.width))
    hulls = [hull(piece.rect for piece in row) for row in rows]
    states = [any(has_relation(p.text) and (len(p.text) < 3 or _size(p) > SCRIPT * size) for p in row) for row in rows]
    storeys, stated = [list(rows[0])], states[0]
    for at in range(1, len(rows)):
        gap = hulls[at].gap_y(hulls[at - 1])
        leans_down = not states[at] and any(states[at + 1 : at + 2]) and hulls[at].gap_y(hulls[at + 1]) < gap
        continues = rows[at][0].text[0] in "+−-" and rows[at][0].rect.width > hulls[at - 1].width / 2 and gap > 0
        if gap > STACKED * height or (stated and (states[at] or leans_down or continues)):
            storeys.append([])
            stated = False
        storeys[-1] += rows[at]
        stated |= states[at]
    return storeys


def _unstacked(storey: Row) -> Row:
    """Order the parts from left to right, a stack from the top down, and a matrix row by row."""
    stacks: list[Row] = []
    reached = float("-inf")
    for piece in sorted(storey, key=lambda piece: piece.rect.x0):
        if piece.rect.x0 + min(piece.rect.width, piece.rect.height) / 4 >= reached:
            stacks.append([])
        stacks[-1].append(piece)
        reached = max(reached, piece.rect.x1)
    blocks = [list(stacks[0])]
    for before, stack in pairwise(stacks):
        numeric = not any(character.isalpha() for piece in before + stack for character in piece.text)
        if len(stack) != len(before) or len(stack) < (2 if numeric else 3):
            blocks.append([])
        blocks[-1] += stack
    ordered = []
    for block in blocks:
        rows = _rows(block)
        widest = max(block, key=lambda piece: piece.rect.width)
        if has_relation(widest.text) and widest not in rows[-1]:  # a statement comes before the limits around it
            rows.sort(key=lambda row: widest not in row)
        ordered += [piece for row in rows for piece in row]
    return ordered
