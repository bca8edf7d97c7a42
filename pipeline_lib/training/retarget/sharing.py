"""Multi-task feature selection with l2,1 norms.

Each task seeks an orthonormal projection U that minimises tr(U'(F - beta C)U), where F is the scatter within its
classes, C that between them, and beta their best ratio. Two l2,1 norms empty rows: of each task's U, and of all the
tasks' side by side. Reweighting turns each round into an eigenproblem, and the features with the longest rows are kept.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float64]
Task = tuple[Matrix, NDArray[np.intp]]
"""Samples x standardised features, and each sample's class."""

OWN, SHARED = 0.002, 0.002
"""The weights of the two norms."""
ROUNDS = 12
RIDGE = 0.05
"""Added to F. Histograms sum to one, so some directions would have no scatter at all and win for nothing."""


def ranked_features(tasks: Sequence[Task]) -> NDArray[np.intp]:
    """Return the features' places, the most useful to all the tasks first."""
    costs, ranks = zip(*map(_cost, tasks), strict=True)
    projections = [_least(cost, rank) for cost, rank in zip(costs, ranks, strict=True)]
    for _ in range(ROUNDS):
        shared = SHARED * _reweighting(np.hstack(projections))
        projections = [
            _least(cost + OWN * _reweighting(own) + shared, own.shape[1])
            for cost, own in zip(costs, projections, strict=True)
        ]
    return np.argsort(-np.linalg.norm(np.hstack(projections), axis=1))


def _cost(task: Task) -> tuple[Matrix, int]:
    features, classes = task
    names, places = np.unique(classes, return_inverse=True)
    means = np.stack([features[classes == name].mean(axis=0) for name in names])[places]
    within = np.cov((features - means).T) + RIDGE * np.eye(features.shape[1])
    between, rank, ratio = np.cov(means.T), len(names) - 1, 1e3
    for _ in range(ROUNDS):
        best = _least(within - ratio * between, rank)
        ratio = np.trace(best.T @ within @ best) / np.trace(best.T @ between @ best)
    return within - ratio * between, rank


def _least(matrix: Matrix, rank: int) -> Matrix:
    return np.linalg.eigh(matrix)[1][:, :rank]


def _reweighting(projection: Matrix) -> Matrix:
    return np.diag(1 / (2 * np.linalg.norm(projection, axis=1) + 1e-3))
