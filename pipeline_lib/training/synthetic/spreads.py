"""Large figures with much inside or between their parts: sprawling diagrams, maps, matrices and annotated charts."""

import math

import cv2
import numpy as np

from pipeline_lib.records import Face
from pipeline_lib.regions.geometry import Rect
from pipeline_lib.training.synthetic import words
from pipeline_lib.training.synthetic.diagrams import arrow, diagram, rim
from pipeline_lib.training.synthetic.mathematics import Mathematician
from pipeline_lib.training.synthetic.outlines import Point, around, cells, ellipse, outline
from pipeline_lib.training.synthetic.pictures import clip_art, clouds, photo
from pipeline_lib.training.synthetic.plots import heat, plot
from pipeline_lib.training.synthetic.sheet import Sheet
from pipeline_lib.training.synthetic.theme import BLACK, WHITE, colour, mix

_MAP_GRID = 240, 160


def sprawl(sheet: Sheet, area: Rect) -> None:
    """Scatter unlike parts and free labels over the area, and join them with arrows."""
    rng, theme, size = sheet.rng, sheet.theme, _type_size(sheet, area)
    columns, rows = (
        min(max(round(side / size / rng.uniform(6, 12)), 1), 5) for side in (area.width, area.height * 1.3)
    )
    places = cells(area, max(columns, 2), rows)
    places = [place for place in places if place in (places[0], places[-1]) or rng.random() < 0.75]
    forms, boxes = rng.sample(["words", "words", "box", "box", "oval", "icon", "photo", "maths", "detail"], 3), []
    for place in places:
        width, height = rng.uniform(0.5, 0.8), rng.uniform(0.45, 0.8)
        x, y = (1 - width) * rng.random(), (1 - height) * rng.random()
        boxes.append(_part(sheet, place.part(x, y, x + width, y + height), rng.choice(forms), size).grown(3))
    shade, thickness = rng.choice([theme.ink, *theme.accents[:2]]), rng.choice([1, 1, 2, 2, 4])
    for index, box in enumerate(boxes[1:], 1):
        other = min(boxes[:index], key=lambda near: math.dist(near.centre, boxes[index].centre))
        start, end = rim(other, box.centre), rim(box, other.centre)
        bend = (start[0], end[1]) if abs(start[0] - end[0]) > size and rng.random() < 0.2 else start
        sheet.stroke([start, bend], shade, thickness)
        arrow(sheet, bend, end, shade, thickness)
        if rng.random() < 0.4:
            at = (start[0] + end[0]) / 2, (start[1] + end[1]) / 2 - 0.8 * size
            sheet.tag(words.term(rng), at, 0.85 * size, room=min(5 * size, places[0].width / 2))


def annotated_plot(sheet: Sheet, area: Rect) -> None:
    """Draw a chart under its own heading, with a legend outside its frame and notes inside."""
    rng, theme, size = sheet.rng, sheet.theme, _type_size(sheet, area)
    if min(area.width, area.height) < 12 * size:
        plot(sheet, area)
        return
    if rng.random() < 0.6:
        heading = words.phrase(rng, theme.language, 3, 8)
        sheet.tag(heading, (area.centre[0], area.y0 + 0.6 * size), 1.15 * size, room=area.width)
        area = area.below(area.y0 + 1.6 * size)
    if rng.random() < 0.5:
        chart = area._replace(x1=area.x1 - min(8 * size, area.width / 4))
        entries = cells(around(((chart.x1 + area.x1) / 2, area.centre[1]), area.x1 - chart.x1, 8 * size), 1, 5)
    else:
        chart = area._replace(y1=area.y1 - 1.8 * size)
        entries = cells(area.below(chart.y1).part(0.12, 0, 1, 1), 4, 1)
    plot(sheet, chart)
    for entry, shade in zip(entries[: rng.randint(2, 5)], theme.accents, strict=False):
        x, y = entry.at(0, 0.5)
        sheet.shape(outline(around((x + size / 2, y), 0.8 * size, rng.choice([2, 0.8 * size]))), shade)
        sheet.tag(words.term(rng), (x + 1.3 * size, y), size, align=0, room=entry.width - 1.5 * size)
    for _ in range(rng.randint(0, 3)):
        (x, y), shade = chart.at(rng.uniform(0.35, 0.75), rng.uniform(0.15, 0.5)), rng.choice(theme.accents)
        sheet.tag(words.phrase(rng, theme.language, 1, 4), (x, y), size, shade, room=chart.width * 0.45)
        arrow(sheet, (x, y + 0.7 * size), chart.at(rng.uniform(0.2, 0.9), rng.uniform(0.55, 0.8)), shade, 2)


