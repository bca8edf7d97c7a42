"""Running text: paragraphs, nested lists, headings and panels. Each block returns the height at which it ends."""

from collections.abc import Sequence
from itertools import groupby

from pipeline_lib.records import Kind
from pipeline_lib.regions.geometry import Rect
from pipeline_lib.training.synthetic import words
from pipeline_lib.training.synthetic.glyphs import EM, Run, gap, overlay, row, rule, typeset
from pipeline_lib.training.synthetic.mathematics import Mathematician
from pipeline_lib.training.synthetic.outlines import outline
from pipeline_lib.training.synthetic.sheet import MIN_TYPE_SIZE, Sheet
from pipeline_lib.training.synthetic.theme import Colour, contrast, mix

Span = tuple[Run, Colour]
_LEAD_INS = "Definition.,Theorem:,Example.,Note:,Proof.,Idea:,Fact.,Problem:,Goal:,Remark."


def sentence(sheet: Sheet, count: int, ending: str = "") -> list[Span]:
    """Return words with highlighted spans and inline mathematics."""
    rng, theme = sheet.rng, sheet.theme
    spans, left, font, shade, underlined = list[Span](), 0, theme.prose.regular, theme.ink, False
    for index, word in enumerate(words.words(rng, theme.language, count)):
        if left <= 0:
            font, shade, underlined = theme.prose.regular, theme.ink, False
            if rng.random() < theme.emphasis * (1 if index else 3):
                font = rng.choice([font, theme.prose.bold, theme.prose.bold, theme.prose.italic])
                if theme.language != "zh" and not theme.hand and rng.random() < 0.1:
                    font = theme.mono.regular
                shade, left, underlined = rng.choice([shade, *theme.accents[:2]]), rng.randint(1, 3), rng.random() < 0.1
        left -= 1
        if count > 2 and rng.random() < theme.inline_maths:
            spans.append((Mathematician(rng, theme.maths).inline(), theme.ink))
        else:
            run = typeset(word + (ending if index == count - 1 else ""), font)
            spans.append((overlay(run, rule(run.width + 8, 5)) if underlined else run, shade))
    return spans


def filling(sheet: Sheet, area: Rect, lines: float, ending: str = "") -> list[Span]:
    """Return a sentence that takes up to about this many lines of the area."""
    return sentence(sheet, max(int(_words_a_line(sheet, area) * lines * sheet.rng.uniform(0.35, 1.2)), 1), ending)


def plain(text: str, font: str, shade: Colour) -> list[Span]:
    return [(typeset(word, font), shade) for word in text.split()]


def wrap(spans: Sequence[Span], width: float, size: float, space: float = 0.28) -> list[list[Span]]:
    """Break words into lines, with ``space`` ems between them. A word that is wider than a line is left out."""
    lines, used, room = list[list[Span]](), 0.0, width * EM / size
    for run, shade in spans:
        if run.width > room:
            continue
        if lines and used + space * EM + run.width <= room:
            lines[-1] += [(gap(space, " " if space else ""), lines[-1][-1][1]), (run, shade)]
            used += space * EM + run.width
        else:
            lines.append([(run, shade)])
            used = run.width
    return lines


def set_text(
    sheet: Sheet, spans: Sequence[Span], area: Rect, size: float, align: float = 0, bullet: Span | None = None
) -> float:
    """Write as many lines as fit, hanging from the bullet if there is one."""
    theme, y = sheet.theme, area.y0
    hang = bullet[0].width * size / EM if bullet else 0
    lines = wrap(spans, area.width - hang, size, _space(sheet, spans))
    for index, line in enumerate(lines):
        if y + 1.1 * size > area.y1:
            break
        if theme.justified and not align and index < len(lines) - 1:
            line = _justified(line, (area.width - hang) * EM / size)
        x = area.x0 + hang + align * (area.width - hang - sum(run.width for run, _ in line) * size / EM)
        if bullet and not index:
            line, x = [bullet, *line], x - hang
        merged = [(row(run for run, _ in group), shade) for shade, group in groupby(line, lambda span: span[1])]
        sheet.write(merged, (x, y + 0.85 * size), size)
        y += size * theme.leading
    return y


