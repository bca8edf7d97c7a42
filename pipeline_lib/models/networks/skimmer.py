"""A small convolutional recogniser of plain Latin print, for CTC decoding (Graves et al. 2006)."""

import torch
from torch import Tensor, nn

from pipeline_lib.models.classes import LETTERS, SKIM_HEIGHT

WIDTH = 128
REACHES = (1, 2, 3, 1)
"""The dilation of each layer along the line. Together they see about four letters to either side."""


def _layer(convolution: nn.Conv2d) -> nn.Sequential:
    return nn.Sequential(convolution, nn.BatchNorm2d(convolution.out_channels), nn.ReLU(inplace=True))


class Skimmer(nn.Module):
    """Takes lines as ``batch x SKIM_HEIGHT x width`` bytes, with bright ink. The width is a multiple of four."""

    def __init__(self) -> None:
        super().__init__()
        self.columns = nn.Sequential(
            _layer(nn.Conv2d(1, 24, 4, 2, 1, bias=False)),
            _layer(nn.Conv2d(24, 48, 3, 2, 1, bias=False)),
            _layer(nn.Conv2d(48, 64, 3, (2, 1), 1, bias=False)),
            _layer(nn.Conv2d(64, WIDTH, (SKIM_HEIGHT // 8, 3), padding=(0, 1), bias=False)),
        )
        self.along = nn.ModuleList(
            _layer(nn.Conv2d(WIDTH, WIDTH, (1, 3), padding=(0, reach), dilation=(1, reach), bias=False))
            for reach in REACHES
        )
        self.letters = nn.Linear(WIDTH, 2 * len(LETTERS))  # two guesses a column, to fit a blank between "l" and "l"

    def forward(self, lines: Tensor) -> Tensor:
        """The logits of `LETTERS` at each step along each line."""
        x = self.columns(lines[:, None].float() / 255)
        for layer in self.along:
            x = x + layer(x)
        return torch.reshape(self.letters(x[:, :, 0].transpose(1, 2)), (lines.shape[0], -1, len(LETTERS)))
