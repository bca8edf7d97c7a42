"""Trains the line head by differentiable binarisation (Liao et al. 2020).

Where a sample's lines are not known for sure, as inside a picture, the head as it was before is the teacher. So it
keeps what its pretraining taught it about photographs and boards.
"""

from copy import deepcopy

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from pipeline_lib.models.networks.detector import Detector, centred
from pipeline_lib.records import Face
from pipeline_lib.regions.geometry import Rect, touching
from pipeline_lib.training.descent import descend, mixed_precision
from pipeline_lib.training.views import Mixture, View

STEEPNESS = 50
CORE, END = (2.6, 0.31), (-0.4, 0.22)
"""Pixels plus a share of the ink's height: how high a line's core is, and how far short of each end it stops."""
SMALLEST = 5.5
"""Pixels of ink below which a line is left to the closer look."""
THRESHOLDS = (0.3, 0.7)
"""The threshold map far from a line's outline, and on it."""
RATE = 3e-4
_SHIFT = 3  # bits of a polygon's corners that lie behind the binary point


def train_lines(detector: Detector, mixture: Mixture, steps: int) -> None:
    """Train in place, a view a step: the head has no normalisation that would need a batch."""
    head, teacher, device = detector.lines, deepcopy(detector.lines), detector.lines.fuse.weight.device

    def losses() -> dict[str, Tensor]:
        view = mixture.draw()
        core, known, outline = torch.from_numpy(line_targets(view)).to(device)
        with mixed_precision(device):
            with torch.no_grad():
                levels = detector.backbone(centred(torch.from_numpy(view.pixels)[None].to(device)))
                target = torch.where(known > 0, core, teacher(levels)[0, 0].float())
            features = head.features(levels)
            logits, threshold = head.score(features)[0, 0].float(), head.threshold(features)[0, 0].float().sigmoid()
        ink = target.sum() + target.numel() / 100
        binary = (STEEPNESS * (logits.sigmoid() - threshold)).sigmoid() * known
        wanted = THRESHOLDS[0] + (THRESHOLDS[1] - THRESHOLDS[0]) * outline
        return {
            "probability": functional.binary_cross_entropy_with_logits(logits, target, reduction="sum") / ink,
            "binary": (binary - core * known).abs().sum() / ink / 2,
            "threshold": ((threshold - wanted).abs() * known * (outline > 0)).sum() / ink / 2,
        }

    descend("lines", head.parameters(), losses, steps=steps, rate=RATE)


def line_targets(view: View) -> NDArray[np.float32]:
    """Three maps: the lines' cores, where those are known, and nearness to the lines' outlines."""
    sample, shape = view.sample, view.pixels.shape[:2]
    lines = sample.lines or ()
    core, outlines, known = np.zeros(shape, np.uint8), np.ones(shape, np.uint8), np.full(shape, bool(lines), np.uint8)
    # The pieces of stacked mathematics lie on each other, and no one way of cutting them into lines is right.
    tangled = {at for pair in touching([Rect(*line.box) for line in lines]) for at in pair}
    doubtful = [*view.rects(sample.pictures), *view.hidden]
    heights = []
    for at, (line, quad) in enumerate(zip(lines, view.quads([line.box for line in lines]), strict=True)):
        across, down = quad[1] - quad[0], quad[3] - quad[0]
        length, height = float(np.hypot(*across)), float(np.hypot(*down))
        (x0, y0), (x1, y1) = quad.min(axis=0), quad.max(axis=0)
        stacked = line.face is Face.MATH and (at in tangled or 2 * length < height * len(line.text) * 0.55)
        if line.confidence < 1 or stacked or height < SMALLEST or height > 2 * length:
            doubtful.append((x0 - 2, y0 - 2, x1 + 2, y1 + 2))
            continue
        doubtful.append((x0 - 2 * height, y0, x0, y0 + height))  # a bullet may count as part of its line, or not
        thick = min(CORE[0] + CORE[1] * height, height)
        long = max(length - 2 * (END[0] + END[1] * height), min(length, thick))
        steps = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * (long - 1, thick - 1) / 2
        corners = quad.mean(axis=0) - 0.04 * down - 0.5 + steps @ (across / length, down / height)
        cv2.fillConvexPoly(core, np.rint(corners * 2**_SHIFT).astype(np.int32), (1,), shift=_SHIFT)
        cv2.polylines(outlines, [np.rint(quad).astype(np.int32)], True, (0,))
        heights.append(height)
    for x0, y0, x1, y1 in np.maximum(np.reshape(doubtful, (-1, 4)), 0).astype(int):
        known[y0 : y1 + 1, x0:x1] = 0
    reach = float(np.median(heights)) / 3 if heights else 1.0
    nearness = np.maximum(1 - cv2.distanceTransform(outlines, cv2.DIST_L2, 3) / reach, 0)
    return np.stack([core, known, nearness]).astype(np.float32)
