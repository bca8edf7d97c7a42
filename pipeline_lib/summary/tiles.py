"""Finds a webcam tile in a segment's key frame, starting from where the picture kept moving."""

import cv2
import numpy as np

from pipeline_lib.raster import Pixels, pixel_box
from pipeline_lib.records import Box
from pipeline_lib.summary.segments import REACH, Segment

AREAS = (0.012, 0.12)  # shares of the picture that the moving part of a tile takes
EDGE = 0.15  # a tile sits within this share of a side or of the top; a presenter in a hall touches only the bottom
ASPECTS = (0.6, 2.2)  # anything taller is someone standing, and anything wider a subtitle or a ticker
ACTIVITY = 0.5  # share of the segment's time; typing or pointing in one place goes on for less
FLAT = 0.4  # where more than this share of the pixels has one shade, it is a drawing or text and no camera's picture
EVEN, EVEN_SHARE = 3, 0.6  # the slide begins at a row that has this share of its pixels this near its ground


def webcam_tiles(segment: Segment, pixels: Pixels) -> tuple[Box, ...]:
    """Return the box of each tile."""
    rows, columns = segment.restless.shape
    active = segment.restless & (segment.activity > ACTIVITY)
    tiles = []
    for x, y, w, h, _ in cv2.connectedComponentsWithStats(active.view(np.uint8))[2][1:].tolist():
        at_edge = min(x / columns, y / rows, 1 - (x + w) / columns) < EDGE
        shaped = AREAS[0] < w * h / (rows * columns) < AREAS[1] and ASPECTS[0] < w / h < ASPECTS[1]
        if at_edge and shaped:
            # An active place reaches beyond what moved, and so may cover words beside the tile.
            inset = min(REACH, (min(w, h) - 1) // 2)
            core = (x + inset) / columns, (y + inset) / rows, (x + w - inset) / columns, (y + h - inset) / rows
            if tile := _grow(pixels[..., 1], core):
                tiles.append(tile)
    return tuple(tiles)


def _grow(grey: Pixels, core: Box) -> Box | None:
    """Widen a box over the still part of the camera's picture, or return None if it holds no such picture."""
    x0, y0, x1, y1 = pixel_box(core, grey.shape)
    shades = np.bincount(grey[y0:y1, x0:x1].ravel() // 8)
    if shades.max() > FLAT * shades.sum():
        return None
    reach = max(x1 - x0, y1 - y0)
    across, down = grey[y0:y1].T, grey[:, x0:x1]
    ground = int(np.bincount(grey[::4, ::4].ravel()).argmax())
    x0, x1 = x0 - _extent(across[:x0][::-1], reach, ground), x1 + _extent(across[x1:], reach, ground)
    y0, y1 = y0 - _extent(down[:y0][::-1], reach, ground), y1 + _extent(down[y1:], reach, ground)
    height, width = grey.shape
    return x0 / width, y0 / height, x1 / width, y1 / height


def _extent(lines: Pixels, reach: int, ground: int) -> int:
    """Count the lines up to the slide's ground, a black border or the frame's edge. Zero if none is within reach."""
    near = lines[:reach].astype(np.int16)
    even = ((np.abs(near - ground) <= EVEN) | (near <= EVEN)).mean(axis=1) > EVEN_SHARE
    if even.any():
        return int(even.argmax())
    return len(lines) if len(lines) <= reach else 0
