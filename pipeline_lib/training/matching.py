"""Pairs true boxes with predicted ones, and scores rankings. Matrices have a row for each true box."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pipeline_lib.records import Box
from pipeline_lib.regions import sides

Numbers = NDArray[np.float64]

MATCH_IOU = 0.5
MOSTLY = 0.5
"""A box lies in an area that covers more than this share of it."""
AREA_RECALL, AREA_PRECISION, SCATTER_CREDIT = 0.8, 0.4, 0.8
"""DetEval's thresholds, and what a box earns that is split into several or merges several."""


def areas(boxes: Sequence[Box]) -> Numbers:
    return sides.areas(_sides(boxes))


def ious(true: Sequence[Box], found: Sequence[Box]) -> Numbers:
    return sides.iou(_sides(true)[:, None], _sides(found))


def match(true: Sequence[Box], found: Sequence[Box]) -> dict[int, tuple[int, float]]:
    """Pair boxes one to one, the best overlap first. Map each paired prediction to its true box and their IoU."""
    overlap = ious(true, found)
    pairs: dict[int, tuple[int, float]] = {}
    taken = set()
    for row, column in sorted(np.argwhere(overlap >= MATCH_IOU).tolist(), key=lambda at: -overlap[at[0], at[1]]):
        if row not in taken and column not in pairs:
            pairs[column] = row, float(overlap[row, column])
            taken.add(row)
    return pairs


def lies_in(box: Box, others: Sequence[Box]) -> bool:
    """Whether the other boxes, which may overlap each other, together cover most of a box."""
    parts = np.clip(_sides(others), box[:2] * 2, box[2:] * 2)
    xs, ys = np.unique(parts[:, 0::2]), np.unique(parts[:, 1::2])
    across = (parts[:, [0]] <= xs[:-1]) & (xs[1:] <= parts[:, [2]])
    down = (parts[:, [1]] <= ys[:-1]) & (ys[1:] <= parts[:, [3]])
    return bool(np.diff(ys) @ (down.T @ across) @ np.diff(xs) > MOSTLY * areas([box])[0])


def deteval(true: Sequence[Box], found: Sequence[Box]) -> tuple[Numbers, Numbers]:
    """Return the credit of each true box and of each prediction, by Wolf and Jolion's DetEval (IJDAR 2006).

    One-to-one matches are taken first, then splits, then merges. Each box is part of one match at most.
    """
    a, b = _sides(true)[:, None], _sides(found)
    recall, precision = sides.share_in(a, b), sides.share_in(b, a)
    covers, fits = recall >= AREA_RECALL, precision >= AREA_PRECISION
    both = covers & fits
    single = both & (both.sum(axis=1, keepdims=True) == 1) & (both.sum(axis=0) == 1)
    true_credit, found_credit = single.any(axis=1).astype(np.float64), single.any(axis=0).astype(np.float64)
    for row in np.flatnonzero(true_credit == 0):
        parts = fits[row] & (found_credit == 0)
        if parts.sum() > 1 and recall[row, parts].sum() >= AREA_RECALL:
            true_credit[row], found_credit[parts] = SCATTER_CREDIT, 1
    for column in np.flatnonzero(found_credit == 0):
        parts = covers[:, column] & (true_credit == 0)
        if precision[parts, column].sum() >= AREA_PRECISION:
            true_credit[parts], found_credit[column] = 1, SCATTER_CREDIT if parts.sum() > 1 else 1
    return true_credit, found_credit


def average_precision(ranked: Sequence[tuple[float, bool]], wanted: int, *, envelope: bool = False) -> float | None:
    """Score pairs of a rank, highest first, and whether the item is a hit. None if there was nothing to find.

    Items of equal rank are retrieved together, so their order does not matter. With ``envelope``, each precision is
    raised to the best at any higher recall, as in PASCAL VOC's all-point measure.
    """
    if not wanted:
        return None
    ranks, hits = np.array(ranked, np.float64).reshape(-1, 2).T
    level = np.unique(-ranks, return_inverse=True)[1]
    gained = np.bincount(level, hits)
    precision = np.cumsum(gained) / np.cumsum(np.bincount(level))
    if envelope:
        precision = np.maximum.accumulate(precision[::-1])[::-1]
    return float(gained @ precision / wanted)


def _sides(boxes: Sequence[Box]) -> Numbers:
    return np.array(boxes, np.float64).reshape(-1, 4)
