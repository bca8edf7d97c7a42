"""Tables with a grid, booktabs' rules, bands or no lines at all, with wrapped and merged cells, and spreadsheets."""

from itertools import accumulate, pairwise
from string import ascii_uppercase

from pipeline_lib.records import Kind
from pipeline_lib.regions.geometry import Rect
from pipeline_lib.training.synthetic import words
from pipeline_lib.training.synthetic.glyphs import EM, typeset
from pipeline_lib.training.synthetic.outlines import outline
from pipeline_lib.training.synthetic.sheet import Sheet
from pipeline_lib.training.synthetic.theme import Colour, contrast, mix

Cell = list[str]
"""Its lines."""
RASTER_SHARE, WRAPPED_SHARE, MERGED_SHARE = 0.25, 0.35, 0.25
_STYLES = {"grid": 28, "booktabs": 16, "banded": 22, "rows": 9, "cross": 5, "bare": 12, "spreadsheet": 8}
_LEADING = 1.18


def table(sheet: Sheet, area: Rect) -> float:
    """Draw a table at the top of the area, and return where it ends."""
    rng, theme = sheet.rng, sheet.theme
    style = rng.choices(list(_STYLES), list(_STYLES.values()))[0]
    spreadsheet = style == "spreadsheet"
    size = rng.uniform(9, 14) if spreadsheet else max(min(theme.size * rng.uniform(0.55, 1), area.width / 18), 9)
    pitch, pad = size * (1.5 if spreadsheet else rng.uniform(1.25, 2.3)), size * rng.uniform(0.5, 1.2)
    count = min(rng.randint(3, 22 if spreadsheet else rng.choice([6, 12, 18])), int(area.height / pitch))
    columns, widths = _columns(sheet, count, (area.width, size, pad), spreadsheet)
    merged = not spreadsheet and len(columns) > 2 and rng.random() < MERGED_SHARE
    rows, top = list(zip(*columns, strict=True)), area.y0 + pitch * merged
    heights = (pitch + (max(map(len, cells)) - 1) * _LEADING * size for cells in rows)
    levels = [y for y in accumulate(heights, initial=top) if y <= area.y1]
    if len(columns) < 2 or len(levels) < 3:
        return area.y0
    stretch = rng.choice([1, min(area.width / sum(widths), 1.8), min(area.width / sum(widths), 2.6)])
    left = area.x0 + (area.width - sum(widths) * stretch) * rng.choice([0, 0.5, 0.5])
    edges = list(accumulate((width * stretch for width in widths), initial=left))
    box, accent, align = Rect(left, area.y0, edges[-1], levels[-1]), rng.choice(theme.accents), rng.choice([0, 0.5, 1])
    head = mix(accent, theme.ground, rng.choice([0, 0, 0.7])) if style == "banded" or rng.random() < 0.2 else None
    rule = theme.ground if style == "banded" else mix(theme.ink, theme.ground, rng.choice([0, 0, 0.4, 0.7]))
    head_font = rng.choice([theme.prose.bold, theme.prose.bold, theme.prose.regular])
    if spreadsheet:
        head, rule = mix(theme.ink, theme.ground, 0.87), mix(theme.ink, theme.ground, 0.72)
    with sheet.drawn_region(Kind.TABLE, box, raster=spreadsheet or rng.random() < RASTER_SHARE):
        if merged:
            sheet.shape(outline(box._replace(y1=top)), head, rule if style == "grid" else None)
            span = Rect(edges[1], box.y0, box.x1, top)
            name = typeset(words.phrase(rng, theme.language, 1, 4), head_font)
            sheet.tag(name, span.centre, size, head and contrast(head), room=span.width * 0.9)
        for index, (cells, (y0, y1)) in enumerate(zip(rows, pairwise(levels), strict=False)):
            stripe = mix(accent, theme.ground, 0.75 if index % 2 else 0.88) if style == "banded" else None
            for cell, (x0, x1) in zip(cells, pairwise(edges), strict=True):
                fill = head if not index or (spreadsheet and x0 == left) else stripe
                sheet.shape(outline(Rect(x0, y0, x1, y1)), fill)
                place = Rect(x0 + pad, y0 + pitch / 2, x1 - pad, y1)
                _write(sheet, cell, place, (theme.prose.regular if index else head_font, size, align), fill)
        across = {"booktabs": [box.y0, levels[1], box.y1], "cross": levels[1:2], "bare": []}
        for y in across.get(style, levels):
            sheet.stroke([(box.x0, y), (box.x1, y)], rule)
        for x in {"grid": edges, "banded": edges, "spreadsheet": edges, "cross": edges[1:2]}.get(style, []):
            sheet.stroke([(x, top), (x, box.y1)], rule)
    return box.y1 + 0.5 * theme.size


def _write(sheet: Sheet, cell: Cell, place: Rect, setting: tuple[str, float, float], fill: Colour | None) -> None:
    """Write a cell's lines in a font, size and alignment. The middle of the first is at the top of the place."""
    font, size, align = setting
    for index, text in enumerate(cell):
        run = typeset(text, font)
        start = place.x0 + align * (place.width - run.width * size / EM), place.y0 + size * (0.3 + index * _LEADING)
        sheet.write([(run, contrast(fill) if fill else sheet.theme.ink)], start, size)


def _columns(
    sheet: Sheet, count: int, measures: tuple[float, float, float], spreadsheet: bool
) -> tuple[list[list[Cell]], list[float]]:
    """Return the columns that fit, with their widths. The measures are the room, the type size and the padding."""
    rng, (room, size, pad) = sheet.rng, measures
    columns, widths = list[list[Cell]](), list[float]()
    wrapped = not spreadsheet and rng.random() < WRAPPED_SHARE
    for index in range(rng.randint(4 if spreadsheet else 2, 5 if wrapped else 9) if count > 1 else 0):
        column = _column(sheet, count, rng.random() < (0.3 if index and not wrapped else 0.75), wrapped)
        if spreadsheet:
            numbers = [[str(number or "")] for number in range(count)]
            column = [[ascii_uppercase[index - 1]], *column[:-1]] if index else numbers
        width = max(typeset(text, sheet.theme.prose.bold).width for cell in column for text in cell) * size / EM
        if sum(widths) + width + 2 * pad <= room:
            columns.append(column)
            widths.append(width + 2 * pad)
    return columns, widths


def _column(sheet: Sheet, count: int, wordy: bool, wrapped: bool) -> list[Cell]:
    rng, language = sheet.rng, sheet.theme.language
    most, style, blanks = rng.choice([1, 1, 2, 5]), rng.randrange(11), rng.choice([0, 0, 0, 0.3])
    signs = {8: ["Yes", "No"], 9: ["0", "1"], 10: ["T", "F", "✓"]}.get(style)

    def phrases() -> Cell:
        return [words.phrase(rng, language, (most + 1) // 2, most) for _ in range(rng.randint(1, 3 if wrapped else 1))]

    body = [
        phrases() if wordy else [rng.choice(signs) if signs else words.number(rng, style)] for _ in range(count - 1)
    ]
    head = [words.phrase(rng, language, 1, 1) for _ in range(rng.randint(1, 1 + wrapped))]
    return [
        head if rng.random() < 0.85 else [rng.choice("ABXYn")],
        *([""] if rng.random() < blanks else c for c in body),
    ]
