"""Reads a frame that shows a deck's page and nothing else, with no run of the detector.

The page's lines say where to read what was not confirmed, and its regions give the frame's their kinds and boxes.
A region's text is written anew from the frame's own lines, so it never holds a word that was not shown.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from pipeline_lib.models.classes import BACKGROUND, CELL, KINDS, SHORT_SIDE
from pipeline_lib.raster import Pixels, pixel_box
from pipeline_lib.records import Box, Kind, Line, Region
from pipeline_lib.regions.geometry import Rect
from pipeline_lib.regions.transcript import transcribe
from pipeline_lib.regions.wording import type_size
from pipeline_lib.summary.alignment.loans import Loan, in_frame
from pipeline_lib.summary.alignment.poses import placed

ReadBoxes = Callable[[Sequence[Box]], Sequence[Line | None]]

POINTER, POINTERS = 0.075, 2  # a pointer with its margin takes this share of the frame's height at most; so many may be
ONE_ROW = 1.7  # ems of a line that the recogniser can read in one piece


def inherit(
    loan: Loan, changed: Sequence[Box], moving: Sequence[Box], read: ReadBoxes
) -> tuple[tuple[Line, ...], tuple[Region, ...]] | None:
    """Return the frame's lines and regions, or None if more than a pointer and some words differ from the page."""
    (deck, number), size = loan.leaf, loan.drawn.shape[::-1]
    specks = [_in_pixels(box, size) for box in changed]
    if deck.regions is None or loan.pose[2, :2].any() or len(specks) > POINTERS:
        return None
    if any(max(speck.width, speck.height) > POINTER * size[1] for speck in specks):
        return None
    theirs = deck.lines[number]
    for at, box in loan.doubted.items():
        rect = _in_pixels(box, size)
        if rect.height > ONE_ROW * type_size(theirs[at].text, rect.width, rect.height):
            return None
    if any(read(changed)):  # no pointer, but a character that was added
        return None
    doubted = {at: part for at, box in loan.doubted.items() if (part := _uncovered(box, moving))}
    found = {at: line for at, line in zip(doubted, read(list(doubted.values())), strict=True) if line}
    lines = dict(sorted((loan.lines | found).items()))
    regions = _regions(loan, deck.regions(number), lines, moving)
    return None if regions is None else (tuple(lines.values()), regions)


def label_map(regions: Sequence[Region], shape: tuple[int, ...]) -> Pixels:
    """Paint the regions' kinds on cells, as the CRF gives them for a page that the detector has seen."""
    rows, columns = (max(round(side / min(shape[:2]) * SHORT_SIDE / CELL), 1) for side in shape[:2])
    cells = np.full((rows, columns), BACKGROUND, np.uint8)
    for region in sorted(regions, key=lambda region: -Rect(*region.box).area):
        x0, y0, x1, y1 = pixel_box(region.box, cells.shape)
        cells[y0:y1, x0:x1] = KINDS.index(region.kind)
    return cells


def _regions(
    loan: Loan, regions: Sequence[Region], lines: dict[int, Line], moving: Sequence[Box]
) -> tuple[Region, ...] | None:
    if lines and not regions:
        return None
    theirs, size = loan.leaf[0].lines[loan.leaf[1]], loan.drawn.shape[::-1]
    members: list[list[tuple[Line, Rect]]] = [[] for _ in regions]
    for at, line in lines.items():
        members[_owner(theirs[at], regions)].append((line, _in_pixels(line.box, size)))
    kept = {}
    for at, region in enumerate(regions):
        box, text = in_frame(placed(loan.pose, region.box)), transcribe(region.kind, members[at])
        in_view = Rect(*box).area > 0 and not any(Rect(*box).mostly_in(Rect(*cover)) for cover in moving)
        if text or (in_view and (region.kind is Kind.FIGURE or not region.text)):
            kept[at] = replace(region, box=box, text=text)
    places: dict[int | None, int] = {at: place for place, at in enumerate(kept)}
    people = (Region(Kind.PRESENTER, in_frame(box), "", 0.0) for box in moving)
    return (*(replace(region, caption=places.get(region.caption)) for region in kept.values()), *people)


def _owner(line: Line, regions: Sequence[Region]) -> int:
    """Return the place of the smallest region that has a line's words and holds its box."""
    rect, words = Rect(*line.box), "".join(line.text.split())

    def claim(at: int) -> tuple[bool, bool, float, float]:
        around = Rect(*regions[at].box)
        spelt = words in "".join(regions[at].text.split())
        return rect.gap(around) < 0, spelt, round(rect.share_in(around), 1), -around.area

    return max(range(len(regions)), key=claim)


def _uncovered(box: Box, moving: Sequence[Box]) -> Box | None:
    """Return the longer end of a line that a webcam tile or a presenter leaves in view."""
    x0, y0, x1, y1 = box
    for left, top, right, bottom in moving:
        if top < (y0 + y1) / 2 < bottom and left < x1 and x0 < right:
            x0, x1 = (x0, left) if left - x0 > x1 - right else (right, x1)
    return (x0, y0, x1, y1) if x1 > x0 else None


def _in_pixels(box: Box, size: tuple[int, ...]) -> Rect:
    return Rect(*(side * length for side, length in zip(box, size * 2, strict=True)))
