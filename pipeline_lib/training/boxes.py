"""Trains the box head. The backbone is frozen, so a view's features are computed once and replayed a few times."""

from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from pipeline_lib.models.networks.detector import Detector, centred
from pipeline_lib.training.cell_targets import box_losses, cell_targets
from pipeline_lib.training.descent import descend, mixed_precision
from pipeline_lib.training.views import Mixture

BATCH = 6
FRESH = 3
"""New views a step. The backbone costs as much as the head's whole step, and a view teaches nearly as much again."""
REPLAYED = 600
"""Views that wait to be replayed, at about 2 MB each."""
CALIBRATION = 48
"""Views from which a new head learns the mean and spread of its inputs."""
RATE, DECAY = 4e-3, 0.05


def calibrate(detector: Detector, mixture: Mixture) -> None:
    """Set the normalisation of a new head's inputs."""
    detector.boxes.norms.train()
    for _ in range(CALIBRATION):
        _features(detector, mixture)
    detector.eval()


def train_boxes(
    detector: Detector, mixture: Mixture, steps: int, rate: float = RATE, checkpoint: Callable[[], None] | None = None
) -> None:
    """Train in place."""
    rng, device = np.random.default_rng(0), detector.boxes.out.weight.device
    waiting: list[list[Tensor]] = []

    def losses() -> dict[str, Tensor]:
        waiting.extend(_features(detector, mixture) for _ in range(FRESH if waiting else 4 * BATCH))
        del waiting[:-REPLAYED]
        shape = waiting[rng.integers(len(waiting))][-1].shape
        alike = [view for view in waiting if view[-1].shape == shape]
        *inputs, target = map(torch.cat, zip(*(alike[at] for at in rng.permutation(len(alike))[:BATCH]), strict=True))
        with mixed_precision(device):
            cells = detector.boxes(inputs)
        return box_losses(cells, target)

    detector.boxes.train().norms.eval()
    descend("boxes", detector.boxes.parameters(), losses, steps=steps, rate=rate, decay=DECAY, checkpoint=checkpoint)
    detector.eval()


@torch.no_grad()
def _features(detector: Detector, mixture: Mixture) -> list[Tensor]:
    """Draw a view, and return the head's inputs followed by the target."""
    view, device = mixture.draw(), detector.boxes.out.weight.device
    picture = centred(torch.from_numpy(view.pixels)[None].to(device))
    with mixed_precision(device):
        inputs = detector.boxes.gather(picture, detector.backbone(picture))
    inputs = [level.to(inputs[-1].dtype, memory_format=torch.channels_last) for level in inputs]
    return [*inputs, cell_targets(view)[None].to(device)]
