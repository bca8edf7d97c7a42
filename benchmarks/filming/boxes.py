"""Boxes in 0..1, and the boxes of the lines and pictures on a slide."""

import cv2
import numpy as np

EDGE = 40
"""The least step in grey that is ink."""


def in_pixels(matrix, source, target):
    """Turn a homography between pictures in 0..1 into one between their pixels. Sizes are width and height."""
    return np.diag([*target, 1.0]) @ matrix @ np.diag([1 / source[0], 1 / source[1], 1.0])


def window(box, picture):
    """Return the rows and columns of a box."""
    height, width = picture.shape[:2]
    return np.s_[round(box[1] * height) : round(box[3] * height), round(box[0] * width) : round(box[2] * width)]


def unit_box(x, y, width, height, picture):
    rows, columns = picture.shape[:2]
    return float(x / columns), float(y / rows), float((x + width) / columns), float((y + height) / rows)


def moved(boxes, matrix):
    """Return the upright bounds of each box after a homography."""
    corners = np.array(boxes, float)[:, [0, 1, 2, 1, 2, 3, 0, 3]].reshape(-1, 4, 2)
    corners = cv2.perspectiveTransform(corners, np.array(matrix, float))
    return np.hstack([corners.min(axis=1), corners.max(axis=1)])


def share_within(box, other):
    """Return how much of a box lies in another."""
    width, height = (max(min(box[i + 2], other[i + 2]) - max(box[i], other[i]), 0) for i in (0, 1))
    return width * height / max((box[2] - box[0]) * (box[3] - box[1]), 1e-9)


def edges(picture):
    grey = cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)
    return (cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((3, 3))) > EDGE).astype(np.uint8)


def printed_boxes(picture):
    """Find the lines and pictures of a clean slide or page from its pixels. Rules, frames and specks are left out."""
    ink, unit = edges(picture), picture.shape[1] / 960
    for rule in ((1, round(80 * unit)), (round(60 * unit), 1)):
        ink &= 1 - cv2.morphologyEx(ink, cv2.MORPH_OPEN, np.ones(rule))
    joined = cv2.morphologyEx(ink, cv2.MORPH_CLOSE, np.ones((1, round(9 * unit) * 2 + 1)))
    found = cv2.connectedComponentsWithStats(joined)[2][1:, :4]
    boxes = [unit_box(*each, picture) for each in found if each[2] >= 24 * unit and each[3] >= 8 * unit]
    return [box for box in boxes if not any(box != other and share_within(box, other) > 0.9 for other in boxes)]
