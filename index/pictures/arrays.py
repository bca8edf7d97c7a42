"""The array types that pass between the steps of picture search, and the operations that several of them need."""

import numpy as np
from numpy.typing import NDArray

Grey = NDArray[np.uint8]
"""Height x width."""
Floats = NDArray[np.float32]
Integers = NDArray[np.intp]
Flags = NDArray[np.bool_]
Box = tuple[float, float, float, float]
"""``x0, y0, x1, y1`` in 0..1."""


def unit(vectors: Floats) -> Floats:
    """Scale along the last axis to length 1. A zero vector stays as it is."""
    lengths = np.sqrt(np.einsum("...i,...i->...", vectors, vectors))[..., None]
    return np.asarray(vectors / np.maximum(lengths, 1e-12), np.float32)


def inside(places: Floats, boxes: Floats) -> Flags:
    """Tell, for each place and each box, whether the one is in the other."""
    x, y = places[:, :1], places[:, 1:]
    return np.asarray((x >= boxes[:, 0]) & (y >= boxes[:, 1]) & (x <= boxes[:, 2]) & (y <= boxes[:, 3]))


def spans(starts: Integers, lengths: Integers) -> Integers:
    """Join ``range(start, start + length)`` of each pair."""
    places = np.repeat(starts - np.cumsum(lengths) + lengths, lengths)
    places += np.arange(len(places))
    return places


def largest(values: NDArray[np.floating], count: int) -> Integers:
    """Return the places of the largest values above zero, the largest first and equal ones in their order."""
    # Partitioning everything is slow where most values are zero. The best of a sample are a floor for the best of all.
    sample = np.sort(values[:: max(len(values) // (64 * max(count, 1)), 1)])
    floor = sample[-count] if 0 < count <= len(sample) else 0
    places = np.flatnonzero(values >= floor if floor > 0 else values > 0)
    return places[np.argsort(-values[places], kind="stable")[:count]]
