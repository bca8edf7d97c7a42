"""Finds the four corners of a filmed screen or board.

The Hough transform proposes straight edges, and the four that enclose the most edge and the least gap are its sides.
"""

from itertools import combinations

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeline_lib.raster import Pixels, shrink
from pipeline_lib.records import Point

WIDTH = 320  # pixels at which it is sought
EDGE_STEPS = 20, 45  # Canny's thresholds, on whichever colour changes most
TILT, TURN = np.radians(20), np.radians(0.5)  # how far a side may be off level or upright, and the step of the search
LINES, APART = 16, 4  # proposals each way, whose ends lie at least so many pixels from each other's
LEAST_SIDE = 0.25  # share of the picture's width or height
SUPPORT, GAP_COST = 0.6, 2.0  # share of each side that must be edge, since a presenter hides some, and a gap's weight
SKEW = 0.002  # share of the width by which two sides are off level; a rectangle is a letterbox or a window
STRAY_INK = 0.1  # share of the lines of text that may lie outside, such as a sign on the wall
BESIDE = 0.1  # share of the picture; a line this near is in a dark band of the slide, which would be cut off

Floats = NDArray[np.float64]


def find_corners(pixels: Pixels, lines: list[Point]) -> tuple[Point, ...]:
    """Return the corners clockwise from the top left, or none. ``lines`` holds the centres of the lines of text."""
    size = WIDTH, max(round(WIDTH * pixels.shape[0] / pixels.shape[1]), 1)
    small = cv2.medianBlur(shrink(pixels, *size), 3)
    edges, grey = cv2.Canny(small, *EDGE_STEPS), cv2.GaussianBlur(cv2.cvtColor(small, cv2.COLOR_BGR2GRAY), (3, 3), 0)
    upright = np.abs(cv2.Sobel(grey, cv2.CV_16S, 1, 0)) > np.abs(cv2.Sobel(grey, cv2.CV_16S, 0, 1))
    level, standing = (np.ascontiguousarray(each, np.uint8) for each in (edges * ~upright, (edges * upright).T))
    for quad in _quads(*_level_lines(level), *_level_lines(standing))[:LINES]:
        corners = ((quad + 0.5) / size).astype(np.float32)
        outside = [away for centre in lines if (away := -cv2.pointPolygonTest(corners, centre, True)) > 0]
        if len(outside) <= STRAY_INK * len(lines) and min(outside, default=1) >= BESIDE:
            skewed = (np.abs(np.roll(quad, -1, axis=0) - quad).min(axis=1) > SKEW * WIDTH).sum() >= 2
            return tuple((round(x, 4), round(y, 4)) for x, y in corners.clip(0, 1).tolist()) if skewed else ()
    return ()


def _level_lines(edges: Pixels) -> tuple[Floats, Floats]:
    """Return the first row and the slope of each nearly level line, top down, and its edge pixels up to each column."""
    height, width = edges.shape
    least, columns = max(round(SUPPORT * LEAST_SIDE * width), LINES), np.arange(width)
    found = cv2.HoughLines(edges, 1, TURN, least, min_theta=np.pi / 2 - TILT, max_theta=np.pi / 2 + TILT)
    ys, xs = np.nonzero(edges)
    lines: list[Floats] = []
    for distance, angle in [] if found is None else found.reshape(-1, 2)[: 30 * LINES].tolist():
        first, slope = distance / np.sin(angle), -1 / np.tan(angle)
        # A line that crosses a stronger one at a slight angle has its votes from that one.
        near = np.abs(ys - first - slope * xs) <= 1
        if len(lines) < LINES and near.sum() >= least:
            lines.append(np.polyfit(xs[near], ys[near], 1)[::-1])
            others = np.abs(ys - lines[-1][0] - lines[-1][1] * xs) > APART / 2
            ys, xs = ys[others], xs[others]
    ordered = np.array(sorted(lines, key=lambda line: line[0] + line[1] * width / 2)).reshape(-1, 2)
    rows = np.rint(ordered[:, :1] + ordered[:, 1:] * columns).astype(int).clip(0, height - 1)
    return ordered, np.cumsum(cv2.dilate(edges, np.ones((3, 1), np.uint8))[rows, columns] > 0, axis=1, dtype=np.float64)


def _quads(level: Floats, along: Floats, standing: Floats, down: Floats) -> Floats:
    """Return the quadrilaterals whose sides are all edges, the best first."""
    if min(len(level), len(standing)) < 2:
        return np.zeros((0, 4, 2))
    (row, rise), (column, lean) = level.T[..., None], standing.T[:, None]
    x = (column + lean * row) / (1 - lean * rise)
    crossings = np.stack([x, row + rise * x], axis=-1)
    top, bottom = np.array(list(combinations(range(len(level)), 2))).T[..., None]
    left, right = np.array(list(combinations(range(len(standing)), 2))).T[:, None]
    top, bottom, left, right = (each.ravel() for each in np.broadcast_arrays(top, bottom, left, right))
    quads = np.stack([crossings[at] for at in ((top, left), (top, right), (bottom, right), (bottom, left))], axis=1)
    size = along.shape[1], down.shape[1]
    sound, scores = ((quads > -1) & (quads < size)).all(axis=(1, 2)), np.zeros(len(quads))
    for sums, line, ends, axis in (
        (along, top, (0, 1), 0),
        (along, bottom, (3, 2), 0),
        (down, left, (0, 3), 1),
        (down, right, (1, 2), 1),
    ):
        first, last = np.rint(quads[:, ends, axis]).astype(int).clip(0, size[axis] - 1).T
        length, edge = last - first, sums[line, last] - sums[line, first]
        sound &= (length > LEAST_SIDE * size[axis]) & (edge > SUPPORT * length)
        scores += edge - GAP_COST * (length - edge)
    return np.asarray(quads[sound][np.argsort(-scores[sound])])
