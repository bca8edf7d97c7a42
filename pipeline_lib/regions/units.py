"""Cuts the region graph into teaching units, and gives each its hull, its kind and its salience by a vote."""

import heapq
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from pipeline_lib.models.classes import BACKGROUND, KINDS
from pipeline_lib.models.runtime import Maps
from pipeline_lib.records import FURNITURE_SALIENCE, Box, Kind
from pipeline_lib.regions.fragments import Fragments, Sort
from pipeline_lib.regions.geometry import Rect, groups, touching
from pipeline_lib.regions.graph import Graph
from pipeline_lib.regions.sides import Values, areas, around, iou

JOIN = 0.6
"""Two fragments attract each other if they are likelier than this to be one unit, and else they repel."""
SUREST = 5.0
"""No edge's logit counts for more than this."""
NESTED = 0.85
"""A unit with this share of its area inside a larger one is part of it."""
STRAY = 0.2
"""A unit without words and with less confidence than this is stray ink."""
_APART = (Kind.PRESENTER, Kind.FURNITURE)


@dataclass(frozen=True, slots=True)
class Unit:
    """A region, with the indices of its fragments in place of its text."""

    kind: Kind
    members: NDArray[np.intp]
    rect: Rect
    box: Box
    salience: float
    confidence: float


@dataclass(frozen=True, slots=True)
class _Ballot:
    fragments: Fragments
    graph: Graph
    beliefs: Values
    keys: Values

    def count(self, members: NDArray[np.intp]) -> Unit:
        rects, boxes = self.fragments.rects[members], self.fragments.boxes[members]
        weights = np.sqrt(np.maximum(areas(rects), 1))
        belief = np.average(self.beliefs[members], axis=0, weights=weights)[:BACKGROUND]
        if (self.fragments.sort[members] == Sort.LINE).any():
            belief[KINDS.index(Kind.PRESENTER)] = 0
        kind, box = KINDS[belief.argmax()], around(boxes)
        fit = np.average(iou(self.graph.expected[members], box), weights=weights)
        key = float(np.average(self.keys[members], weights=weights))
        salience = {Kind.PRESENTER: 0, Kind.FURNITURE: min(key, FURNITURE_SALIENCE)}.get(kind, key)
        confidence = float(belief.max() * np.sqrt(fit))
        rect = Rect(*around(rects).tolist())
        return Unit(kind, members, rect, tuple(box.tolist()), round(salience, 3), round(confidence, 3))


def find_units(fragments: Fragments, graph: Graph, logits: Sequence[Maps]) -> list[Unit]:
    """Turn the GCN's answers into units. Each line is in exactly one, never a presenter, and one at most is a title."""
    classes, keys, links = (np.asarray(values, np.float64) for values in logits)
    beliefs = np.exp(classes - classes.max(axis=1, keepdims=True))
    beliefs /= beliefs.sum(axis=1, keepdims=True)
    lines = fragments.sort == Sort.LINE
    kept = lines | (beliefs[:, BACKGROUND] < 0.5)
    person = ~lines & (beliefs[:, :BACKGROUND].argmax(axis=1) == KINDS.index(Kind.PRESENTER))
    weights = np.clip(links, -SUREST, SUREST) - np.log(JOIN / (1 - JOIN))
    allowed = kept[:, None] & kept[graph.neighbours] & (person[:, None] == person[graph.neighbours])
    own, slot = np.nonzero(allowed)
    parts = cut(len(kept), own, graph.neighbours[own, slot], weights[own, slot])
    ballot = _Ballot(fragments, graph, beliefs, (1 + np.tanh(keys / 2)) / 2)
    units = [ballot.count(np.array(members)) for members in parts if kept[members[0]]]
    units = [
        ballot.count(np.concatenate([units[at].members for at in nest])) if len(nest) > 1 else units[nest[0]]
        for nest in groups(len(units), _nested(units))
    ]
    units = [unit for unit in units if unit.confidence >= STRAY or lines[unit.members].any()]
    titles = sorted(
        (at for at, unit in enumerate(units) if unit.kind is Kind.TITLE), key=lambda at: -units[at].confidence
    )
    return [replace(unit, kind=Kind.TEXT) if at in titles[1:] else unit for at, unit in enumerate(units)]


def cut(count: int, first: NDArray[np.intp], second: NDArray[np.intp], weights: Values) -> list[list[int]]:
    """A multicut by greedy additive edge contraction: join the two parts that attract most, until all repel."""
    pulls: list[dict[int, float]] = [defaultdict(float) for _ in range(count)]
    for a, b, weight in zip(first.tolist(), second.tolist(), weights.tolist(), strict=True):
        if a != b:
            pulls[a][b] = pulls[b][a] = pulls[a][b] + weight
    queue = [(-pull, a, b) for a, row in enumerate(pulls) for b, pull in row.items() if a < b and pull > 0]
    heapq.heapify(queue)
    joined = []
    while queue:
        negated, a, b = heapq.heappop(queue)
        if pulls[a].get(b) != -negated:
            continue
        if len(pulls[a]) < len(pulls[b]):
            a, b = b, a
        joined.append((a, b))
        for c, pull in pulls[b].items():
            del pulls[c][b]
            if c != a:
                pulls[a][c] = pulls[c][a] = pulls[a][c] + pull
                if pulls[a][c] > 0:
                    heapq.heappush(queue, (-pulls[a][c], a, c))
        pulls[b].clear()
    return groups(count, joined)


def _nested(units: Sequence[Unit]) -> list[tuple[int, int]]:
    """Regions do not nest, but a title, furniture or a person may lie on top of a picture."""
    pairs = []
    for pair in touching([unit.rect for unit in units]):
        small, large = sorted((units[at] for at in pair), key=lambda unit: unit.rect.area)
        on_top = small.kind is not large.kind and (small.kind in (*_APART, Kind.TITLE) or large.kind in _APART)
        if not on_top and small.rect.share_in(large.rect) > NESTED:
            pairs.append(pair)
    return pairs
