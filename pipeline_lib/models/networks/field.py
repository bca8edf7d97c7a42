"""The visual entropy field: how likely each place is to hold teaching content.

It is a weighted sum of local entropy, the structure tensor's anisotropy and a Gaussian mixture over position.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from pipeline_lib.models.classes import FIELD_CELL
from pipeline_lib.models.networks.box_head import positions
from pipeline_lib.models.networks.pooling import mean_pool

LEVELS = 8
"""Grey bins of the local histogram."""
WINDOW = 5
"""The histogram's window, in values of the field. It spans about one line of body text."""
FAINTEST_EDGE = 12.0
"""A difference of grey well below this is noise, and gets no direction."""
COMPONENTS = 3


class EntropyField(nn.Module):
    """Its buffers are fitted to labelled pages, and start at the published weights with an even prior."""

    weights: Tensor
    """Of entropy, anisotropy and position."""
    mixture: Tensor
    """For each component its weight, then the column and row of its centre, then its spread each way."""
    high: Tensor
    """Where the field's high part begins."""

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("weights", torch.tensor([0.3, 0.4, 0.3]))
        self.register_buffer("mixture", torch.tensor([[1 / COMPONENTS, 0.5, 0.5, 1.0, 1.0]] * COMPONENTS))
        self.register_buffer("high", torch.tensor([0.5]))

    def terms(self, picture: Tensor) -> Tensor:
        """The three terms as channels, each in 0..1."""
        grey = (mean_pool(picture, 3, FIELD_CELL // 2).mean(1, keepdim=True) + 1) * 127.5
        entropy = local_entropy(grey)
        # Under one bit, the busiest place is only a gradient's step.
        entropy = entropy / entropy.amax((2, 3), keepdim=True).clamp(min=1)
        return torch.cat([entropy, anisotropy(grey), self._prior(entropy)], 1)

    def forward(self, picture: Tensor) -> Tensor:
        """The field less the level of its high part, which is therefore where this is positive."""
        return (self.terms(picture) * self.weights[:, None, None]).sum(1, keepdim=True) - self.high

    def _prior(self, like: Tensor) -> Tensor:
        across, down = positions(like)
        weight, x, y, wide, tall = self.mixture[:, :, None, None].unbind(1)
        densities = weight / (wide * tall) * torch.exp(-(((across - x) / wide) ** 2 + ((down - y) / tall) ** 2) / 2)
        density = densities.sum(1, keepdim=True)
        return torch.div(density, density.amax((2, 3), keepdim=True))


def local_entropy(grey: Tensor) -> Tensor:
    """Shannon entropy in bits of the `LEVELS`-bin histogram around every second pixel."""
    levels = torch.arange(LEVELS, device=grey.device)[:, None, None]
    counted = functional.avg_pool2d(((grey / (256 / LEVELS)).floor() == levels).float(), 2)
    box = torch.full((LEVELS, 1, WINDOW, WINDOW), WINDOW**-2, device=grey.device)  # onnxruntime pools slowly
    shares = functional.conv2d(functional.pad(counted, (WINDOW // 2,) * 4, "replicate"), box, groups=LEVELS)
    return -(shares * shares.clamp(min=1e-6).log2()).sum(1, keepdim=True)


def anisotropy(grey: Tensor) -> Tensor:
    """``(l1 - l2) / (l1 + l2)`` of the structure tensor: 1 along a stroke, 0 on flat paper and in even texture."""
    dx = functional.pad(grey[..., 2:] - grey[..., :-2], (1, 1, 0, 0))
    dy = functional.pad(grey[..., 2:, :] - grey[..., :-2, :], (0, 0, 1, 1))
    xx, xy, yy = mean_pool(torch.cat([dx * dx, dx * dy, dy * dy], 1), 3, 4, 2, 1).chunk(3, 1)
    return torch.sqrt((xx - yy) ** 2 + 4 * xy**2) / torch.add(xx + yy, FAINTEST_EDGE**2)
