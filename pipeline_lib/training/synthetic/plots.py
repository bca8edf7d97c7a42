"""Charts with their ticks, axis labels, legends and headings."""

import math

import cv2
import numpy as np

from pipeline_lib.regions.geometry import Rect
from pipeline_lib.training.synthetic import words
from pipeline_lib.training.synthetic.outlines import Point, around, cells, ellipse, outline, polar
from pipeline_lib.training.synthetic.sheet import Sheet
from pipeline_lib.training.synthetic.theme import Colour, colour, mix

_COLOUR_MAPS = (cv2.COLORMAP_VIRIDIS, cv2.COLORMAP_JET, cv2.COLORMAP_INFERNO, cv2.COLORMAP_BONE, cv2.COLORMAP_OCEAN)


def panels(sheet: Sheet, area: Rect) -> None:
    """Fill the area with a grid of like charts that share their heading and their axis labels."""
    rng, theme = sheet.rng, sheet.theme
    if area.width < 300 or area.height < 130:
        plot(sheet, area)
        return
    size, series = rng.uniform(9, 14), rng.choice([_curves, _curves, _scatter, _bars, heat])
    grid = Rect(area.x0 + 2 * size, area.y0 + 1.8 * size, area.x1, area.y1 - 1.6 * size)
    for at in ((grid.centre[0], area.y0 + 0.7 * size), (grid.centre[0], area.y1 - 0.7 * size)):
        sheet.tag(words.phrase(rng, theme.language, 1, 5), at, 1.2 * size, room=grid.width)
    at = area.x0 + 0.7 * size, grid.centre[1]
    sheet.tag(words.phrase(rng, theme.language, 1, 3), at, 1.2 * size, room=grid.height, upright=False)
    rows = rng.randint(1, 2) if area.height > 280 else 1
    for index, cell in enumerate(cells(grid, rng.randint(2, min(int(grid.width / 125), 4)), rows)):
        frame = Rect(cell.x0 + 2.6 * size, cell.y0 + 1.5 * size, cell.x1 - size, cell.y1 - 1.8 * size)
        name = f"({chr(ord('a') + index)}) {words.term(rng)}"
        sheet.tag(name, (frame.centre[0], cell.y0 + 0.6 * size), size, room=frame.width)
        _scales(sheet, frame, 0.85 * size, named=False)
        series(sheet, frame, theme.accents)
        sheet.shape(outline(frame), None, theme.ink)


def plot(sheet: Sheet, area: Rect) -> None:
    """Fill the area with a chart."""
    rng, theme = sheet.rng, sheet.theme
    size = min(max(min(area.width, area.height) * rng.uniform(0.03, 0.06), 8), 18) * (1.5 if theme.hand else 1)
    palette = theme.accents if theme.hand else tuple(colour(rng, (0.5, 1), (0.55, 0.95)) for _ in range(5))
    if rng.random() < 0.5 and area.height > 110:
        heading = words.phrase(rng, theme.language, 1, 6)
        sheet.tag(heading, (area.centre[0], area.y0 + 0.7 * size), 1.2 * size, room=area.width * 0.9)
        area = area.below(area.y0 + 1.5 * size)
    if rng.random() < 0.07:
        _pie(sheet, area, palette, size)
        return
    frame = Rect(area.x0 + 4.2 * size, area.y0 + 0.5 * size, area.x1 - size, area.y1 - 3.1 * size)
    if min(frame.width, frame.height) < 30:
        frame = area.grown(-3)
    else:
        _scales(sheet, frame, size, named=rng.random() < 0.8)
    rng.choice([_curves, _curves, _curves, _scatter, _scatter, _bars, _bars, _curves if theme.hand else heat])(
        sheet, frame, palette
    )
    if rng.random() < 0.5 and not theme.hand:
        sheet.shape(outline(frame), None, theme.ink)
    elif rng.random() < 0.85 or theme.hand:
        sheet.stroke([frame.at(0, 0), frame.at(0, 1), frame.at(1, 1)], theme.ink, rng.choice([1, 1, 2]))
    if rng.random() < 0.45 and frame.width > 14 * size and frame.height > 8 * size:
        x, y = rng.choice([frame.x0 + size, frame.x1 - 9 * size]), frame.y0 + size
        count = rng.randint(2, 4)
        if not theme.hand:
            edge = rng.choice([None, mix(theme.ink, theme.ground, 0.6)])
            sheet.shape(
                outline(Rect(x - 4, y - 0.8 * size, x + 8.5 * size, y + count * 1.3 * size)), theme.ground, edge
            )
        for index in range(count):
            middle = y + index * 1.3 * size
            sheet.stroke([(x, middle), (x + 1.3 * size, middle)], palette[index], 2)
            sheet.tag(words.term(rng), (x + 1.8 * size, middle), size, align=0, room=6.5 * size)


