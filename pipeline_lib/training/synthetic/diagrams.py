"""Labelled diagrams: flow charts, trees, graphs, networks, stacks, timelines, arrays and geometry."""

import math
from collections.abc import Sequence
from itertools import pairwise, product

from pipeline_lib.records import Face
from pipeline_lib.regions.geometry import Rect
from pipeline_lib.training.synthetic import words
from pipeline_lib.training.synthetic.mathematics import Mathematician
from pipeline_lib.training.synthetic.outlines import Point, around, cells, ellipse, outline, polar
from pipeline_lib.training.synthetic.pictures import clip_art
from pipeline_lib.training.synthetic.sheet import Sheet
from pipeline_lib.training.synthetic.theme import Colour, contrast, mix


def diagram(sheet: Sheet, area: Rect) -> None:
    """Fill the area with a diagram."""
    rng, theme = sheet.rng, sheet.theme
    size = max(min(theme.size * rng.uniform(0.55, 1), area.height / 7, area.width / 12), 9)
    if rng.random() < 0.15 and area.height > 150:
        sheet.tag(words.phrase(rng, theme.language, 1, 4), (area.centre[0], area.y0 + size / 2), size, room=area.width)
        area = area.below(area.y0 + 1.6 * size)
    kinds = [_flow, _flow, _flow, _tree, _graph, _network, _stack, _timeline, _array, _geometry, _annotated]
    rng.choice(kinds)(sheet, area, size)


def arrow(sheet: Sheet, start: Point, end: Point, shade: Colour, thickness: int = 1) -> None:
    back = math.atan2(start[1] - end[1], start[0] - end[0])
    sheet.stroke([start, end], shade, thickness)
    sheet.shape([end, *(polar(end, 6 + 2 * thickness, back + turn) for turn in (-0.4, 0.4))], shade)


def _fill(sheet: Sheet) -> Colour | None:
    theme, paleness = sheet.theme, sheet.rng.choice([0, 0, 0.6, 0.8, None])
    return None if paleness is None or theme.hand else mix(sheet.rng.choice(theme.accents), theme.ground, paleness)


def _node(sheet: Sheet, box: Rect, form: str, fill: Colour | None, size: float) -> None:
    rng, theme = sheet.rng, sheet.theme
    if form == "icon":
        side = max(min(box.width, box.height - size), 6)
        clip_art(sheet, around((box.centre[0], box.y0 + side / 2), side, side))
        sheet.tag(words.term(rng), box.at(0.5, 1), size, room=box.width * 1.2)
        return
    points = {"oval": ellipse(box), "diamond": ellipse(box, 4), "round": outline(box, 8)}.get(form) or outline(box)
    sheet.shape(points, fill, theme.ink if fill is None or theme.spacing < 0.4 else None, 1 + (theme.leading > 1.3))
    ink, room = contrast(fill) if fill else theme.ink, box.width * (0.88 if form in {"box", "round"} else 0.72)
    if box.width < 3.6 * size:
        sheet.tag(rng.choice("ABCDEFSxyz0123456789"), box.centre, min(size, box.height * 0.7), ink)
        return
    count = 2 if box.height > 2.8 * size and rng.random() < 0.5 else 1
    for index in range(count):
        at = box.centre[0], box.centre[1] + (index - (count - 1) / 2) * 1.2 * size
        sheet.tag(
            words.phrase(rng, theme.language, 1, 1 + (room > 9 * size)), at, min(size, box.height * 0.8), ink, room=room
        )


def _join(
    sheet: Sheet, boxes: Sequence[Rect], links: Sequence[tuple[int, int]], forms: Sequence[str], size: float
) -> None:
    """Draw nodes and the links between them."""
    rng, theme = sheet.rng, sheet.theme
    shade, thickness, directed = rng.choice([theme.ink, theme.accents[0]]), rng.randint(1, 2), rng.random() < 0.7
    fills, notes = [_fill(sheet) for _ in range(rng.choice([1, 1, 3]))], []
    for first, second in links:
        start, end = rim(boxes[first], boxes[second].centre), rim(boxes[second], boxes[first].centre)
        if directed:
            arrow(sheet, start, end, shade, thickness)
        else:
            sheet.stroke([start, end], shade, thickness)
        if math.dist(start, end) > 3.5 * size:
            notes.append(((start[0] + end[0]) / 2 + 0.4 * size, (start[1] + end[1]) / 2 - 0.7 * size))
    for box in boxes:
        _node(sheet, box, rng.choice(forms), rng.choice(fills), size)
    for at in notes[:8] if rng.random() < 0.4 else ():
        sheet.tag(rng.choice([words.term(rng), words.number(rng), "yes", "no"]), at, 0.8 * size, room=4 * size)


