"""Derives a page's regions from its PDF objects alone: the lines of its text layer, their faces, and its pictures."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from pipeline_lib.records import Face, Kind
from pipeline_lib.regions.geometry import Rect, groups, hull, touching
from pipeline_lib.training.corpus.draft import WIDTH, Draft, Run
from pipeline_lib.training.corpus.drawings import NEAR, add_drawings
from pipeline_lib.training.corpus.paragraphs import is_bulleted

TITLE_BAND = 0.2
"""The share of the page's height in which a title begins."""
TITLE_SIZE, HEADING_SIZE = 1.12, 1.4
"""How much wider than the body's the characters are of a title, and of what may be one though it stands lower."""
OFF_CENTRE = 0.1
"""The share of the page's width by which a whole displayed formula may miss the middle."""
# These are in heights of a line of the body.
WRAP_GAP, PARAGRAPH_GAP, LIST_GAP = 0.55, 0.9, 2.5
"""Rows closer than the first are one paragraph, and rows further than the second are two. A list ends at the third."""
INDENT, DISPLAY_INDENT = 0.5, 4
WORD_GAP = 1.5
DRAWING = 3
"""Loose ink that is wider and taller than this is no part of a formula."""
SENTENCE = 20
"""Characters. A shorter line that is no item of a list may be a label."""

_WORD = re.compile(r"[^\W\d_]{4,}")


@dataclass(frozen=True, slots=True)
class _Row:
    rect: Rect
    bulleted: bool
    kind: Kind | None
    length: int


def add_objects(draft: Draft, pictures: Sequence[Rect], character_width: float) -> None:
    """Add a page's title, figures and paragraphs. ``character_width`` is the deck's usual one, in pixels."""
    layer = [run for run in draft.free if run.face is not Face.UNKNOWN]
    if not layer:
        return
    size = median(run.rect.height for run in layer)
    _add_title(draft, layer, character_width)
    for run in draft.free:
        if run.face is Face.PROSE and _character_width(run) > HEADING_SIZE * character_width:
            draft.add(None, run.rect)
    drawn = [blob for blob in draft.loose_ink() if min(blob.width, blob.height) > DRAWING * size]
    labels = [
        run.rect
        for run in draft.free
        if len(run.text) < SENTENCE and any(run.rect.gap(other) < 2 * NEAR for other in (*pictures, *drawn))
    ]
    add_drawings(draft, pictures, [*drawn, *labels])
    rows = _rows(draft, size)
    columns = touching([Rect(row.rect.x0, 0, row.rect.x1, 1) for row in rows])
    for members in groups(len(rows), columns):
        for kind, rect in _blocks([rows[at] for at in members], size):
            draft.add(kind, rect)


def _add_title(draft: Draft, layer: Sequence[Run], character_width: float) -> None:
    first, *rest = sorted(layer, key=lambda run: run.rect.y0)
    if first.rect.y0 > TITLE_BAND * draft.whole.height:
        return
    rect, single = first.rect, True
    for run in rest:
        alike = _character_width(run) * HEADING_SIZE > _character_width(first)
        if run.rect.gap_y(rect) < (WRAP_GAP * first.rect.height if alike else 0):
            rect, single = hull([rect, run.rect]), False
    if _character_width(first) > TITLE_SIZE * character_width:
        draft.add(Kind.TITLE if single else None, rect)
    elif single:
        draft.add(None, rect)


def _character_width(run: Run) -> float:
    return run.rect.width / len(run.text)


def _rows(draft: Draft, size: float) -> list[_Row]:
    """Join the free lines and the ink among them, such as brackets, into rows from top to bottom."""
    runs = draft.free
    rects = [*(draft.with_bullet(run.rect) for run in runs), *draft.loose_ink()]
    rows = []
    for members in groups(len(rects), touching([rect.grown(WORD_GAP * size / 2, -size / 8) for rect in rects])):
        if own := sorted((runs[at] for at in members if at < len(runs)), key=lambda run: run.rect.x0):
            rect = hull(rects[at] for at in members)
            rows.append(_Row(rect, is_bulleted(draft, own[0]), _kind(own), sum(len(run.text) for run in own)))
    return sorted(rows, key=lambda row: row.rect.y)


def _kind(runs: Sequence[Run]) -> Kind | None:
    faces, words = {run.face for run in runs}, sum(len(_WORD.findall(run.text)) for run in runs)
    if Face.MONO in faces or faces == {Face.UNKNOWN}:
        return None
    if words > 1 or (words and Face.MATH not in faces):
        return Kind.TEXT
    return Kind.FORMULA if Face.MATH in faces else None


def _blocks(rows: Sequence[_Row], size: float) -> Iterator[tuple[Kind | None, Rect]]:
    """Split a column at the breaks that are sure. A block with a break that is not, has no kind."""
    margin = min(row.rect.x0 for row in rows)
    blocks, sure = [[rows[0]]], [True]
    for above, row in pairwise(rows):
        joined = _continues(blocks[-1][0], above, row, margin, size)
        if joined is False:
            blocks.append([row])
            sure.append(True)
        else:
            blocks[-1].append(row)
            sure[-1] &= joined is True
    for block, certain in zip(blocks, sure, strict=True):
        rect, head = hull(row.rect for row in block), block[0]
        displayed = rect.x0 - margin > DISPLAY_INDENT * size
        if displayed:
            centred = abs(rect.x / WIDTH - 0.5) < OFF_CENTRE
            certain &= centred and all(row.kind is Kind.FORMULA for row in block)
        else:
            certain &= all(row.rect.height < DRAWING * size for row in block)
            certain &= head.kind is Kind.TEXT and (head.bulleted or head.length >= SENTENCE or rect.x0 - margin < size)
        yield head.kind if certain else None, rect


def _continues(head: _Row, above: _Row, row: _Row, margin: float, size: float) -> bool | None:
    """Whether a row belongs to the block that ``head`` begins and ``above`` ends. None if that is unclear."""
    gap, indent = row.rect.gap_y(above.rect) / size, (row.rect.x0 - head.rect.x0) / size
    was_displayed, displayed = (each.rect.x0 - margin > DISPLAY_INDENT * size for each in (head, row))
    if row.rect.level_with(above.rect):
        return True if was_displayed and displayed else None
    if gap > LIST_GAP:
        return False
    if was_displayed:
        return displayed
    if displayed:
        return False if row.kind is not Kind.TEXT and gap > WRAP_GAP else None
    if row.bulleted:
        return True if indent > INDENT else False if head.bulleted or indent < -INDENT else None
    if gap < WRAP_GAP:
        return True if indent > -INDENT and (row.rect.x1 < above.rect.x1 or above.length > 2 * SENTENCE) else None
    return False if gap > PARAGRAPH_GAP and indent < INDENT else None
