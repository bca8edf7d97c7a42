"""What a retargeting decides, apart from the pixels: which part of the source goes where."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import cv2
import numpy as np

from pipeline_lib.raster import Pixels
from pipeline_lib.records import Box
from pipeline_lib.regions.geometry import Rect

Size = tuple[int, int]
"""Width and height in pixels."""
Colour = tuple[int, int, int]
_SHADE = 24  # levels, summed over the channels, that count as one brightness


@dataclass(frozen=True, slots=True)
class Piece:
    """A rectangle of the source and its place in the result, both in pixels."""

    source: Rect
    target: Rect


class Layout(Protocol):
    """A warp or a reflow."""

    @property
    def pieces(self) -> Sequence[Piece]: ...

    def paint(self, pixels: Pixels) -> Pixels: ...


def in_pixels(box: Box, shape: tuple[int, ...]) -> Rect:
    height, width = shape[:2]
    return Rect(box[0] * width, box[1] * height, box[2] * width, box[3] * height)


def in_shares(rect: Rect, size: Size) -> Box:
    return rect.x0 / size[0], rect.y0 / size[1], rect.x1 / size[0], rect.y1 / size[1]


def scaled(pixels: Pixels, scale: float) -> Pixels:
    """Scale both sides by exactly one factor, which a size in whole pixels would not."""
    way = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    if min(pixels.shape[:2]) * scale < 1:
        size = max(round(pixels.shape[1] * scale), 1), max(round(pixels.shape[0] * scale), 1)
        return np.asarray(cv2.resize(pixels, size, interpolation=way), np.uint8)
    return np.asarray(cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=way), np.uint8)


def filled(size: Size, colour: Colour) -> Pixels:
    return np.repeat(np.full((1, size[0], 3), colour, np.uint8), size[1], axis=0)


def rim_colour(pixels: Pixels) -> Colour:
    """Return the commonest colour along a picture's four sides."""
    return common_colour(np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]]))


def common_colour(pixels: Pixels) -> Colour:
    """Return that of a middling pixel among those of the commonest brightness, so that it is a colour which occurs."""
    flat = pixels.reshape(-1, 3)
    light = flat.sum(axis=1, dtype=np.int16)
    common = np.flatnonzero(light // _SHADE == np.bincount(light // _SHADE).argmax())
    blue, green, red = flat[common[np.argsort(light[common])[len(common) // 2]]].tolist()
    return blue, green, red
