"""Places figures on a slide, alone or in groups, with their captions and credits."""

from collections.abc import Callable
from itertools import accumulate, pairwise

from pipeline_lib.records import Kind
from pipeline_lib.regions.geometry import Rect
from pipeline_lib.training.samples import Label
from pipeline_lib.training.synthetic import prose, words
from pipeline_lib.training.synthetic.diagrams import diagram
from pipeline_lib.training.synthetic.outlines import cells, outline
from pipeline_lib.training.synthetic.pictures import clip_art, photo, photograph, screenshot
from pipeline_lib.training.synthetic.plots import panels, plot
from pipeline_lib.training.synthetic.schemes import scheme
from pipeline_lib.training.synthetic.sheet import Sheet
from pipeline_lib.training.synthetic.spreads import annotated_plot, atlas, matrices, sprawl
from pipeline_lib.training.synthetic.theme import BLACK, WHITE, accents

Painter = Callable[[Sheet, Rect], None]
MIN_FIGURE_SIDE = 85
# How often each sort is drawn, how often a PDF holds it as a raster image, and how much wider than tall it may be.
_SORTS: dict[Painter, tuple[float, float, float]] = {
    diagram: (17, 0.35, 4.5),
    sprawl: (17, 0.25, 4.5),
    scheme: (11, 0.4, 3.5),
    plot: (12, 0.55, 2.2),
    annotated_plot: (10, 0.6, 2.4),
    panels: (5, 0.6, 3.5),
    matrices: (3, 0.5, 3.5),
    atlas: (4, 1.0, 2.2),
    photo: (12, 1.0, 2.2),
    screenshot: (8, 1.0, 2.2),
    clip_art: (3, 0.8, 1.3),
}
_OPAQUE = (photo, screenshot, atlas)
_LIGHT = 130
"""The grey level above which white type cannot be read."""


def figure(sheet: Sheet, area: Rect) -> float:
    """Draw a figure that about fills the area, and return where it or its caption ends."""
    rng, theme = sheet.rng, sheet.theme
    if min(area.width, area.height) < MIN_FIGURE_SIDE:
        return area.y0
    draw = rng.choices(list(_SORTS), [weight for weight, _, _ in _SORTS.values()])[0]
    captioned = rng.random() < 0.28 and area.height > MIN_FIGURE_SIDE + 2 * theme.size
    room = area.height - 1.7 * theme.size * captioned
    height = max(min(room, area.width * rng.uniform(0.7, 1.5)) * rng.triangular(0.8, 1, 1), MIN_FIGURE_SIDE)
    widest = height * _SORTS[draw][2] * rng.uniform(0.65, 1)
    width = max(min(area.width * rng.triangular(0.8, 1, 1), widest), MIN_FIGURE_SIDE)
    x = area.x0 + (area.width - width) * rng.choice([0.5, 0.5, rng.random()])
    y = area.y0 + (room - height) * rng.random() / 2
    box = Rect(x, y, x + width, y + height)
    _paint(sheet, box, draw)
    if not captioned:
        return box.y1 + theme.size * rng.uniform(0.15, 0.5)
    under = Rect(box.x0, box.y1 + theme.size * rng.uniform(0.2, 0.6), box.x1, area.y1)
    return rng.choice([prose.caption, prose.caption, prose.credit, _small_print])(sheet, under)


def figure_row(sheet: Sheet, area: Rect) -> float:
    """Draw two or three figures that each stand alone, side by side."""
    columns = cells(area, sheet.rng.choice([2, 2, 3]), 1)
    return max(figure(sheet, column.part(0.03, 0, 0.97, 1)) for column in columns)


