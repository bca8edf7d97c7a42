"""Fits the entropy field and trains the CRF, on what a trained detector says of some views."""

from collections.abc import Iterable, Sequence
from itertools import product

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from pipeline_lib.models.classes import BACKGROUND, CELL, FIELD_CELL, KINDS
from pipeline_lib.models.networks.assembly import Networks
from pipeline_lib.models.networks.box_head import positions
from pipeline_lib.models.networks.crf import Crf, cell_features
from pipeline_lib.models.networks.detector import centred
from pipeline_lib.models.networks.field import EntropyField
from pipeline_lib.records import Kind
from pipeline_lib.training.cell_targets import CLASS, CLASS_WEIGHT, cell_targets, class_loss
from pipeline_lib.training.descent import descend, mixed_precision
from pipeline_lib.training.views import Mixture, View

Pair = tuple[Tensor, Tensor]
"""A view's features for the CRF, and its target."""

EM_ROUNDS, POINTS = 40, 20_000
STARTS = ((0.5, 0.15), (0.3, 0.55), (0.7, 0.55))
"""The prior's components start as a heading and two columns."""
TENTHS = 10
"""The grid of the search for the field's weights."""
INKED = 0.15
"""Only places with this much entropy are judged, since the field is asked only about ink."""
CRF_RATE, CRF_PASSES = 0.01, 3
TERMS = ("unary", "fine", "coarse")
_NOT_SALIENT = torch.tensor([BACKGROUND, KINDS.index(Kind.FURNITURE), KINDS.index(Kind.PRESENTER)])


def train_context(networks: Networks, mixture: Mixture, count: int) -> None:
    """Fit the field and then the CRF, on so many views."""
    views = [mixture.draw() for _ in range(count)]
    fit_field(networks.field, views)
    networks.crf = train_crf(observe(networks, views), CRF_PASSES * count)


@torch.no_grad()
def fit_field(field: EntropyField, views: Sequence[View]) -> None:
    """Fit the prior to where salient regions lie, then search for the weights and level that best tell their ink."""
    targets = [cell_targets(view)[None] for view in views]
    salient = [~torch.isin(target[:, [CLASS]], _NOT_SALIENT) for target in targets]
    points = torch.cat([torch.stack([share[mask] for share in positions(mask)], 1) for mask in salient])
    field.mixture.copy_(_expectation_maximisation(points[:: len(points) // POINTS + 1]))
    terms, truth = [], []
    for view, target, mask in zip(views, targets, salient, strict=True):
        picture = centred(torch.from_numpy(view.pixels)[None].to(field.high.device))
        cells = functional.avg_pool2d(field.terms(picture), CELL // FIELD_CELL)[0].cpu()
        judged = (cells[0] > INKED) & (target[0, CLASS_WEIGHT] > 0)
        terms.append(cells[:, judged])
        truth.append(mask[0, 0, judged])
    weights, high = _search(torch.cat(terms, 1), torch.cat(truth))
    field.weights.copy_(weights)
    field.high.fill_(high)


def _expectation_maximisation(points: Tensor) -> Tensor:
    centre = torch.tensor(STARTS)
    weight, spread = torch.full((len(STARTS), 1), 1 / len(STARTS)), torch.full_like(centre, 0.2)
    for _ in range(EM_ROUNDS):
        offsets = (points[:, None] - centre) / spread
        shares = (weight[:, 0].log() - spread.log().sum(1) - offsets.square().sum(2) / 2).softmax(1)[..., None]
        weight = shares.mean(0)
        centre = (shares * points[:, None]).mean(0) / weight
        spread = ((shares * (points[:, None] - centre).square()).mean(0) / weight).sqrt().clamp(min=0.02)
    return torch.cat([weight, centre, spread], 1)


def _search(terms: Tensor, salient: Tensor) -> tuple[Tensor, float]:
    """Maximise Youden's index: the share of salient ink in the high part, less the share of other ink."""
    gain = torch.where(salient, 1 / salient.sum(), -1 / (~salient).sum())
    best = []
    for first, second in product(range(1, TENTHS), repeat=2):
        if first + second < TENTHS:
            weights = torch.tensor([first, second, TENTHS - first - second]) / TENTHS
            above = torch.bincount((100 * weights @ terms).long(), gain).flip(0).cumsum(0).flip(0)
            best.append((float(above.max()), weights, int(above.argmax()) / 100))
    return max(best, key=lambda found: found[0])[1:]


@torch.no_grad()
def observe(networks: Networks, views: Iterable[View]) -> list[Pair]:
    """Run the detector and the field on some views."""
    device, pairs = networks.field.high.device, []
    for view in views:
        pixels = torch.from_numpy(view.pixels)[None].to(device)
        with mixed_precision(device):
            lines, cells = networks.detector(pixels)
        features = cell_features(lines.float(), cells, networks.field(centred(pixels)))
        pairs.append((features, cell_targets(view)[None].to(device)))
    return pairs


def train_crf(pairs: Sequence[Pair], steps: int, terms: Sequence[str] = TERMS) -> Crf:
    """Train each set of parameters in turn with the others fixed, through the rounds of mean field."""
    crf, rng = Crf().to(pairs[0][0].device), np.random.default_rng(0)

    def losses() -> dict[str, Tensor]:
        features, target = pairs[int(rng.integers(len(pairs)))]
        return {"class": class_loss(crf(features), target)}

    for term in terms:
        part: nn.Module = crf.requires_grad_(False).get_submodule(term).requires_grad_(True)
        descend(
            f"CRF, {term} term", part.parameters(), losses, steps=steps, rate=CRF_RATE / (4 if term == "unary" else 1)
        )
    return crf
