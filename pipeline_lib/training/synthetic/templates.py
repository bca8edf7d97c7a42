"""A slide's template: its background, bands, furniture and title."""

import cv2
import numpy as np

from pipeline_lib.records import Kind
from pipeline_lib.training.synthetic import prose, words
from pipeline_lib.training.synthetic.geometry import Rect, around, cells, ellipse, outline
from pipeline_lib.training.synthetic.glyphs import typeset
from pipeline_lib.training.synthetic.pictures import clip_art, photograph
from pipeline_lib.training.synthetic.sheet import Sheet
from pipeline_lib.training.synthetic.theme import Colour, colour, contrast, mix


def template(sheet: Sheet) -> Rect:
    """Draw the background and the furniture, and return the area that is left for the title and the body."""
    rng, theme, page = sheet.rng, sheet.theme, sheet.page
    _background(sheet)
    margin = rng.uniform(0.025, 0.09)
    area, size = (
        page.part(margin, rng.uniform(0.02, 0.07), 1 - margin, 0.965),
        min(page[2:]) * rng.uniform(0.016, 0.027),
    )
    if rng.random() < 0.09:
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
    if rng.random() < 0.16:
        height = min(page[2:]) * rng.uniform(0.045, 0.09)
        width = height * rng.choice([1, 1, 3])
        x = rng.choice([area.x0, page.x1 - width - 12])
        logo(sheet, Rect(x, area.y1 - height, x + width, area.y1))
        area = area._replace(y1=area.y1 - height - 4)
    return area


def title(sheet: Sheet, area: Rect) -> Rect:
    """Draw the heading, and return the area that is left for the body."""
    rng, theme, page = sheet.rng, sheet.theme, sheet.page
    size = min(theme.size * (rng.uniform(1.1, 1.45) if theme.tex else rng.triangular(1.05, 2.4, 1.6)), area.width / 13)
    shade, style = (
        rng.choice([theme.ink, theme.accents[0]]),
        rng.choices(["bare", "band", "rule", "side"], [52, 23, 20, 5])[0],
    )
    text = words.phrase(rng, theme.language, 1, rng.choice([3, 4, 6, 6, 11]))
    text = rng.choice([text, text, text, text.title(), text.title(), text.upper(), f"{rng.randint(1, 9)}. {text}"])
    font, align = rng.choice([theme.heading.regular, theme.heading.bold]), rng.choice([0, 0, 0.5])
    if style == "side" and page.width > page.height:
        side, fill = (
            Rect(0, area.y0, page.width * rng.uniform(0.27, 0.36), area.y1),
            rng.choice([theme.accents[0], None]),
        )
        sheet.shape(outline(side), fill)
        sheet.panels.append(side)
        spans = prose.plain(text, font, contrast(fill) if fill else shade)
        with sheet.text_region(Kind.TITLE):
            prose.set_text(
                sheet, spans, side.part(0.12, rng.uniform(0.1, 0.4), 0.95, 1), min(size, side.width / 8), align
            )
        return Rect(side.x1 + theme.size, area.y0 + theme.size, area.x1, area.y1)
    pad, badge = size * rng.uniform(0.2, 0.55), size * rng.uniform(1, 1.4) * (rng.random() < 0.2)
    badge_width = badge * rng.choice([1, 1, 2.8])
    place = Rect(area.x0, area.y0 + pad, area.x1 - 1.2 * badge_width, area.y1)
    count = min(max(len(prose.wrap(prose.plain(text, font, shade), place.width, size)), 1), 2)
    place = place._replace(y1=place.y0 + size * (1.12 * count + 0.02))
    bottom, fill = place.y1 + pad, theme.ground
    if style == "band":
        fill = rng.choice(
            [theme.accents[0], colour(rng, (0.3, 1), (0.15, 0.5)), mix(theme.accents[0], theme.ground, 0.8)]
        )
        full = Rect(0, area.y0, page.x1, bottom)
        band = full.below(0) if sheet.is_free(full.below(0)) else full if sheet.is_free(full) else None
        sheet.shape(outline(band or Rect(area.x0 - 8, area.y0, area.x1 + 8, bottom), 0 if band else 8), fill)
        sheet.panels.append(band or full)
        shade = contrast(fill)
    elif style == "rule":
        ends = [(area.x0, bottom), (area.x0 + area.width * rng.choice([1, 1, 1, 0.15]), bottom)]
        sheet.stroke(ends, rng.choice([theme.ink, *theme.accents[:2]]), rng.randint(1, 4))
    with sheet.styled(leading=1.12), sheet.text_region(Kind.TITLE):
        prose.set_text(sheet, prose.plain(text, font, shade), place, size, align)
    if badge:
        with sheet.styled(ink=contrast(fill)):
            logo(sheet, around((area.x1 - badge_width / 2 + 6, place.centre[1]), badge_width, badge))
    if rng.random() < 0.09:
        spans = prose.plain(
            words.phrase(rng, theme.language, 2, 6), theme.prose.regular, mix(theme.ink, theme.ground, 0.3)
        )
        bottom = prose.text_block(sheet, spans, area.below(bottom + 4), size * rng.uniform(0.55, 0.7), align)
    return area.below(bottom + theme.size * rng.uniform(0.3, 1.7))


