"""Pixel arrays, and the JPEG form in which a page's picture passes between stages and rests in storage."""

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeline_lib.records import Box

Pixels = NDArray[np.uint8]
"""Height x width x 3 in OpenCV's blue, green, red order, or height x width for grey."""

# Later stages read small coloured type from the stored picture, so colour keeps its full resolution.
_JPEG_OPTIONS = (cv2.IMWRITE_JPEG_QUALITY, 88, cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444)


def encode(pixels: Pixels) -> bytes:
    """Compress a picture whose sides are at most 65,500 pixels, which is JPEG's own limit."""
    return cv2.imencode(".jpg", pixels, _JPEG_OPTIONS)[1].tobytes()


def decode(jpeg: bytes) -> Pixels:
    """Return the colour picture that `encode` compressed."""
    return np.asarray(cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR), np.uint8)


def decode_grey(jpeg: bytes) -> Pixels:
    """Return that picture's brightness alone, which is quicker."""
    return np.asarray(cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_GRAYSCALE), np.uint8)


def pixel_box(box: Box, shape: tuple[int, ...]) -> tuple[int, int, int, int]:
    """Return ``x0, y0, x1, y1`` of the pixels that a box covers: at least one, and all inside the picture."""
    height, width = shape[:2]
    x0, y0 = min(max(int(box[0] * width), 0), width - 1), min(max(int(box[1] * height), 0), height - 1)
    return x0, y0, min(max(round(box[2] * width), x0 + 1), width), min(max(round(box[3] * height), y0 + 1), height)


def shrink(pixels: Pixels, width: int, height: int) -> Pixels:
    """Reduce a picture. Exact halving is OpenCV's fast case of averaging, and the step left loses no hairline."""
    while pixels.shape[1] >= 2 * width and pixels.shape[0] >= 2 * height:
        half = pixels.shape[1] // 2, pixels.shape[0] // 2
        pixels = np.asarray(cv2.resize(pixels, half, interpolation=cv2.INTER_LINEAR), np.uint8)
    return np.asarray(cv2.resize(pixels, (width, height), interpolation=cv2.INTER_LINEAR), np.uint8)
