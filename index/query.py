"""What a person typed, as terms and phrases. Quotation marks are the only syntax, and nothing is a syntax error."""

import math
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from itertools import pairwise

from index.analysis import compounds, fold, is_unspaced, words
from index.grammar import FUNCTION_WORDS, other_forms

SHORTEST_PREFIX = 3
"""Shorter beginnings are shared by too many words."""
ONE_TYPO_FROM, TWO_TYPOS_FROM = 5, 9
"""Word lengths. Below them, a slip too often gives another real word."""
MOST_TERMS, MOST_PHRASES = 48, 16
"""A term makes up to 15 clauses, and a server takes 1,024. Of a longer query, the most telling terms are kept."""

_QUOTED = re.compile('["“”„«»「]([^"“”„«»「」]*)["“”«»」]')


@dataclass(frozen=True, slots=True)
class Statistics:
    """How many documents an index has, and how many of them hold each of some terms."""

    size: int
    frequencies: Mapping[str, int]


@dataclass(frozen=True, slots=True)
class Term:
    """One term of a query, and how loosely it may match."""

    text: str
    rarity: float
    """BM25's inverse document frequency."""
    prefix: bool
    typos: int
    parts: tuple[str, ...]
    """The words that a compound spans."""
    form: str | None
    """Another form of the word that the index has, such as its singular."""
    essential: bool
    """False for a function word in a query that has others."""


@dataclass(frozen=True, slots=True)
class Query:
    """An essential term must match. Every phrase must. Neighbours score more where they stand side by side."""

    terms: tuple[Term, ...]
    phrases: tuple[tuple[str, ...], ...]
    neighbours: tuple[tuple[Term, Term], ...]

    @property
    def texts(self) -> list[str]:
        return [term.text for term in self.terms]

    @property
    def mass(self) -> float:
        """What a page's words are measured against, so that long and short queries score alike."""
        return sum(term.rarity for term in self.terms) or 1.0


def parse(text: str, statistics: Callable[[Collection[str]], Statistics]) -> Query:
    """Parse a query for the index that `statistics` describes, which is asked once at most."""
    sequence = words(text)
    quotations = dict.fromkeys(phrase for quoted in _QUOTED.findall(text) if (phrase := tuple(words(quoted))))
    phrases = tuple(quotations)[:MOST_PHRASES]
    literal = {word for phrase in phrases for word in phrase}
    spans, folded = dict(compounds(text)), fold(text)
    # A lone Chinese character says little where the query has it as half of a pair.
    paired = {part for term, parts in spans.items() if is_unspaced(term) and term in folded for part in parts}
    texts = dict.fromkeys([*(word for word in sequence if word not in paired), *spans])
    if not texts:
        return Query((), (), ())
    essential = texts.keys() - (() if FUNCTION_WORDS.issuperset(sequence) else FUNCTION_WORDS - literal)
    unquoted = (term for term in essential if literal.isdisjoint((term, *spans.get(term, ()))))
    loose = {term: other_forms(term) for term in unquoted if term.isalpha() and not is_unspaced(term)}
    counted = statistics({*texts, *(form for forms in loose.values() for form in forms)})
    counts = counted.frequencies

    def weigh(term: str) -> Term:
        form = next((form for form in loose.get(term, ()) if counts[form]), None)
        count = max(counts[term], counts[form] if form else 0)  # a rare plural is no rarer a subject than its singular
        return Term(
            text=term,
            rarity=math.log(1 + (max(counted.size - count, 0) + 0.5) / (count + 0.5)),
            prefix=term in loose and len(term) >= SHORTEST_PREFIX,
            typos=_typos(term, known=count > 0) if term in loose else 0,
            parts=spans.get(term, ()),
            form=form,
            essential=term in essential,
        )

    telling = sorted(map(weigh, texts), key=lambda t: (not t.essential, not (counts[t.text] or t.form), -t.rarity))
    terms = {term.text: term for term in telling[:MOST_TERMS]}
    neighbours = dict.fromkeys((terms[a], terms[b]) for a, b in pairwise(sequence) if a in terms and b in terms)
    return Query(tuple(terms.values()), phrases, tuple(neighbours)[:MOST_TERMS])


def _typos(word: str, *, known: bool) -> int:
    if len(word) >= TWO_TYPOS_FROM and not known:
        return 2
    return int(len(word) >= ONE_TYPO_FROM - (not known))
