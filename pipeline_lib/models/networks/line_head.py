"""DBNet's pyramid and head (Liao et al. 2020), with CBAM (Woo et al. 2018) on the first and last level."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from pipeline_lib.models.networks.backbone import WIDTHS, Excitation

PYRAMID, BRANCH = 96, 24


class Cbam(nn.Module):
    """Attention over channels and then over places. It starts as the identity, so pretrained layers fit around it."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.squeeze, self.excite = nn.Conv2d(width, width // 8, 1), nn.Conv2d(width // 8, width, 1, bias=False)
        self.places = nn.Conv2d(2, 1, 7, padding=3, bias=False)
        nn.init.zeros_(self.excite.weight)
        nn.init.zeros_(self.places.weight)

    def forward(self, x: Tensor) -> Tensor:
        pooled = (x.mean((2, 3), keepdim=True), x.amax((2, 3), keepdim=True))
        x = x * (2 * self.excite(self.squeeze(pooled[0]).relu() + self.squeeze(pooled[1]).relu()).sigmoid())
        places: Tensor = self.places(torch.cat([x.mean(1, keepdim=True), x.amax(1, keepdim=True)], 1))
        return torch.mul(x, 2 * places.sigmoid())


class _Gated(nn.Module):
    def __init__(self, inputs: int, outputs: int, *, spatial: bool) -> None:
        super().__init__()
        self.spatial = nn.Conv2d(inputs, inputs, 7, padding=3, groups=inputs) if spatial else nn.Identity()
        self.mix, self.gate = nn.Conv2d(inputs, outputs, 1, bias=False), Excitation(outputs, 0.2)

    def forward(self, x: Tensor) -> Tensor:
        x = self.mix(self.spatial(x))
        return torch.mul(x, 1 + self.gate(x))


class LineHead(nn.Module):
    """Scores each pixel for lying in the core of a line of text, mathematics or handwriting."""

    def __init__(self) -> None:
        super().__init__()
        self.first, self.last = Cbam(WIDTHS[0]), Cbam(WIDTHS[-1])
        self.laterals = nn.ModuleList(_Gated(width, PYRAMID, spatial=False) for width in reversed(WIDTHS))
        self.branches = nn.ModuleList(_Gated(PYRAMID, BRANCH, spatial=True) for _ in WIDTHS)
        self.fuse = nn.Conv2d(len(WIDTHS) * BRANCH, BRANCH, 3, padding=1)
        self.upscale, self.score = nn.ConvTranspose2d(BRANCH, BRANCH, 2, 2), nn.ConvTranspose2d(BRANCH, 1, 2, 2)
        self.threshold = nn.ConvTranspose2d(BRANCH, 1, 2, 2)

    def features(self, levels: list[Tensor]) -> Tensor:
        """What `score` turns into the probability map's logits, and in training `threshold` into the other map's."""
        attended = (self.last(levels[3]), levels[2], levels[1], self.first(levels[0]))
        merged, branches = None, []
        for depth, (level, lateral, branch) in enumerate(zip(attended, self.laterals, self.branches, strict=True)):
            merged = lateral(level) if merged is None else lateral(level) + enlarge(merged, 2)
            branches.append(enlarge(branch(merged), 2 ** (len(attended) - 1 - depth)))
        return torch.relu(self.upscale(self.fuse(torch.cat(branches, 1)).relu()))

    def forward(self, levels: list[Tensor]) -> Tensor:
        return torch.sigmoid(self.score(self.features(levels)))


def enlarge(x: Tensor, factor: int) -> Tensor:
    """Repeat each value of a map so many times each way."""
    return functional.interpolate(x, scale_factor=factor) if factor > 1 else x
