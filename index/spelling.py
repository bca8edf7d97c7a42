"""Finds the words that misspelt ones stand for, on the permitted pages that best fit the rest of the query."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from rapidfuzz.distance import OSA
from rapidfuzz.process import extract

from index.analysis import located_words, words
from index.query import Query, parse
from index.records import Scope, TextEngine
from index.weights import KEYWORDS

if TYPE_CHECKING:
    from index.meaning import Meaning

PAGES_READ = 12
MOST_CORRECTIONS = 3
"""A query with more unknown words is in another language, or is no language."""
ALIKE = 1.0
"""In floors. A slip leaves a word about this similar to itself. "Cake" is less like "case", so it is no slip."""


def understood(engine: TextEngine, text: str, scope: Scope, meaning: Meaning | None) -> tuple[Query, Meaning | None]:
    """Return a query with its slips corrected, and with the meaning that it then has."""
    query = parse(text, engine.statistics)
    if query.weights is not KEYWORDS or not (found := _corrections(engine, query, scope)):
        return query, meaning
    embed, meant = meaning and meaning.embed, set[str]()
    if meaning and embed:
        for word, correction in found.items():
            if (vector := embed(word)).any() and vector @ embed(correction) < ALIKE * meaning.floor:
                meant.add(word)
    if slips := {word: correction for word, correction in found.items() if word not in meant}:
        text = _respelt(text, slips)
        query = parse(text, engine.statistics, {correction: word for word, correction in slips.items()})
        meaning = replace(meaning, vector=embed(text)) if meaning and embed else meaning
    return replace(query, terms=tuple(replace(t, typos=0) if t.text in meant else t for t in query.terms)), meaning


def _corrections(engine: TextEngine, query: Query, scope: Scope) -> dict[str, str]:
    """Return, for each word that no page has or continues, the nearest that some page has: of equals, the commonest."""
    unknown = [term for term in query.terms if term.typos and not term.known]
    if not 0 < len(unknown) <= MOST_CORRECTIONS:
        return {}
    documents = engine.retrieve(query, Scope(scope.contents), PAGES_READ)
    counts = Counter(words("\n".join(passage.text for _, document in documents for passage in document.passages)))
    found = {}
    for term in unknown:
        near = extract(term.text, counts.keys(), scorer=OSA.distance, score_cutoff=term.typos, limit=None)
        if near and not any(word.startswith(term.text) for word in counts):
            found[term.text] = min((slips, -counts[word], word) for word, slips, _ in near)[2]
    return found


def _respelt(text: str, corrections: Mapping[str, str]) -> str:
    """Put corrections in the place of their words, and leave all else as it was typed."""
    for word, start, end in reversed(located_words(text)):
        text = text[:start] + corrections.get(word, text[start:end]) + text[end:]
    return text
