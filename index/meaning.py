"""The side of a query that is compared by meaning."""

from dataclasses import dataclass

from index.vectors import VectorIndex
from index.vectors.stored import Floats


@dataclass(frozen=True, slots=True, eq=False)
class Meaning:
    """A query's vector, with the index of the embedder that made it."""

    index: VectorIndex
    vector: Floats
    """Of length 1, or zero for gibberish."""
    floor: float
    """The least similarity at which a passage answers a query with none of its words. It is the embedder's."""
