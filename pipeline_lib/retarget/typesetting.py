"""Sets one block in a column: a plate in the middle, and words in lines on a common baseline."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from math import tanh

from pipeline_lib.records import Kind
from pipeline_lib.regions.geometry import Rect
from pipeline_lib.retarget.blocks import Block
from pipeline_lib.retarget.layouts import Piece
from pipeline_lib.retarget.words import Word

# These are in sizes of the type.
ASCENT, DESCENT, LEADING, PARAGRAPH = 0.8, 0.25, 0.14, 0.25
DEEPEST_INDENT = 0.2
"""Of the column. Indents approach it ever more slowly, so that nested levels stay apart."""
SHRINK = 0.7
"""A formula, a listing or a long word is reduced this far before it is broken."""
CODE_LINE, FORMULA_LINE = 27, 15
"""In sizes, the shortest line of a wrapped listing, which is about 45 characters, and of a formula."""


@dataclass(frozen=True, slots=True)
class Setting:
    """A block in its place."""

    block: Block
    scale: float
    pieces: tuple[Piece, ...]
    frame: Rect
    """Its part of its column."""
    rows: tuple[int, ...] = ()
    """Of wrapped words: the row of the source that each piece is from."""

    def lowered(self, by: float) -> "Setting":
        pieces = tuple(Piece(each.source, each.target.moved(0, by)) for each in self.pieces)
        return replace(self, pieces=pieces, frame=self.frame.moved(0, by))


def set_block(block: Block, scale: float, top: float, left: float, room: float, indent: float = 0) -> Setting:
    """``indent`` is in the source's pixels."""
    fitting = min(scale, room / block.rect.width)
    if block.paragraphs and not block.prose:
        scale = min(scale, room / ((CODE_LINE if block.kind is Kind.CODE else FORMULA_LINE) * block.size))
    if not block.paragraphs or (not block.prose and fitting >= SHRINK * scale):
        spare = 0 if block.kind is Kind.TEXT else room - block.rect.width * fitting
        piece = _piece(block.rect, left + spare / 2, top, fitting)
        return Setting(block, fitting, (piece,), Rect(left, top, left + room, piece.target.y1))
    pieces, y, size = [], top, block.size * scale
    gap = PARAGRAPH * size if block.prose else 0
    for paragraph in block.paragraphs:
        first = DEEPEST_INDENT * room * tanh((indent + paragraph.indent) * scale / (DEEPEST_INDENT * room) * 0.7)
        for x, words in _lines(paragraph.words, scale, first, first + paragraph.hang * scale, room):
            own = min(scale, (room - x) / sum(word.rect.width for word in words))
            y += max(ASCENT * size, *((word.baseline - word.rect.y0) * own for word in words))
            for word in words:
                rect, source = word.rect, word.rect.moved(block.rect.x0, block.rect.y0)
                pieces.append(_piece(source, left + x, y - (word.baseline - rect.y0) * own, own))
                x += rect.width * own
            y += max(DESCENT * size, *((word.rect.y1 - word.baseline) * own for word in words)) + LEADING * size
        y += gap
    rows = tuple(word.row for paragraph in block.paragraphs for word in paragraph.words)
    return Setting(block, scale, tuple(pieces), Rect(left, top, left + room, y - gap - LEADING * size), rows)


def set_aside(blocks: Sequence[Block], scale_of: Callable[[Block], float], margin: float, room: float) -> list[Setting]:
    """Set footers, logos and presenters side by side in rows, from a top of 0."""
    settings: list[Setting] = []
    x = top = 0.0
    for block in blocks:
        own = min(scale_of(block), room / block.rect.width)
        if x and x + block.rect.width * own > room:
            x, top = 0, max(setting.frame.y1 for setting in settings) + margin / 3
        if block.prose and own < scale_of(block):
            settings.append(set_block(block, scale_of(block), top, margin, room))
            x = room
            continue
        piece = _piece(block.rect, margin + x, top, own)
        settings.append(Setting(block, own, (piece,), piece.target))
        x += piece.target.width + 2 * margin
    return settings


def _lines(
    words: Sequence[Word], scale: float, first: float, later: float, room: float
) -> Iterator[tuple[float, list[Word]]]:
    """Yield each line's indent and words."""
    indent, x, line = first, first, list[Word]()
    later = min(later, room / 3)
    for run in _runs(words, (room - later) / (scale * SHRINK)):
        width = scale * sum(word.rect.width for word in run)
        if line and x + width > room:
            yield indent, line
            indent, x, line = later, later, []
        line += run
        x += width
    yield indent, line


def _runs(words: Sequence[Word], widest: float) -> Iterator[Sequence[Word]]:
    """Yield the parts of each word together, or one by one if it is too wide."""
    starts = [at for at, word in enumerate(words) if not word.continues]
    for start, end in pairwise([*starts, len(words)]):
        parts = words[start:end]
        yield from [parts] if sum(part.rect.width for part in parts) < widest else ([part] for part in parts)


def _piece(source: Rect, x: float, y: float, scale: float) -> Piece:
    return Piece(source, Rect(x, y, x + source.width * scale, y + source.height * scale))
