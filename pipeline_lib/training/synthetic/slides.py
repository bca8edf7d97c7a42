"""Arranges blocks into slides, covers and the pages of papers."""

from collections.abc import Callable, Mapping
from functools import partial

import cv2

from pipeline_lib.records import Kind
from pipeline_lib.training.synthetic import prose, templates, words
from pipeline_lib.training.synthetic.additions import add_extras
from pipeline_lib.training.synthetic.figures import figure, figure_row
from pipeline_lib.training.synthetic.formulas import formula
from pipeline_lib.training.synthetic.geometry import Rect, cells, outline
from pipeline_lib.training.synthetic.listings import listing
from pipeline_lib.training.synthetic.pictures import photograph
from pipeline_lib.training.synthetic.sheet import Sheet
from pipeline_lib.training.synthetic.tables import table
from pipeline_lib.training.synthetic.theme import contrast, mix

Block = Callable[[Sheet, Rect], float]
"""Draws from the top of an area, and returns the height at which it ends: the top itself if it does not fit."""
Recipe = Mapping[Block, float]
UNTITLED_SHARE = 0.12

_one_item = partial(prose.bullet_list, most=1)
_LISTS: Recipe = {prose.bullet_list: 10, prose.paragraph: 2.5, prose.panel: 1, prose.credit: 0.3}
_PARAGRAPHS: Recipe = {prose.paragraph: 6, _one_item: 2, prose.panel: 2, prose.subheading: 1, formula: 1}
_MATHS: Recipe = {formula: 9, prose.lead_in: 3, prose.paragraph: 2, _one_item: 3, prose.panel: 0.7}
_CODE: Recipe = {listing: 8, prose.lead_in: 2, _one_item: 2, prose.paragraph: 1}
_TABLES: Recipe = {table: 9, prose.lead_in: 1.5, _one_item: 2, prose.caption: 0.7}
_PAPER: Recipe = {prose.paragraph: 10, formula: 4, prose.subheading: 1.5, _one_item: 1, table: 0.8, listing: 0.8}


def slide(sheet: Sheet, keep: Callable[[Rect], Rect]) -> None:
    """Draw a slide. ``keep`` narrows the body's area, to leave room for a presenter."""
    rng, area = sheet.rng, templates.template(sheet)
    titled = rng.random() > UNTITLED_SHARE
    area = keep(templates.title(sheet, area) if titled else area.part(0, rng.uniform(0, 0.12), 1, 1))
    if rng.random() < 0.13:
        area, foot = area._replace(y1=area.y1 - 1.3 * sheet.theme.size), area.below(area.y1 - sheet.theme.size)
        prose.credit(sheet, foot)
    layouts = {_single: 32, _two_columns: 31, _stacked: 16, _exhibit: 10, _three_columns: 3, _scattered: 6}
    rng.choices(list(layouts), list(layouts.values()))[0](sheet, area)
    add_extras(sheet, area)


def cover(sheet: Sheet) -> None:
    """Draw the first slide of a talk or of a section."""
    rng, theme = sheet.rng, sheet.theme
    if rng.random() < 0.15:
        height, width = sheet.pixels.shape[:2]
        sheet.pixels[:] = cv2.addWeighted(photograph(sheet, width, height), 0.42, sheet.pixels, 0.58, 0)
    area = templates.template(sheet)
    if rng.random() < 0.25:
        figure(sheet, area.part(0.6, 0.15, 1, 0.9))
        area = area.part(0, 0, 0.56, 1)
    align, size = rng.choice([0, 0.5, 0.5]), min(sheet.page.height * rng.uniform(0.05, 0.115), area.width / 9)
    place, shade = area.part(0.03, rng.uniform(0.1, 0.42), 0.97, 1), rng.choice([theme.ink, theme.accents[0]])
    text, font = words.phrase(rng, theme.language, 1, 7), rng.choice([theme.heading.bold, theme.heading.regular])
    count = min(len(prose.wrap(prose.plain(text, font, shade), place.width, size)), 3)
    heading = place._replace(y1=place.y0 + size * (1.15 * count + 0.02))
    if rng.random() < 0.3:
        sheet.shape(outline(heading.grown(0.3 * size), rng.choice([0, 10])), theme.accents[0])
        shade = contrast(theme.accents[0])
    with sheet.styled(leading=1.15), sheet.text_region(Kind.TITLE):
        prose.set_text(sheet, prose.plain(text, font, shade), heading, size, align)
    y = heading.y1 + size * rng.uniform(0.4, 1)
    details = [words.phrase(rng, theme.language, 2, 8), words.name(rng), words.running_text(rng, "en"), words.date(rng)]
    for index in sorted(rng.sample(range(4), rng.choice([0, 1, 2, 3, 4]))):
        spans = prose.plain(details[index], theme.prose.regular, mix(theme.ink, theme.ground, rng.choice([0, 0.3])))
        y = prose.text_block(
            sheet, spans, place.below(y), size * rng.uniform(0.35, 0.62), align, False if index else None
        )
        y += size * rng.uniform(0.35, 0.8)
    spot = area.part(0.4, 0.86, 0.62, 0.98)
    if rng.random() < 0.35 and sheet.is_free(spot) and spot.width > spot.height:
        templates.logo(sheet, spot)


