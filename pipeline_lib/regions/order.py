"""Reading order, by recursive XY cuts."""

from collections.abc import Sequence
from typing import NamedTuple

from pipeline_lib.records import Kind
from pipeline_lib.regions.geometry import Rect, hull, meeting

OVERLAPS = 0.04, 0.15, 0.3
"""Shares of a region's width and height that are trimmed from each side, the next only if no cut is found."""
CAPTION_GAP, CAPTION_HEIGHT, CAPTION_WIDTH, CAPTION_OFFSET = 0.25, 0.4, 1.25, 0.1
"""A text that stays with a figure, in the figure's heights (the first two) and widths: how far below it, how large,
and how far from its middle."""

_STAGES = {Kind.TITLE: 0, Kind.FURNITURE: 2, Kind.PRESENTER: 3}
_CONTENT = 1


class _Unit(NamedTuple):
    """A region, or a figure and its caption, which no cut may part."""

    kind: Kind
    rect: Rect
    members: tuple[int, ...]


def order_regions(kinds: Sequence[Kind], rects: Sequence[Rect]) -> list[int]:
    """Return the indices in reading order: the title, the content, the furniture, and then presenters."""
    stages: list[list[_Unit]] = [[], [], [], []]
    for unit in _units(kinds, rects):
        stages[_STAGES.get(unit.kind, _CONTENT)].append(unit)
    ordered: list[int] = []
    pending = [stage for stage in reversed(stages) if stage]
    while pending:
        group = pending.pop()
        pieces = next((pieces for trim in OVERLAPS if len(pieces := _pieces(group, trim)) > 1), None)
        if pieces:
            pending += reversed(pieces)
        else:
            ordered += (at for unit in sorted(group, key=lambda u: (u.rect.y0, u.rect.x0)) for at in unit.members)
    return ordered


def _units(kinds: Sequence[Kind], rects: Sequence[Rect]) -> list[_Unit]:
    units = {at: _Unit(kind, rect, (at,)) for at, (kind, rect) in enumerate(zip(kinds, rects, strict=True))}
    figures = [at for at, kind in enumerate(kinds) if kind in (Kind.FIGURE, Kind.TABLE)]
    beneath = [Rect(r.x0, r.y1, r.x1, r.y1 + CAPTION_GAP * r.height) for r in (rects[at] for at in figures)]
    settled = set()
    for slot, at in sorted(meeting(beneath, rects), key=lambda pair: rects[pair[1]].y0):
        owner, text = figures[slot], rects[at]
        figure = rects[owner]
        if owner in settled or text.y < figure.y1:
            continue
        settled.add(owner)  # only the first region below can be the caption
        small = text.height < CAPTION_HEIGHT * figure.height and text.width < CAPTION_WIDTH * figure.width
        if kinds[at] is Kind.TEXT and at in units and small and abs(text.x - figure.x) < CAPTION_OFFSET * figure.width:
            units[owner] = _Unit(kinds[owner], hull([figure, units.pop(at).rect]), (owner, at))
    return list(units.values())


def _pieces(units: list[_Unit], trim: float) -> list[list[_Unit]]:
    """Cut into columns if a gutter runs all the way down, and otherwise into bands."""
    bands, columns = _runs(units, trim, across=False), _columns(units, trim)
    if len(columns) > 1:
        # A grid of pictures, or a list with a formula or a picture beside each item, is read row by row.
        paired = len(bands) > 1 and all(len(_columns(band, trim)) > 1 for band in bands)
        prose = any(unit.kind in (Kind.TEXT, Kind.CODE) for column in columns[1:] for unit in column)
        return bands if paired and not prose else columns
    joined: list[list[_Unit]] = []
    beside = False
    for band in bands:
        # Bands that share a gutter are one set of columns whose paragraphs happen to end level.
        if beside and len(_columns(joined[-1] + band, trim)) > 1:
            joined[-1] += band
        else:
            joined.append(band)
            beside = len(_columns(band, trim)) > 1
    return joined


def _columns(units: list[_Unit], trim: float) -> list[list[_Unit]]:
    """Runs that stand side by side. A short line and the centred formula below it are not two columns."""
    columns: list[list[_Unit]] = []
    for run in _runs(units, trim, across=True):
        if columns and not _stand_beside(columns[-1], run, trim):
            columns[-1] += run
        else:
            columns.append(run)
    return columns


def _stand_beside(left: list[_Unit], right: list[_Unit], trim: float) -> bool:
    apart = sum(len(_runs(side, trim, across=False)) for side in (left, right))
    return len(_runs(left + right, trim, across=False)) < apart


def _runs(units: list[_Unit], trim: float, *, across: bool) -> list[list[_Unit]]:
    """Split at every gap from left to right, or from the top down."""
    spans = []
    for unit in units:
        start, end = (unit.rect.x0, unit.rect.x1) if across else (unit.rect.y0, unit.rect.y1)
        spans.append((start + trim * (end - start), end - trim * (end - start), unit))
    runs: list[list[_Unit]] = []
    reached = float("-inf")
    for start, end, unit in sorted(spans, key=lambda span: span[0]):
        if start >= reached:
            runs.append([])
        runs[-1].append(unit)
        reached = max(reached, end)
    return runs