def rim(box: Rect, towards: Point) -> Point:
    """Return where the line from the box's centre towards a point leaves it."""
    (x, y), across, down = box.centre, towards[0] - box.centre[0], towards[1] - box.centre[1]
    share = 1 / max(abs(across) / box.width * 2, abs(down) / box.height * 2, 1)
    return x + across * share, y + down * share


def _flow(sheet: Sheet, area: Rect, size: float) -> None:
    rng = sheet.rng
    columns = max(min(int(area.width / size / rng.uniform(6, 11)), 5), 1)
    rows = max(min(int(area.height / size / rng.uniform(3.5, 7)), 4), 1 if columns > 1 else 2)
    places = [cell for index, cell in enumerate(cells(area, columns, rows)) if index < 2 or rng.random() < 0.8]
    width, height = places[0].width * rng.uniform(0.55, 0.8), min(places[0].height * 0.65, size * rng.uniform(2, 4.5))
    boxes = [around(place.centre, width, height) for place in places]
    links = [
        (min(range(i), key=lambda j: math.dist(boxes[j].centre, boxes[i].centre) * rng.uniform(0.7, 1.3)), i)
        for i in range(1, len(boxes))
    ]
    if rng.random() < 0.25:
        group = area.part(0, 0, rng.randint(1, columns) / columns, 1)
        sheet.shape(outline(group, 10), mix(sheet.theme.accents[2], sheet.theme.ground, 0.88), sheet.theme.accents[2])
    forms = rng.choice([["box"], ["round"], ["oval"], ["box", "round", "diamond", "oval"], ["icon"], ["icon", "round"]])
    _join(sheet, boxes, links, forms, size)


