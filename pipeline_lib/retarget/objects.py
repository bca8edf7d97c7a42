"""What a picture shows, as MobileNetV3 learned to see it on ImageNet.

The regions model's backbone was trained on text, and cannot tell a face from foliage or paint from a photograph.
"""

import cv2
import numpy as np

from pipeline_lib.models.runtime import Maps, network
from pipeline_lib.raster import Pixels, shrink
from pipeline_lib.retarget.glance import Glance
from pipeline_lib.retarget.model import OBJECTS

ZOOM = 2
"""Times the glance's view, so that the finer level has a place for each cell, and a pen can be told from type."""
_COMMON = 0.7  # of what all cells share, which is mostly the style, is taken out
_CHANNELS = 120  # OpenCV resizes no more than 128 at once


def overall(pixels: Pixels, seen: Glance) -> Maps:
    """Describe the whole view, for its scene."""
    fine, coarse = _levels(pixels, seen)
    return np.concatenate([fine.mean((0, 1)), fine.std((0, 1)), np.sqrt(coarse.clip(0).mean((0, 1)))])


def by_cell(pixels: Pixels, seen: Glance) -> Maps:
    """Return rows x columns x channels: how each of the glance's cells differs from the picture as a whole."""
    fine, coarse = _levels(pixels, seen)
    parts = np.split(np.sqrt(coarse.clip(0)), coarse.shape[2] // _CHANNELS, axis=2)
    cells = np.concatenate([fine, *(cv2.resize(part, fine.shape[1::-1]) for part in parts)], axis=2)
    return np.asarray(cells - _COMMON * cells.mean((0, 1)), np.float32)


def _levels(pixels: Pixels, seen: Glance) -> list[Maps]:
    view = shrink(pixels, ZOOM * seen.view.shape[1], ZOOM * seen.view.shape[0])
    return [level[0].transpose(1, 2, 0) for level in network(OBJECTS).run(None, {"view": view[None]})]
