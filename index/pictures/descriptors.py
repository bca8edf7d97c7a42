"""Edge descriptors: how strong the edges of each direction are in a grid of cells around a keypoint.

They are laid out like RootSIFT's, and stay upright. Pages have an up, and knowing it tells "u" from "n".
"""

import cv2
import numpy as np

from index.pictures.arrays import Floats, unit
from index.pictures.keypoints import STEPS, Keypoints, ranks_nearby

CELLS, DIRECTIONS = 4, 8
LENGTH = CELLS * CELLS * DIRECTIONS
REACH = 8.0
"""From a keypoint to the edge of its patch, in the keypoint's sizes. It takes in a letter and its two neighbours."""
SAMPLES = 20
"""Along a side of the patch."""
LEAST_VARIETY = 0.28
"""A patch with less is a plain line or corner, as any page has."""
PLAIN_VARIETY, FEWEST_NEARBY = 0.16, 4
"""Where there is nothing better, as in a diagram of boxes, this many plainer ones are kept in a cell of the grid."""
BATCH = 128
"""Patches at a time, which keeps their arrays in the processor's cache."""

Axes = tuple[complex, complex]
"""Where a step to the right and a step down on the page lead in the picture, each as ``x + iy``."""
UPRIGHT: Axes = (1, 1j)


def _cell_weights() -> Floats:
    """Share a patch's samples among the nearest cells, with less weight far from the centre and none on the rim."""
    along = np.linspace(-1, 1, SAMPLES)
    centres = (np.arange(CELLS) + 0.5 - CELLS / 2) * 1.7 / CELLS
    shares = np.maximum(1 - np.abs(along[:, None] - centres) / (centres[1] - centres[0]), 0)
    shares *= np.exp(-(along[:, None] ** 2) / 2)
    shares[[0, -1]] = 0
    return np.kron(shares, shares).astype(np.float32)


_WEIGHTS = _cell_weights()
_ANGLES = np.arange(DIRECTIONS) * 2 * np.pi / DIRECTIONS
# An edge counts for a direction by how far the cosine between them exceeds the cosine to the next direction.
_BINS = np.c_[np.cos(_ANGLES), np.sin(_ANGLES), np.full(DIRECTIONS, -np.cos(_ANGLES[1]))].astype(np.float32)


def describe_edges(keypoints: Keypoints, axes: Axes = UPRIGHT) -> Floats:
    """Return a unit descriptor for each keypoint."""
    patches = _patches(keypoints, axes)
    sums = np.empty((len(patches), DIRECTIONS, CELLS * CELLS), np.float32)
    for start in range(0, len(patches), BATCH):
        strip = patches[start : start + BATCH].reshape(-1, SAMPLES)
        flat, edges = strip.ravel(), np.zeros((3, strip.size), np.float32)
        np.subtract(flat[2:], flat[:-2], out=edges[0, 1:-1])
        np.subtract(flat[2 * SAMPLES :], flat[: -2 * SAMPLES], out=edges[1, SAMPLES:-SAMPLES])
        np.sqrt(edges[0] ** 2 + edges[1] ** 2, out=edges[2])
        binned = _BINS @ edges
        cv2.threshold(binned, 0, 0, cv2.THRESH_TOZERO, binned)
        sums[start : start + BATCH] = (binned.reshape(DIRECTIONS, -1, SAMPLES**2) @ _WEIGHTS).transpose(1, 0, 2)
    return unit(np.sqrt(sums.reshape(-1, LENGTH)))


def telling_edges(keypoints: Keypoints, most: int, axes: Axes = UPRIGHT) -> tuple[Keypoints, Floats]:
    """Return the first keypoints whose patches show enough to tell one page from another, with their descriptors."""
    descriptors = describe_edges(keypoints, axes)
    variety = variety_of(descriptors)
    best_nearby = ranks_nearby((keypoints.places / keypoints.extent).astype(np.float32), variety) < FEWEST_NEARBY
    chosen = np.flatnonzero(variety >= np.where(best_nearby, PLAIN_VARIETY, LEAST_VARIETY))[:most]
    return keypoints.take(chosen), descriptors[chosen]


def variety_of(descriptors: Floats) -> Floats:
    """Return the share of each descriptor's bins that its edges fill, or would if they were spread evenly."""
    return np.asarray(1 / np.maximum(LENGTH * np.square(np.square(descriptors)).sum(axis=1), 1), np.float32)


def turned(descriptors: Floats, quarters: int) -> Floats:
    """Return the descriptors that the same keypoints have when the axes are turned clockwise by some quarter turns."""
    grids = np.rot90(descriptors.reshape(-1, DIRECTIONS, CELLS, CELLS), quarters, axes=(2, 3))
    return np.roll(grids, -quarters * DIRECTIONS // 4, axis=1).reshape(-1, LENGTH)


def _patches(keypoints: Keypoints, axes: Axes) -> Floats:
    along = np.linspace(-REACH, REACH, SAMPLES)
    grid = (along * axes[0] + along[:, None] * axes[1]).ravel().astype(np.complex64)
    patches = np.empty((len(keypoints.sizes), SAMPLES**2), np.float32)
    for level in np.unique(keypoints.levels).tolist():
        chosen, zoom = keypoints.levels == level, 2 ** (level // STEPS)
        places, sizes = (keypoints.places[chosen] - 0.5) / zoom, keypoints.sizes[chosen, None] / zoom
        x, y = places[:, :1] + sizes * grid.real, places[:, 1:] + sizes * grid.imag
        patches[chosen] = cv2.remap(keypoints.pyramid[level], x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return patches
