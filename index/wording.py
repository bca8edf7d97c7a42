"""Where a query's words stand in a document: what each passage holds of them, and the spans to highlight."""

from collections.abc import Collection, Sequence
from itertools import pairwise

from rapidfuzz.distance import OSA
from rapidfuzz.process import extract

from index import weights
from index.analysis import compounds, located_words, words
from index.query import Query, Term
from index.records import FURNITURE, Passage

Span = tuple[int, int]


class Wording:
    """A query against the passages of one document."""

    def __init__(self, query: Query, passages: Sequence[Passage]) -> None:
        self._query, self._passages = query, passages
        self._words = [words(passage.text) for passage in passages]
        self._present = [set(each) for each in self._words]
        if any(term.parts for term in query.terms) or not set().union(*self._present).issuperset(query.texts):
            for present, passage in zip(self._present, passages, strict=True):
                present.update(term for term, _ in compounds(passage.text))
        vocabulary = set().union(*self._present)
        self._spellings = [_spellings(term, vocabulary) for term in query.terms]

    def worths(self, at: int) -> list[float]:
        """Return what each term of the query is worth in a passage."""
        terms, present = self._query.terms, self._present[at]
        spanned = {part for term in terms if term.parts and term.text in present for part in term.parts}
        scale = weights.IN_FURNITURE if self._passages[at].kind == FURNITURE else 1.0
        worths = []
        for term, spellings in zip(terms, self._spellings, strict=True):
            closeness = next((worth for word, worth in spellings.items() if word in present), 0.0) if spellings else 0.0
            worths.append(scale * term.rarity * (weights.WHOLE if term.text in spanned else closeness))
        return worths

    def quotes(self, at: int) -> int:
        """Count the query's phrases that stand in a passage."""
        if not self._query.phrases:
            return 0
        line = f" {' '.join(self._words[at])} "
        return sum(f" {' '.join(phrase)} " in line for phrase in self._query.phrases)

    def highlights(self, at: int) -> tuple[Span, ...]:
        """Return the spans of a passage's text that match, in order and apart. A function word needs company."""
        pairs = zip(self._query.terms, self._spellings, strict=True)
        wanted = {word for term, spellings in pairs if term.essential for word in spellings} & self._present[at]
        if not wanted:
            return ()
        text, beside = self._passages[at].text, {(left.text, right.text) for left, right in self._query.neighbours}
        located = located_words(text)
        spans = [(start, end) for word, start, end in located if word in wanted]
        for (left, start, _), (right, _, end) in pairwise(located):
            if ((left, right) in beside and not wanted.isdisjoint((left, right))) or left + right in wanted:
                spans.append((start, end))
        if not wanted.issubset(self._words[at]):
            for parts in {parts for term, parts in compounds(text) if term in wanted}:
                runs = (located[first : first + len(parts)] for first in range(len(located)))
                spans += [(run[0][1], run[-1][2]) for run in runs if tuple(word for word, _, _ in run) == parts]
        return _merged(spans)


def _spellings(term: Term, vocabulary: Collection[str]) -> dict[str, float]:
    """Return the words that match a term, the closest first. Slips count only where there is nothing closer."""
    found = {term.text: weights.WHOLE} if term.text in vocabulary else {}
    if term.prefix:
        found |= {word: weights.PREFIX for word in vocabulary if word.startswith(term.text) and word not in found}
    if term.form in vocabulary:
        found[str(term.form)] = weights.PREFIX
    if term.typos and not found:
        near = extract(term.text, vocabulary, scorer=OSA.distance, score_cutoff=term.typos, limit=None)
        found = {word: weights.TYPO for word, _, _ in near}
    return found


def _merged(spans: list[Span]) -> tuple[Span, ...]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return tuple(merged)
