"""Pairs predicted lines with detected ones by the Hungarian method, on appearance (cosine) and position (IoU)."""

from collections.abc import Sequence

import numpy as np

from pipeline_lib.regions.sides import iou
from pipeline_lib.summary.instances import Instance

ALIKE = 0.88  # the cosine from which two lines are the same, wherever they stand
SIZE = 0.06  # share of its width by which a line's box may differ, beside two pixels
POSITION = 0.5  # weight of position beside appearance; it decides between lines that look alike
BARRED = 1e3


def match(predicted: Sequence[Instance], reaches: Sequence[float], detected: Sequence[Instance]) -> dict[int, int]:
    """Return the place of the detection for each prediction that has one within its reach."""
    if not predicted or not detected:
        return {}
    old, new = np.array([[each.box] for each in predicted]), np.array([[each.box for each in detected]])
    cosines = np.array([each.appearance for each in predicted]) @ np.array([each.appearance for each in detected]).T
    widths = old[..., 2] - old[..., 0]
    allowed = (cosines > ALIKE) & (np.abs(new[..., 2] - new[..., 0] - widths) <= SIZE * widths + 2)
    allowed &= np.abs(new - old).max(axis=2) <= np.array(reaches)[:, None]
    if max(allowed.sum(axis=0).max(), allowed.sum(axis=1).max()) <= 1:
        return {int(row): int(column) for row, column in np.argwhere(allowed)}
    from scipy.optimize import linear_sum_assignment  # a third of a second, which uncontested pairs are spared

    pairs = linear_sum_assignment(np.where(allowed, 1 - cosines + POSITION * (1 - iou(old, new)), BARRED))
    return {int(row): int(column) for row, column in zip(*pairs, strict=True) if allowed[row, column]}
