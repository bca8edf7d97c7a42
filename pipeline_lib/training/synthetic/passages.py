"""Text whose grouping is easy to mistake: headed lists, bare lines, keyword paragraphs, references and quotes."""

from pipeline_lib.records import Kind
from pipeline_lib.regions.geometry import Rect
from pipeline_lib.training.synthetic import prose, words
from pipeline_lib.training.synthetic.glyphs import gap, row, typeset
from pipeline_lib.training.synthetic.outlines import outline
from pipeline_lib.training.synthetic.sheet import Sheet
from pipeline_lib.training.synthetic.theme import contrast, mix


def headed_lists(sheet: Sheet, area: Rect) -> float:
    """Write headings with items below. Indented items join their heading's region, and flush ones stand alone."""
    rng, theme, y = sheet.rng, sheet.theme, area.y0
    indent = theme.size * rng.choice([0, 0, rng.uniform(0.55, 1.1), rng.uniform(1, 2.6)])
    font, shade = rng.choice([theme.prose.bold, theme.prose.regular]), rng.choice([theme.ink, theme.accents[0]])
    size, length = theme.size * rng.choice([1, 1, 0.9, 0.82]), rng.choice([0.5, 0.8, 1, 1.5])
    between, after = theme.spacing * 0.5 * size, theme.size * rng.uniform(0.3, 1.3)
    numbered, hang, wordy = rng.random() < 0.15, gap(rng.uniform(0.35, 1.2)), rng.random() < 0.4
    for _ in range(rng.randint(1, 5)):
        if area.y1 - y < 2.8 * theme.size:
            break
        first, ending = len(sheet.labels), rng.choice(["", ":"])
        head = prose.plain(words.phrase(rng, theme.language, 1, 4) + ending, font, shade)
        y = prose.text_block(sheet, prose.filling(sheet, area, 1, ending) if wordy else head, area.below(y), theme.size)
        for index in range(rng.randint(1, 5)):
            sign = typeset(f"{index + 1}." if numbered else theme.bullets[0], theme.prose.regular)
            place = Rect(area.x0 + indent, y + between, area.x1, area.y1)
            with sheet.text_region(Kind.TEXT):
                y = prose.set_text(
                    sheet, prose.filling(sheet, place, length), place, size, 0, (row([sign, hang]), shade)
                )
        if indent:
            sheet.merge_labels(first)
        y += after
    return y


def bare_lines(sheet: Sheet, area: Rect) -> float:
    """Write paragraphs without bullets, which only a little extra space sets apart."""
    rng, theme, y = sheet.rng, sheet.theme, area.y0
    length, between = rng.choice([0.4, 0.7, 0.85, 1.4, 2.2]), theme.size * rng.triangular(0.3, 1.5, 0.45)
    align = 0.5 if rng.random() < 0.1 else 0
    for _ in range(rng.randint(2, 8)):
        end = prose.text_block(sheet, prose.filling(sheet, area, length), area.below(y), theme.size, align)
        y = end + between if end > y else y
    return y


def keyword_paragraphs(sheet: Sheet, area: Rect) -> float:
    """Write paragraphs that each open with a marked keyword and a colon."""
    rng, theme, y = sheet.rng, sheet.theme, area.y0
    font, shade = rng.choice(
        [(theme.prose.bold, theme.ink), (theme.prose.bold, theme.accents[0]), (theme.prose.regular, theme.accents[0])]
    )
    length, between = rng.choice([0.6, 1, 1.8]), theme.size * rng.uniform(0.1, 1.1)
    for _ in range(rng.randint(1, 5)):
        keyword = prose.plain(words.phrase(rng, theme.language, 1, 2) + ":", font, shade)
        end = prose.text_block(sheet, keyword + prose.filling(sheet, area, length), area.below(y), theme.size)
        y = end + between if end > y else y
    return y


def references(sheet: Sheet, area: Rect) -> float:
    """Write a bibliography with hanging indents."""
    rng, theme, y = sheet.rng, sheet.theme, area.y0
    size, mark = max(theme.size * rng.uniform(0.6, 0.9), 10), rng.choice(["[{}]", "[{}]", "{}.", theme.bullets[0]])
    between = size * rng.uniform(0.1, 0.9)
    for index in range(rng.randint(3, 10)):
        authors = ", ".join(words.name(rng) for _ in range(rng.randint(1, 4)))
        spans = [
            *prose.plain(f"{authors} ({rng.randint(1970, 2025)}).", theme.prose.regular, theme.ink),
            *prose.plain(words.phrase(rng, "en", 4, 12) + ".", theme.prose.italic, theme.ink),
            *prose.plain(rng.choice(["", words.link(rng)]), theme.prose.regular, theme.accents[1]),
        ]
        bullet = row([typeset(mark.format(index + 1), theme.prose.regular), gap(0.6)]), theme.ink
        with sheet.text_region(Kind.TEXT, False):
            end = prose.set_text(sheet, spans, area.below(y), size, 0, bullet)
        y = end + between if end > y else y
    return y


def quote(sheet: Sheet, area: Rect) -> float:
    """Write a quotation, and its source as text of its own."""
    rng, theme, place = sheet.rng, sheet.theme, area.part(0.07, 0.03, 0.93, 1)
    font, size = rng.choice([theme.prose.italic, theme.prose.regular]), theme.size * rng.uniform(1, 1.5)
    spans = prose.plain(f"“{words.phrase(rng, 'en', 8, 32)}.”", font, theme.ink)
    end = prose.text_block(sheet, spans, place, size, rng.choice([0, 0.5]))
    if end == place.y0:
        return area.y0
    source = prose.plain(f"— {words.name(rng)}", theme.prose.regular, theme.ink)
    return prose.text_block(sheet, source, place.below(end + 0.5 * size), 0.75 * size, rng.choice([0.5, 1]), False)


def take_away(sheet: Sheet, area: Rect) -> float:
    """Write a sentence in a band along the foot of the area, and return where the band starts."""
    rng, theme = sheet.rng, sheet.theme
    band = area.below(area.y1 - theme.size * rng.uniform(1.7, 2.6))
    full = band._replace(x0=0, x1=sheet.page.x1)
    fill = mix(rng.choice([theme.accents[0], theme.ink]), theme.ground, rng.choice([0, 0.7, 0.85]))
    sheet.shape(outline(full) if sheet.is_free(full) and rng.random() < 0.7 else outline(band, 6), fill)
    sheet.panels.append(band)
    with sheet.styled(ink=contrast(fill), emphasis=0):
        line = Rect(band.x0 + 8, band.centre[1] - 0.6 * theme.size, band.x1 - 8, band.centre[1] + 0.6 * theme.size)
        prose.text_block(sheet, prose.filling(sheet, line, 0.9), line, theme.size, 0.5)
    return band.y0
