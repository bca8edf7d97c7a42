"""Places figures on a slide, with their captions and call-outs."""

from pipeline_lib.records import Kind
from pipeline_lib.training.synthetic import prose
from pipeline_lib.training.synthetic.diagrams import diagram
from pipeline_lib.training.synthetic.geometry import Rect, cells, outline
from pipeline_lib.training.synthetic.pictures import clip_art, photo, screenshot
from pipeline_lib.training.synthetic.plots import plot
from pipeline_lib.training.synthetic.schemes import scheme
from pipeline_lib.training.synthetic.sheet import Sheet
from pipeline_lib.training.synthetic.theme import BLACK, WHITE, accents

MIN_FIGURE_SIDE = 85
# How often each sort is drawn, how often a PDF holds it as a raster image, and how much wider than tall it may be.
_SORTS = {
    diagram: (29, 0.35, 4.5),
    scheme: (15, 0.4, 3.5),
    plot: (26, 0.55, 2.2),
    photo: (16, 1.0, 2.0),
    screenshot: (9, 1.0, 2.0),
    clip_art: (6, 0.8, 1.3),
}


def figure(sheet: Sheet, area: Rect) -> float:
    """Draw a figure that about fills the area, and return where it or its caption ends."""
    rng, theme = sheet.rng, sheet.theme
    if min(area.width, area.height) < MIN_FIGURE_SIDE:
        return area.y0
    draw = rng.choices(list(_SORTS), [weight for weight, _, _ in _SORTS.values()])[0]
    _, raster_share, widest = _SORTS[draw]
    captioned = rng.random() < 0.28 and area.height > MIN_FIGURE_SIDE + 2 * theme.size
    room = area.height - 2 * theme.size * captioned
    height = max(min(room, area.width * rng.uniform(0.65, 1.3)) * rng.uniform(0.8, 1), MIN_FIGURE_SIDE)
    width = max(min(area.width * rng.uniform(0.85, 1), height * widest * rng.uniform(0.65, 1)), MIN_FIGURE_SIDE)
    x, y = (
        area.x0 + (area.width - width) * rng.choice([0.5, rng.random()]),
        area.y0 + (room - height) * rng.random() / 2,
    )
    box, raster = Rect(x, y, x + width, y + height), rng.random() < raster_share
    with sheet.drawn_region(Kind.FIGURE, box, raster=raster):
        if draw in (plot, diagram, scheme) and raster and theme.ground != WHITE and rng.random() < 0.6:
            sheet.shape(outline(box), WHITE)
            with sheet.styled(ground=WHITE, ink=BLACK, accents=accents(rng, dark=False)):
                draw(sheet, box.grown(-5))
        else:
            with sheet.styled(
                prose=theme.prose
                if theme.language == "zh"
                else rng.choice([theme.prose, *rng.sample(sheet.assets.fonts.prose, 1)])
            ):
                draw(sheet, box)
    if not captioned:
        return box.y1 + 0.4 * theme.size
    under = Rect(box.x0, box.y1 + theme.size * rng.uniform(0.3, 0.7), box.x1, area.y1)
    return rng.choice([prose.caption, prose.caption, prose.credit])(sheet, under)


def figure_row(sheet: Sheet, area: Rect) -> float:
    """Draw two or three figures that each stand alone, side by side."""
    columns = cells(area, sheet.rng.choice([2, 2, 3]), 1)
    return max(figure(sheet, column.part(0.04, 0, 0.96, 1)) for column in columns)


def full_page_figure(sheet: Sheet) -> None:
    """Fill the page with one figure and nothing else."""
    rng = sheet.rng
    draw = rng.choice([photo, screenshot, plot, diagram])
    box = sheet.page.grown(-rng.choice([0, 0, 25] if draw in (photo, screenshot) else [15, 40]))
    with sheet.drawn_region(Kind.FIGURE, box, raster=rng.random() < _SORTS[draw][1]):
        draw(sheet, box)
