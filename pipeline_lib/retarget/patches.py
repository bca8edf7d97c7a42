"""Proposes the patches that may hold an object: BING, a linear template on 8 x 8 normed gradients.

The paper's binary approximation of the template is left out. At this size the exact one takes a millisecond.
"""

from collections.abc import Iterator
from itertools import product

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeline_lib.models.runtime import Maps
from pipeline_lib.raster import Pixels

SIDE = 8
"""Of the template, which sees each window at this size whatever its shape."""
WINDOWS = tuple(product((0.16, 0.27, 0.44, 0.67), repeat=2))
"""Widths and heights, as shares of the picture's."""
EACH, PATCHES = 5, 40
"""The most that are proposed of one window, and in all."""
_AROUND = np.ones((5, 5), np.uint8)


def normed_gradients(view: Pixels) -> Iterator[Maps]:
    """Yield for each of `WINDOWS` the gradients, in 0..1, of a copy in which such a window is 8 x 8 pixels."""
    half = cv2.resize(view, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    for width, height in WINDOWS:
        small = cv2.resize(half, (round(SIDE / width), round(SIDE / height)), interpolation=cv2.INTER_AREA)
        edged = cv2.copyMakeBorder(small, 1, 1, 1, 1, cv2.BORDER_REPLICATE)
        across, down = cv2.absdiff(edged[1:-1, 2:], edged[1:-1, :-2]), cv2.absdiff(edged[2:, 1:-1], edged[:-2, 1:-1])
        strongest = [np.maximum(np.maximum(each[..., 0], each[..., 1]), each[..., 2]) for each in (across, down)]
        yield np.asarray(cv2.add(strongest[0], strongest[1]) / np.float32(255), np.float32)


def window_boxes(rows: NDArray[np.intp], columns: NDArray[np.intp], shape: tuple[int, ...]) -> Maps:
    """Return the boxes of the windows whose top left pixels in a map of gradients are given."""
    corners = np.stack([columns, rows, columns + SIDE, rows + SIDE], axis=1)
    return np.asarray(corners / np.tile(shape[::-1], 2), np.float32)


def propose(view: Pixels, template: Maps, calibration: Maps) -> tuple[Maps, Maps]:
    """Return boxes and their scores, best first. ``calibration`` has a gain and an offset for each window."""
    boxes, scores = [], []
    for gradients, (gain, offset) in zip(normed_gradients(view), calibration, strict=True):
        answers = cv2.filter2D(gradients, -1, template, anchor=(0, 0))[: 1 - SIDE, : 1 - SIDE]
        rows, columns = np.nonzero(answers >= cv2.dilate(answers, _AROUND))
        best = np.argsort(-answers[rows, columns], kind="stable")[:EACH]
        boxes.append(window_boxes(rows[best], columns[best], gradients.shape))
        scores.append(answers[rows[best], columns[best]] * gain + offset)
    order = np.argsort(-np.concatenate(scores), kind="stable")[:PATCHES]
    return np.concatenate(boxes)[order], np.concatenate(scores)[order].astype(np.float32)
