"""Displayed formulas: single equations, derivations, systems, matrices and cases."""

from pipeline_lib.records import Face, Kind
from pipeline_lib.regions.geometry import Rect
from pipeline_lib.training.synthetic import prose, words
from pipeline_lib.training.synthetic.glyphs import EM, Run, gap, row, typeset
from pipeline_lib.training.synthetic.mathematics import Mathematician
from pipeline_lib.training.synthetic.outlines import cells, outline
from pipeline_lib.training.synthetic.sheet import Sheet

MIN_FORMULA_SIZE = 10
RASTER_SHARE, BESIDE_SHARE = 0.2, 0.24


def formula(sheet: Sheet, area: Rect) -> float:
    """Draw a formula at the top of the area, and return where it ends."""
    rng, theme = sheet.rng, sheet.theme
    rows = formula_rows(Mathematician(rng, theme.maths), area.width / theme.size)
    width = max(run.width for run in rows)
    size = min(theme.size * rng.choice([1, 1, 1, 0.9, 1.15, 1.4]), area.width * 0.92 * EM / width)
    slack = area.width - width * size / EM
    x = area.x0 + (slack / 2 if rng.random() < 0.7 else min(slack, size * rng.uniform(0, 3)))
    bottom, count = area.y0, len(sheet.labels)
    shade = theme.ink if rng.random() < 0.88 else rng.choice(theme.accents)
    spacing, numbered = (
        size * rng.triangular(0.25, 1.5, 0.45),
        rng.random() < 0.14 and area.x1 - x > (width / EM + 3.5) * size,
    )
    with sheet.text_region(Kind.FORMULA):
        for run in rows:
            baseline = bottom + (spacing if bottom > area.y0 else 0.3 * size) - run.top * size / EM
            if size < MIN_FORMULA_SIZE or baseline + run.bottom * size / EM > area.y1:
                break
            sheet.write([(run, shade)], (x, baseline), size, Face.MATH)
            bottom = baseline + run.bottom * size / EM
            if numbered:
                sheet.tag(f"({rng.randint(1, 30)})", (area.x1, baseline - 0.3 * size), size, align=1)
    if len(sheet.labels) == count:
        return area.y0
    box = Rect(*sheet.labels[-1].box)
    if rng.random() < RASTER_SHARE:
        sheet.pictures.append(box.grown(3))
    if rng.random() < 0.07:
        sheet.shape(outline(box.grown(0.25 * size)), None, rng.choice(theme.accents), rng.randint(1, 2))
    return bottom + 0.3 * size


def display(sheet: Sheet, area: Rect) -> float:
    """Draw a formula alone, beside another, or beside the text that names it. Return where they end."""
    rng, theme, chance = sheet.rng, sheet.theme, sheet.rng.random()
    if chance > BESIDE_SHARE or area.width < 22 * theme.size:
        return formula(sheet, area)
    if chance < BESIDE_SHARE / 2:
        return max(formula(sheet, half.part(0.05, 0, 0.95, 1)) for half in cells(area, 2, 1))
    split = rng.uniform(0.22, 0.35)
    end = formula(sheet, area.part(split, 0, 1, 1))
    name = prose.plain(words.phrase(rng, theme.language, 1, 2) + ":", theme.prose.regular, theme.ink)
    place = area.part(0, 0, split - 0.02, 1)._replace(y0=max((area.y0 + end - 1.2 * theme.size) / 2, area.y0), y1=end)
    prose.text_block(sheet, name, place, theme.size)
    return end


def formula_rows(maths: Mathematician, ems: float) -> list[Run]:
    """Return the aligned rows of a formula that is unlikely to be much wider than ``ems``."""
    rng, chance = maths.rng, maths.rng.random()
    depth, most = rng.choice([0, 1, 1, 1, 2]), min(max(int(ems / 6), 1), 5)
    if chance < 0.09:
        height = rng.randint(2, 4)
        matrices = [maths.matrix(height) for _ in range(rng.randint(1, min(most, 3)))]
        return [row([maths.symbol(), maths.relation(), *matrices])]
    if chance < 0.15:
        return [row([maths.left_side(0), maths.relation(), maths.cases()])]
    if chance < 0.62:
        tail = [typeset(",", maths.family.regular), gap(0.8), maths.equation(0, 1)] if rng.random() < 0.15 else []
        return [row([maths.equation(depth, rng.randint(1, most)), *tail])]
    system = rng.random() < 0.3
    lefts = [maths.left_side(depth) if system or not index else gap(0, "") for index in range(rng.randint(2, 5))]
    indent = max(left.width for left in lefts)
    rows = []
    for left in lefts:
        right = maths.expression(depth, rng.randint(1, most))
        if rng.random() < 0.12:
            right = row([right, maths.relation(), maths.underbraced(maths.expression(0, 2))])
        elif rng.random() < 0.1:
            right = row([right, gap(1.5), typeset(f"({words.phrase(rng, 'en', 1, 3)})", maths.family.regular)])
        rows.append(row([left.moved(indent - left.width, 0), maths.relation(), right]))
    return rows