def _tree(sheet: Sheet, area: Rect, size: float) -> None:
    rng = sheet.rng
    levels, wordy = 4 if area.height > 14 * size and area.width > 22 * size else 3, rng.random() < 0.45
    height = min(2 * size, area.height / levels * 0.6)
    width = min(6 * size if wordy else height, area.width / 2 ** (levels - 1) * 0.9)
    boxes, links, placed = list[Rect](), [], dict[int, int]()
    for number in range(1, 2**levels):
        level = number.bit_length() - 1
        if number < 4 or (number // 2 in placed and rng.random() < 0.8):
            y = area.y0 + height / 2 + (area.height - height) * level / (levels - 1)
            placed[number] = len(boxes)
            boxes.append(around((area.at((number - 2**level + 0.5) / 2**level, 0)[0], y), width, height))
            links += [(placed[number // 2], placed[number])] if level else []
    _join(sheet, boxes, links, [rng.choice(["box", "round", "oval"]) if wordy else "oval"], size)


def _graph(sheet: Sheet, area: Rect, size: float) -> None:
    rng, side = sheet.rng, min(2.1 * size, area.height / 4)
    spots = ellipse(area.grown(-side / 2), rng.randint(4, 8))
    links = [(i, j) for i in range(len(spots)) for j in range(i) if i == j + 1 or rng.random() < 0.25]
    _join(sheet, [around(spot, side, side) for spot in spots], links, ["oval"], size)


def _network(sheet: Sheet, area: Rect, size: float) -> None:
    rng, layers = sheet.rng, list[list[Point]]()
    side = min(area.height / 8, area.width / 12)
    for column in cells(area._replace(y1=area.y1 - 1.5 * size), rng.randint(3, 5), 1):
        layers.append([cell.centre for cell in cells(column, 1, rng.randint(2, 5))])
        sheet.tag(words.term(rng), (column.centre[0], area.y1 - size / 2), size, room=column.width * 0.85)
    for before, after in pairwise(layers):
        for link in product(before, after):
            sheet.stroke(link, mix(sheet.theme.ink, sheet.theme.ground, 0.3))
    for layer in layers:
        fill = _fill(sheet) or sheet.theme.ground
        for spot in layer:
            sheet.shape(ellipse(around(spot, side, side)), fill, sheet.theme.ink)


def _stack(sheet: Sheet, area: Rect, size: float) -> None:
    rng = sheet.rng
    form, noted = rng.choice(["box", "round"]), rng.random() < 0.4 and area.width > 20 * size
    for layer in cells(area.part(0, 0, 0.7 if noted else 1, 1), 1, max(min(int(area.height / size / 3), 6), 2)):
        fill = _fill(sheet)
        for cell in cells(layer, rng.randint(1, max(min(int(layer.width / size / 6), 4), 1)), 1):
            _node(sheet, cell.grown(-3), form, fill, size)
        if noted:
            x, y = layer.at(1, 0.5)
            arrow(sheet, (x + 1.6 * size, y), (x, y), sheet.theme.ink)
            sheet.tag(words.term(rng), (x + 2 * size, y), size, align=0, room=area.x1 - x - 2 * size)


def _timeline(sheet: Sheet, area: Rect, size: float) -> None:
    rng, theme, year = sheet.rng, sheet.theme, sheet.rng.randint(1900, 2000)
    arrow(sheet, area.at(0, 0.5), area.at(1, 0.5), theme.accents[0], rng.randint(1, 4))
    for index, cell in enumerate(cells(area, max(min(int(area.width / size / 5), 8), 2), 1)):
        (x, y), side, reach = cell.centre, 1 if index % 2 else -1, area.height * rng.uniform(0.12, 0.35)
        sheet.stroke([(x, y), (x, y + side * reach)], theme.ink)
        sheet.shape(ellipse(around((x, y), 10, 10)), theme.accents[1])
        sheet.tag(str(year + 4 * index), (x, y - side * size), size)
        sheet.tag(words.phrase(rng, theme.language, 1, 2), (x, y + side * (reach + 0.7 * size)), size, room=cell.width)


def _array(sheet: Sheet, area: Rect, size: float) -> None:
    rng, side = sheet.rng, size * sheet.rng.uniform(2, 2.8)
    columns, rows = max(min(int(area.width / side), 10), 1), max(min(int(area.height / side / 1.9), 3), 1)
    fills, strips = [_fill(sheet), _fill(sheet)], [around(c.centre, columns * side, side) for c in cells(area, 1, rows)]
    for strip in strips:
        for cell in cells(strip, columns, 1):
            _node(sheet, cell, "box", rng.choice(fills), size)
            sheet.shape(outline(cell), None, sheet.theme.ink)
    for upper, lower in pairwise(strips):
        for _ in range(rng.randint(1, 3)):
            arrow(sheet, upper.at(rng.random(), 1), lower.at(rng.random(), 0), sheet.theme.accents[0], 2)


def _geometry(sheet: Sheet, area: Rect, size: float) -> None:
    rng, theme, inner = sheet.rng, sheet.theme, area.grown(-1.3 * size)
    origin = inner.at(*rng.choice([(0, 1), (0.5, 0.5), (0.15, 0.85)]))
    spots = [inner.at(rng.uniform(0.2, 1), rng.uniform(0, 0.8)) for _ in range(rng.randint(3, 4))]
    side = min(inner.width, inner.height) * 0.8
    sheet.shape(rng.choice([spots[:3], ellipse(around(inner.centre, side, side))]), _fill(sheet), theme.ink, 2)
    arrow(sheet, (inner.x0, origin[1]), (inner.x1, origin[1]), theme.ink)
    arrow(sheet, (origin[0], inner.y1), (origin[0], inner.y0), theme.ink)
    for spot in spots:
        arrow(sheet, origin, spot, rng.choice(theme.accents), 2)
    for x, y in [*spots, (inner.x1, origin[1]), (origin[0], inner.y0)]:
        sheet.tag(Mathematician(rng, theme.maths).symbol(), (x + 0.4 * size, y - 0.7 * size), size, face=Face.MATH)


def _annotated(sheet: Sheet, area: Rect, size: float) -> None:
    rng, theme = sheet.rng, sheet.theme
    clip_art(sheet, area.part(0.3, 0.05, 0.7, 0.95))
    for align, share in product((0, 1), (0.12, 0.5, 0.88)):
        if rng.random() < 0.75:
            arrow(sheet, area.at(0.76 - 0.52 * align, share), area.at(0.58 - 0.16 * align, 0.25 + share / 2), theme.ink)
            at = area.at(0.77 - 0.54 * align, share)
            sheet.tag(words.phrase(rng, theme.language, 1, 2), at, size, align=align, room=0.23 * area.width)
