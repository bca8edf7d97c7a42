"""An anchor-free head: each cell names its class, the box of the region that holds it, and how good that box is."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from pipeline_lib.models.classes import CELL, CLASSES
from pipeline_lib.models.networks.backbone import WIDTHS
from pipeline_lib.models.networks.line_head import enlarge
from pipeline_lib.models.networks.pooling import mean_pool

FINE, COARSE, COLOURS = 64, 96, 48
POSITIONS = 4
REACH = 4.0
"""Distances to a box's sides are predicted in this many cells, so that they start near those of a line of text."""


class Cells(NamedTuple):
    """Maps with a value for each cell."""

    classes: Tensor
    """Logits."""
    sides: Tensor
    """Cells from the centre to the left, top, right and bottom of the box."""
    quality: Tensor
    """The logit of that box's IoU with the true one."""
    key: Tensor
    """The logit of its being key content."""


def _layer(inputs: int, outputs: int, size: int = 1, stride: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, size, stride, (size - 1) // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class _Residual(nn.Module):
    def __init__(self, width: int, across: int, down: int) -> None:
        super().__init__()
        self.spatial = nn.Conv2d(width, width, 3, padding=(down, across), dilation=(down, across), bias=False)
        self.norm = nn.BatchNorm2d(width)
        nn.init.constant_(self.norm.weight, 0.3)

    def forward(self, x: Tensor) -> Tensor:
        return torch.relu_(x + self.norm(self.spatial(x)))


class _Strips(nn.Module):
    """Tells each cell of its row, its column and the whole page: a title is the largest type, not large type."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.rows, self.columns = nn.Conv2d(width, width, 1), nn.Conv2d(width, width, 1, bias=False)
        self.page = nn.Conv2d(width, width, 1, bias=False)
        self.mix = _layer(width, width)

    def forward(self, x: Tensor) -> Tensor:
        rows = x.mean(3, keepdim=True)
        around = self.rows(rows) + self.page(rows.amax(2, keepdim=True)) + self.columns(x.mean(2, keepdim=True))
        return torch.add(x, self.mix(x + around))


class BoxHead(nn.Module):
    """A U-shaped net over the backbone's levels. It also sees the pixels, since the backbone was taught only text."""

    def __init__(self) -> None:
        super().__init__()
        inputs = (WIDTHS[0] + WIDTHS[1], WIDTHS[2], WIDTHS[3])
        self.norms = nn.ModuleList(nn.BatchNorm2d(width, affine=False, momentum=None) for width in inputs)
        self.colours, self.fine = _layer(3 * (CELL // 2) ** 2, COLOURS), _layer(COLOURS + inputs[0], FINE)
        self.to_middle, self.to_coarse = _layer(FINE, FINE, 3, 2), _layer(COARSE, COARSE, 2, 2)
        self.middle = nn.Sequential(_layer(FINE + inputs[1] + POSITIONS, COARSE), _Residual(COARSE, 1, 1))
        self.coarse = nn.Sequential(
            _layer(COARSE + inputs[2] + POSITIONS, COARSE),
            _Residual(COARSE, 1, 1),
            _Strips(COARSE),
            _Residual(COARSE, 2, 2),
            _Residual(COARSE, 4, 3),
            _Residual(COARSE, 7, 1),
            _Residual(COARSE, 1, 1),
        )
        self.up_middle = nn.Sequential(
            _Residual(COARSE, 3, 1), _Strips(COARSE), _Residual(COARSE, 2, 2), _layer(COARSE, FINE)
        )
        self.up_fine = nn.Sequential(_Residual(FINE, 2, 1), _Residual(FINE, 1, 1))
        self.out = nn.Conv2d(FINE, CLASSES + 6, 1)
        nn.init.normal_(self.out.weight, std=0.01)

    def gather(self, picture: Tensor, levels: list[Tensor]) -> list[Tensor]:
        """The head's inputs. No trained weight touches them, so training can use them more than once."""
        patches = functional.pixel_unshuffle(mean_pool(picture, 3, 2), CELL // 2)
        features = (torch.cat([functional.avg_pool2d(levels[0], 2), levels[1]], 1), levels[2], levels[3])
        return [patches, *(norm(level) for norm, level in zip(self.norms, features, strict=True))]

    def forward(self, inputs: list[Tensor]) -> Cells:
        fine = self.fine(torch.cat([self.colours(inputs[0]), inputs[1]], 1))
        middle = self.middle(_placed(self.to_middle(fine), inputs[2]))
        coarse = self.coarse(_placed(self.to_coarse(middle), inputs[3]))
        joined = self.up_fine(fine + enlarge(self.up_middle(middle + enlarge(coarse, 2)), 2))
        with torch.autocast(joined.device.type, enabled=False):  # a box's far side needs more than eight bits
            classes, sides, quality, key = self.out(joined.float()).split([CLASSES, 4, 1, 1], 1)
        return Cells(classes, REACH * sides.clamp(max=5).exp(), quality, key)


def positions(like: Tensor) -> tuple[Tensor, Tensor]:
    """The column and the row of each cell of a map, as shares of the page."""
    ones = torch.ones_like(like[:, :1], dtype=torch.float32)
    across, down = ((ones.cumsum(axis) - 0.5) / ones.sum(axis, keepdim=True) for axis in (3, 2))
    return across, down


def _placed(first: Tensor, second: Tensor) -> Tensor:
    x, y = (2 * share - 1 for share in positions(first))
    return torch.cat([first, second, torch.cat([x, y, x**4, y**4], 1).to(first, memory_format=torch.channels_last)], 1)
