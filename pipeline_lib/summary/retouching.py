"""Paints out what is left of a presenter who never stepped aside, where the ground on both sides of them is plain."""

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeline_lib.raster import Pixels
from pipeline_lib.summary.cells import CELL, Cells, patches, pixels_of, widen

WIDEST = 0.3  # share of the picture's width; a face that fills the frame is what there is to see
ALIKE = 20  # levels of any colour within which two grounds are the same
PLAIN = 0.6  # share of the rows whose two ends must be alike, or a picture may be painted over
HALO = 5  # pixels of a look around a silhouette, over which a codec smears it


def paint_out(pixels: Pixels, people: Cells) -> Cells:
    """Replace the people in some cells by the ground beside them, and return the cells where that cannot be done.

    Ink that shows around them stays.
    """
    (rows, columns), unpainted = people.shape, people.copy()
    for (down, across), own in patches(people):
        if own.shape[1] <= WIDEST * columns and across.start > 1 and across.stop < columns - 1:
            hole = np.zeros_like(people)
            hole[down, across] = own
            x, y, width, height = cv2.boundingRect(widen(hole, 3).view(np.uint8))
            top, bottom = (round(row * pixels.shape[0] / rows) for row in (y, y + height))
            left, right = (round(column * pixels.shape[1] / columns) for column in (x, x + width))
            area = pixels[top:bottom, left:right]
            if area.size and _paint(area, pixels_of(widen(hole, 1)[y : y + height, x : x + width])):
                unpainted &= ~hole
    return unpainted


def _paint(area: Pixels, hole: NDArray[np.bool_]) -> bool:
    small = cv2.resize(area, hole.shape[::-1], interpolation=cv2.INTER_AREA)
    shades = cv2.medianBlur(small, CELL + 1)
    ground = _across(np.asarray(cv2.medianBlur(small, 2 * CELL + 1), np.uint8), hole)
    if ground is None:
        return False
    body = (hole & (cv2.absdiff(shades, ground).max(axis=2) > ALIKE)).view(np.uint8)
    body = cv2.dilate(cv2.morphologyEx(body, cv2.MORPH_CLOSE, np.ones((CELL, CELL), np.uint8)), np.ones((HALO, HALO)))
    size = area.shape[1], area.shape[0]
    weight = cv2.resize(cv2.blur(body.astype(np.float32), (3, 3)), size)
    area[:] = cv2.blendLinear(cv2.resize(ground, size), area, weight, 1 - weight)
    return True


def _across(shades: Pixels, hole: NDArray[np.bool_]) -> Pixels | None:
    """Fill each row of a hole from its two ends, which keeps the level edges of a screen. None if they disagree."""
    width = hole.shape[1]
    columns = np.arange(width)
    before = np.maximum.accumulate(np.where(hole, -1, columns), axis=1)
    after = np.minimum.accumulate(np.where(hole, width, columns)[:, ::-1], axis=1)[:, ::-1]
    first, last = (np.take_along_axis(shades, at.clip(0, width - 1)[..., None], axis=1) for at in (before, after))
    if (cv2.absdiff(first, last).max(axis=2)[hole] <= ALIKE).mean() < PLAIN:
        return None
    share = ((columns - before) / np.maximum(after - before, 1)).astype(np.float32).clip(0, 1)
    return np.asarray(cv2.blendLinear(last, first, share, 1 - share), np.uint8)
