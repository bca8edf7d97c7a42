"""A second-order conditional random field over a page's cells, run by mean field.

The fine term rewards labels that continue between neighbours. The coarse term rewards labels that occur together with
those of the surrounding windows, each window being described by the largest likelihood of each label in it.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from pipeline_lib.models.classes import CELL, CLASSES, FIELD_CELL
from pipeline_lib.models.networks.box_head import Cells
from pipeline_lib.models.networks.pooling import mean_pool

WINDOW = 7
"""Cells to the side of each of the eight surrounding windows: about three lines of text."""
ROUNDS = 3
FEATURES = CLASSES + 7


def cell_features(lines: Tensor, cells: Cells, field: Tensor) -> Tensor:
    """What the unary term sees: the detector's maps and the entropy field."""
    pooled = mean_pool(lines, 1, CELL), functional.avg_pool2d(field, CELL // FIELD_CELL)
    return torch.cat([cells.classes.log_softmax(1), cells.sides.log1p(), cells.quality.sigmoid(), *pooled], 1)


class Crf(nn.Module):
    """Starts as the detector's own answer: an identity for the unary term, and no context."""

    def __init__(self) -> None:
        super().__init__()
        self.unary = nn.Conv2d(FEATURES, CLASSES, 1)
        self.fine = nn.Conv2d(CLASSES, CLASSES, 3, padding=1, bias=False)
        self.coarse = nn.Conv2d(CLASSES, CLASSES, 3, padding=WINDOW, dilation=WINDOW, bias=False)
        for parameter in self.parameters():
            nn.init.zeros_(parameter)
        nn.init.dirac_(self.unary.weight)

    def forward(self, features: Tensor) -> Tensor:
        """The logits of each cell's marginal distribution."""
        unary: Tensor = self.unary(features)
        logits = unary
        for _ in range(ROUNDS):
            beliefs = logits.softmax(1)
            logits = unary + self.fine(beliefs) + self.coarse(_largest(beliefs))
        return logits


def _largest(beliefs: Tensor) -> Tensor:
    rows = functional.max_pool2d(beliefs, (1, WINDOW), 1, (0, WINDOW // 2))
    return functional.max_pool2d(rows, (WINDOW, 1), 1, (WINDOW // 2, 0))
