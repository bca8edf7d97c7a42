"""Mean pooling for maps with few channels."""

import torch
from torch import Tensor
from torch.nn import functional


def mean_pool(x: Tensor, channels: int, size: int, stride: int | None = None, padding: int = 0) -> Tensor:
    """What ``avg_pool2d`` gives, as a convolution. onnxruntime pools quickly only where channels come in eights."""
    weights = torch.eye(channels, device=x.device)[:, :, None, None].repeat(1, 1, size, size) / size**2
    return functional.conv2d(x, weights, stride=stride or size, padding=padding)
