"""A slide's template: its background, bands and furniture."""

import cv2
import numpy as np

from pipeline_lib.records import Kind
from pipeline_lib.regions.geometry import Rect
from pipeline_lib.training.synthetic import prose, words
from pipeline_lib.training.synthetic.logos import logo
from pipeline_lib.training.synthetic.outlines import around, cells, ellipse, outline
from pipeline_lib.training.synthetic.pictures import photograph
from pipeline_lib.training.synthetic.sheet import MIN_TYPE_SIZE, Sheet
from pipeline_lib.training.synthetic.theme import Colour, contrast, mix

IMPRINT_SHARE = 0.3


def template(sheet: Sheet) -> Rect:
    """Draw the background and the furniture, and return the area that is left for the title and the body."""
    rng, theme, page = sheet.rng, sheet.theme, sheet.page
    _background(sheet)
    margin = rng.triangular(0.015, 0.1, 0.04)
    area, size = (
        page.part(margin, rng.uniform(0.02, 0.07), 1 - margin, 0.965),
        min(page[2:]) * rng.uniform(0.013, 0.027),
    )
    if rng.random() < 0.05:
        bar = page.part(0, 0, rng.choice([0.015, 0.04, 0.13, 0.16]), 1)
        sheet.shape(outline(bar), theme.accents[0])
        sheet.panels.append(bar)
        area = area._replace(x0=bar.x1 + 0.03 * page.width)
        with sheet.text_region(Kind.FURNITURE, False):
            for cell in cells(bar.part(0, 0.2, 1, 0.6), 1, rng.randint(4, 7)):
                text = words.phrase(rng, theme.language, 1, 2)
                sheet.tag(
                    text, cell.at(0.08, 0.5), size, contrast(theme.accents[0]), 0, bar.width * 0.85 * (bar.x1 > 60)
                )
    elif rng.random() < (0.45 if theme.tex else 0.14):
        area = area.below(_header(sheet, size) + 0.4 * size)
    if rng.random() < 0.72:
        area = area._replace(y1=_footer(sheet, size) - 0.5 * size)
    if rng.random() < 0.12:
        height = min(page[2:]) * rng.uniform(0.045, 0.09)
        width = height * rng.choice([1, 1, 3])
        x = rng.choice([area.x0, page.x1 - width - 12])
        logo(sheet, Rect(x, area.y1 - height, x + width, area.y1))
        area = area._replace(y1=area.y1 - height - 4)
    return area


def _background(sheet: Sheet) -> None:
    rng, theme, page, chance = sheet.rng, sheet.theme, sheet.page, sheet.rng.random()
    height, width = sheet.pixels.shape[:2]
    if chance < 0.1:
        far = mix(theme.ground, theme.accents[0], rng.uniform(0.1, 0.3))
        corners = np.array([[rng.choice([far, theme.ground]) for _ in range(2)] for _ in range(rng.randint(2, 3))])
        sheet.pixels[:] = cv2.resize(corners.astype(np.uint8), (width, height))
    elif chance < 0.125:
        share = rng.uniform(0.08, 0.28)
        sheet.pixels[:] = cv2.addWeighted(photograph(sheet, width, height), share, sheet.pixels, 1 - share, 0)
    elif chance < 0.19:
        for _ in range(rng.randint(1, 4)):
            side = height * rng.uniform(0.15, 0.7)
            blot = around(
                page.at(rng.randint(0, 1), rng.choice([0, 1, rng.random()])), side, side * rng.uniform(0.6, 2)
            )
            tint = mix(rng.choice(theme.accents), theme.ground, rng.uniform(0.7, 0.92))
            sheet.shape(ellipse(blot, rng.choice([3, 4, 6, 60])), tint)
    elif chance < 0.22:
        sheet.shape(outline(page.grown(-6), rng.choice([0, 18])), None, theme.accents[0], rng.randint(1, 6))
    elif chance < 0.29:
        sheet.shape(outline(page.part(0, 0, 1, rng.uniform(0.008, 0.02))), theme.accents[0])


def _strip(sheet: Sheet, strip: Rect) -> Colour:
    """Perhaps fill a header's or a footer's strip, and return the colour to write on it in."""
    rng, theme = sheet.rng, sheet.theme
    if rng.random() < 0.4:
        fill = mix(theme.accents[0], rng.choice([theme.ground, theme.ink]), rng.choice([0, 0, 0.4, 0.8]))
        sheet.shape(outline(strip), fill)
        sheet.panels.append(strip)
        return contrast(fill)
    return mix(theme.ink, theme.ground, rng.uniform(0, 0.5))


