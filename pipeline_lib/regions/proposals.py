"""The detector's boxes. Every cell proposes its region's box, and proposals that agree are averaged into one."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from pipeline_lib.models.classes import KINDS
from pipeline_lib.models.views import Sight
from pipeline_lib.records import Box, Kind
from pipeline_lib.regions.sides import Sides, areas, iou, share_in

BOXED = (Kind.FIGURE, Kind.TABLE, Kind.CODE, Kind.PRESENTER)
"""The kinds whose extent their lines do not give."""
VOTES = 0.12
"""A cell proposes if its kind's probability times its box's quality is at least this."""
AGREE = 0.55
"""The IoU at which two proposals are one."""
LEAST_SUPPORT = 0.15
"""The share of a box's cells that must have proposed it."""
CELLS_A_ROUND = 60
"""One proposal is tried for this many cells of the page, which bounds the time on a page of noise."""


@dataclass(frozen=True, slots=True)
class Proposal:
    kind: Kind
    box: Box
    confidence: float


def cell_boxes(sight: Sight) -> Sides:
    """The box that each cell proposes, in cells, as rows x columns x 4."""
    ys, xs = np.indices(sight.quality.shape) + 0.5
    return np.asarray(np.stack([xs, ys, xs, ys], axis=-1) + np.moveaxis(sight.sides, 0, -1) * (-1, -1, 1, 1))


def propose(sight: Sight, kinds: Collection[Kind] = BOXED) -> list[Proposal]:
    """Return the boxes of some kinds, the most confident first."""
    channels = [KINDS.index(kind) for kind in kinds]
    labels, page = sight.labels[channels], np.array(sight.quality.shape[::-1] * 2)
    strength = labels.sum(axis=0) * sight.quality
    voting = strength >= VOTES
    boxes, scores, beliefs = cell_boxes(sight)[voting], strength[voting], labels[:, voting].T
    # A cell sees the sides that are near it best.
    weights = scores[:, None] ** 2 / (sight.sides[:, voting].T + 2)
    found, left = [], np.argsort(-scores, kind="stable")
    for _ in range(strength.size // CELLS_A_ROUND + 1):
        if not len(left):
            break
        box = boxes[left[0]]
        for _ in range(2):
            agreeing = iou(boxes[left], box) >= AGREE
            agreeing[0] = True
            voters = left[agreeing]
            box = (boxes[voters] * weights[voters]).sum(axis=0) / weights[voters].sum(axis=0)
        left = left[~agreeing]
        box = np.clip(box, 0, page)
        support = min(len(voters) / max(float(areas(box)), 1), 1)
        if support >= LEAST_SUPPORT:
            belief = beliefs[voters].mean(axis=0)
            confidence = float(belief.max() * np.sqrt(support * scores[voters].mean() / belief.sum()))
            found.append(Proposal(KINDS[channels[belief.argmax()]], tuple((box / page).tolist()), confidence))
    return sorted(found, key=lambda proposal: -proposal.confidence)


def snap(rect: Sides, ink: Sides, slack: float) -> Sides:
    """Move each side of a rectangle to the nearby edge of the pieces of ink that it holds, if there is one."""
    reach = slack + 0.06 * np.tile(rect[2:] - rect[:2], 2)
    outwards = np.array([-1, -1, 1, 1])
    held = ink[(share_in(ink, rect) > 0.5) & (((ink - rect) * outwards) <= reach).all(axis=1)]
    if not len(held):
        return rect
    tight = (held * outwards).max(axis=0) * outwards
    return np.where(abs(tight - rect) <= 2 * reach, tight, rect)
