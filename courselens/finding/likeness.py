"""More like a hit: by its meaning, or its words where it has no vector, and for a picture by its look as well."""

from dataclasses import replace
from typing import TYPE_CHECKING

from courselens.finding.grouping import title_of
from courselens.finding.sight import Sight
from index.records import PICTORIAL, Key, Match, Scope

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

LEAST_COSINE = 0.15
"""Vectors are centred, so unrelated passages have about 0."""
EXAMPLE_WORDS = 24
"""Of a hit and its page's title, where words stand in for meaning."""


def key_of(match: Match) -> Key:
    return match.document.content, match.document.page, match.passage.number


def nearest(sight: Sight, vector: "NDArray[np.float32]", scope: Scope, depth: int) -> list[Match]:
    """Return the passages whose vectors are nearest, with their cosines."""
    found = index.search(vector, scope, depth) if (index := sight.edition.opened().meaning) else ()
    return sight.fetch(each for each in found if each.score >= LEAST_COSINE)


def like(sight: Sight, example: Match, scope: Scope, depth: int) -> list[Match]:
    """Add up two likenesses, each 1 for a copy. Any two paragraphs look alike, so the look of text does not count."""
    content, page, number = key_of(example)
    matches = _on_the_subject(sight, example, scope, depth)
    if page and example.passage.kind in PICTORIAL and (pictures := sight.edition.opened().pictures):
        matches += sight.fetch(pictures.like(content, page, number, scope, depth))
    summed: dict[Key, Match] = {}
    for match in matches:
        earlier = summed.get(key_of(match))
        summed[key_of(match)] = replace(match, score=round(match.score + (earlier.score if earlier else 0), 4))
    return sorted(summed.values(), key=lambda match: -match.score)


def _on_the_subject(sight: Sight, example: Match, scope: Scope, depth: int) -> list[Match]:
    indices = sight.edition.opened()
    if indices.meaning and (vector := indices.meaning.vector(*key_of(example))) is not None:
        return nearest(sight, vector, scope, depth)
    from index.analysis import words  # these two are slow to import
    from index.ranking import rank

    text = " ".join(words(f"{example.passage.text} {title_of(example.document)}")[:EXAMPLE_WORDS])
    found = rank(indices.text, text, scope, depth)
    return [Match(match.document, match.passage, match.score / found[0].score) for match in found]
