"""Handwriting: whiteboards, blackboards, notes on a tablet, and ink on slides."""

from dataclasses import replace

import cv2
import numpy as np

from pipeline_lib.records import Kind
from pipeline_lib.regions.geometry import Rect
from pipeline_lib.training.synthetic import prose
from pipeline_lib.training.synthetic.diagrams import arrow, diagram
from pipeline_lib.training.synthetic.formulas import formula_rows
from pipeline_lib.training.synthetic.glyphs import EM, Hand, typeset
from pipeline_lib.training.synthetic.mathematics import Mathematician
from pipeline_lib.training.synthetic.outlines import cells, ellipse, outline
from pipeline_lib.training.synthetic.pictures import clouds
from pipeline_lib.training.synthetic.plots import plot
from pipeline_lib.training.synthetic.sheet import Sheet
from pipeline_lib.training.synthetic.theme import WHITE, Colour, Theme, colour, mix

DISTANT_SHARE = 0.5
"""Of boards: those that are filmed from the back of the room."""
_HAIRLINE_INK = 65
_MARKERS: tuple[Colour, ...] = ((25, 22, 22), (25, 22, 22), (150, 55, 25), (45, 40, 185), (60, 115, 25), (125, 40, 105))
_CHALKS: tuple[Colour, ...] = ((235, 238, 238), (235, 238, 238), (140, 230, 240), (235, 205, 150), (190, 170, 245))
_BLACKBOARDS: tuple[Colour, ...] = ((50, 68, 38), (42, 42, 40), (72, 92, 62), (66, 58, 48), (10, 10, 10))


def board(sheet: Sheet) -> None:
    """Fill the sheet with a board or a page of notes."""
    rng, page = sheet.rng, sheet.page
    surface = rng.choices(
        ["whiteboard", "blackboard", "tablet"], [45, 25, 30] if page.width > page.height else [0, 0, 1]
    )[0]
    grounds = {"whiteboard": colour(rng, (0, 0.08), (0.68, 0.97)), "blackboard": rng.choice(_BLACKBOARDS)}
    ground = grounds.get(surface, rng.choice([WHITE, WHITE, WHITE, (228, 246, 250), (18, 18, 18)]))
    distant = surface != "tablet" and rng.random() < DISTANT_SHARE
    size = min(page[2:]) * (rng.uniform(0.017, 0.03) if distant else rng.triangular(0.024, 0.066, 0.036))
    sheet.theme = _in_ink(sheet, replace(sheet.theme, ground=ground), size, distant)
    cv2.rectangle(sheet.pixels, (0, 0), (int(page.x1), int(page.y1)), ground, -1)
    area = _ruled(sheet) if surface == "tablet" else _mounted(sheet, distant)
    count = (
        1
        if page.width < page.height
        else min(rng.randint(3, 6) if distant else rng.randint(1, 4), max(int(area.width / sheet.theme.size / 11), 1))
    )
    for column in cells(area, count, 1):
        if column.x0 > area.x0 and rng.random() < 0.35:
            sheet.stroke(
                [column.at(-0.02, rng.uniform(0, 0.1)), column.at(-0.02, rng.uniform(0.6, 1))], sheet.theme.ink
            )
        y, end = column.y0 + column.height * rng.uniform(0, 0.12), column.at(0, rng.choice([0.5, 0.85, 1, 1]))[1]
        while y < end - 2 * sheet.theme.size and (column.x0 == area.x0 or rng.random() > 0.08):
            place = column.part(rng.uniform(0, 0.12), 0, 1 - 1.4 * sheet.theme.size / column.width, 1).below(y)
            ink = sheet.theme.ink if rng.random() < 0.7 else rng.choice(sheet.theme.accents)
            with sheet.styled(ink=ink, size=sheet.theme.size * rng.uniform(0.85, 1.15)):
                y = (_sketch if rng.random() < 0.2 else _note)(sheet, place) + sheet.theme.size * rng.uniform(1, 2.2)
    if surface != "tablet":
        _light(sheet)