def atlas(sheet: Sheet, area: Rect) -> None:
    """Draw a map of land with borders, routes and named places."""
    rng, part, size = sheet.rng, sheet.pixels[area.slices], _type_size(sheet, area) * 0.75
    relief = clouds(sheet, *_MAP_GRID, 5) * 0.75 + clouds(sheet, *_MAP_GRID, 30) * 0.25
    seeds = np.asarray(sheet.noise.random(_MAP_GRID[::-1]) > rng.choice([0.001, 0.003]), np.uint8)
    districts = np.asarray(cv2.distanceTransformWithLabels(seeds, cv2.DIST_L2, 3)[1], np.int32)
    base, spread = colour(rng, (0, 0.4), (0.7, 0.97)), rng.choice([0.05, 0.3, 0.8])
    picture = np.array([mix(base, colour(rng), spread) for _ in range(7)], np.uint8)[districts % 7]
    picture[districts != np.roll(districts, (1, 1), (0, 1))] = rng.choice([WHITE, (130, 130, 130)])
    picture[relief < rng.uniform(0.2, 0.45)] = rng.choice([sheet.theme.ground, (240, 215, 175), (205, 205, 205)])
    part[:] = cv2.resize(picture, part.shape[1::-1])

    def anywhere() -> Point:
        return area.at(rng.uniform(0.12, 0.88), rng.uniform(0.08, 0.9))

    for _ in range(rng.randint(0, 5)):
        sheet.stroke(sorted(anywhere() for _ in range(5)), colour(rng), rng.randint(1, 3))
    for index in range(rng.choice([5, 15, 60])):
        x, y = anywhere()
        sheet.shape(ellipse(around((x, y), 6, 6), 8), sheet.theme.accents[index % 2])
        if index < 14:
            sheet.tag(words.term(rng).title(), (x, y - size), size, BLACK, room=area.width / 5)


def matrices(sheet: Sheet, area: Rect) -> None:
    """Draw heat maps in a row, with their names and the signs between them."""
    rng, size = sheet.rng, _type_size(sheet, area)
    for index, cell in enumerate(cells(area, min(max(round(area.width / area.height), 1), 4), 1)):
        side = min(cell.width * 0.8, cell.height - 2 * size)
        box = around((cell.centre[0], cell.centre[1] + 0.7 * size), side * rng.choice([1, 1, 0.3]), side)
        heat(sheet, box, sheet.theme.accents)
        name = Mathematician(rng, sheet.theme.maths).symbol()
        sheet.tag(name, (box.centre[0], box.y0 - 0.9 * size), size, face=Face.MATH)
        if index:
            sheet.tag(rng.choice("=≈×+"), (cell.x0, box.centre[1]), 1.4 * size, face=Face.MATH)


def _type_size(sheet: Sheet, area: Rect) -> float:
    return max(min(sheet.theme.size * sheet.rng.uniform(0.55, 1), area.height / 10, area.width / 18), 8)


def _part(sheet: Sheet, box: Rect, form: str, size: float) -> Rect:
    """Draw one part of a sprawling diagram, and return where arrows should end."""
    rng, theme = sheet.rng, sheet.theme
    if form == "detail" and min(box.width, box.height) > 85:
        rng.choice([plot, diagram])(sheet, box)
        return box
    if form in {"icon", "photo", "detail"} and box.height > 3 * size:
        (photo if form == "photo" else clip_art)(sheet, box._replace(y1=box.y1 - 1.4 * size))
        sheet.tag(words.phrase(rng, theme.language, 1, 2), (box.centre[0], box.y1 - size / 2), size, room=box.width)
        return box
    count = max(min(rng.randint(1, 3), int(box.height / size / 1.4)), 1)
    text = around(box.centre, box.width, 1.25 * size * count)
    if form in {"box", "oval"}:
        box, accent = around(box.centre, box.width, text.height + size), rng.choice(theme.accents[:3])
        points = ellipse(box) if form == "oval" else outline(box, rng.choice([0, 8]))
        sheet.shape(points, mix(accent, theme.ground, rng.choice([0.6, 0.8, 1])), accent, rng.randint(1, 2))
    for line in cells(text, 1, count):
        if form == "maths":
            sheet.tag(Mathematician(rng, theme.maths).inline(), line.centre, size, room=line.width, face=Face.MATH)
        else:
            name = words.phrase(rng, theme.language, 1, max(int(line.width / size / 3.5), 1))
            sheet.tag(name, line.centre, size, room=line.width * 0.9)
    return box if form in {"box", "oval"} else text
