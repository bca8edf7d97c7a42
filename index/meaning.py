"""The side of a query that is compared by meaning."""

from collections.abc import Callable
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
    embed: Callable[[str], Floats] | None = None
    """Makes another query's vector, so that a misspelt query can be compared as it was meant."""
