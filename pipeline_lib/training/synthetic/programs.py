"""Code in its other settings: ruled algorithms, and editors and terminals that fill a video frame."""

from pipeline_lib.records import Kind
from pipeline_lib.regions.geometry import Rect
from pipeline_lib.training.synthetic import prose, words
from pipeline_lib.training.synthetic.glyphs import EM, Run, gap, row, typeset
from pipeline_lib.training.synthetic.listings import listing
from pipeline_lib.training.synthetic.mathematics import Mathematician
from pipeline_lib.training.synthetic.outlines import cells, outline
from pipeline_lib.training.synthetic.sheet import Sheet
from pipeline_lib.training.synthetic.theme import WHITE, colour, contrast, mix

_OPENERS = (("for", "do"), ("while", "do"), ("if", "then"))


def algorithm(sheet: Sheet, area: Rect) -> float:
    """Draw pseudocode with its rules, heading and line numbers as one region, and return where it ends."""
    rng, theme = sheet.rng, sheet.theme
    size = max(min(theme.size * rng.uniform(0.65, 1), area.width / 22), 9)
    pitch, numbered = size * rng.uniform(1.25, 1.55), rng.random() < 0.75
    count = min(rng.randint(5, 16), int(area.height / pitch) - 2)
    if count < 3 or area.width < 18 * size:
        return area.y0
    box = area._replace(x1=min(area.x1, area.x0 + size * rng.uniform(24, 50)), y1=area.y0 + (count + 1.7) * pitch)
    heading = f"Algorithm {rng.randint(1, 6)} ", words.phrase(rng, theme.language, 1, 3)
    rows = [row([typeset(heading[0], theme.prose.bold), typeset(heading[1], theme.prose.regular)])]
    for index, step in enumerate(_steps(sheet, count), 1):
        rows.append(row([typeset(f"{index:2}: " * numbered, theme.prose.regular, 0.8), step]))
    with sheet.drawn_region(Kind.CODE, box, raster=rng.random() < 0.25):
        for y in (box.y0, box.y0 + 1.25 * pitch, box.y1):
            sheet.stroke([(box.x0, y), (box.x1, y)], theme.ink)
        for index, run in enumerate(rows):
            baseline, fitted = box.y0 + pitch * (index + (1.25 if index else 0.85)), (box.width - 4) * EM / run.width
            sheet.write([(run, theme.ink)], (box.x0 + 3, baseline), min(size, fitted))
            if index and run.width * size / EM < 0.6 * box.width and rng.random() < 0.25:
                remark = "▷ " + words.phrase(rng, theme.language, 1, 3)
                sheet.tag(remark, (box.x1, baseline - 0.3 * size), size, align=1, room=0.36 * box.width)
    return box.y1 + 0.5 * theme.size


def algorithm_pair(sheet: Sheet, area: Rect) -> float:
    """Draw two algorithms or two listings side by side."""
    block = sheet.rng.choice([algorithm, listing])
    return max(block(sheet, column.part(0.025, 0, 0.975, 1)) for column in cells(area, 2, 1))


def editor(sheet: Sheet) -> None:
    """Fill the page with an editor or a terminal. Its menus and its list of files are furniture."""
    rng, page = sheet.rng, sheet.page
    ground = WHITE if rng.random() < 0.35 else colour(rng, (0, 0.5), (0, 0.2))
    size, ink = page.height / rng.uniform(26, 52), contrast(ground)
    chrome, bar = mix(ground, ink, rng.uniform(0.05, 0.18)), page._replace(y1=rng.uniform(20, 34))
    side = Rect(0, bar.y1, page.width * rng.choice([0, rng.uniform(0.12, 0.22)]), page.y1)
    for box, fill in ((page, ground), (bar, chrome), (side, chrome), (page.below(page.y1 - 12), colour(rng))):
        sheet.shape(outline(box), fill)
    with sheet.styled(ground=ground, ink=ink, size=size, language="en"):
        with sheet.text_region(Kind.FURNITURE, False):
            for cell in cells(bar.part(0, 0, 0.6, 1), 8, 1)[: rng.randint(1, 8)]:
                sheet.tag(words.term(rng).title(), cell.centre, 11, room=cell.width * 0.85)
        with sheet.text_region(Kind.FURNITURE, False):
            for cell in cells(side, 1, 28)[1 : rng.randint(5, 24)]:
                name = prose.plain(f"{words.term(rng)}.py", sheet.theme.prose.regular, ink)
                prose.set_text(sheet, name, cell.part(rng.choice([0.08, 0.16]), 0, 1, 1), 11)
        body, split = Rect(side.x1 + 4, bar.y1 + 6, page.x1 - 4, page.y1 - 16), rng.choice([1, 1, 0.68])
        listing(sheet, body.part(0, 0, 1, split), filling=True)
        if split < 1:
            sheet.shape(outline(body.part(0, split, 1, split + 0.02)), chrome)
            listing(sheet, body.part(0, split + 0.03, 1, 1), filling=True)


def _steps(sheet: Sheet, count: int) -> list[Run]:
    rng, family, maths = sheet.rng, sheet.theme.prose, Mathematician(sheet.rng, sheet.theme.maths)
    steps, opened = list[Run](), list[str]()
    for index in range(count):
        chance, depth = rng.random(), len(opened)
        if index in (0, count - 1):
            parts = [typeset("return " if index else "Input: ", family.bold), maths.inline()]
        elif chance < 0.25 and depth < 3:
            opening, closing = rng.choice(_OPENERS)
            parts = [typeset(f"{opening} ", family.bold), maths.equation(0, 1), typeset(f" {closing}", family.bold)]
            opened.append(opening)
        elif chance < 0.42 and opened:
            parts, depth = [typeset(f"end {opened.pop()}", family.bold)], depth - 1
        elif chance < 0.85:
            parts = [maths.symbol(), typeset(" ← ", family.regular), maths.expression(0, rng.randint(1, 3))]
        else:
            parts = [typeset(words.phrase(rng, sheet.theme.language, 2, 4), family.regular)]
        steps.append(row([gap(1.3 * depth + 0.2), *parts]))
    return steps
