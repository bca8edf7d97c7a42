"""Lays out a frame that shows a deck's page and nothing else, with no run of the layout model.

The page's regions give the frame's their kinds and boxes.
A region's text is written anew from the frame's own lines, so it never holds a word that was not shown.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pipeline_lib.models.classes import BACKGROUND, CELL, KINDS, SHORT_SIDE
from pipeline_lib.raster import Pixels, pixel_box
from pipeline_lib.records import Box, Kind, Line, Region
from pipeline_lib.regions.geometry import Rect
from pipeline_lib.regions.transcript import transcribe
from pipeline_lib.summary.alignment.loans import ROOM, Loan, in_frame
from pipeline_lib.summary.alignment.pointers import is_speck
from pipeline_lib.summary.alignment.poses import placed

MOST_SPECKS = 3  # more are a drawing
FRINGE = 0.08  # of the frame: a webcam tile may reach so far beyond the part of it that moves
IN_PLACE = 0.4  # share of a line that was read which lies where the page has unconfirmed ones
MOST_UNREAD = 0.5  # of the frame; detecting lines in more costs about as much as the whole detector


def may_inherit(loan: Loan, changed: Sequence[Box], moving: Sequence[Box]) -> bool:
    """Tell whether the frame differs from the page by no more than a pointer, a webcam tile and some of its lines."""
    if loan.leaf[0].regions is None or loan.pose[2, :2].any():
        return False
    tiles = [Rect(*box).grown(FRINGE, FRINGE) for box in moving]
    specks = [box for box in changed if not any(map(Rect(*box).within, tiles))]
    small = all(is_speck(box, loan.drawn.shape) for box in specks)
    return small and len(specks) <= MOST_SPECKS and sum(Rect(*box).area for box in loan.unread(changed)) <= MOST_UNREAD


def inherit(loan: Loan, read: Sequence[Line], moving: Sequence[Box]) -> tuple[Region, ...] | None:
    """Return the regions of the borrowed lines and of those that were ``read``. None if one of those is new."""
    (deck, number), size = loan.leaf, loan.drawn.shape[::-1]
    regions, lines = deck.regions(number) if deck.regions else (), list(loan.lines.items())
    for line in read:
        shares = {at: Rect(*line.box).share_in(Rect(*box).grown(0, ROOM / 2)) for at, box in loan.doubted.items()}
        if sum(shares.values()) < IN_PLACE:
            return None
        lines.append((max(shares, key=shares.__getitem__), line))
    if lines and not regions:
        return None
    members: list[list[tuple[Line, Rect]]] = [[] for _ in regions]
    for at, line in lines:
        members[_owner(deck.lines[number][at], regions)].append((line, _in_pixels(line.box, size)))
    kept = {}
    for at, region in enumerate(regions):
        box, text = in_frame(placed(loan.pose, region.box)), transcribe(region.kind, members[at])
        in_view = Rect(*box).area > 0 and not any(Rect(*box).mostly_in(Rect(*cover)) for cover in moving)
        if text or (in_view and (region.kind is Kind.FIGURE or not region.text)):
            kept[at] = replace(region, box=box, text=text)
    places: dict[int | None, int] = {at: place for place, at in enumerate(kept)}
    people = (Region(Kind.PRESENTER, in_frame(box), "", 0.0) for box in moving)
    return (*(replace(region, caption=places.get(region.caption)) for region in kept.values()), *people)


def label_map(regions: Sequence[Region], shape: tuple[int, ...]) -> Pixels:
    """Paint the regions' kinds on cells, as the CRF gives them for a page that the detector has seen."""
    rows, columns = (max(round(side / min(shape[:2]) * SHORT_SIDE / CELL), 1) for side in shape[:2])
    cells = np.full((rows, columns), BACKGROUND, np.uint8)
    for region in sorted(regions, key=lambda region: -Rect(*region.box).area):
        x0, y0, x1, y1 = pixel_box(region.box, cells.shape)
        cells[y0:y1, x0:x1] = KINDS.index(region.kind)
    return cells


def _owner(line: Line, regions: Sequence[Region]) -> int:
    """Return the place of the smallest region that has a line's words and holds its box."""
    rect, words = Rect(*line.box), "".join(line.text.split())
    rects = [Rect(*region.box) for region in regions]

    def claim(at: int) -> tuple[bool, float, float]:
        return words in "".join(regions[at].text.split()), round(rect.share_in(rects[at]), 1), -rects[at].area

    return max([at for at, around in enumerate(rects) if rect.gap(around) < 0] or range(len(rects)), key=claim)


def _in_pixels(box: Box, size: tuple[int, ...]) -> Rect:
    return Rect(*(side * length for side, length in zip(box, size * 2, strict=True)))
