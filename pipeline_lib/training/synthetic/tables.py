"""Tables with a grid, with booktabs' rules, with bands or with no lines at all."""

from itertools import accumulate

from pipeline_lib.records import Kind
from pipeline_lib.training.synthetic import words
from pipeline_lib.training.synthetic.geometry import Rect, outline
from pipeline_lib.training.synthetic.glyphs import EM, typeset
from pipeline_lib.training.synthetic.sheet import Sheet
from pipeline_lib.training.synthetic.theme import contrast, mix

RASTER_SHARE = 0.25


def table(sheet: Sheet, area: Rect) -> float:
    """Draw a table at the top of the area, and return where it ends."""
    rng, theme = sheet.rng, sheet.theme
    size = max(min(theme.size * rng.uniform(0.55, 1), area.width / 18), 9)
    pitch, pad = size * rng.uniform(1.3, 2.3), size * rng.uniform(0.65, 1.2)
    count = min(rng.randint(3, 12), int(area.height / pitch))
    if count < 2:
        return area.y0
    columns, widths = list[list[str]](), list[float]()
    for index in range(rng.randint(2, 8)):
        column = _column(sheet, count, wordy=rng.random() < (0.3 if index else 0.75))
        width = max(typeset(text, theme.prose.bold).width for text in column) * size / EM + 2 * pad
        if sum(widths) + width <= area.width:
            columns.append(column)
            widths.append(width)
    if len(columns) < 2:
        return area.y0
    stretch = rng.choice([1, min(area.width / sum(widths), 1.8)])
    left = area.x0 + (area.width - sum(widths) * stretch) * rng.choice([0, 0.5, 0.5])
    edges = list(accumulate((width * stretch for width in widths), initial=left))
    box = Rect(left, area.y0, edges[-1], area.y0 + count * pitch)
    style = rng.choices(["grid", "booktabs", "banded", "rows", "cross", "bare"], [30, 18, 28, 10, 7, 7])[0]
    accent, align = rng.choice(theme.accents), rng.choice([0, 0.5, 0.5, 1])
    head = mix(accent, theme.ground, rng.choice([0, 0, 0.7])) if style == "banded" or rng.random() < 0.2 else None
    rule = theme.ground if style == "banded" else mix(theme.ink, theme.ground, rng.choice([0, 0, 0.4, 0.7]))
    head_font = rng.choice([theme.prose.bold, theme.prose.bold, theme.prose.regular])
    with sheet.drawn_region(Kind.TABLE, box, raster=rng.random() < RASTER_SHARE):
        for index in range(count):
            band = box.part(0, index / count, 1, (index + 1) / count)
            stripe = mix(accent, theme.ground, 0.75 if index % 2 else 0.88) if style == "banded" else None
            fill = stripe if index else head
            sheet.shape(outline(band), fill)
            for column, x0, x1 in zip(columns, edges, edges[1:], strict=False):
                run = typeset(column[index], theme.prose.regular if index else head_font)
                x = x0 + pad + align * (x1 - x0 - 2 * pad - run.width * size / EM)
                sheet.write([(run, contrast(fill) if fill else theme.ink)], (x, band.centre[1] + 0.3 * size), size)
        for index in {"booktabs": [0, 1, count], "cross": [1], "bare": []}.get(style, list(range(count + 1))):
            sheet.stroke([box.at(0, index / count), box.at(1, index / count)], rule)
        for x in {"grid": edges, "banded": edges, "cross": edges[1:2]}.get(style, []):
            sheet.stroke([(x, box.y0), (x, box.y1)], rule)
    return box.y1 + 0.5 * theme.size


def _column(sheet: Sheet, count: int, wordy: bool) -> list[str]:
    rng, language = sheet.rng, sheet.theme.language
    most, style = rng.choice([1, 1, 2, 5]), rng.randrange(11)
    signs = {8: ["Yes", "No"], 9: ["0", "1"], 10: ["T", "F", "✓"]}.get(style)
    body = [
        words.phrase(rng, language, 1, most) if wordy else rng.choice(signs) if signs else words.number(rng, style)
        for _ in range(count - 1)
    ]
    head = words.phrase(rng, language, 1, 1) if rng.random() < 0.85 else rng.choice("ABXYn")
    blanks = rng.choice([0, 0, 0, 0.3])
    return [head, *("" if rng.random() < blanks else text for text in body)]
