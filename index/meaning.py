"""The part of a search that compares by meaning."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from index.records import Found, Scope
from index.weights import CHANCE, NEAR_ENOUGH

if TYPE_CHECKING:
    from index.evidence import Evidence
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

    def of(self, text: str) -> Nearness:
        return Nearness(self.index, self.embedder.query(text) / self.embedder.floor)


@dataclass(frozen=True, slots=True, eq=False)
class Nearness:
    """One query. Its vector is scaled so that similarities come in multiples of the embedder's floor."""

    index: VectorIndex
    vector: Floats

    def find(self, scope: Scope, limit: int) -> list[Found]:
        return [found for found in self.index.search(self.vector, scope, limit) if found.score >= NEAR_ENOUGH]

    def compare(self, candidates: Sequence[Evidence], scope: Scope) -> None:
        """Fill in the candidates' similarities, and what chance alone would give among all that is in scope."""
        chance = max(CHANCE * math.sqrt(2 * math.log(self.index.size(scope) or 1)), 1.0)
        likenesses = self.index.likenesses(self.vector, [each.document for each in candidates])
        for each in candidates:
            if likeness := likenesses.get(each.document.key):
                each.compared(likeness.whole, likeness.parts, chance)
