"""A slide's title, with its band or rule, its subtitle and the logos beside it."""

from pipeline_lib.records import Kind
from pipeline_lib.regions.geometry import Rect
from pipeline_lib.training.synthetic import prose, words
from pipeline_lib.training.synthetic.logos import logo
from pipeline_lib.training.synthetic.outlines import around, outline
from pipeline_lib.training.synthetic.sheet import Sheet
from pipeline_lib.training.synthetic.theme import Colour, colour, contrast, mix

SUBTITLE_SHARE, LEFT_LOGO_SHARE, RIGHT_LOGO_SHARE, MODEST_SHARE = 0.2, 0.13, 0.2, 0.2
_LEADING = 1.12
_LARGEST = 0.1
"""Of the page's height."""


def title(sheet: Sheet, area: Rect) -> Rect:
    """Draw the heading, and return the area that is left for the body."""
    rng, theme, page = sheet.rng, sheet.theme, sheet.page
    modest = theme.tex or rng.random() < MODEST_SHARE
    ratio = rng.uniform(1, 1.4) if modest else rng.triangular(1.1, 2.4, 1.55)
    size = min(theme.size * ratio, area.width / 13, page.height * _LARGEST)
    shade = rng.choice([theme.ink, theme.accents[0]])
    style = rng.choices(["bare", "band", "rule", "underline", "side"], [51, 24, 18, 4, 3])[0]
    text = words.phrase(rng, theme.language, 1, rng.choice([3, 4, 6, 6, 11]))
    text = rng.choice([text, text, text, text.title(), text.title(), text.upper(), f"{rng.randint(1, 9)}. {text}"])
    font, align = rng.choice([theme.heading.regular, theme.heading.bold]), rng.choice([0, 0, 0.5])
    if style == "side" and page.width > page.height and sheet.is_free(area._replace(x0=0)):
        return _side_title(sheet, area, text, font, size)
    pad, subtitled = size * rng.uniform(0.15, 0.55), rng.random() < SUBTITLE_SHARE
    badge = min(size * rng.uniform(0.9, 1.8), size + 2 * pad, area.width / 12)
    left, right = (
        badge * rng.choice([1, 1.7, 2.8]) * (rng.random() < share) for share in (LEFT_LOGO_SHARE, RIGHT_LOGO_SHARE)
    )
    inset = left and left + size * rng.uniform(0.3, 1.2)
    place = Rect(area.x0 + inset, area.y0 + pad, area.x1 - 1.2 * right, area.y1)
    count = min(max(len(prose.wrap(prose.plain(text, font, shade), place.width, size)), 1), 2)
    place = place._replace(y1=place.y0 + size * (_LEADING * count + 0.02))
    small, top = max(size * rng.uniform(0.48, 0.78), 9), place.y1 + size * rng.uniform(0, 0.2)
    inside = subtitled and rng.random() < 0.75
    bottom = top + 1.15 * small + pad / 2 if inside else place.y1 + pad
    fill = _band(sheet, area._replace(y1=bottom)) if style == "band" else theme.ground
    shade = contrast(fill) if style == "band" else shade
    if style == "rule":
        ends = [(area.x0, bottom), (area.x0 + area.width * rng.choice([1, 1, 1, 0.15]), bottom)]
        sheet.stroke(ends, rng.choice([theme.ink, *theme.accents[:2]]), rng.randint(1, 4))
    first = len(sheet.lines)
    with sheet.styled(leading=_LEADING), sheet.text_region(Kind.TITLE):
        prose.set_text(sheet, prose.plain(text, font, shade), place, size, align)
    for x0, _, x1, y1 in (line.box for line in sheet.lines[first:] if style == "underline"):
        sheet.stroke([(x0, y1), (x1, y1)], shade)
    with sheet.styled(ink=contrast(fill)):
        for x, width in ((area.x0 + left / 2, left), (area.x1 - right / 2 + 6, right)):
            if width:
                logo(sheet, around((x, place.centre[1]), width, badge))
    if subtitled:
        top, ink = (top, mix(contrast(fill), fill, rng.uniform(0, 0.45))) if inside else (bottom + 4, theme.ink)
        font = rng.choice([theme.prose.regular, theme.prose.regular, theme.prose.italic])
        spans = prose.plain(words.phrase(rng, theme.language, 2, 9), font, ink)
        prose.text_block(sheet, spans, place._replace(y0=top, y1=top + 1.15 * small), small, align)
        bottom = max(bottom, top + 1.15 * small)
    return area.below(bottom + theme.size * rng.triangular(0.15, 1.7, 0.4))


def _band(sheet: Sheet, area: Rect) -> Colour:
    """Fill the area, out to the page's edges where they are free, and return its colour."""
    rng, theme = sheet.rng, sheet.theme
    fill = rng.choice([theme.accents[0], colour(rng, (0.2, 1), (0.15, 0.5)), mix(theme.accents[0], theme.ground, 0.8)])
    full = area._replace(x0=0, x1=sheet.page.x1)
    band = next(filter(sheet.is_free, [full.below(0), full]), None)
    sheet.shape(outline(band) if band else outline(area._replace(x0=area.x0 - 8, x1=area.x1 + 8), 8), fill)
    sheet.panels.append(band or full)
    return fill


def _side_title(sheet: Sheet, area: Rect, text: str, font: str, size: float) -> Rect:
    rng, theme = sheet.rng, sheet.theme
    side = Rect(0, area.y0, sheet.page.width * rng.uniform(0.27, 0.36), area.y1)
    fill = rng.choice([theme.accents[0], None])
    sheet.shape(outline(side), fill)
    sheet.panels.append(side)
    spans = prose.plain(text, font, contrast(fill) if fill else theme.ink)
    place = side.part(0.12, rng.uniform(0.1, 0.4), 0.95, 1)
    with sheet.text_region(Kind.TITLE):
        prose.set_text(sheet, spans, place, min(size, side.width / 8), rng.choice([0, 0, 0.5]))
    return Rect(side.x1 + theme.size, area.y0 + theme.size, area.x1, area.y1)
