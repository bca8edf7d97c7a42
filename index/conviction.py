"""Tells whether the best matches show that the archive has a query's subject, and not just one of its words."""

from collections.abc import Sequence
from dataclasses import dataclass

from index.evidence import Choice
from index.weights import SENTENCE


@dataclass(frozen=True, slots=True)
class Bar:
    """A page answers if it has enough of the query's words, or if with their help it is nearer than chance."""

    enough: float
    """The share of the words that needs no meaning."""
    help: float
    """What all of them add to a similarity, in floors."""
    absence: float = 0.0
    """What they take from it if none of the best pages has them. A page is similar to any query with which it shares a
    word, as "training a model" is to "training a puppy"."""
    by_rarity: bool = False
    """Whether a rare word is a greater share."""


FOR_SENTENCES = Bar(enough=0.5, help=4.0)
"""Speech is full of words that are on no slide."""
IN_A_SMALL_ARCHIVE = Bar(enough=0.5, help=0.5)
IN_A_LARGE_ARCHIVE = Bar(enough=0.6, help=1.5, absence=0.5, by_rarity=True)
LARGE_FROM = 1000
"""Documents. They have most everyday words, so one that they lack is news, and one that they have may be chance."""


def convincing(choices: Sequence[Choice]) -> bool:
    if not choices:
        return False
    query = choices[0].evidence.query
    if query.phrases or any(choice.evidence.said or choice.evidence.picture for choice in choices):
        return True
    for_keywords = IN_A_LARGE_ARCHIVE if query.documents >= LARGE_FROM else IN_A_SMALL_ARCHIVE
    bar = FOR_SENTENCES if query.weights is SENTENCE else for_keywords
    parts = [term.rarity if bar.by_rarity else 1.0 for term in query.terms if term.essential]

    def share(held: Sequence[float]) -> float:
        return sum(part * each for part, each in zip(parts, held, strict=True)) / (sum(parts) or 1)

    absent = share([not any(column) for column in zip(*(choice.found for choice in choices), strict=True)])
    for choice in choices:
        held = share(choice.found)
        by_words = bar.help * held - bar.absence * absent if held else 0.0
        if held >= bar.enough or choice.evidence.nearest + by_words >= choice.evidence.chance:
            return True
    return False