def text_block(
    sheet: Sheet, spans: Sequence[Span], area: Rect, size: float, align: float = 0, key: bool | None = None
) -> float:
    with sheet.text_region(Kind.TEXT, key):
        return set_text(sheet, spans, area, max(size, MIN_TYPE_SIZE + 1), align)


def paragraph(sheet: Sheet, area: Rect) -> float:
    rng, theme = sheet.rng, sheet.theme
    count = max(int(_words_a_line(sheet, area) * rng.choice([0.4, 0.7, 0.9, 1.5, 1.8, 2.6, 3.5, 5])), 2)
    spans = sentence(sheet, count, rng.choice([".", ".", ":", "", "?"]))
    if rng.random() < 0.2:
        spans[:0] = plain(rng.choice(_LEAD_INS.split(",")), theme.prose.bold, rng.choice([theme.ink, theme.accents[0]]))
    end = text_block(sheet, spans, area, theme.size, 0.5 if rng.random() < 0.08 else 0)
    return end + 0.3 * theme.size if end > area.y0 else end


def lead_in(sheet: Sheet, area: Rect) -> float:
    """Write the short line that comes before or after a formula."""
    rng, theme = sheet.rng, sheet.theme
    spans = sentence(sheet, rng.randint(1, max(int(_words_a_line(sheet, area)), 2)), rng.choice([":", "", ","]))
    end = text_block(sheet, spans, area, theme.size)
    return end + 0.25 * theme.size if end > area.y0 else end


def bullet_list(sheet: Sheet, area: Rect, most: int = 8) -> float:
    """Write items, each of which is a region together with the items that are indented below it."""
    rng, theme, y = sheet.rng, sheet.theme, area.y0
    style = rng.choices(["bullet", "number", "bare"], [74, 13, 13])[0]
    nesting, length = rng.choice([0, 0, 0.4, 0.7, 1]), rng.choice([0.4, 0.7, 1, 1.3, 1.7, 2.4])
    shrink, indent, hang = rng.choice([1, 0.9, 0.85, 0.78]), rng.uniform(0.9, 2.4), rng.uniform(0.3, 1.3)
    shade, numeral = rng.choice([theme.ink, theme.accents[0]]), rng.choice(["{}.", "{}.", "{})", "({})"])
    headed, bare_children = nesting > 0.5 and rng.random() < 0.35, rng.random() < 0.1
    indent += (hang + 0.7) * bare_children
    head_ink, head_font = rng.choice([theme.ink, theme.accents[0]]), rng.choice([theme.prose.bold, theme.prose.regular])
    revealed = rng.randint(1, 3) if rng.random() < 0.04 else most
    for index in range(rng.randint(min(2, most), most)):
        depths = [0]
        for _ in range(rng.randint(1, 4) if rng.random() < nesting else 0):
            depths.append(2 if depths[-1] and rng.random() < 0.24 else 1)
        ink = mix(theme.ink, theme.ground, 0.6) if index >= revealed else theme.ink
        with sheet.styled(ink=ink), sheet.text_region(Kind.TEXT):
            for depth in depths:
                size = max(theme.size * shrink**depth, MIN_TYPE_SIZE + 2)
                place = Rect(area.x0 + depth * indent * theme.size, y, area.x1, area.y1)
                spans = filling(sheet, place, length)
                if headed and not depth:
                    spans = plain(words.phrase(rng, theme.language, 1, 4) + rng.choice(["", ":"]), head_font, head_ink)
                sign = numeral.format(index + 1) if style == "number" and not depth else theme.bullets[depth]
                marked = not bare_children if depth else style != "bare"
                bullet = (row([typeset(sign, theme.prose.regular), gap(hang)]), shade) if marked else None
                end = set_text(sheet, spans, place, size, 0, bullet)
                if end == y:
                    return y
                y = end + theme.spacing * size * 0.4
        y += theme.size * max(theme.spacing * 0.6, 0.4 if style == "bare" else 0)
    return y


