"""Arranges blocks into slides and the pages of papers."""

from collections.abc import Callable, Mapping
from functools import partial

from pipeline_lib.regions.geometry import Rect
from pipeline_lib.training.synthetic import passages, prose, templates
from pipeline_lib.training.synthetic.additions import add_extras
from pipeline_lib.training.synthetic.figures import figure, figure_row, gallery
from pipeline_lib.training.synthetic.formulas import display
from pipeline_lib.training.synthetic.headings import title
from pipeline_lib.training.synthetic.listings import listing
from pipeline_lib.training.synthetic.outlines import cells
from pipeline_lib.training.synthetic.programs import algorithm, algorithm_pair
from pipeline_lib.training.synthetic.sheet import Sheet
from pipeline_lib.training.synthetic.tables import table

Block = Callable[[Sheet, Rect], float]
"""Draws from the top of an area, and returns the height at which it ends: the top itself if it does not fit."""
Recipe = Mapping[Block, float]
UNTITLED_SHARE, TAKE_AWAY_SHARE = 0.1, 0.06

_one_item = partial(prose.bullet_list, most=1)
_LISTS: Recipe = {
    prose.bullet_list: 10,
    passages.headed_lists: 6,
    prose.paragraph: 1.5,
    prose.panel: 0.7,
    prose.credit: 0.3,
}
_PARAGRAPHS: Recipe = {
    prose.paragraph: 5,
    passages.bare_lines: 6,
    passages.keyword_paragraphs: 4,
    passages.quote: 0.8,
    passages.references: 1,
    _one_item: 2,
    prose.panel: 2,
    prose.subheading: 1,
    display: 1,
}
_MATHS: Recipe = {
    display: 9,
    prose.lead_in: 3,
    prose.paragraph: 2,
    _one_item: 4,
    passages.keyword_paragraphs: 0.8,
    prose.panel: 0.7,
}
_CODE: Recipe = {listing: 7, algorithm: 1.5, prose.lead_in: 2, _one_item: 2, prose.paragraph: 1}
_TABLES: Recipe = {table: 9, prose.lead_in: 1.5, _one_item: 2, prose.caption: 0.7}
_PAPER: Recipe = {prose.paragraph: 10, display: 4, prose.subheading: 1.5, _one_item: 1, table: 0.8, listing: 0.8}


def slide(sheet: Sheet, keep: Callable[[Rect], Rect]) -> None:
    """Draw a slide. ``keep`` narrows the body's area, to leave room for a presenter."""
    rng, area = sheet.rng, templates.template(sheet)
    titled = rng.random() > UNTITLED_SHARE
    area = keep(title(sheet, area) if titled else area.part(0, rng.uniform(0, 0.12), 1, 1))
    if rng.random() < 0.13:
        area, foot = area._replace(y1=area.y1 - 1.3 * sheet.theme.size), area.below(area.y1 - sheet.theme.size)
        prose.credit(sheet, foot)
    if rng.random() < TAKE_AWAY_SHARE:
        area = area._replace(y1=passages.take_away(sheet, area) - 0.4 * sheet.theme.size)
    layouts = {_single: 33, _two_columns: 24, _stacked: 18, _exhibit: 19, _three_columns: 2, _scattered: 4}
    layouts[_argument] = 32 if sheet.theme.tex else 5
    rng.choices(list(layouts), list(layouts.values()))[0](sheet, area)
    add_extras(sheet, area)


def paper(sheet: Sheet) -> None:
    """Draw a dense page of notes or of an article."""
    rng = sheet.rng
    with sheet.styled(size=rng.uniform(10, 15), leading=rng.uniform(1.15, 1.3), spacing=0.3):
        area = templates.template(sheet)
        area = title(sheet, area) if rng.random() < 0.5 else area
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
    weights = [24, 15, 49, 7, 5] if sheet.theme.tex else [52, 20, 12, 10, 6]
    recipe = sheet.rng.choices([_LISTS, _PARAGRAPHS, _MATHS, _CODE, _TABLES], weights)[0]
    return _flow(sheet, area, recipe, sheet.rng.randint(2, 9 if recipe is _MATHS else 5))


def _inset_figure(sheet: Sheet, area: Rect) -> float:
    return figure(sheet, area._replace(y1=min(area.y1, area.y0 + sheet.rng.uniform(130, 260))))


def _single(sheet: Sheet, area: Rect) -> None:
    if sheet.rng.random() < (0.5 if sheet.theme.tex else 0.12):
        area = area.part(0.02, sheet.rng.uniform(0, 0.25), 1, 1)
    rest = area.below(_column(sheet, area))
    if sheet.rng.random() < 0.55:
        sheet.rng.choice([figure, figure, figure_row, gallery, prose.bullet_list, prose.paragraph])(sheet, rest)


def _argument(sheet: Sheet, area: Rect) -> None:
    """Alternate text and formulas down the page."""
    rng = sheet.rng
    texts: list[Block] = [_one_item, _one_item, prose.lead_in, prose.paragraph]
    text = rng.choice(texts)
    with sheet.styled(size=min(sheet.theme.size, area.height / 17), inline_maths=rng.choice([0.05, 0.15, 0.3])):
        y, between = area.at(0, rng.choice([0, rng.uniform(0, 0.15)]))[1], sheet.theme.size * rng.uniform(0, 0.7)
        for block in [text, display] * rng.randint(2, 5):
            if (end := block(sheet, area.below(y))) == y:
                break
            y = end + between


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
        rng.choices([figure, gallery, _column, listing, algorithm, table], [54, 9, 21, 7, 2, 7])[0](sheet, other)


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
    exhibit: Block = rng.choices([figure, figure_row, gallery, table, listing, algorithm_pair], [50, 11, 13, 15, 8, 3])[
        0
    ]
    if rng.random() < 0.72:
        exhibit(sheet, area.below(_column(sheet, area.part(0, 0, 1, rng.uniform(0.1, 0.5))) + 6))
    else:
        _column(sheet, area.below(exhibit(sheet, area.part(0, 0, 1, rng.uniform(0.45, 0.75))) + 6))


def _exhibit(sheet: Sheet, area: Rect) -> None:
    sheet.rng.choices([figure, figure_row, gallery, table, listing, algorithm_pair], [53, 8, 15, 14, 6, 4])[0](
        sheet, area
    )


def _scattered(sheet: Sheet, area: Rect) -> None:
    rng = sheet.rng
    blocks: list[Block] = [figure, figure, display, prose.panel, prose.paragraph, prose.bullet_list, listing, table]
    for cell in cells(area, rng.choice([2, 2, 3]), 2):
        with sheet.styled(size=min(sheet.theme.size * rng.uniform(0.75, 1.1), cell.width / 12)):
            rng.choice(blocks)(sheet, cell.part(rng.uniform(0.03, 0.12), rng.uniform(0, 0.2), 0.95, 0.95))
