"""Finds where a frame differs from the page that it shows: added ink, a missing figure, the room around a screen."""

from collections.abc import Iterable

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeline_lib.raster import Pixels, pixel_box
from pipeline_lib.records import Box
from pipeline_lib.summary.alignment.poses import Pose, covered, reduced

SIDE = 960  # pixels of the long side at which the two are compared
GROUND = 7  # pixels over which the ground is averaged, so that neither lighting nor a shift of colour counts
LEAST, SHARE = 12, 0.4  # a difference has so many grey levels, and this share of the page's own contrast there
FEWEST_PIXELS = 6  # less is a codec's blemish
RULE = 3, 40  # pixels thin and long: a hairline, which each renderer draws its own way
GAP = 13  # pixels over which differences are one

_NEAR = np.ones((3, 3), np.uint8)


def differences(drawn: Pixels, frame: Pixels, pose: Pose, ignored: Iterable[Box]) -> list[Box]:
    """Return boxes around what only one of the two has. ``drawn`` is the page at its pose, in the frame's shape."""
    drawn, frame = reduced(drawn, SIDE), reduced(frame, SIDE)
    inside, rim = covered(pose, frame.shape), np.ones((GROUND + 2, GROUND + 2), np.uint8)
    expected, seen = _detail(drawn) * inside, _detail(frame)
    gain = float(np.vdot(expected, seen) / (np.vdot(expected, expected) + 1))
    low, high = cv2.erode(expected, _NEAR) * gain, cv2.dilate(expected, _NEAR) * gain
    differing = (cv2.max(seen - high, low - seen) > LEAST + SHARE * (high - low)).view(np.uint8)
    differing[cv2.morphologyEx(inside, cv2.MORPH_GRADIENT, rim) > 0] = 0
    for x0, y0, x1, y1 in (pixel_box(box, frame.shape) for box in ignored):
        differing[max(y0 - GROUND, 0) : y1 + GROUND, max(x0 - GROUND, 0) : x1 + GROUND] = 0
    joined = cv2.dilate(differing, np.ones((GAP, GAP), np.uint8))
    rects = map(cv2.boundingRect, cv2.findContours(joined, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0])
    height, width = frame.shape
    return [
        (x / width, y / height, (x + w) / width, (y + h) / height)
        for x, y, w, h in rects
        if np.count_nonzero(differing[y : y + h, x : x + w]) >= FEWEST_PIXELS
        and (min(w, h) > GAP + RULE[0] or max(w, h) < GAP + RULE[1])
    ]


def _detail(grey: Pixels) -> NDArray[np.float32]:
    return np.asarray(cv2.subtract(grey, cv2.blur(grey, (GROUND, GROUND)), dtype=cv2.CV_32F), np.float32)
