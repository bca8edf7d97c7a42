"""The loop that every part is trained by: AdamW with a warm-up and a cosine decay."""

import logging
import math
from collections.abc import Callable, Iterable, Mapping

import torch
from torch import Tensor, nn

log = logging.getLogger(__name__)

REPORT_EVERY = 100
WARM_UP = 0.03
"""The share of the steps over which the rate rises."""
LARGEST_GRADIENT = 2.0


def descend(
    name: str,
    parameters: Iterable[nn.Parameter],
    losses: Callable[[], Mapping[str, Tensor]],
    *,
    steps: int,
    rate: float,
    decay: float = 0.0,
    checkpoint: Callable[[], None] | None = None,
) -> None:
    """Lower the sum of ``losses``, which draws a new batch at each call. Biases and scales are not decayed."""
    trained = list(parameters)
    groups = [
        {"params": [parameter for parameter in trained if (parameter.ndim > 1) == wide], "weight_decay": decay * wide}
        for wide in (True, False)
    ]
    optimiser = torch.optim.AdamW(groups, rate, betas=(0.9, 0.98), fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / (WARM_UP * steps), 1) * (1 + math.cos(math.pi * step / steps)) / 2
    )
    recent: list[dict[str, float]] = []
    for step in range(1, steps + 1):
        terms = losses()
        optimiser.zero_grad()
        torch.autograd.backward(torch.stack(list(terms.values())).sum())
        nn.utils.clip_grad_norm_(trained, LARGEST_GRADIENT)
        optimiser.step()
        schedule.step()
        recent.append({term: value.item() for term, value in terms.items()})
        if step % REPORT_EVERY == 0 or step == steps:
            means = ", ".join(f"{term} {sum(row[term] for row in recent) / len(recent):.3f}" for term in terms)
            log.info("%s: step %d of %d, %s", name, step, steps, means)
            recent.clear()
            if checkpoint:
                checkpoint()


def mixed_precision(device: torch.device) -> torch.autocast:
    """Compute in 16-bit brain floats where the hardware has them. Elsewhere they would be slower."""
    native = torch.cuda.is_bf16_supported(False) if device.type == "cuda" else torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(device.type, torch.bfloat16, enabled=native)
