"""Locality-preserving active selection: the few patches from which all the others are best rebuilt.

Each patch is a mix, with weights S, of its neighbours on the page, and D = (I - S)'(I - S). If U marks the chosen
patches on a diagonal, the features X are rebuilt as (mu D + U)^-1 U X, which misses by J mu D X with J = (mu D + U)^-1.
Choosing one more adds a 1 to U, so Sherman-Morrison gives the next J, and every candidate's miss, with no new inverse.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.float64]

NEIGHBOURS = 6
MU = 0.5
"""How much a patch's agreement with its neighbours counts, beside a chosen patch's agreement with itself."""
RIDGE = 1e-4
"""Keeps the inverse finite where a group of patches has no chosen one among its neighbours."""
SMOOTHING = 0.05
"""Of a neighbourhood's spread. Without it, neighbours that look alike would get huge weights of opposite sign."""


def locality(features: Matrix, boxes: Matrix) -> Matrix:
    """Return mu D."""
    count = len(features)
    apart = np.square(boxes[:, None] - boxes).sum(axis=2) + np.diag(np.full(count, np.inf))
    near = np.argsort(apart, axis=1, kind="stable")[:, : min(NEIGHBOURS, count - 1)]
    offsets = features[near] - features[:, None]
    gram = offsets @ offsets.transpose(0, 2, 1)
    gram += np.eye(near.shape[1]) * (SMOOTHING * np.trace(gram, axis1=1, axis2=2) + 1e-9)[:, None, None]
    weights = np.linalg.solve(gram, np.ones((*near.shape, 1)))[..., 0]
    rest = np.eye(count)
    np.put_along_axis(rest, near, -weights / weights.sum(axis=1, keepdims=True), axis=1)
    return np.asarray(MU * rest.T @ rest + RIDGE * np.eye(count))


def with_choice(inverse: Matrix, patch: int) -> Matrix:
    """Return J once a patch is chosen."""
    return np.asarray(inverse - np.outer(inverse[patch], inverse[patch]) / (1 + inverse[patch, patch]))


def misses(inverse: Matrix, pull: Matrix) -> Matrix:
    """Return the squared error that would be left by choosing each patch next. ``pull`` is mu D X."""
    miss, share = inverse @ pull, 1 / (1 + np.diag(inverse))
    lost = np.square(inverse).sum(axis=1) * np.square(miss).sum(axis=1) * share**2
    return np.asarray(np.square(miss).sum() - 2 * share * (inverse @ miss * miss).sum(axis=1) + lost)


def select(features: Matrix, boxes: Matrix, first: Sequence[int], count: int) -> list[int]:
    """Return ``first``, then in the order of their choice as many more patches as make ``count``."""
    smooth, chosen = locality(features, boxes), list(first)
    inverse = np.asarray(np.linalg.inv(smooth + np.diag(np.bincount(chosen, minlength=len(features)))), np.float64)
    pull = smooth @ features
    while len(chosen) < min(count, len(features)):
        left = misses(inverse, pull)
        left[chosen] = np.inf
        chosen.append(int(left.argmin()))
        inverse = with_choice(inverse, chosen[-1])
    return chosen
