"""Shows a page to a camera, in the same ways whatever it is, so that a camera's look says nothing about the scene."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator

from pipeline_lib.raster import Pixels
from pipeline_lib.records import Box, Kind
from pipeline_lib.training.degrade import film

Regions = tuple[tuple[Kind, Box], ...]
CLOSE_SHARE = 0.5
"""Of the shots: a phone's, of part of the page. The others show all of it in a room."""
MISSED, MISTAKEN = 0.15, 0.06
"""Of the regions: those that the regions model misses in such a shot, and those whose kind it mistakes."""
NEAT, NEAT_MISTAKEN = 0.3, 0.85
"""Of the boards, those in so neat a hand that most of it is taken for print, and that share."""
UNREAD = 0.12
"""Of the shots: those in which it sees one large figure, or nothing."""
_UNIT = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float32)
_MISTAKES = {Kind.HANDWRITING: (Kind.TEXT, Kind.TEXT, Kind.FIGURE, Kind.TITLE), Kind.TEXT: (Kind.HANDWRITING,)}


def shot(
    pixels: Pixels, regions: Sequence[tuple[Kind, Box]], noise: Generator, *, board: bool
) -> tuple[Pixels, Regions]:
    """Return the picture, and the regions that would be found in it. Only for a board is a phone held upright."""
    out, homography = _close(pixels, noise, turning=board) if noise.random() < CLOSE_SHARE else film(pixels, noise)
    if noise.random() < UNREAD:
        return out, ((Kind.FIGURE, (0, 0, noise.uniform(0.5, 1), noise.uniform(0.5, 1))),)[: noise.integers(2)]
    found, doubt = [], NEAT_MISTAKEN if board and noise.random() < NEAT else MISTAKEN
    for kind, (x0, y0, x1, y1) in regions:
        corners = np.array([[[x0, y0], [x1, y0], [x1, y1], [x0, y1]]])
        seen = (cv2.perspectiveTransform(corners, homography)[0] / out.shape[1::-1]).clip(0, 1)
        (left, top), (right, bottom) = seen.min(axis=0).tolist(), seen.max(axis=0).tolist()
        others = _MISTAKES.get(kind, (kind,)) if noise.random() < doubt else (kind,)
        if left < right and top < bottom and noise.random() > MISSED:
            found.append((others[noise.integers(len(others))], (left, top, right, bottom)))
    return out, tuple(found)


def _close(pixels: Pixels, noise: Generator, *, turning: bool) -> tuple[Pixels, np.typing.NDArray[np.float64]]:
    """Return a slanted, dim and tinted part of the page, and the homography to it from the page in 0..1."""
    height, width = pixels.shape[:2]
    aspect = 3 / 4 if height > width or (turning and noise.random() < 0.2) else noise.choice([4 / 3, 16 / 9])
    down = min(height, width / aspect) * noise.uniform(0.6, 1.1)
    extent, size = np.array([down * aspect / width, down / height]), (round(height * aspect), height)
    corners = (_UNIT + noise.normal(0, 0.035, (4, 2))) * extent + (1 - extent) * noise.random(2)
    homography = cv2.getPerspectiveTransform(corners.astype(np.float32), _UNIT * np.array(size, np.float32))
    wall = (noise.uniform(30, 200) + noise.normal(0, 12, 3)).tolist()
    out = cv2.warpPerspective(pixels, homography / (width, height, 1), size, borderValue=wall)
    light = noise.uniform(0.55, 1) * noise.uniform(0.75, 1.1, (3, 3, 1)) * noise.normal(1, 0.05, 3)
    lit = out * cv2.resize(light.astype(np.float32), size, interpolation=cv2.INTER_CUBIC) + noise.uniform(0, 40)
    blurred = cv2.GaussianBlur(lit.clip(0, 255).astype(np.uint8), (3, 3), noise.uniform(0.3, 1))
    return np.asarray(blurred, np.uint8), np.asarray(homography, float)
