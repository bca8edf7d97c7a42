"""The first slide of a talk or of a section."""

import cv2

from pipeline_lib.records import Kind
from pipeline_lib.regions.geometry import Rect
from pipeline_lib.training.synthetic import prose, templates, words
from pipeline_lib.training.synthetic.figures import figure
from pipeline_lib.training.synthetic.logos import logo
from pipeline_lib.training.synthetic.outlines import around, cells, ellipse, outline
from pipeline_lib.training.synthetic.pictures import photograph
from pipeline_lib.training.synthetic.sheet import Sheet
from pipeline_lib.training.synthetic.theme import contrast, mix

_LEADING = 1.15


def cover(sheet: Sheet) -> None:
    """Draw a large title with details below it, and perhaps a picture, ornaments and logos."""
    rng, theme = sheet.rng, sheet.theme
    if rng.random() < 0.15:
        height, width = sheet.pixels.shape[:2]
        sheet.pixels[:] = cv2.addWeighted(photograph(sheet, width, height), 0.42, sheet.pixels, 0.58, 0)
    area = templates.template(sheet)
    if rng.random() < 0.25:
        figure(sheet, area.part(0.6, 0.15, 1, 0.9))
        area = area.part(0, 0, 0.56, 1)
    align, size = rng.choice([0, 0.5, 0.5]), min(sheet.page.height * rng.uniform(0.045, 0.115), area.width / 9)
    place, shade = area.part(0.03, rng.uniform(0.1, 0.42), 0.97, 1), rng.choice([theme.ink, theme.accents[0]])
    place = place.part(0, 0, rng.choice([1, 0.7]), 1) if not align else place
    texts = [f"{rng.choice(['Lecture', 'Chapter', 'Part'])} {rng.randint(1, 14)}:"] * (rng.random() < 0.3)
    font = rng.choice([theme.heading.bold, theme.heading.regular])
    texts.append(words.phrase(rng, theme.language, 1, rng.choice([4, 7, 12])))
    count = min(sum(len(prose.wrap(prose.plain(text, font, shade), place.width, size)) for text in texts), 4)
    heading = place._replace(y1=min(place.y0 + size * (_LEADING * count + 0.02), place.y1))
    if rng.random() < 0.25:
        sheet.shape(outline(heading.grown(0.3 * size), rng.choice([0, 10])), theme.accents[0])
        sheet.panels.append(heading.grown(0.3 * size))
        shade = contrast(theme.accents[0])
    elif rng.random() < 0.3:
        sheet.stroke([(heading.x0, heading.y1 + 0.2 * size), (heading.x1, heading.y1 + 0.2 * size)], shade, 2)
    with sheet.styled(leading=_LEADING), sheet.text_region(Kind.TITLE):
        y = heading.y0
        for text in texts:
            y = prose.set_text(sheet, prose.plain(text, font, shade), heading.below(y), size, align)
    _details(sheet, place.below(heading.y1 + size * rng.uniform(0.4, 1)), size, align)
    for strip in (area.part(0, 0, 1, 0.13), area.part(0, 0.87, 1, 1)):
        _trim(sheet, strip)


def _details(sheet: Sheet, area: Rect, title_size: float, align: float) -> None:
    """Write some of the subtitle, the speaker with their address, the course and the date."""
    rng, theme, y = sheet.rng, sheet.theme, area.y0
    speaker = [words.name(rng), f"Department of {words.term(rng).title()}", words.link(rng)][: rng.randint(1, 3)]
    details = [[words.phrase(rng, theme.language, 2, 8)], speaker, [words.running_text(rng, "en")], [words.date(rng)]]
    for index in sorted(rng.sample(range(4), rng.randint(0, 4))):
        size, shade = title_size * rng.uniform(0.38, 0.68), mix(theme.ink, theme.ground, rng.choice([0, 0.3]))
        with sheet.text_region(Kind.TEXT, False if index else None):
            for text in details[index]:
                y = prose.set_text(sheet, prose.plain(text, theme.prose.regular, shade), area.below(y), size, align)
        y += title_size * rng.uniform(0.35, 0.9)


def _trim(sheet: Sheet, strip: Rect) -> None:
    """Perhaps put logos or an ornament in the free parts of a strip."""
    rng, chance = sheet.rng, sheet.rng.random()
    if chance < 0.4:
        for cell in rng.sample(cells(strip, 3, 1), rng.randint(1, 3)):
            height = min(cell.height * rng.uniform(0.6, 1), cell.width / 3.3)
            if sheet.is_free(cell):
                logo(sheet, around(cell.centre, height * rng.choice([1, 2, 3]), height))
    elif chance < 0.55 and sheet.is_free(strip):
        corners = rng.choice([3, 4, 6, 24])
        for cell in cells(strip, 24, 2):
            if rng.random() < 0.6:
                tint = mix(rng.choice(sheet.theme.accents[:2]), sheet.theme.ground, rng.uniform(0, 0.8))
                sheet.shape(ellipse(cell, corners), tint)
