"""What a person typed, as terms and phrases. Quotation marks are the only syntax, and nothing is a syntax error."""

import math
import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from itertools import pairwise

from index.analysis import compounds, fold, is_unspaced, words
from index.grammar import FILLERS, FUNCTION_WORDS, KIND_WORDS, other_forms
from index.weights import KEYWORDS, KIND_WORD, SENTENCE, Weights

SHORTEST_PREFIX = 3
"""Shorter beginnings are shared by too many words."""
ONE_TYPO_FROM, TWO_TYPOS_FROM = 5, 9
"""Word lengths. Below them, a slip too often gives another real word."""
MOST_TERMS, MOST_PHRASES = 48, 16
"""A term makes up to 15 clauses, and a server takes 1,024. Of a longer query, the most telling terms are kept."""
SENTENCE_FROM = 9
"""Words. Fewer are keywords or a short question. Two Chinese or Japanese characters count as a word."""

_QUOTED = re.compile('["“”„«»「]([^"“”„«»「」]*)["“”«»」]')


@dataclass(frozen=True, slots=True)
class Statistics:
    """How many documents the asker may see, and how many of them hold each of some terms."""

    size: int
    frequencies: Mapping[str, int]
    scales: Mapping[str, float] = field(default_factory=dict)
    """An engine's BM25 takes a term's rarity from its whole index. This factor puts the asker's in its place."""

    def in_place_of(self, whole: "Statistics") -> "Statistics":
        """Add the scales that undo the statistics of the whole index, by which closed files would show in scores."""
        scales = {
            term: self.rarity(count) / whole.rarity(whole.frequencies[term])
            for term, count in self.frequencies.items()
            if count
        }
        return Statistics(self.size, self.frequencies, scales)

    def rarity(self, count: int) -> float:
        """BM25's inverse document frequency of a term that so many documents hold."""
        return math.log(1 + (max(self.size - count, 0) + 0.5) / (count + 0.5))


@dataclass(frozen=True, slots=True)
class Term:
    """One term of a query, and how loosely it may match."""

    text: str
    rarity: float
    """BM25's inverse document frequency."""
    scale: float
    """For the engine's own BM25."""
    prefix: bool
    typos: int
    parts: tuple[str, ...]
    """The words that a compound spans."""
    form: str | None
    """Another form of the word that some page has, such as its singular."""
    essential: bool
    """False for a function word in a query that has others."""
    known: bool
    """Some page has it, or its other form."""
    typed: str
    """What slips are measured from. It differs from `text` where that is a correction."""


@dataclass(frozen=True, slots=True)
class Query:
    """An essential term must match. Every phrase must. Neighbours score more where they stand side by side."""

    terms: tuple[Term, ...]
    phrases: tuple[tuple[str, ...], ...]
    neighbours: tuple[tuple[Term, Term], ...]
    weights: Weights = KEYWORDS
    sought: str | None = None
    """The kind that one of its words asks for, as in "overfitting picture"."""
    last: str = ""
    """The word that was typed last."""
    documents: int = 0
    """How many the asker may see."""

    @property
    def norm(self) -> float:
        """Divides a page's score for words. A longer query gives more evidence, but not in proportion."""
        return math.sqrt(1 + sum(term.rarity for term in self.terms if term.essential))


def parse(
    text: str, statistics: Callable[[Collection[str]], Statistics], typed: Mapping[str, str] | None = None
) -> Query:
    """Parse a query for the documents that `statistics` describes, which is asked once at most.

    `typed` has, for those of its words that are corrections, what they replaced.
    """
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
    is_sentence = len(sequence) - len(paired) / 2 >= SENTENCE_FROM
    slight = FUNCTION_WORDS | FILLERS if is_sentence else FUNCTION_WORDS
    essential = texts.keys() - (() if slight.issuperset(sequence) else slight - literal)
    if is_sentence and not slight.issuperset(sequence):
        essential -= {term for term, parts in spans.items() if slight.issuperset(parts)}  # we're, let's
    hints = set() if is_sentence or essential <= KIND_WORDS.keys() else (essential & KIND_WORDS.keys()) - literal
    essential -= hints
    unquoted = (term for term in essential if literal.isdisjoint((term, *spans.get(term, ()))))
    loose = {term: other_forms(term) for term in unquoted if term.isalpha() and not is_unspaced(term)}
    counted = statistics({*texts, *(form for forms in loose.values() for form in forms)})
    counts = counted.frequencies

    def weigh(term: str) -> Term:
        form = next((form for form in loose.get(term, ()) if counts[form]), None)
        count = max(counts[term], counts[form] if form else 0)  # a rare plural is no rarer a subject than its singular
        original = (typed or {}).get(term, term)
        doubted = term in loose and not (is_sentence and count)
        return Term(
            text=term,
            rarity=(KIND_WORD if term in hints else 1) * counted.rarity(count),
            scale=counted.scales.get(term, 1.0),
            prefix=term in loose and len(term) >= SHORTEST_PREFIX,
            typos=_typos(original, known=count > 0 and original == term) if doubted else 0,
            parts=spans.get(term, ()),
            form=form,
            essential=term in essential,
            known=count > 0,
            typed=original,
        )

    telling = sorted(map(weigh, texts), key=lambda t: (not t.essential, not t.known, -t.rarity))
    terms = {term.text: term for term in telling[:MOST_TERMS]}
    neighbours = dict.fromkeys((terms[a], terms[b]) for a, b in pairwise(sequence) if a in terms and b in terms)
    pairs = tuple(pair for pair in neighbours if all(t.known for t in pair) and any(t.essential for t in pair))
    scored = tuple(term for term in terms.values() if term.essential or not is_sentence)
    sought = KIND_WORDS[min(hints)] if hints else None
    weights, last = SENTENCE if is_sentence else KEYWORDS, sequence[-1] if sequence else ""
    return Query(scored, phrases, pairs[:MOST_TERMS], weights, sought, last, counted.size)


def _typos(word: str, *, known: bool) -> int:
    if len(word) >= TWO_TYPOS_FROM and not known:
        return 2
    return int(len(word) >= ONE_TYPO_FROM - (not known))
