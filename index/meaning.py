"""What a search needs to compare by meaning."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from index.vectors import VectorIndex
    from index.vectors.stored import Floats


class QueryEmbedder(Protocol):
    floor: float
    """The least similarity at which a passage answers a query with none of its words."""

    def query(self, text: str) -> Floats:
        """Return a vector of length 1, or a shorter one for what may be gibberish."""

    def knows(self, word: str) -> bool:
        """Tell whether a word is so common that it is no misspelling of another."""


@dataclass(frozen=True, slots=True)
class Meaning:
    """A vector index, with the embedder that built it."""

    index: VectorIndex
    embedder: QueryEmbedder