def annotate(sheet: Sheet) -> None:
    """Add notes in ink to the free places of a slide, and marks that are no region."""
    rng, printed = sheet.rng, sheet.theme
    sheet.theme = _in_ink(sheet, printed, min(sheet.page[2:]) * rng.uniform(0.032, 0.055), distant=False)
    if sheet.lines and rng.random() < 0.6:
        word = Rect(*rng.choice(sheet.lines).box).part(rng.uniform(0, 0.4), 0, rng.uniform(0.6, 1), 1).grown(4)
        sheet.stroke(rng.choice([ellipse(word.grown(4)), [word.at(0, 1), word.at(1, 1)]]), sheet.theme.ink)
    wanted = len(sheet.labels) + rng.randint(1, 3)
    for attempt in range(80):
        x, y, reach = rng.uniform(0.03, 0.8), rng.uniform(0.1, 0.88), 1 - attempt / 110
        spot = sheet.page.part(x, y, x + rng.uniform(0.35, 0.6) * reach, y + rng.uniform(0.15, 0.35) * reach)
        if len(sheet.labels) < wanted and sheet.is_free(spot.grown(12)):
            _note(sheet, spot)
    sheet.theme = printed


def _in_ink(sheet: Sheet, theme: Theme, size: float, distant: bool) -> Theme:
    rng = sheet.rng
    family, fade = (
        rng.choice(sheet.assets.fonts.hand),
        rng.uniform(0.05, 0.45) if distant else rng.choice([0, 0, 0.15, 0.3]),
    )
    pens = tuple(mix(pen, theme.ground, fade) for pen in (_CHALKS if theme.dark else _MARKERS))
    hairline = typeset("o", family.regular).marks[0][0].mean() < _HAIRLINE_INK
    return replace(
        theme,
        ink=rng.choice(pens),
        accents=pens,
        prose=family,
        maths=family,
        language="en",
        justified=False,
        size=size,
        leading=rng.uniform(1.15, 1.7),
        inline_maths=rng.choice([0, 0.15, 0.3]),
        hand=Hand(
            rng.uniform(-0.12, 0.3),
            rng.uniform(1.1, 2) if distant else rng.uniform(0.6, 1.5),
            rng.choice([1, 1, 1 if distant else 2]) + int(hairline),
        ),
    )


def _note(sheet: Sheet, area: Rect) -> float:
    """Write lines of prose and mathematics that belong together."""
    rng, theme, y, count = sheet.rng, sheet.theme, area.y0, len(sheet.labels)
    size, mathematical, bulleted = theme.size, rng.choice([0, 0.5, 0.9]), rng.random() < 0.2
    with sheet.text_region(Kind.HANDWRITING):
        for index in range(rng.choice([1, 1, 2, 2, 3, 4, 5, 7])):
            place = Rect(area.x0 + size * rng.uniform(0, 1.2 if index else 0), y, area.x1, area.y1)
            if rng.random() >= mathematical:
                spans = prose.sentence(sheet, max(int(place.width / size / 3.6 * rng.uniform(0.4, 1.3)), 1))
                dash = prose.plain(rng.choice("-•→"), theme.prose.regular, theme.ink) if bulleted else []
                y = prose.set_text(sheet, dash + spans, place, size)
                continue
            rows = formula_rows(Mathematician(rng, theme.maths), place.width / size)[:2]
            scale = min(size / EM, place.width / max(run.width for run in rows))
            for run in rows:
                if scale * EM > 0.65 * size and y + (run.bottom - run.top) * scale < area.y1:
                    sheet.write([(run, theme.ink)], (place.x0, y - run.top * scale), scale * EM)
                    y += (run.bottom - run.top) * scale + 0.45 * size
    if len(sheet.labels) > count and rng.random() < 0.25:
        box = Rect(*sheet.labels[-1].box).grown(0.25 * size)
        if rng.random() < 0.3:
            arrow(sheet, box.at(0.3, 1), (box.at(0.35, 1)[0], box.y1 + 0.8 * size), theme.ink)
        else:
            sheet.stroke(rng.choice([outline(box)[:2], [*outline(box), box.at(1, 1)]]), rng.choice(theme.accents))
    return y


def _sketch(sheet: Sheet, area: Rect) -> float:
    rng = sheet.rng
    width, height = (sheet.theme.size * rng.uniform(*ems) for ems in ((8, 18), (6, 11)))
    box = area._replace(x1=min(area.x1, area.x0 + width), y1=min(area.y1, area.y0 + height))
    if min(box.width, box.height) < 75:
        return _note(sheet, area)
    with sheet.drawn_region(Kind.FIGURE, box):
        rng.choice([diagram, diagram, plot])(sheet, box)
    return box.y1