def _scales(sheet: Sheet, frame: Rect, size: float, named: bool) -> None:
    rng, theme = sheet.rng, sheet.theme
    ticked, gridded = rng.random() < (0.25 if theme.hand else 0.88), rng.random() < 0.4 and not theme.hand
    grid = mix(theme.ink, theme.ground, 0.85)
    if gridded and rng.random() < 0.35:
        sheet.shape(outline(frame), mix(theme.ink, theme.ground, 0.92))
        grid = theme.ground
    for vertical in (False, True) if ticked else ():
        count = max(min(rng.randint(3, 8), int(frame.height / size / 2 if vertical else frame.width / size / 4)), 1)
        step, first = rng.choice([0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100]), rng.choice([0, 0, 0, 1, -2])
        for index in range(count + 1):
            share, text = index / count, f"{(first + index) * step:g}"
            x, y = frame.at(0, 1 - share) if vertical else frame.at(share, 1)
            if gridded:
                sheet.stroke([(x, y), (frame.x1, y) if vertical else (x, frame.y0)], grid)
            sheet.stroke([(x, y), (x - 3, y) if vertical else (x, y + 3)], theme.ink)
            sheet.tag(text, (x - 6, y) if vertical else (x, y + size), size, align=1 if vertical else 0.5)
    if named:
        across, up = (words.phrase(rng, theme.language, 1, 3) for _ in range(2))
        sheet.tag(across, (frame.centre[0], frame.y1 + size * (2.4 if ticked else 1)), size, room=frame.width)
        at = frame.x0 - size * (3.5 if ticked else 1), frame.centre[1]
        sheet.tag(up, at, size, room=frame.height, upright=False)


def _curves(sheet: Sheet, frame: Rect, palette: tuple[Colour, ...]) -> None:
    rng = sheet.rng
    x, thickness = np.linspace(0.02, 0.98, rng.choice([9, 40, 40, 90])), rng.randint(1, 2)
    for shade in palette[: rng.randint(1, 4)]:
        wave, bell = np.sin(x * rng.uniform(2, 22) + rng.random()), np.exp(-(((x - rng.random()) * 6) ** 2))
        walk = sheet.noise.normal(0, 1, len(x)).cumsum()
        y = rng.choice([wave, bell, walk, x ** rng.uniform(0.2, 4), np.exp(-5 * x), np.tanh(10 * x - 5)])
        y = 0.96 - (y - y.min()) / np.ptp(y) * rng.uniform(0.4, 0.92)
        points: list[Point] = [frame.at(*point) for point in zip(x.tolist(), y.tolist(), strict=True)]
        sheet.stroke(points, shade, thickness)
        for point in points if len(points) < 10 else ():
            sheet.shape(ellipse(around(point, 7, 7), 8), shade)


def _scatter(sheet: Sheet, frame: Rect, palette: tuple[Colour, ...]) -> None:
    rng = sheet.rng
    radius, filled, count = rng.randint(1, 4), rng.choice([-1, -1, 1]), rng.choice([8, 20, 50, 120])
    for shade in palette[: rng.randint(1, 3)]:
        spread = sheet.noise.normal(0, 0.1, (2, 2))
        for point in sheet.noise.normal(0, 1, (count, 2)) @ spread + sheet.noise.uniform(0.25, 0.75, 2):
            if point.min() > 0.03 and point.max() < 0.97:
                x, y = frame.at(*point)
                cv2.circle(sheet.pixels, (int(x), int(y)), radius, shade, filled, cv2.LINE_AA)
    if rng.random() < 0.4:
        sheet.stroke([frame.at(0, rng.random()), frame.at(1, rng.random())], palette[3], 2)


def _bars(sheet: Sheet, frame: Rect, palette: tuple[Colour, ...]) -> None:
    rng = sheet.rng
    histogram, series, lying = rng.random() < 0.35, rng.randint(1, 3), rng.random() < 0.2
    count = rng.randint(10, 30) if histogram else rng.randint(3, 6) * series
    for index in range(count):
        height = (
            rng.uniform(0.75, 0.95) * math.exp(-((index / count * 4 - 2) ** 2)) if histogram else rng.uniform(0.1, 0.95)
        )
        start, end = (index + (0 if histogram else 0.2)) / count, (index + (1 if histogram else 0.85)) / count
        bar = frame.part(0, start, height, end) if lying else frame.part(start, 1 - height, end, 1)
        sheet.shape(outline(bar), palette[0 if histogram else index % series], sheet.theme.ink if histogram else None)


def heat(sheet: Sheet, frame: Rect, _: tuple[Colour, ...]) -> None:
    rng, part = sheet.rng, sheet.pixels[frame.slices]
    values = sheet.noise.integers(0, 255, (rng.randint(3, 14), rng.randint(3, 14)), np.uint8)
    field = cv2.resize(values, part.shape[1::-1], interpolation=rng.choice([cv2.INTER_NEAREST, cv2.INTER_CUBIC]))
    part[:] = cv2.applyColorMap(field, rng.choice(_COLOUR_MAPS))


def _pie(sheet: Sheet, area: Rect, palette: tuple[Colour, ...], size: float) -> None:
    radius, start = min(area.width * 0.27, area.height * 0.37), 0.0
    for shade, share in zip(palette, sheet.noise.dirichlet([3] * len(palette)).tolist(), strict=True):
        arc = [polar(area.centre, radius, start + math.tau * share * step / 12) for step in range(13)]
        sheet.shape([area.centre, *arc], shade)
        middle, start = start + math.pi * share, start + math.tau * share
        at = polar(area.centre, radius + 0.8 * size, middle)
        sheet.tag(
            words.term(sheet.rng), at, size, align=float(math.cos(middle) < 0), room=area.width / 2 - radius - size
        )
