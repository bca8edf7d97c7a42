"""PP-LCNetV4 as PP-OCRv6's small detector has it, with its normalisation folded into the convolutions."""

import torch
from torch import Tensor, nn
from torch.nn import functional

WIDTHS = (48, 96, 192, 384)
DEPTHS = (2, 3, 5, 3)


class Excitation(nn.Module):
    """Weighs each channel by a gate that is computed from the whole picture."""

    def __init__(self, width: int, slope: float) -> None:
        super().__init__()
        self.squeeze, self.excite, self.slope = nn.Conv2d(width, width // 4, 1), nn.Conv2d(width // 4, width, 1), slope

    def forward(self, x: Tensor) -> Tensor:
        gate: Tensor = self.excite(self.squeeze(x.mean((2, 3), keepdim=True)).relu())
        return (gate * self.slope + 0.5).clamp(0, 1)


class _Stem(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.first = nn.Conv2d(3, 24, 3, 2, 1)
        self.narrow, self.widen = nn.Conv2d(24, 12, 2), nn.Conv2d(12, 24, 2)
        self.halve, self.last = nn.Conv2d(48, 24, 3, 2, 1), nn.Conv2d(24, WIDTHS[0], 1)

    def forward(self, x: Tensor) -> Tensor:
        x = functional.pad(self.first(x).relu_(), (0, 1, 0, 1))
        branch = self.widen(functional.pad(self.narrow(x).relu_(), (0, 1, 0, 1))).relu_()
        # Each half of the input meets its half of the weights, which spares a copy of the largest maps.
        first, second = self.halve.weight.chunk(2, 1)
        pooled = functional.conv2d(functional.max_pool2d(x, 2, 1), first, self.halve.bias, 2, 1)
        return torch.relu_(self.last((pooled + functional.conv2d(branch, second, None, 2, 1)).relu_()))


class _Block(nn.Module):
    def __init__(self, inputs: int, outputs: int, *, gated: bool) -> None:
        super().__init__()
        self.halves = inputs != outputs
        self.spatial = nn.Conv2d(inputs, inputs, 3, 2 if self.halves else 1, 1, groups=inputs)
        self.gate = Excitation(inputs, 1 / 6) if gated else None
        self.widen, self.narrow = nn.Conv2d(inputs, 2 * inputs, 1), nn.Conv2d(2 * inputs, outputs, 1)

    def forward(self, x: Tensor) -> Tensor:
        x = self.spatial(x)
        if self.gate:
            x = x * self.gate(x)
        mixed: Tensor = self.narrow(functional.gelu(self.widen(x)))
        return mixed if self.halves else x + mixed


class Backbone(nn.Module):
    """Gives features at a quarter, an eighth, a sixteenth and a thirty-second of the picture's size."""

    def __init__(self) -> None:
        super().__init__()
        self.stem, self.stages = _Stem(), nn.ModuleList()
        for inputs, width, depth in zip((WIDTHS[0], *WIDTHS), WIDTHS, DEPTHS, strict=False):
            halving = [] if inputs == width else [_Block(inputs, width, gated=False)]
            level = [_Block(width, width, gated=at % 2 == 0) for at in range(depth - len(halving))]
            self.stages.append(nn.Sequential(*halving, *level))

    def forward(self, x: Tensor) -> list[Tensor]:
        levels = [self.stem(x)]
        for stage in self.stages:
            levels.append(stage(levels[-1]))
        return levels[1:]
