"""Where a query's words stand in a document: what each passage holds of them, and the spans to highlight."""

from collections.abc import Sequence
from itertools import pairwise

from rapidfuzz.distance import OSA
from rapidfuzz.process import extract

from index.analysis import closed_up, compounds, fold, located_words, words_of_folded
from index.query import Query, Term
from index.records import FURNITURE, Passage
from index.weights import BEGUN, BUT_FOR_A_SLIP, CORRECTED, IN_FURNITURE, Weights

Span = tuple[int, int]


class Wording:
    """A query against the passages of one document."""

    def __init__(self, query: Query, passages: Sequence[Passage], *, matched: bool) -> None:
        """Analysing is slow, so only passages that have the letters of a term are, and none unless `matched`."""
        self._query, self._passages = query, passages
        self._words: list[list[str]] = [[] for _ in passages]
        self._found: list[dict[int, dict[str, float]]] = [{} for _ in passages]
        """For each passage, by the number of a term, the words that match it with their worths."""
        if matched:
            folded = [fold(passage.text) for passage in passages]
            self._find_letters(folded)
            if not any(query.terms[number].essential for found in self._found for number in found):
                self._find_slips(folded)

    def worths(self, at: int) -> dict[int, float]:
        """Return what the terms that a passage has are worth in it, by their numbers."""
        terms, found = self._query.terms, self._found[at]
        if not found:
            return {}
        spanned = {part for number in found for part in terms[number].parts}
        scale = IN_FURNITURE if self._passages[at].kind == FURNITURE else 1.0
        closeness = {number: max(spellings.values()) for number, spellings in found.items()}
        if spanned:
            closeness |= {n: self._query.weights.whole for n, term in enumerate(terms) if term.text in spanned}
        return {number: scale * terms[number].rarity * worth for number, worth in closeness.items()}

    def sureness(self, number: int) -> float:
        """Return 1 if the document has a term, 0 if not, and something between for a loose match."""
        term, weights = self._query.terms[number], self._query.weights
        worth = max((max(found[number].values()) for found in self._found if number in found), default=0.0)
        if worth <= weights.typo:
            return BUT_FOR_A_SLIP if worth else 0.0
        if worth == weights.prefix and term.text != self._query.last:
            return BEGUN
        return 1.0 if term.typed == term.text else CORRECTED

    def quotes(self, at: int) -> int:
        """Count the query's phrases that stand in a passage."""
        if not self._query.phrases:
            return 0
        line = f" {' '.join(self._words[at] or words_of_folded(fold(self._passages[at].text)))} "
        return sum(f" {' '.join(phrase)} " in line for phrase in self._query.phrases)

    def highlights(self, at: int) -> tuple[Span, ...]:
        """Return the spans of a passage's text that match, in order and apart. A function word needs company."""
        wanted = {
            word for number, found in self._found[at].items() if self._query.terms[number].essential for word in found
        }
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

    def _find_letters(self, folded: Sequence[str]) -> None:
        weights = self._query.weights
        for at, text in enumerate(folded):
            closed, tied = closed_up(text), None
            for number, term in enumerate(self._query.terms):
                lone = term.parts[0] if term.parts else term.text
                if not (lone in closed or (term.form and term.form in closed)):
                    continue
                present = self._words[at] = self._words[at] or words_of_folded(text)
                found = _spellings(term, present, weights)
                if not found and (term.text not in text or term.parts):
                    tied = tied if tied is not None else [compound for compound, _ in compounds(text)]
                    found = _spellings(term, tied, weights)
                if found:
                    self._found[at][number] = found

    def _find_slips(self, folded: Sequence[str]) -> None:
        for number, term in enumerate(self._query.terms):
            if term.typos:
                for at, text in enumerate(folded):
                    self._words[at] = self._words[at] or words_of_folded(text)
                    near = extract(
                        term.typed, self._words[at], scorer=OSA.distance, score_cutoff=term.typos, limit=None
                    )
                    if near:
                        self._found[at].setdefault(number, {word: self._query.weights.typo for word, _, _ in near})


def _spellings(term: Term, present: Sequence[str], weights: Weights) -> dict[str, float]:
    found = {word: weights.prefix for word in present if word.startswith(term.text)} if term.prefix else {}
    if term.form and term.form in present:
        found[term.form] = weights.form
    if term.text in present:
        found[term.text] = weights.whole
    return found


def _merged(spans: list[Span]) -> tuple[Span, ...]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return tuple(merged)