def _header(sheet: Sheet, size: float) -> float:
    rng, theme, dotted = sheet.rng, sheet.theme, sheet.rng.random() < 0.4
    strip = sheet.page._replace(y1=size * (2.8 if dotted else 1.9))
    shade = _strip(sheet, strip)
    if not theme.tex:
        _notices(sheet, strip, size, shade, numbered=False)
        return strip.y1
    with sheet.drawn_region(Kind.FURNITURE, strip, False):
        for cell in cells(strip, rng.randint(3, 6), 1):
            faded = mix(shade, (128, 128, 128), rng.choice([0, 0.5]))
            sheet.tag(
                words.phrase(rng, theme.language, 1, 3), (cell.x0 + size, size), size, faded, 0, cell.width * 0.75
            )
            for index in range(rng.randint(2, 8) if dotted else 0):
                sheet.shape(ellipse(around((cell.x0 + size + 3 + 8 * index, 2.1 * size), 5, 5), 8), None, faded)
    return strip.y1


def _footer(sheet: Sheet, size: float) -> float:
    rng, theme, page = sheet.rng, sheet.theme, sheet.page
    strip = page.below(page.y1 - size * rng.uniform(1.7, 2 if theme.tex else 3.4))
    shade = _strip(sheet, strip)
    if rng.random() < 0.15:
        sheet.stroke([strip.at(0.03, 0), strip.at(0.97, 0)], theme.accents[0])
    if rng.random() < IMPRINT_SHARE:
        _imprint(sheet, strip, size, shade)
    else:
        _notices(sheet, strip, size, shade, numbered=True)
    if not theme.tex or rng.random() < 0.6:
        return strip.y0
    symbols = Rect(page.width * 0.68, strip.y0 - 12, page.width * 0.98, strip.y0 - 5)
    with sheet.drawn_region(Kind.FURNITURE, symbols, False):
        for cell in cells(symbols, 18, 1):
            sheet.shape(
                ellipse(around(cell.centre, 6, 6), rng.choice([3, 4, 8])),
                None,
                mix(theme.accents[0], theme.ground, 0.6),
            )
    return symbols.y0


def _imprint(sheet: Sheet, strip: Rect, size: float, shade: Colour) -> None:
    """Write one long line of small print or two centred ones, and a page number."""
    rng, language, size = sheet.rng, sheet.theme.language, max(size * 0.85, MIN_TYPE_SIZE)
    with sheet.text_region(Kind.FURNITURE, False):
        if strip.height > 2.5 * size and rng.random() < 0.5:
            for offset in (-0.58, 0.58):
                at = strip.centre[0], strip.centre[1] + offset * size
                sheet.tag(words.running_text(rng, language), at, size, shade, room=strip.width * 0.7)
        else:
            text = rng.choice([" – ", " | ", ", ", " · "]).join(words.running_text(rng, language) for _ in range(8))
            spans = prose.plain(text, sheet.theme.prose.regular, shade)
            line = around(strip.centre, strip.width, 1.12 * size).part(0.02, 0, rng.uniform(0.6, 0.92), 1)
            prose.set_text(sheet, spans, line, size, rng.choice([0, 0, 0.5]))
    with sheet.text_region(Kind.FURNITURE, False):
        sheet.tag(str(rng.randint(1, 80)), strip.at(rng.uniform(0.96, 0.99), 0.5), size, shade, 1)


def _notices(sheet: Sheet, strip: Rect, size: float, shade: Colour, numbered: bool) -> None:
    rng, number = sheet.rng, sheet.rng.randint(1, 80)
    texts = [words.running_text(rng, sheet.theme.language) if rng.random() < 0.33 else "" for _ in range(3)]
    if numbered and rng.random() < 0.85:
        texts[rng.choice([0, 1, 2, 2, 2, 2])] = rng.choice([str(number), str(number), f"{number} / {number + 17}"])
    inset = rng.uniform(0.015, 0.06)
    for align, text in zip((0, 0.5, 1), texts, strict=True):
        with sheet.text_region(Kind.FURNITURE, False):
            sheet.tag(text, strip.at(inset + align * (1 - 2 * inset), 0.5), size, shade, align, strip.width * 0.29)
