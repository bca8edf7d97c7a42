"""Figures whose parts could be mistaken for other regions: joined pictures, grids, chevrons, sets and sequences."""

from itertools import pairwise

from pipeline_lib.records import Face
from pipeline_lib.regions.geometry import Rect
from pipeline_lib.training.synthetic import words
from pipeline_lib.training.synthetic.diagrams import arrow
from pipeline_lib.training.synthetic.mathematics import Mathematician
from pipeline_lib.training.synthetic.outlines import around, cells, ellipse, outline
from pipeline_lib.training.synthetic.pictures import clip_art, photo
from pipeline_lib.training.synthetic.plots import plot
from pipeline_lib.training.synthetic.sheet import Sheet
from pipeline_lib.training.synthetic.theme import Colour, contrast, mix

_BLOCK_ARROW = ((0, 0.3), (0.55, 0.3), (0.55, 0), (1, 0.5), (0.55, 1), (0.55, 0.7), (0, 0.7))
_CHEVRON = ((0, 0), (0.85, 0), (1, 0.5), (0.85, 1), (0, 1), (0.12, 0.5))
_SLAB = (
    ((0, 0.2), (0.6, 0.2), (0.6, 1), (0, 1)),
    ((0, 0.2), (0.4, 0), (1, 0), (0.6, 0.2)),
    ((0.6, 0.2), (1, 0), (1, 0.8), (0.6, 1)),
)


def scheme(sheet: Sheet, area: Rect) -> None:
    """Fill the area with one of these figures."""
    size = max(min(sheet.theme.size * sheet.rng.uniform(0.55, 0.9), area.height / 9, area.width / 14), 8)
    kinds = [
        _joined_pictures,
        _joined_pictures,
        _cards,
        _cards,
        _chevrons,
        _sets,
        _sequence,
        _slabs,
        _grid,
        _marked_photo,
    ]
    sheet.rng.choice(kinds)(sheet, area, size)


def block_arrow(sheet: Sheet, box: Rect, shade: Colour) -> None:
    sheet.shape([box.at(*corner) for corner in _BLOCK_ARROW], shade)


def _name(sheet: Sheet, box: Rect, size: float, shade: Colour | None = None, most: int = 2) -> None:
    sheet.tag(words.phrase(sheet.rng, sheet.theme.language, 1, most), box.centre, size, shade, room=box.width * 0.9)


def _steps(sheet: Sheet, area: Rect) -> list[Rect]:
    """Return places side by side, with arrows drawn between them."""
    count = min(max(round(area.width / area.height * 1.2), 2), 4)
    places = [cell.part(0.11, 0, 0.89, 1) for cell in cells(area, count, 1)]
    bold, shade = sheet.rng.random() < 0.5, sheet.rng.choice([sheet.theme.ink, *sheet.theme.accents])
    for left, right in pairwise(places):
        between = Rect(left.x1 + 3, area.centre[1] - 12, right.x0 - 3, area.centre[1] + 12)
        if bold:
            block_arrow(sheet, between, shade)
        else:
            arrow(sheet, between.at(0, 0.5), between.at(1, 0.5), shade, 2)
    return places


def _joined_pictures(sheet: Sheet, area: Rect, size: float) -> None:
    for place in _steps(sheet, area):
        box = around(place.centre, place.width, min(place.width * 1.1, place.height - 3.5 * size))
        sheet.rng.choice([photo, clip_art, plot if min(box.width, box.height) > 90 else clip_art])(sheet, box)
        _name(sheet, Rect(box.x0, box.y1, box.x1, box.y1 + 2 * size), size)


def _cards(sheet: Sheet, area: Rect, size: float) -> None:
    rng, theme = sheet.rng, sheet.theme
    paleness, mathematical = rng.choice([0.8, 0.9, 1]), rng.random() < 0.25
    for place in _steps(sheet, area):
        accent, count = rng.choice(theme.accents), min(rng.randint(3, 7), int(place.height / size / 1.6))
        box = around(place.centre, place.width, count * 1.6 * size)
        head, *rows = cells(box, 1, count)
        sheet.shape(outline(box), mix(accent, theme.ground, paleness), accent)
        sheet.shape(outline(head), accent)
        _name(sheet, head, size, contrast(accent), 1)
        for place in rows:
            if mathematical:
                run = Mathematician(rng, theme.maths).inline()
                sheet.tag(run, place.centre, size, room=place.width * 0.9, face=Face.MATH)
            else:
                _name(sheet, place, size * 0.9, most=1 + (place.width > 10 * size))


