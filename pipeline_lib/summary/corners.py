"""Finds the four corners of a filmed screen or board: the largest bright quadrilateral whose sides are real edges."""

from collections.abc import Iterator

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeline_lib.raster import Pixels, shrink
from pipeline_lib.records import Point

WIDTH = 320  # pixels at which it is sought
LEVELS = range(30, 230, 12)  # greys at which the picture is split in two
LEAST_AREA = 0.12  # share of the picture
SIDE_STEP, SUPPORT = 8, 0.6  # grey levels across a side, and the share of each side that must show them
SKEW = 0.004  # share of the width by which some side is off level; a rectangle is a letterbox or a window
STRAY_INK = 0.1  # share of the lines of text that may lie outside, such as a sign on the wall
BESIDE = 0.1  # share of the picture; a line this near is in a dark band of the slide, which would be cut off
SHARPEST = 0.5  # the cosine of a corner's angle

Quad = NDArray[np.float32]


def find_corners(pixels: Pixels, lines: list[Point]) -> tuple[Point, ...]:
    """Return the corners clockwise from the top left, or none. ``lines`` holds the centres of the lines of text."""
    size = WIDTH, max(round(WIDTH * pixels.shape[0] / pixels.shape[1]), 1)
    blue, green, red = cv2.split(shrink(pixels, *size))
    grey = np.asarray(cv2.medianBlur(cv2.max(blue, cv2.max(green, red)), 5), np.uint8)
    best = max((quad for quad in _quads(grey) if _is_edged(grey, quad)), key=cv2.contourArea, default=None)
    if best is None or np.abs(np.roll(best, -1, axis=0) - best).min(axis=1).max() < SKEW * WIDTH:
        return ()
    corners = ((best + 0.5) / size).astype(np.float32)
    outside = [away for centre in lines if (away := -cv2.pointPolygonTest(corners, centre, True)) > 0]
    if len(outside) > STRAY_INK * len(lines) or min(outside, default=1) < BESIDE:
        return ()
    return tuple((round(x, 4), round(y, 4)) for x, y in corners.clip(0, 1).tolist())


def _quads(grey: Pixels) -> Iterator[Quad]:
    for level in LEVELS:
        for contour in cv2.findContours((grey > level).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
            hull = cv2.convexHull(contour) if len(contour) >= 4 else contour
            _, _, width, height = cv2.boundingRect(hull)
            framed = width < grey.shape[1] - 1 and height < grey.shape[0] - 1
            if framed and len(hull) >= 4 and cv2.contourArea(hull) > LEAST_AREA * grey.size:
                quad = cv2.approxPolyN(hull.astype(np.float32), 4).reshape(-1, 2)
                across, down = (quad - quad.mean(axis=0)).T
                yield np.asarray(quad[np.argsort(np.arctan2(down, across))], np.float32)


def _is_edged(grey: Pixels, quad: Quad) -> bool:
    """Say whether each side is brighter within than without. A side along the frame's edge is not."""
    sides = np.roll(quad, -1, axis=0) - quad
    units = sides / np.maximum(np.linalg.norm(sides, axis=1, keepdims=True), 1)
    if len(quad) != 4 or np.abs((units * np.roll(units, 1, axis=0)).sum(axis=1)).max() > SHARPEST:
        return False
    along = quad[:, None] + sides[:, None] * np.linspace(0.05, 0.95, 40)[:, None]
    inward = 2.5 * np.stack([-units[:, 1], units[:, 0]], axis=1)[:, None]
    within, without = (
        cv2.remap(
            grey, (along + way * inward).astype(np.float32), None, cv2.INTER_NEAREST, None, cv2.BORDER_CONSTANT, (255,)
        )
        for way in (1, -1)
    )
    return bool((cv2.subtract(within, without) > SIDE_STEP).mean(axis=1).min() > SUPPORT)