def _ruled(sheet: Sheet) -> Rect:
    rng, page, theme = sheet.rng, sheet.page, sheet.theme
    pitch, shade, ruling = rng.randint(20, 44), mix(theme.ground, (200, 150, 120), rng.uniform(0.15, 0.4)), rng.random()
    if ruling < 0.5:
        sheet.pixels[pitch::pitch] = shade
    if ruling < 0.25:
        sheet.pixels[:, pitch::pitch] = shade
    return page.part(0.05, 0.04, 0.98, 0.96)


def _mounted(sheet: Sheet, distant: bool) -> Rect:
    """Draw smudges, and the wall, frame and tray around a board. Return the area to write in."""
    rng, page, theme = sheet.rng, sheet.page, sheet.theme
    height, width = sheet.pixels.shape[:2]
    smudges = np.zeros((height // 4, width // 4), np.uint8)
    for _ in range(rng.randint(2, 14)):
        path = sheet.noise.normal(0, 14, (6, 2)) + sheet.noise.random(2) * smudges.shape[::-1]
        cv2.polylines(smudges, [path.astype(np.int32)], False, (rng.randint(4, 22),), rng.randint(2, 14))
    sheet.blend(np.asarray(cv2.resize(cv2.blur(smudges, (5, 5)), (width, height)), np.uint8), 0, 0, theme.ink)
    left, top, right = (rng.choice([-0.03, rng.uniform(0.01, 0.09)]) for _ in range(3))
    face, wall = (
        page.part(left, top, 1 - right, rng.choice([1.03, rng.uniform(0.78, 0.96)])),
        colour(rng, (0, 0.35), (0.3, 0.9)),
    )
    if distant and rng.random() < 0.7:
        face = face.part(0, rng.uniform(0.03, 0.22), 1, rng.uniform(0.72, 0.95))
    frame = rng.choice([(175, 175, 172), (60, 100, 145), (70, 70, 70)])
    with sheet.styled(hand=None):
        for strip in (
            page._replace(x1=face.x0),
            page._replace(x0=face.x1),
            page._replace(y1=face.y0),
            page.below(face.y1),
        ):
            sheet.shape(outline(strip), wall)
        sheet.shape(outline(face), None, frame, rng.randint(3, 9))
        sheet.shape(outline(face.part(0.05, 1, 0.95, 1.02)), mix(frame, (0, 0, 0), 0.3))
        for _ in range(rng.randint(0, 4)):
            x, y = face.at(rng.uniform(0.1, 0.85), 1)
            sheet.shape(outline(Rect(x, y - rng.uniform(5, 13), x + rng.uniform(25, 55), y), 2), colour(rng))
        if rng.random() < 0.3:
            seam = rng.uniform(0.3, 0.7)
            sheet.stroke([face.at(seam, 0), face.at(seam, 1)], mix(frame, theme.ground, 0.4), 2)
    return Rect(max(face.x0, 0), max(face.y0, 0), min(face.x1, page.x1), min(face.y1, page.y1)).grown(-22)


def _light(sheet: Sheet) -> None:
    """Add uneven light, glare and a lens's blur."""
    rng, (height, width) = sheet.rng, sheet.pixels.shape[:2]
    shade = (clouds(sheet, 64, 40, 3) * rng.uniform(10, 45)).clip(0, 255).astype(np.uint8)
    glare = np.zeros_like(shade)
    for _ in range(rng.randint(0, 3)):
        cv2.ellipse(
            glare, (rng.randrange(64), rng.randrange(25)), (rng.randint(2, 9), 3), 0, 0, 360, (rng.randint(15, 55),), -1
        )
    dim, bright = (
        cv2.resize(cv2.cvtColor(cv2.blur(x, (5, 5)), cv2.COLOR_GRAY2BGR), (width, height)) for x in (shade, glare)
    )
    lit = cv2.add(cv2.multiply(sheet.pixels, cv2.bitwise_not(dim), scale=1 / 255), bright)
    sheet.pixels[:] = cv2.GaussianBlur(lit, (3, 3), rng.uniform(0.3, 0.8))
