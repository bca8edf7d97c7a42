"""Tells whether the best matches show that the archive has a query's subject, and not just one of its words."""

from collections.abc import Sequence

from index.evidence import Choice
from index.weights import ENOUGH_WORDS


def convincing(choices: Sequence[Choice]) -> bool:
    """One of them must have most of the query's words, by their rarity, or be nearer in meaning than chance.

    The words that it has help it over that bar. Those that none has count against it, since a page is already similar
    to any query with which it shares a word: "training a model" is to "training a puppy".
    """
    if not choices:
        return False
    query = choices[0].evidence.query
    if query.phrases or any(choice.evidence.said or choice.evidence.picture for choice in choices):
        return True
    rarities = [term.rarity for term in query.terms if term.essential]

    def share(held: Sequence[float]) -> float:
        return sum(rarity * each for rarity, each in zip(rarities, held, strict=True)) / (sum(rarities) or 1)

    absent = share([not any(column) for column in zip(*(choice.found for choice in choices), strict=True)])
    for choice in choices:
        held = share(choice.found)
        by_words = query.weights.coverage * held - query.weights.absence * absent if held else 0.0
        if held >= ENOUGH_WORDS or choice.evidence.nearest + by_words >= choice.evidence.chance:
            return True
    return False
