"""Logos: emblems, crests, large letters and licence badges."""

from pipeline_lib.records import Kind
from pipeline_lib.regions.geometry import Rect
from pipeline_lib.training.synthetic import words
from pipeline_lib.training.synthetic.glyphs import typeset
from pipeline_lib.training.synthetic.outlines import cells, ellipse, outline
from pipeline_lib.training.synthetic.pictures import clip_art
from pipeline_lib.training.synthetic.sheet import Sheet
from pipeline_lib.training.synthetic.theme import BLACK, WHITE, Colour, colour, contrast

_SHIELD = ((0.08, 0), (0.92, 0), (0.92, 0.55), (0.78, 0.82), (0.5, 1), (0.22, 0.82), (0.08, 0.55))


def logo(sheet: Sheet, box: Rect) -> None:
    """Draw a logo that about fills the box."""
    rng, wide = sheet.rng, box.width > 1.5 * box.height
    shade = sheet.theme.ink if rng.random() < 0.3 else colour(rng, (0.5, 1), (0.45, 0.9))
    draw = rng.choices([_emblem, _letters, _bars, _badge], [55, 25, 10, 10 * wide])[0]
    with sheet.drawn_region(Kind.FURNITURE, box, False, raster=rng.random() < 0.7):
        draw(sheet, box, shade)


def _initials(sheet: Sheet, box: Rect, shade: Colour, count: int) -> None:
    run = typeset(words.term(sheet.rng)[:count].upper(), sheet.rng.choice(sheet.assets.fonts.prose).bold)
    sheet.tag(run, box.centre, box.height, shade, room=box.width)


def _emblem(sheet: Sheet, box: Rect, shade: Colour) -> None:
    rng, chance = sheet.rng, sheet.rng.random()
    emblem = box._replace(x1=box.x0 + box.height)
    shield, inner = [emblem.at(*corner) for corner in _SHIELD], emblem.grown(-0.2 * box.height)
    if chance < 0.25:
        clip_art(sheet, emblem)
    elif chance < 0.55:
        sheet.shape(rng.choice([shield, ellipse(emblem)]), rng.choice([None, shade]), shade, 2)
        sheet.shape(ellipse(inner), None, shade)
        clip_art(sheet, inner)
    else:
        sheet.shape(rng.choice([ellipse(emblem), outline(emblem, 4), ellipse(emblem, 6), shield]), shade)
        _initials(sheet, inner, contrast(shade), rng.randint(1, 3))
    if box.width < 2 * box.height:
        return
    name, family = box._replace(x0=emblem.x1 + 0.15 * box.height), rng.choice(sheet.assets.fonts.prose)
    texts = [words.term(rng), "University", f"of {words.term(rng)}"][: rng.randint(1, 3)]
    font, case = rng.choice([family.bold, family.regular]), rng.choice([str.upper, str.title])
    for text, cell in zip(texts, cells(name, 1, len(texts)), strict=True):
        sheet.tag(typeset(case(text), font), cell.at(0, 0.5), 0.8 * cell.height, align=0, room=name.width)


def _letters(sheet: Sheet, box: Rect, shade: Colour) -> None:
    captioned = box.height > 34 and sheet.rng.random() < 0.6
    _initials(sheet, box.part(0, 0, 1, 0.7 if captioned else 1), shade, round(box.width / box.height) + 1)
    if captioned:
        sheet.tag(f"{words.term(sheet.rng)} institute".upper(), box.at(0.5, 0.87), box.height / 5, room=box.width)


def _bars(sheet: Sheet, box: Rect, shade: Colour) -> None:
    for cell in cells(box, round(3.5 * box.width / box.height), 1):
        top, bottom = sheet.rng.choice([(0, 1), (0, 1), (0, 0.65), (0.35, 1)])
        sheet.shape(outline(cell.part(0, top, 0.62, bottom)), sheet.rng.choice([shade, shade, (140, 140, 140)]))


def _badge(sheet: Sheet, box: Rect, _: Colour) -> None:
    sheet.shape(outline(box, 3), (172, 178, 172), BLACK)
    sheet.shape(outline(box.part(0, 0.72, 1, 1)), BLACK)
    for cell in cells(box.part(0.04, 0.08, 0.96, 0.72), round(box.width / box.height), 1):
        disc = cell._replace(x1=cell.x0 + cell.height)
        sheet.shape(ellipse(disc), WHITE, BLACK, 2)
        sheet.tag("cc", disc.centre, 0.7 * disc.height, BLACK)
