"""Photographs, textures, maps, clip art and screenshots."""

import cv2
import numpy as np

from pipeline_lib.raster import Pixels
from pipeline_lib.regions.geometry import Rect
from pipeline_lib.training.synthetic import words
from pipeline_lib.training.synthetic.outlines import around, cells, ellipse, outline, polar
from pipeline_lib.training.synthetic.sheet import Sheet
from pipeline_lib.training.synthetic.theme import WHITE, colour, contrast, mix


def photograph(sheet: Sheet, width: int, height: int) -> Pixels:
    """Return a crop of a picture, or an invented map or texture."""
    rng, assets = sheet.rng, sheet.assets
    if rng.random() < 0.15:
        relief = (clouds(sheet, 200, 150, 5) * 0.8 + clouds(sheet, 200, 150, 24) * 0.2) * rng.choice([3, 6, 12])
        palette = np.array([colour(rng, (0.1, 0.6), (0.4, 1)) for _ in range(4)], np.uint8)
        return np.asarray(cv2.resize(palette[relief.astype(int) % len(palette)], (width, height)), np.uint8)
    source = rng.choice(assets.illustrations if assets.illustrations and rng.random() < 0.45 else assets.photos)
    scale = min(source.shape[1] / width, len(source) / height) * rng.uniform(0.55, 1)
    across, down = max(int(width * scale), 1), max(int(height * scale), 1)
    x, y = rng.randint(0, source.shape[1] - across), rng.randint(0, len(source) - down)
    crop = cv2.resize(source[y : y + down, x : x + across], (width, height))
    if rng.random() < 0.4:
        crop = cv2.transform(crop, np.eye(3)[sheet.noise.permutation(3)] * sheet.noise.uniform(0.7, 1.2, 3))
    return np.asarray(cv2.flip(crop, 1) if rng.random() < 0.5 else crop, np.uint8)


def clouds(sheet: Sheet, width: int, height: int, detail: int) -> np.typing.NDArray[np.float32]:
    """Return smooth noise in about 0..1 that has ``detail`` bumps a side."""
    coarse = sheet.noise.random((detail, detail), np.float32)
    return np.asarray(cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC), np.float32)


def photo(sheet: Sheet, area: Rect) -> None:
    """Fill the area with a photograph, which may be framed or cut to an oval."""
    part, chance = sheet.pixels[area.slices], sheet.rng.random()
    picture = photograph(sheet, part.shape[1], len(part))
    if chance < 0.08:
        mask = np.zeros(part.shape[:2], np.uint8)
        cv2.fillPoly(mask, [np.array(ellipse(Rect(0, 0, part.shape[1], len(part)), 60), np.int32)], (255,), cv2.LINE_AA)
        sheet.blend(mask, area.x0, area.y0, picture)
    else:
        part[:] = picture
    if chance > 0.8:
        sheet.shape(outline(area), None, sheet.theme.ink, sheet.rng.randint(1, 3))


def clip_art(sheet: Sheet, area: Rect) -> None:
    """Draw an object made of overlapping flat shapes and strokes."""
    rng, ink = sheet.rng, sheet.theme.ink
    edge, line_art = rng.choice([None, ink]), rng.random() < 0.2
    for index in range(rng.randint(3, 5 if sheet.theme.hand or area.width < 60 else 12)):
        extent = rng.uniform(0.7, 1) if index == 0 else rng.uniform(0.15, 0.55)
        centre = area.at(*(0.5 + rng.uniform(-0.45, 0.45) * (1 - extent) for _ in range(2)))
        box = around(centre, area.width * extent, area.height * extent * rng.uniform(0.6, 1))
        bumps = [rng.uniform(0.3, 0.5) for _ in range(14)]
        blob = [box.at(*polar((0.5, 0.5), bump, step * 0.449)) for step, bump in enumerate(bumps)]
        points = rng.choice([ellipse(box), outline(box, rng.choice([0, 8])), ellipse(box, rng.randint(3, 6)), blob])
        sheet.shape(points, None if line_art else colour(rng), ink if line_art else edge, rng.randint(1, 2))


def screenshot(sheet: Sheet, area: Rect) -> None:
    """Draw the window of a browser or an application."""
    rng, language = sheet.rng, sheet.theme.language
    ground = WHITE if rng.random() < 0.8 else colour(rng, (0, 0.3), (0.1, 0.25))
    ink, accent, size = contrast(ground), colour(rng, (0.4, 1), (0.4, 0.8)), max(area.width / rng.uniform(38, 60), 8)
    chrome, bar = mix(ground, ink, rng.uniform(0.08, 0.2)), area._replace(y1=area.y0 + 2.4 * size)
    sheet.shape(outline(area), ground, mix(ground, ink, 0.5))
    sheet.shape(outline(bar), chrome, mix(ground, ink, 0.5))
    for index in range(3):
        sheet.shape(ellipse(around((bar.x0 + (index + 1) * size, bar.centre[1]), size * 0.7, size * 0.7)), colour(rng))
    sheet.shape(outline(bar.part(0.25, 0.18, 0.92, 0.82), 5), ground)
    sheet.tag(words.link(rng), bar.at(0.27, 0.5), size, ink, 0, bar.width * 0.62)
    menu = area._replace(y0=bar.y1, y1=bar.y1 + 2.2 * size)
    fill, body = rng.choice([accent, chrome, ground]), area.below(menu.y1)
    sheet.shape(outline(menu.grown(-1)), fill)
    for cell in cells(menu, max(int(area.width / size / 8), 1), 1)[: rng.randint(2, 7)]:
        sheet.tag(words.term(rng).title(), cell.centre, size, contrast(fill), room=cell.width * 0.8)
    split = rng.choice([0.22, 0.3, 0.5])
    for pane in (body.part(0, 0, split, 1).grown(-2), body.part(split, 0, 1, 1).grown(-2)):
        sheet.shape(outline(pane), rng.choice([ground, ground, chrome]))
        y = pane.y0 + 1.2 * size
        while y < pane.y1 - 1.2 * size:
            chance, block = rng.random(), Rect(pane.x0 + size, y, pane.x1 - size, y + size * rng.uniform(4, 10))
            if chance < 0.13 and block.y1 < pane.y1 and block.width > 20:
                photo(sheet, block.part(0, 0, rng.uniform(0.4, 1), 0.85))
                y = block.y1
            elif chance < 0.25:
                sheet.shape(outline(block._replace(y0=y - 0.7 * size, y1=y + 0.7 * size), 3), None, accent)
            text = words.phrase(rng, language, 1, max(int(pane.width / size / 5), 1))
            if y < pane.y1 - size:
                sheet.tag(text, (block.x0 + 3, y), size, rng.choice([ink, ink, accent]), 0, block.width - 6)
            y += size * rng.choice([1.5, 1.5, 2.2, 3])
