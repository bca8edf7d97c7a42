"""A small view of a picture, described cell by cell in colour, texture and structure."""

from dataclasses import dataclass
from math import sqrt

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeline_lib.models.classes import CELL, STRIDE
from pipeline_lib.models.runtime import Maps
from pipeline_lib.raster import Pixels, shrink

AREA = 24
"""Of the view, in squares of the backbone's stride: 192 x 128 pixels for most slides."""
LONGEST = 12
"""Strides along a side, so that a long strip costs no more than a page."""
COLOURS, PATTERNS, STRENGTHS, DIRECTIONS = 64, 16, 8, 9
FEATURES = COLOURS + 3 + PATTERNS + STRENGTHS + 2 * DIRECTIONS
_CHROMA_EDGES = (116, 128, 140)  # OpenCV's neutral is 128, and printed colours stay near it
_NOISE = 3  # grey levels by which a neighbour must be brighter to count in a binary pattern


@dataclass(frozen=True, slots=True)
class Glance:
    """Its sides are whole strides."""

    view: Pixels
    lab: Pixels
    cells: Maps
    """Rows x columns x `FEATURES`, each a mean over the cell, so that a patch's are the mean of its cells'."""


def glance(pixels: Pixels) -> Glance:
    aspect = pixels.shape[1] / pixels.shape[0]
    width, height = (STRIDE * min(max(round(sqrt(AREA * each)), 2), LONGEST) for each in (aspect, 1 / aspect))
    view = shrink(pixels, width, height)
    lab = np.asarray(cv2.cvtColor(view, cv2.COLOR_BGR2Lab), np.uint8)
    light = np.ascontiguousarray(lab[..., 0])
    colours = light // 64 * 16 + np.digitize(lab[..., 1], _CHROMA_EDGES) * 4 + np.digitize(lab[..., 2], _CHROMA_EDGES)
    colour: list[Maps] = [_histograms(colours, COLOURS), cell_means(lab) / np.float32(255)]
    return Glance(view, lab, np.concatenate([*colour, *_texture_and_structure(light)], axis=2, dtype=np.float32))


def cell_means(values: NDArray[np.generic]) -> Maps:
    """Average a map of the view over each cell."""
    size = values.shape[1] // CELL, values.shape[0] // CELL
    return np.asarray(cv2.resize(values.astype(np.float32), size, interpolation=cv2.INTER_AREA), np.float32)


def coverage(boxes: NDArray[np.floating], shape: tuple[int, ...]) -> Maps:
    """Return boxes x rows x columns: the share of each cell of a grid that each box, in 0..1, covers."""

    def along(axis: int, count: int) -> Maps:
        low, high, cells = boxes[:, axis, None] * count, boxes[:, axis + 2, None] * count, np.arange(count)
        return np.asarray((np.minimum(high, cells + 1) - np.maximum(low, cells)).clip(0), np.float32)

    return along(1, shape[0])[:, :, None] * along(0, shape[1])[:, None, :]


def pooled(cells: Maps, boxes: NDArray[np.floating]) -> Maps:
    """Return the mean of some cells' features within each box."""
    shares = coverage(boxes, cells.shape).reshape(len(boxes), -1)
    return np.asarray(shares @ cells.reshape(-1, cells.shape[2]) / shares.sum(1, keepdims=True).clip(1e-9), np.float32)


def _texture_and_structure(light: Pixels) -> list[Maps]:
    """Local binary patterns, the gradient's strength, and its direction at two scales."""
    padded, floor = np.pad(light, 1, mode="edge"), light.astype(np.int16) + _NOISE
    sides = padded[:-2, 1:-1], padded[1:-1, 2:], padded[2:, 1:-1], padded[1:-1, :-2]
    patterns = np.sum([(side > floor).astype(np.uint8) << bit for bit, side in enumerate(sides)], axis=0)
    maps = [_histograms(patterns, PATTERNS)]
    for grey in (light, cv2.GaussianBlur(light, (7, 7), 2)):
        strength, angle = cv2.cartToPolar(cv2.Sobel(grey, cv2.CV_32F, 1, 0), cv2.Sobel(grey, cv2.CV_32F, 0, 1))
        if grey is light:
            maps.append(_histograms(np.log2(strength / 4 + 1).clip(0, STRENGTHS - 1), STRENGTHS))
        directions = (angle * (DIRECTIONS / np.pi) + 0.5).astype(np.intp) % DIRECTIONS
        maps.append(np.sqrt(_histograms(directions, DIRECTIONS, strength / 255)))
    return maps


def _histograms(bins: NDArray[np.generic], count: int, weights: NDArray[np.floating] | None = None) -> Maps:
    rows, columns = bins.shape[0] // CELL, bins.shape[1] // CELL
    cell = np.arange(bins.shape[0])[:, None] // CELL * columns + np.arange(bins.shape[1]) // CELL
    places = (cell * count + bins.astype(np.intp)).ravel()
    sums = np.bincount(places, None if weights is None else weights.ravel(), rows * columns * count)
    return (sums.reshape(rows, columns, count) / CELL**2).astype(np.float32)
