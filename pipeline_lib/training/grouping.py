"""Trains the GCN to join fragments into units, and to tell their kinds and their salience."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from pipeline_lib.models.classes import CLASSES
from pipeline_lib.models.networks.gcn import Gcn
from pipeline_lib.regions.graph import DETECTOR_EDGE_FEATURES, DETECTOR_NODE_FEATURES
from pipeline_lib.training.descent import descend
from pipeline_lib.training.examples import NO_UNIT, Example

PAGES = 8
RATE, DECAY = 4e-3, 0.1
BLIND = 0.5
"""The detector has seen these pages, and is right on them more often than it will be on new ones. So this share of
them is shown without its answers, and the rest with noise on them."""
NOISE, JITTER = 0.3, 0.07


def train_gcn(gcn: Gcn, examples: Sequence[Example], steps: int, rate: float = RATE) -> None:
    """Train in place."""
    rng, device = np.random.default_rng(0), gcn.link.weight.device

    def losses() -> dict[str, Tensor]:
        batch = [examples[at] for at in rng.integers(len(examples), size=PAGES)]
        counts = [len(example.units) for example in batch]
        blind = torch.from_numpy(np.repeat(rng.random(PAGES) < BLIND, counts)).to(device)
        firsts = np.cumsum([0, *counts[:-1]])
        rows = [
            (
                e.graph.nodes,
                e.graph.edges,
                e.graph.neighbours + first,
                e.classes,
                e.units,
                e.weights,
                e.keys,
                e.key_weights,
            )
            for e, first in zip(batch, firsts, strict=True)
        ]
        nodes, edges, neighbours, classes, units, weights, keys, key_weights = (
            torch.from_numpy(np.concatenate(column)).to(device) for column in zip(*rows, strict=True)
        )
        _doubt(nodes, edges, blind)
        class_logits, key_logits, link_logits = gcn(nodes, edges, neighbours)
        held = units != NO_UNIT
        same = (units[:, None] == units[neighbours]) & held[:, None]
        pairs = (weights[:, None] * weights[neighbours]).sqrt() * torch.where(held[:, None] & held[neighbours], 1, 0.1)
        pairs *= neighbours != torch.arange(len(units), device=device)[:, None]
        entropy = functional.binary_cross_entropy_with_logits
        return {
            "class": _mean(functional.cross_entropy(class_logits, classes, reduction="none"), weights),
            "link": 4 * _mean(entropy(link_logits, same.float(), reduction="none"), pairs),
            "key": 0.7 * _mean(entropy(key_logits, keys.float(), reduction="none"), key_weights),
        }

    descend("GCN", gcn.train().parameters(), losses, steps=steps, rate=rate, decay=DECAY)
    gcn.eval()


def _doubt(nodes: Tensor, edges: Tensor, blind: Tensor) -> None:
    nodes[:, CLASSES:] += JITTER * torch.randn_like(nodes[:, CLASSES:])
    nodes[:, :CLASSES] = ((nodes[:, :CLASSES] + 0.01).log() + torch.randn_like(nodes[:, :CLASSES])).softmax(1)
    for seen in (nodes[:, CLASSES:DETECTOR_NODE_FEATURES], edges[..., :DETECTOR_EDGE_FEATURES]):
        seen += NOISE * torch.randn_like(seen)
        seen[blind] = 0
    nodes[blind, :CLASSES] = 1 / CLASSES


def _mean(values: Tensor, weights: Tensor) -> Tensor:
    return ((values * weights).sum() / weights.sum().clamp(min=1)).float()