def logo(sheet: Sheet, box: Rect) -> None:
    """Draw an emblem, with a name beside it if the box is wide."""
    rng, emblem, shade = sheet.rng, box._replace(x1=box.x0 + box.height), colour(sheet.rng, (0.5, 1), (0.4, 0.9))
    bold = rng.choice(sheet.assets.fonts.prose).bold
    with sheet.drawn_region(Kind.FURNITURE, box, False, raster=rng.random() < 0.7):
        if rng.random() < 0.4:
            clip_art(sheet, emblem)
        else:
            sheet.shape(rng.choice([ellipse(emblem), outline(emblem, 4), ellipse(emblem, 6)]), shade)
            initials = typeset(words.term(rng)[: rng.randint(1, 3)].upper(), bold)
            sheet.tag(initials, emblem.centre, box.height * 0.7, contrast(shade), room=emblem.width * 0.8)
        for share, text in (
            ((0.27, words.term(rng).upper()), (0.73, "University")) if box.width > 2 * box.height else ()
        ):
            at = emblem.x1 + 0.2 * box.height, box.at(0, share)[1]
            sheet.tag(typeset(text, bold), at, box.height * 0.38, align=0, room=box.x1 - at[0])


def _background(sheet: Sheet) -> None:
    rng, theme, page, chance = sheet.rng, sheet.theme, sheet.page, sheet.rng.random()
    height, width = sheet.pixels.shape[:2]
    if chance < 0.1:
        far = mix(theme.ground, theme.accents[0], rng.uniform(0.1, 0.3))
        corners = np.array([[rng.choice([far, theme.ground]) for _ in range(2)] for _ in range(rng.randint(2, 3))])
        sheet.pixels[:] = cv2.resize(corners.astype(np.uint8), (width, height))
    elif chance < 0.15:
        share = rng.uniform(0.08, 0.28)
        sheet.pixels[:] = cv2.addWeighted(photograph(sheet, width, height), share, sheet.pixels, 1 - share, 0)
    elif chance < 0.25:
        for _ in range(rng.randint(1, 4)):
            side = height * rng.uniform(0.15, 0.7)
            blot = around(
                page.at(rng.randint(0, 1), rng.choice([0, 1, rng.random()])), side, side * rng.uniform(0.6, 2)
            )
            tint = mix(rng.choice(theme.accents), theme.ground, rng.uniform(0.7, 0.92))
            sheet.shape(ellipse(blot, rng.choice([3, 4, 6, 60])), tint)
    elif chance < 0.29:
        sheet.shape(outline(page.grown(-6), rng.choice([0, 18])), None, theme.accents[0], rng.randint(1, 6))
    elif chance < 0.37:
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


def _notices(sheet: Sheet, strip: Rect, size: float, shade: Colour, numbered: bool) -> None:
    rng, number = sheet.rng, sheet.rng.randint(1, 80)
    texts = [words.running_text(rng, sheet.theme.language) if rng.random() < 0.45 else "" for _ in range(3)]
    if numbered and rng.random() < 0.85:
        texts[rng.choice([0, 1, 2, 2, 2, 2])] = rng.choice([str(number), str(number), f"{number} / {number + 17}"])
    inset = rng.uniform(0.015, 0.06)
    for align, text in zip((0, 0.5, 1), texts, strict=True):
        with sheet.text_region(Kind.FURNITURE, False):
            sheet.tag(text, strip.at(inset + align * (1 - 2 * inset), 0.5), size, shade, align, strip.width * 0.29)
