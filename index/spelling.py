"""Finds the words that misspelt ones stand for, on the permitted pages that best fit the rest of the query."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from rapidfuzz.distance import OSA
from rapidfuzz.process import extract

from index.analysis import located_words, words
from index.query import ONE_TYPO_FROM, Query, parse
from index.records import Scope, TextEngine
from index.weights import KEYWORDS

PAGES_READ = 12
MOST_CORRECTIONS = 3
"""A query with more unknown words is in another language, or in none."""
FIRST_LETTER_FROM = 7
"""Letters. A shorter word with another first letter is mostly another word."""


def understood(engine: TextEngine, text: str, scope: Scope, is_word: Callable[[str], bool]) -> tuple[str, Query]:
    """Return a text with its slips corrected, and as a query. What `is_word` is no slip: "cake" never means "case"."""

    statistics = partial(engine.statistics, scope)

    def parsed(typed: dict[str, str]) -> Query:
        query = parse(text, statistics, typed)
        terms = (replace(t, typos=0) if t.typos and not t.known and is_word(t.text) else t for t in query.terms)
        return replace(query, terms=tuple(terms))

    query = parsed({})
    if query.weights is not KEYWORDS or not (found := _corrections(engine, query, scope)):
        return text, query
    for word, start, end in reversed(located_words(text)):
        text = text[:start] + found.get(word, text[start:end]) + text[end:]
    return text, parsed({correction: word for word, correction in found.items()})


def _corrections(engine: TextEngine, query: Query, scope: Scope) -> dict[str, str]:
    """Return, for each word that no page has or continues, the nearest that some page has: of equals, the commonest."""
    unknown = [term for term in query.terms if term.typos and not term.known]
    if not 0 < len(unknown) <= MOST_CORRECTIONS:
        return {}
    documents = engine.retrieve(query, Scope(scope.contents), PAGES_READ)
    counts = Counter(words("\n".join(passage.text for _, document in documents for passage in document.passages)))
    found = {}
    for term in unknown:
        alike = extract(term.text, list(counts), scorer=OSA.distance, score_cutoff=term.typos, limit=None)
        near = [(slips, -counts[word], word) for word, slips, _ in alike if _is_likely(term.text, word)]
        if near and not any(word.startswith(term.text) for word in counts):
            found[term.text] = min(near)[2]
    return found


def _is_likely(typed: str, word: str) -> bool:
    """The shorter a word, the more others are one slip away, so the fewer kinds of slip are believed."""
    if len(typed) < ONE_TYPO_FROM and not Counter(typed) <= Counter(word):
        return False
    return len(typed) >= FIRST_LETTER_FROM or typed[0] == word[0]