def subheading(sheet: Sheet, area: Rect) -> float:
    rng, theme = sheet.rng, sheet.theme
    spans = plain(words.phrase(rng, theme.language, 1, 4), theme.prose.bold, rng.choice([theme.ink, theme.accents[0]]))
    return text_block(sheet, spans, area, theme.size * rng.uniform(1, 1.15), rng.choice([0, 0, 0.5]))


def panel(sheet: Sheet, area: Rect) -> float:
    """Write a paragraph in a box, which may have a heading bar as Beamer's blocks do."""
    rng, theme = sheet.rng, sheet.theme
    size, accent, headed = theme.size, rng.choice(theme.accents), rng.random() < (0.7 if theme.tex else 0.2)
    fill = mix(accent, theme.ground, rng.choice([0.85, 0.9, 0.75, 1] if headed else [0, 0.7, 0.85, 1]))
    pad, bar, radius = size * rng.uniform(0.3, 0.8), 1.5 * size * headed, rng.choice([0, 0.4 * size])
    with sheet.styled(ink=contrast(fill), emphasis=0 if fill == accent else theme.emphasis):
        spans = sentence(sheet, max(int(_words_a_line(sheet, area) * rng.uniform(0.5, 2.8)), 2))
        lines = wrap(spans, area.width - 2 * pad, size, _space(sheet, spans))
        box = area._replace(y1=area.y0 + bar + 2 * pad + size * (1.15 + (len(lines) - 1) * theme.leading))
        if box.y1 > area.y1 or not lines:
            return area.y0
        sheet.shape(outline(box, radius), fill, accent if fill == theme.ground or rng.random() < 0.4 else None, 2)
        sheet.panels.append(box)
        inner = Rect(box.x0 + pad, box.y0 + bar + pad, box.x1 - pad, box.y1 - pad)
        if headed:
            sheet.shape(outline(box._replace(y1=box.y0 + bar), radius), accent)
            heading = plain(words.phrase(rng, theme.language, 1, 3), theme.prose.regular, contrast(accent))
            text_block(sheet, heading, inner._replace(y0=box.y0 + 0.2 * size, y1=box.y0 + bar), size)
        text_block(sheet, spans, inner, size, 0 if headed else rng.choice([0, 0.5]))
    return box.y1 + 0.4 * size


def credit(sheet: Sheet, area: Rect) -> float:
    """Write a source or a link in small type."""
    rng, theme = sheet.rng, sheet.theme
    shade = rng.choice([theme.ink, mix(theme.ink, theme.ground, 0.4), theme.accents[1]])
    spans = plain(rng.choice([words.credit, words.link])(rng), theme.prose.regular, shade)
    return text_block(sheet, spans, area, theme.size * rng.uniform(0.45, 0.8), rng.choice([0, 0, 0.5, 1]), False)


def caption(sheet: Sheet, area: Rect) -> float:
    rng, theme = sheet.rng, sheet.theme
    text = rng.choice(["", "", f"Figure {rng.randint(1, 12)}: "]) + words.phrase(rng, theme.language, 2, 9)
    font = rng.choice([theme.prose.regular, theme.prose.regular, theme.prose.italic])
    return text_block(sheet, plain(text, font, theme.ink), area, theme.size * rng.uniform(0.6, 0.95), 0.5)


def _space(sheet: Sheet, spans: Sequence[Span]) -> float:
    """Return the ems between these words."""
    if any(run.text >= "一" for run, _ in spans):
        return 0
    return 0.5 if sheet.theme.hand or sheet.theme.prose == sheet.theme.mono else 0.28


def _justified(line: list[Span], width: float) -> list[Span]:
    extra = (width - sum(run.width for run, _ in line)) / max(len(line) // 2, 1)
    return [(run if run.marks else run.moved(min(extra, 0.5 * EM), 0), shade) for run, shade in line]


def _words_a_line(sheet: Sheet, area: Rect) -> float:
    return area.width / sheet.theme.size / (2 if sheet.theme.language == "zh" else 3.2)