def gallery(sheet: Sheet, area: Rect) -> float:
    """Draw separate pictures that touch or nearly touch, perhaps each with a caption or a credit."""
    rng, end = sheet.rng, area.y0
    count = min(rng.randint(2, 4), max(round(area.width / max(area.height, 1) * 1.3), 1 + (area.height < 260)))
    edges = list(accumulate((rng.uniform(0.7, 1.3) for _ in range(count)), initial=0.0))
    between, ragged = rng.choice([0, 2, 4, 8, 14]), rng.random() < 0.5
    note = rng.choice([None, prose.caption, _small_print])
    for left, right in pairwise(edges):
        column = area.part(left / edges[-1], 0, right / edges[-1], 1)
        stacked = column.height > 260 and (count == 1 or rng.random() < 0.35)
        for cell in cells(column, 1, 1 + stacked):
            cell = cell.grown(-between)
            height = min(cell.height - (max(1.5 * sheet.theme.size, 28) if note else 0), cell.width * 1.4)
            box = cell._replace(y1=cell.y0 + height)
            box = box.part(0, rng.uniform(0, 0.15), 1, rng.uniform(0.8, 1)) if ragged else box
            if min(box.width, box.height) >= MIN_FIGURE_SIDE:
                _paint(sheet, box, rng.choice([photo] * 6 + [atlas, screenshot, plot]))
                end = max(end, note(sheet, cell.grown(-2).below(box.y1 + 4)) if note else box.y1 + 4)
    return end


def full_page_figure(sheet: Sheet) -> None:
    """Fill the page with one figure and nothing else."""
    rng = sheet.rng
    draw = rng.choice([*_OPAQUE, screenshot, annotated_plot, panels, diagram, sprawl])
    _paint(sheet, sheet.page.grown(-rng.choice([0, 0, 25] if draw in _OPAQUE else [15, 40])), draw)


def full_bleed(sheet: Sheet) -> None:
    """Fill the page with a photograph under a title, a credit or both. The figure is what they leave of it."""
    rng, theme, page = sheet.rng, sheet.theme, sheet.page
    size, titled = page.height * rng.uniform(0.05, 0.085), rng.random() < 0.65
    head, foot = page._replace(y1=1.7 * size * titled), page.below(page.y1 - 20 * (not titled or rng.random() < 0.5))
    sheet.pixels[:] = photograph(sheet, int(page.width), int(page.height))
    sheet.pictures.append(page)
    sheet.labels.append(Label(Kind.FIGURE, Rect(0, head.y1, page.x1, foot.y0)))
    for part in (sheet.pixels[strip.slices] for strip in (head, foot) if strip.height):
        part //= rng.choice([2, 4] if part.mean() > _LIGHT else [1, 1, 2])
    heading = prose.plain(words.phrase(rng, theme.language, 1, 6), theme.heading.bold, WHITE)
    with sheet.text_region(Kind.TITLE):
        prose.set_text(sheet, heading, head.part(0.04, 0.15, 0.96, 1), size, rng.choice([0, 0.5]))
    source = prose.plain(words.credit(rng), theme.prose.regular, WHITE)
    prose.text_block(sheet, source, foot.part(0.02, 0.1, 0.98, 1), rng.uniform(9, 13), rng.choice([0, 1]), False)


def _paint(sheet: Sheet, box: Rect, draw: Painter) -> None:
    """Draw one labelled figure, in a font of its own and perhaps on the white ground of a pasted image."""
    rng, theme = sheet.rng, sheet.theme
    raster = rng.random() < _SORTS[draw][1]
    family = theme.prose if theme.language == "zh" or rng.random() < 0.5 else rng.choice(sheet.assets.fonts.prose)
    with sheet.drawn_region(Kind.FIGURE, box, raster=raster), sheet.styled(prose=family):
        if draw not in _OPAQUE and raster and theme.ground != WHITE and rng.random() < 0.6:
            sheet.shape(outline(box), WHITE)
            with sheet.styled(ground=WHITE, ink=BLACK, accents=accents(rng, dark=False)):
                draw(sheet, box.grown(-5))
        else:
            draw(sheet, box)


def _small_print(sheet: Sheet, area: Rect) -> float:
    """Write a picture's source and licence in a few tiny lines."""
    rng, theme = sheet.rng, sheet.theme
    text = f"© {words.name(rng)}. {words.phrase(rng, 'en', 3, 14)}. {words.link(rng)}"
    with sheet.styled(leading=1.1):
        spans = prose.plain(text, theme.prose.regular, theme.ink)
        return prose.text_block(sheet, spans, area, rng.uniform(8, 11), rng.choice([0, 0, 0.5]), False)
