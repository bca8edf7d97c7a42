"""A two-layer graph convolutional network over a page's fragments, whose messages also carry each edge's features."""

import torch
from torch import Tensor, nn

from pipeline_lib.models.classes import CLASSES, EDGE_FEATURES, NODE_FEATURES

WIDTH, LAYERS, DROPOUT = 64, 2, 0.1


class _Pairs(nn.Module):
    """Describes each edge by its features and the states of both of its ends."""

    def __init__(self) -> None:
        super().__init__()
        self.own, self.other, self.edge = (nn.Linear(WIDTH, WIDTH) for _ in range(3))

    def forward(self, states: Tensor, edges: Tensor, neighbours: Tensor) -> Tensor:
        return torch.relu(self.own(states)[:, None] + self.other(states)[neighbours] + self.edge(edges))


class _Layer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.pairs, self.update, self.norm = _Pairs(), _perceptron(3 * WIDTH, WIDTH), nn.LayerNorm(WIDTH)
        self.heed = nn.Linear(WIDTH, 1)

    def forward(self, states: Tensor, edges: Tensor, neighbours: Tensor) -> tuple[Tensor, Tensor]:
        pairs = self.pairs(states, edges, neighbours)
        mean = (pairs * self.heed(pairs).softmax(1)).sum(1)
        return self.norm(states + self.update(torch.cat([states, mean, pairs.amax(1)], 1))), edges + pairs


class Gcn(nn.Module):
    """Each node has the same number of neighbours, so pages join into a batch by their indices alone."""

    def __init__(self) -> None:
        super().__init__()
        self.nodes, self.edges = _perceptron(NODE_FEATURES, WIDTH), nn.Linear(EDGE_FEATURES, WIDTH)
        self.layers = nn.ModuleList(_Layer() for _ in range(LAYERS))
        self.pairs, self.link = _Pairs(), nn.Linear(WIDTH, 1)
        self.classes, self.key = _perceptron(WIDTH, CLASSES), _perceptron(WIDTH + NODE_FEATURES, 1)

    def forward(self, nodes: Tensor, edges: Tensor, neighbours: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Logits of each node's class, of its being key content, and of its being in one unit with each neighbour.

        A node's first features are the CRF's marginals under it. Its class is those, corrected by its neighbours.
        """
        states, links = self.nodes(nodes), self.edges(edges).relu()
        for layer in self.layers:
            states, links = layer(states, links, neighbours)
        classes = (nodes[:, :CLASSES] + 0.01).log() + self.classes(states)
        key = self.key(torch.cat([states, nodes], 1))
        return classes, key[:, 0], self.link(self.pairs(states, links, neighbours))[..., 0]


def _perceptron(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, WIDTH), nn.ReLU(), nn.Dropout(DROPOUT), nn.Linear(WIDTH, outputs))
