"""Finds the slides on a handout sheet or a notes page.

A slide with a grid of plots or boxes must never pass for a sheet. So the page has to have the shape of paper, and the
slides have to be alike in size, bear writing, and leave next to nothing around them.
"""

from collections.abc import Sequence
from itertools import pairwise
from statistics import median

import cv2
import numpy as np

from pipeline_lib.raster import Pixels
from pipeline_lib.records import Box
from pipeline_lib.regions.geometry import Rect
from pipeline_lib.regions.imposition import ALIKE, INK, LEAST_COVER, SLIDE_SHAPES, STRAY, STROKE, imposed_slides

PAPERS, PAPER_ERROR = (11 / 8.5, 2**0.5), 0.018
"""Long side over short side of Letter and the A series. The error leaves out slides of 4:3 and 13:9."""
SHAPE_ERROR = 0.03
WORKING_SIDE = 900
"""In pixels. A hairline frame still shows, and a word on a sheet of nine is a few pixels high."""
DARKEST_PAPER = 200
"""In levels of 255: that of a dull scan."""
NARROWEST, RECTANGULAR, MOST_SKEW = 0.22, 0.96, 3.0
"""A slide's least share of the sheet's width and of its own bounding rectangle, and its greatest turn in degrees."""
MARGIN, SMALL_PRINT = 0.1, 0.024
"""Shares of the sheet's height and of its short side: where a header or footer is, and how high its ink may be."""
NOTES_WIDTH, NOTES_TOP, NOTES_CLEARANCE = 0.45, 0.2, 0.012
"""Shares of a notes page: its slide's least width, lowest top, and the blank space where a plot has its ticks."""
FLAT = 0.4
"""The share of a slide that is plain, unlike a photograph."""
WORD_HEIGHTS, WORD_LENGTH, WORD_FILL = (0.02, 0.14), 2.5, 0.5
"""A run of words: its share of the slide's height, its least length in heights, and how much of its box it fills."""


def find_slides(pixels: Pixels) -> list[Box]:
    """Return the slides of a sheet row by row, or none if the page is an ordinary one."""
    height, width = pixels.shape[:2]
    if not _is_near(max(width, height) / min(width, height), PAPERS, PAPER_ERROR):
        return []
    scale = min(WORKING_SIDE / max(width, height), 1)
    grey = pixels if pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY)
    grey = np.asarray(cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA), np.uint8)
    height, width = grey.shape
    paper = np.percentile(np.concatenate([grey[0], grey[-1], grey[:, 0], grey[:, -1]]), 75)
    if paper < DARKEST_PAPER or min(width, height) < WORKING_SIDE / 4:
        return []
    ink = (grey < paper - INK).astype(np.uint8)
    slides = _outlined(ink) or imposed_slides(grey, ink)
    if 2 * sum(_bears_writing(grey[slide.window()]) for slide in slides) < len(slides):
        return []
    return [(max(s.x0 / width, 0), max(s.y0 / height, 0), min(s.x1 / width, 1), min(s.y1 / height, 1)) for s in slides]


def _is_near(value: float, wanted: Sequence[float], error: float) -> bool:
    return any(abs(value / each - 1) < error for each in wanted)


def _outlined(ink: Pixels) -> list[Rect]:
    """Slides that stand apart, each with a frame or a background of its own."""
    height, width = ink.shape
    slides, rest = [], ink.copy()
    for outline in cv2.findContours(ink, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        x, y, w, h = cv2.boundingRect(outline)
        if w < NARROWEST * width or h < w / 2:
            continue
        _, sides, angle = cv2.minAreaRect(outline)
        upright = abs((angle + 45) % 90 - 45) < MOST_SKEW and w > h
        solid = cv2.contourArea(outline) > RECTANGULAR * sides[0] * sides[1]
        if upright and solid and _is_near(max(sides) / max(min(sides), 1), SLIDE_SHAPES, SHAPE_ERROR):
            slides.append(Rect(x, y, x + w, y + h))
            rest[slides[-1].grown(2, 2).window()] = 0
    if len(slides) < 2:
        return slides if slides and _heads_notes(slides[0], rest) else []
    rows = _rows(slides)
    if not rows or (width > height and sum(slide.area for slide in slides) < LEAST_COVER * ink.size):
        return []
    if height > width and len(rows[0]) == 1 and (right := max(slide.x1 for slide in slides)) < 0.6 * width:
        rest[:, round(right) :] = 0  # the space for notes, which may be filled in
    return [slide for row in rows for slide in row] if _is_bare(rest, len(slides)) else []


def _rows(slides: Sequence[Rect]) -> list[list[Rect]]:
    """Arrange equal slides in a grid that is full up to its last row, or return no rows."""
    rows: list[list[Rect]] = []
    for slide in sorted(slides, key=lambda slide: slide.y):
        if not rows or not slide.level_with(rows[-1][0]):
            rows.append([])
        rows[-1].append(slide)
    rows = [sorted(row, key=lambda slide: slide.x) for row in rows]
    width, height = median(slide.width for slide in slides), median(slide.height for slide in slides)
    alike = all(max(abs(slide.width - width), abs(slide.height - height)) < ALIKE * width for slide in slides)
    skew = np.tan(np.radians(MOST_SKEW))
    aligned = all(
        len(below) <= len(above) == len(rows[0])
        and all(abs(a.x - b.x) < ALIKE * width + skew * (b.y - a.y) for a, b in zip(above, below, strict=False))
        for above, below in pairwise(rows)
    )
    return rows if alike and aligned else []


def _is_bare(rest: Pixels, slides: int) -> bool:
    """Whether all that is outside the slides is a header, a footer, ruled lines and a number for each slide."""
    height, width = rest.shape
    small = SMALL_PRINT * min(width, height)
    _, _, stats, _ = cv2.connectedComponentsWithStats(cv2.dilate(rest, np.ones((1, 5), np.uint8)))
    labels = 0
    for _, y, w, h, area in stats[1:].tolist():
        if area < small or (w > NARROWEST * width and area < 4 * w):  # dust, or a rule
            continue
        in_margin = y + h < MARGIN * height or y > (1 - MARGIN) * height
        if h > small or (w > 3 * small and not in_margin):
            return False
        labels += not in_margin
    return labels <= slides


def _heads_notes(slide: Rect, rest: Pixels) -> bool:
    height, width = rest.shape
    placed = height > width and slide.y0 < NOTES_TOP * height and abs(slide.x - width / 2) < ALIKE * width
    around = rest[slide.grown(NOTES_CLEARANCE * height, NOTES_CLEARANCE * height).window()]
    clear = around.mean() < STRAY / 2 and _is_bare(rest * (np.arange(height) < slide.y1)[:, None], 0)
    return bool(placed and slide.width > NOTES_WIDTH * width and clear)


def _bears_writing(slide: Pixels) -> bool:
    """Whether the picture is mostly plain and has a run of words, which a photograph or a bare plot has not."""
    inner = slide[4:-4, 4:-4]
    contrast = cv2.morphologyEx(inner, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8))
    runs = cv2.morphologyEx((contrast > STROKE).astype(np.uint8), cv2.MORPH_CLOSE, np.ones((1, 7), np.uint8))
    _, _, w, h, area = cv2.connectedComponentsWithStats(runs)[2][1:].T
    sized = (h > WORD_HEIGHTS[0] * len(slide)) & (h < WORD_HEIGHTS[1] * len(slide))
    return bool(
        (contrast < INK / 2).mean() > FLAT and (sized & (w > WORD_LENGTH * h) & (area > WORD_FILL * w * h)).any()
    )