def _chevrons(sheet: Sheet, area: Rect, size: float) -> None:
    strip = around(area.centre, area.width, min(area.height, 8 * size))
    for cell in cells(strip, min(max(int(area.width / size / 7), 2), 5), 1):
        shade, upper = sheet.rng.choice(sheet.theme.accents[:2]), cell.part(0, 0, 1, 0.5)
        sheet.shape([upper.at(*corner) for corner in _CHEVRON], shade)
        _name(sheet, upper.part(0.12, 0, 0.95, 1), size, contrast(shade), 1)
        for place in cells(cell.part(0, 0.55, 1, 1), 1, 3)[: sheet.rng.randint(0, 3)]:
            _name(sheet, place, size * 0.8)


def _sets(sheet: Sheet, area: Rect, size: float) -> None:
    rng, theme = sheet.rng, sheet.theme
    nested = [area.part(0.12 * i, 0.27 * i, 1 - 0.12 * i, 1) for i in range(3)]
    ovals = rng.choice([nested, [area.part(0, 0.1, 0.62, 0.9), area.part(0.38, 0.1, 1, 0.9)]])
    for oval, accent in zip(ovals, theme.accents, strict=False):
        sheet.shape(ellipse(oval, 48), mix(accent, theme.ground, 0.75))
    for oval in ovals:
        sheet.shape(ellipse(oval, 48), None, theme.ink)
        _name(sheet, oval.part(0.25, 0.08, 0.75, 0.25), size)


def _sequence(sheet: Sheet, area: Rect, size: float) -> None:
    rng, theme = sheet.rng, sheet.theme
    lanes = cells(area, min(max(int(area.width / size / 9), 2), 4), 1)
    for lane in lanes:
        head = around((lane.centre[0], lane.y0 + size), lane.width * 0.7, 2 * size)
        sheet.stroke([head.at(0.5, 1), lane.at(0.5, 1)], mix(theme.ink, theme.ground, 0.4))
        sheet.shape(outline(head), mix(theme.accents[0], theme.ground, 0.75), theme.ink)
        _name(sheet, head, size, most=1)
    for step in cells(area.below(area.y0 + 3 * size), 1, max(int(area.height / size / 3.5), 1)):
        ends = [(lane.centre[0], step.centre[1] + 0.5 * size) for lane in rng.choice(list(pairwise(lanes)))]
        rng.shuffle(ends)
        arrow(sheet, ends[0], ends[1], theme.ink)
        _name(sheet, around(((ends[0][0] + ends[1][0]) / 2, ends[0][1] - 0.8 * size), lanes[0].width, size), size * 0.9)


def _slabs(sheet: Sheet, area: Rect, size: float) -> None:
    rng, theme = sheet.rng, sheet.theme
    for cell in cells(area, min(max(int(area.width / size / 5), 2), 8), 1):
        box = around(cell.at(0.5, 0.45), cell.width * rng.uniform(0.5, 0.9), cell.height * rng.uniform(0.25, 0.8))
        accent = rng.choice(theme.accents[:3])
        for side, paleness in zip(_SLAB, (0.5, 0.75, 0.25), strict=True):
            sheet.shape([box.at(*corner) for corner in side], mix(accent, theme.ground, paleness), theme.ink)
        _name(sheet, cell.below(cell.y1 - size), size, most=1)


def _grid(sheet: Sheet, area: Rect, size: float) -> None:
    rng, theme = sheet.rng, sheet.theme
    side, count = min(area.width, area.height), rng.randint(3, 8)
    for cell in cells(around(area.centre, side, side), count, count):
        chance = rng.random()
        sheet.shape(
            outline(cell), mix(theme.accents[chance < 0.1], theme.ground, 0.2 if chance < 0.3 else 0.9), theme.ink
        )
        if chance > 0.88:
            clip_art(sheet, cell.grown(-2))
        elif chance > 0.7:
            sheet.tag(rng.choice("SGAB0123"), cell.centre, min(size, cell.height * 0.7))


def _marked_photo(sheet: Sheet, area: Rect, size: float) -> None:
    rng = sheet.rng
    photo(sheet, area)
    for cell in rng.sample(cells(area, 2, 2), rng.randint(1, 3)):
        box, shade = (
            cell.part(rng.uniform(0.05, 0.3), rng.uniform(0.05, 0.3), 0.95, 0.9),
            rng.choice(sheet.theme.accents),
        )
        flag = box._replace(x1=min(box.x1, box.x0 + 7 * size), y1=box.y0 + 1.4 * size)
        sheet.shape(outline(box), None, shade, 2)
        sheet.shape(outline(flag), shade)
        _name(sheet, flag, size, contrast(shade), 1)