def paper(sheet: Sheet) -> None:
    """Draw a dense page of notes or of an article."""
    rng = sheet.rng
    with sheet.styled(size=rng.uniform(10, 15), leading=rng.uniform(1.15, 1.3), spacing=0.3):
        area = templates.template(sheet)
        area = templates.title(sheet, area) if rng.random() < 0.5 else area
        count = rng.choice([1, 1, 2])
        for column in cells(area, count, 1):
            _flow(sheet, column.part(0.03, 0, 0.97, 1), {**_PAPER, _inset_figure: 1.3}, 16)


def _flow(sheet: Sheet, area: Rect, recipe: Recipe, most: int) -> float:
    """Stack blocks down a column. Two formulas or listings never touch, since they would be one region."""
    y, previous = area.y0, None
    for _ in range(most):
        blocks = [block for block in recipe if block is not previous or block in (prose.paragraph, _one_item)]
        block = sheet.rng.choices(blocks, [recipe[block] for block in blocks])[0]
        if area.y1 - y > sheet.theme.size and (end := block(sheet, area.below(y))) > y:
            y, previous = end + sheet.theme.size * (0.1 + 0.6 * sheet.theme.spacing), block
    return y


def _column(sheet: Sheet, area: Rect) -> float:
    weights = [22, 14, 48, 8, 8] if sheet.theme.tex else [46, 12, 14, 16, 12]
    recipe = sheet.rng.choices([_LISTS, _PARAGRAPHS, _MATHS, _CODE, _TABLES], weights)[0]
    return _flow(sheet, area, recipe, sheet.rng.randint(2, 9 if recipe is _MATHS else 5))


def _inset_figure(sheet: Sheet, area: Rect) -> float:
    return figure(sheet, area._replace(y1=min(area.y1, area.y0 + sheet.rng.uniform(130, 260))))


def _single(sheet: Sheet, area: Rect) -> None:
    if sheet.rng.random() < (0.5 if sheet.theme.tex else 0.12):
        area = area.part(0.02, sheet.rng.uniform(0, 0.25), 1, 1)
    rest = area.below(_column(sheet, area))
    if sheet.rng.random() < 0.55:
        sheet.rng.choice([figure, figure_row, prose.bullet_list, prose.bullet_list, prose.paragraph])(sheet, rest)


def _two_columns(sheet: Sheet, area: Rect) -> None:
    rng = sheet.rng
    split, gutter = rng.uniform(0.38, 0.64), max(rng.uniform(0.012, 0.035), 0.7 * sheet.theme.size / area.width)
    if rng.random() < 0.2:
        area = area.below(prose.paragraph(sheet, area.part(0, 0, 1, 0.25)) + 0.4 * sheet.theme.size)
    columns = [area.part(0, 0, split - gutter, 1), area.part(split + gutter, 0, 1, 1)]
    words_side, other = columns if rng.random() < 0.75 else columns[::-1]
    _single(sheet, words_side)
    if rng.random() < 0.14:
        for cell in cells(other, 1, 2):
            figure(sheet, cell.part(0, 0, 1, 0.94))
    else:
        rng.choices([figure, _column, listing, table], [56, 26, 9, 9])[0](sheet, other)


def _three_columns(sheet: Sheet, area: Rect) -> None:
    rng = sheet.rng
    blocks: list[Block] = [
        rng.choice([prose.subheading, _inset_figure]),
        rng.choice([prose.bullet_list, prose.paragraph, prose.panel]),
    ]
    with sheet.styled(size=min(sheet.theme.size, area.width / 42)):
        for cell in cells(area, 3, 1):
            column = cell.part(0.05, 0, 0.95, 1)
            for block in blocks:
                column = column.below(block(sheet, column) + 0.5 * sheet.theme.size)


def _stacked(sheet: Sheet, area: Rect) -> None:
    rng = sheet.rng
    exhibit: Block = rng.choices([figure, figure_row, table, listing], [50, 22, 16, 12])[0]
    if rng.random() < 0.72:
        exhibit(sheet, area.below(_column(sheet, area.part(0, 0, 1, rng.uniform(0.15, 0.5))) + 6))
    else:
        _column(sheet, area.below(exhibit(sheet, area.part(0, 0, 1, rng.uniform(0.45, 0.75))) + 6))


def _exhibit(sheet: Sheet, area: Rect) -> None:
    sheet.rng.choices([figure, figure_row, table, listing], [58, 16, 14, 12])[0](sheet, area)


def _scattered(sheet: Sheet, area: Rect) -> None:
    rng = sheet.rng
    blocks: list[Block] = [figure, figure, formula, prose.panel, prose.paragraph, prose.bullet_list, listing, table]
    for cell in cells(area, rng.choice([2, 2, 3]), 2):
        with sheet.styled(size=min(sheet.theme.size * rng.uniform(0.75, 1.1), cell.width / 12)):
            rng.choice(blocks)(sheet, cell.part(rng.uniform(0.03, 0.12), rng.uniform(0, 0.2), 0.95, 0.95))
