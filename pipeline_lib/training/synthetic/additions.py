"""What authors add to a slide that is already laid out: a picture in a corner, call-outs and highlights."""

from pipeline_lib.records import Kind
from pipeline_lib.regions.geometry import Rect
from pipeline_lib.training.synthetic import prose
from pipeline_lib.training.synthetic.diagrams import arrow
from pipeline_lib.training.synthetic.figures import figure
from pipeline_lib.training.synthetic.outlines import outline
from pipeline_lib.training.synthetic.schemes import block_arrow
from pipeline_lib.training.synthetic.sheet import Sheet

CORNER_FIGURE_SHARE, HIGHLIGHT_SHARE = 0.3, 0.1
_ATTEMPTS = 24


def add_extras(sheet: Sheet, area: Rect) -> None:
    """Perhaps add some of these to the free places of the body's area."""
    rng = sheet.rng
    if rng.random() < CORNER_FIGURE_SHARE:
        _corner_figure(sheet, area)
    for _ in range(rng.choice([0] * 10 + [1, 2])):
        _call_out(sheet, area)
    if sheet.lines and rng.random() < HIGHLIGHT_SHARE:
        _highlight(sheet)


def _corner_figure(sheet: Sheet, area: Rect) -> None:
    """Put a figure in the largest place found beside or below ragged text."""
    rng = sheet.rng
    for attempt in range(_ATTEMPTS):
        reach = 1 - 0.65 * attempt / _ATTEMPTS
        width, height = rng.uniform(0.35, 0.7) * reach, rng.uniform(0.5, 0.9) * reach
        x, y = (1 - width) * rng.choice([1, 1, rng.random()]), (1 - height) * rng.choice([1, rng.random()])
        spot = area.part(x, y, x + width, y + height)
        if sheet.is_free(spot.grown(0.6 * sheet.theme.size)):
            figure(sheet, spot)
            return


def _call_out(sheet: Sheet, area: Rect) -> None:
    """Put a remark in a free place, perhaps with an arrow that belongs to no region."""
    rng, theme = sheet.rng, sheet.theme
    for _ in range(_ATTEMPTS):
        x, y = rng.uniform(0.05, 0.74), rng.uniform(0, 0.8)
        spot = area.part(x, y, x + 0.26, y + 0.2)
        if not sheet.is_free(spot.grown(theme.size)):
            continue
        with sheet.styled(size=max(theme.size * 0.8, 10), ink=rng.choice(theme.accents), tex=False):
            end = rng.choice([prose.panel, prose.lead_in])(sheet, spot)
        reach = Rect(spot.x0 - theme.size * rng.uniform(1.2, 4), spot.y0, spot.x0 - 4, spot.y0 + theme.size)
        if end > spot.y0 and rng.random() < 0.6 and sheet.is_free(reach):
            sheet.panels.append(reach)
            if rng.random() < 0.3:
                block_arrow(sheet, reach, theme.accents[0])
            else:
                arrow(sheet, reach.at(1, 0.5), reach.at(0, rng.random()), theme.accents[0], 2)
        return


def _highlight(sheet: Sheet) -> None:
    """Frame a part of a line, or go over it with a yellow marker."""
    rng = sheet.rng
    part = Rect(*rng.choice(sheet.lines).box).part(rng.uniform(0, 0.4), 0, rng.uniform(0.6, 1), 1).grown(2)
    if any(label.kind == Kind.FURNITURE and part.meets(label.box) for label in sheet.labels):
        return
    if sheet.theme.dark or rng.random() < 0.5:
        sheet.shape(outline(part.grown(2), rng.choice([0, 6])), None, rng.choice(sheet.theme.accents), 2)
    else:
        sheet.pixels[part.slices][..., 0] //= 3
