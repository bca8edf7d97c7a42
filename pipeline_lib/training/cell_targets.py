"""What each cell of a view should say, and the box head's loss."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from pipeline_lib.models.classes import BACKGROUND, CELL, KINDS
from pipeline_lib.models.networks.box_head import Cells
from pipeline_lib.training.views import LEAST_SHOWN, View

CLASS, SIDES, CLASS_WEIGHT, BOX_WEIGHT, KEY = 0, slice(1, 5), 5, 6, 7
"""The channels of a target. `KEY` is -1 where nobody judged."""
USUAL_CELLS = 150
"""A region of fewer cells counts for more in each, so that a page number is not drowned by a photograph."""
HALF_CELL = 0.55
"""A region reaches at least this far from its centre, so that it holds a cell."""


def cell_targets(view: View) -> Tensor:
    """Give each cell the smallest region that holds its centre."""
    height, width = (side // CELL for side in view.pixels.shape[:2])
    ys, xs = np.mgrid[:height, :width] + 0.5
    target = np.zeros((KEY + 1, height, width), np.float32)
    target[CLASS], target[SIDES], target[CLASS_WEIGHT], target[KEY] = BACKGROUND, 1, 1, -1
    labels = view.sample.labels or ()
    boxes = [label.box for label in labels]
    rects, whole = view.rects(boxes) / CELL, np.ptp(view.quads(boxes), axis=1).prod(axis=1) / CELL**2
    areas = (rects[:, 2:] - rects[:, :2]).prod(axis=1)
    for x0, y0, x1, y1 in view.rects(view.sample.ignored) / CELL:
        target[CLASS_WEIGHT, int(y0) : int(y1) + 1, int(x0) : int(x1) + 1] = 0
    for at in np.argsort(-areas):
        x0, y0, x1, y1 = rects[at]
        inside = abs(xs - (x0 + x1) / 2) < max((x1 - x0) / 2 + 0.1, HALF_CELL)
        inside &= abs(ys - (y0 + y1) / 2) < max((y1 - y0) / 2 + 0.1, HALF_CELL)
        if not areas[at] or not inside.any():
            continue
        shown, share = areas[at] >= LEAST_SHOWN * whole[at], USUAL_CELLS / max(int(inside.sum()), 8)
        target[CLASS, inside] = KINDS.index(labels[at].kind)
        target[SIDES, inside] = np.maximum([xs - x0, ys - y0, x1 - xs, y1 - ys], 0.1)[:, inside]
        target[CLASS_WEIGHT, inside] = shown * 1.5 * max(share**0.5, 0.6)
        target[BOX_WEIGHT, inside] = shown * share**0.65
        target[KEY, inside] = -1 if labels[at].key is None else labels[at].key
    for x0, y0, x1, y1 in np.reshape(view.hidden, (-1, 4)) / CELL:
        target[CLASS_WEIGHT : BOX_WEIGHT + 1, int(y0) : int(y1) + 1, int(x0) : int(x1) + 1] = 0
    return torch.from_numpy(target)


def class_loss(logits: Tensor, target: Tensor) -> Tensor:
    """Weighted cross entropy over the cells."""
    return (
        functional.cross_entropy(logits, target[:, CLASS].long(), reduction="none") * target[:, CLASS_WEIGHT]
    ).mean()


def box_losses(cells: Cells, target: Tensor) -> dict[str, Tensor]:
    """The terms of the box head's loss, by name."""
    held = target[:, BOX_WEIGHT] > 0
    sides, quality, key, true = (maps.permute(0, 2, 3, 1)[held] for maps in (*cells[1:], target))
    weight = true[:, BOX_WEIGHT] / true[:, BOX_WEIGHT].sum().clamp(min=USUAL_CELLS)
    shared = _area(torch.minimum(sides, true[:, SIDES]))
    iou = shared / (_area(sides) + _area(true[:, SIDES]) - shared)
    near = ((sides + 1).log() - (true[:, SIDES] + 1).log()).abs().mean(1)
    judged = weight * (true[:, KEY] >= 0)
    entropy = functional.binary_cross_entropy_with_logits
    return {
        "class": 1.5 * class_loss(cells.classes, target),
        "box": (weight * (1 - iou + near)).sum(),
        "quality": entropy(quality[:, 0], iou.detach(), weight, reduction="sum"),
        "key": 0.2 * entropy(key[:, 0], true[:, KEY].clamp(min=0), judged, reduction="sum"),
    }


def _area(sides: Tensor) -> Tensor:
    return (sides[:, 0] + sides[:, 2]) * (sides[:, 1] + sides[:, 3])
