"""Finds lines of text in the detector's map of a page, and looks again where the type is small."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from pipeline_lib.models.classes import STRIDE
from pipeline_lib.models.runtime import Engine, Maps
from pipeline_lib.models.views import LARGEST_SCALE, Sight, page_scale, run_tiled
from pipeline_lib.raster import Pixels
from pipeline_lib.text.small_type import small_patches
from pipeline_lib.text.strips import Rect, Strip, fit

SMALLEST_SCALE = 0.36  # below this a poster's body text vanishes
SMALL_TYPE, CLEAR_TYPE = 7.5, 11.0  # pixels of ink in the network's view: lines break up below the first
CLOSEST = 2.2  # times the first scale; it bounds the cost of a closer look
TEXT_PIXEL, TEXT_LINE = 0.25, 0.5  # probability for a pixel to count, and the mean for a line to count
UNCLIP = 1.6  # DBNet marks a line's core; this is the ratio by which its training shrank the line
END_ROOM = 5  # pixels of the map; a thin first or last letter often falls outside the core
LEVEL_DEGREES, LEVEL_RISE = 1.0, 2.5  # a smaller tilt that rises fewer pixels is an artefact of the coarse map


def find_strips(
    engine: Engine, pixels: Pixels, sight: Sight | None, area: Rect, ignored: Sequence[Rect] = ()
) -> list[Strip]:
    """Return the lines in one area of a page, but for those under the ignored rectangles."""
    left, top, right, bottom = area
    scale = max(page_scale(pixels), SMALLEST_SCALE)
    if sight is None or scale > page_scale(pixels):
        probability = _probability(engine, pixels[top:bottom, left:right], scale)
    else:
        stretch = np.divide(sight.lines.shape[::-1], pixels.shape[1::-1])
        size = max(round((right - left) * scale), 1), max(round((bottom - top) * scale), 1)
        move = np.column_stack([np.diag(stretch / scale), (np.add((left, top), 0.5 / scale)) * stretch - 0.5])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        probability = np.asarray(cv2.warpAffine(sight.lines, move, size, flags=flags), np.float32)
    strips = _strips(probability, pixels, area, ignored, scale)
    if scale == LARGEST_SCALE:
        return strips
    for patch in small_patches(pixels, area, strips, ignored, SMALL_TYPE / scale):
        closer = min(CLEAR_TYPE / patch.ink, CLOSEST * scale, LARGEST_SCALE)
        x0, y0, x1, y1 = window = patch.window(area)
        _, first, _, last = patch.rect
        # Taller lines, and those that only reach into the window, stay as they were found.
        kept = [
            s
            for s in strips
            if not (first <= s.centre[1] <= last and x0 <= s.core[0] and s.core[2] <= x1) or s.ink * scale > CLEAR_TYPE
        ]
        probability = _probability(engine, pixels[y0:y1, x0:x1], closer)
        found = _strips(probability, pixels, window, [*ignored, *(strip.core for strip in kept)], closer)
        strips = kept + [strip for strip in found if first <= strip.centre[1] <= last]
    return strips


def _strips(probability: Maps, pixels: Pixels, area: Rect, ignored: Sequence[Rect], scale: float) -> list[Strip]:
    left, top = area[:2]
    for rect in ignored:
        x0, y0, x1, y1 = np.maximum(np.rint((np.array(rect) - (left, top, left, top)) * scale), 0).astype(int)
        probability[y0:y1, x0:x1] = 0
    strips = []
    for (x, y), width, height, degrees in _cores(probability):
        grown = UNCLIP * width * height / (width + height)
        centre = (left + (x + 0.5) / scale, top + (y + 0.5) / scale)
        size = (width + grown + END_ROOM) / scale, (height + grown) / scale
        strips.append(fit(pixels, centre, *size, degrees, ignored))
    return strips


def _probability(engine: Engine, picture: Pixels, scale: float) -> Maps:
    if min(picture.shape[:2]) * scale < 2:
        return np.zeros((1, 1), np.float32)
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    scaled = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=method)
    height, width = scaled.shape[:2]
    padded = cv2.copyMakeBorder(scaled, 0, -height % STRIDE, 0, -width % STRIDE, cv2.BORDER_REPLICATE)
    return run_tiled(engine, "lines", [np.asarray(padded, np.uint8)])[0][0][0, :height, :width]


def _cores(probability: Maps) -> Iterator[tuple[tuple[float, float], float, float, float]]:
    """Yield the centre, width, height and tilt of each confident blob of the map."""
    mask = (probability > TEXT_PIXEL).astype(np.uint8)
    for contour in cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        x, y, w, h = cv2.boundingRect(contour)
        window = np.s_[y : y + h, x : x + w]
        if min(w, h) < 2 or cv2.mean(probability[window], mask[window])[0] < TEXT_LINE:
            continue
        (cx, cy), (width, height), degrees = cv2.minAreaRect(contour)
        if round(degrees / 90) % 2:
            width, height = height, width
        degrees -= 90 * round(degrees / 90)
        level = abs(degrees) < LEVEL_DEGREES and abs(np.radians(degrees)) * width < LEVEL_RISE
        if level or max(width, height) < 2 * min(width, height):
            rows = mask[window].sum(axis=1)
            (cx, cy), width, degrees = (x + (w - 1) / 2, y + float(rows @ np.arange(h) / rows.sum())), w - 1, 0.0
            height = min(height, h - 1) if w > 2 * h else h - 1
        yield (cx, cy), width + 1, height + 1, degrees
