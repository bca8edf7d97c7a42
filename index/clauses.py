"""A query as Boolean clauses. It is composed once, from the few that each engine spells, so engines score alike."""

from collections.abc import Collection, Iterator, Sequence
from typing import Protocol, TypeVar

from index.fields import ADDRESS, PAGE, PRESENT, scene_address
from index.query import Query, Term
from index.records import FURNITURE, PICTORIAL, SPEECH, TITLE, Scope
from index.weights import IN_FURNITURE, IN_ITSELF, Weights

Clause = TypeVar("Clause")

LIFT = 8192.0
"""More than the words of any query can score, and little enough that an engine's 32-bit sum keeps three decimals."""
KEPT_FILTERS = 32
"""Sets of permitted contents whose clause an engine remembers."""


class Dialect(Protocol[Clause]):
    """One engine's spelling of each clause. Only `term` has a score of its own that is used."""

    def term(self, field: str, text: str) -> Clause:
        """Match a term, scored by BM25."""

    def prefix(self, field: str, text: str) -> Clause:
        """Match all the terms that begin so, however many."""

    def near(self, field: str, text: str, slips: int) -> Clause:
        """Match all the terms within so many slips, of which swapping two neighbours is one."""

    def phrase(self, field: str, texts: Sequence[str]) -> Clause:
        """Match two or more terms side by side."""

    def among(self, field: str, values: Collection[str]) -> Clause:
        """Match any of any number of names, such as addresses. With none, match nothing."""

    def constant(self, clause: Clause, score: float) -> Clause:
        """Give a clause's matches one score."""

    def scaled(self, clause: Clause, factor: float) -> Clause:
        """Multiply a clause's scores."""

    def best(self, clauses: Sequence[Clause]) -> Clause:
        """Match any of the clauses, with the highest of their scores."""

    def total(self, required: Sequence[Clause], optional: Sequence[Clause]) -> Clause:
        """Match all that are required or, with none, any that is optional. Add up the scores."""


def compose(dialect: Dialect[Clause], query: Query, scope: Scope, permitted: Clause, also: Collection[str]) -> Clause:
    """Return the clause that finds and scores documents for a query. `permitted` matches the scope's contents.

    The documents whose addresses are in `also` need none of its terms, and score `LIFT` more.
    """
    kind = scope.kind
    fields = (kind,) if kind else (PAGE, FURNITURE)
    essential = [term for term in query.terms if term.essential]
    filters = [permitted, dialect.among(ADDRESS, [scene_address(scope.scene)])] if scope.scene else [permitted]
    filters += [dialect.total((), [_phrase(dialect, field, phrase) for field in fields]) for phrase in query.phrases]
    lifted = [dialect.constant(dialect.among(ADDRESS, also), LIFT)] if also else []
    scored = _said if kind == SPEECH else _scored
    required = dialect.total(
        (), [*(way for term in essential for way in scored(dialect, term, query.weights)), *lifted]
    )
    optional = [way for term in query.terms if not term.essential for way in scored(dialect, term, query.weights)]
    if kind in PICTORIAL:
        filters.append(dialect.term(kind, PRESENT))
        optional += [dialect.best(list(_presence(dialect, kind, term, query.weights, IN_ITSELF))) for term in essential]
    elif kind and kind != SPEECH:
        present = [way for term in essential for way in _presence(dialect, kind, term, query.weights)]
        filters.append(dialect.total((), [*present, *lifted]))
    for left, right in query.neighbours:
        score = query.weights.side_by_side * min(left.rarity, right.rarity)
        optional.append(
            dialect.constant(dialect.phrase(SPEECH if kind == SPEECH else PAGE, (left.text, right.text)), score)
        )
    return dialect.total([required, *(dialect.constant(clause, 0.0) for clause in filters)], optional)


def unlifted(score: float) -> float:
    """Return what a document's words scored."""
    return score % LIFT


def _scored(dialect: Dialect[Clause], term: Term, weights: Weights) -> Iterator[Clause]:
    ways = [*_presence(dialect, PAGE, term, weights), *_presence(dialect, FURNITURE, term, weights, IN_FURNITURE)]
    yield dialect.best(ways)
    yield _bm25(dialect, term)
    if weights.in_title:
        forms = [dialect.term(TITLE, form) for form in (term.text, term.form) if form]
        yield dialect.constant(dialect.total((), forms), weights.in_title * term.rarity)


def _said(dialect: Dialect[Clause], term: Term, weights: Weights) -> Iterator[Clause]:
    """Score speech as `_scored` would, without visiting the pages that have the term."""
    yield dialect.total([dialect.best(list(_presence(dialect, SPEECH, term, weights)))], [_bm25(dialect, term)])


def _bm25(dialect: Dialect[Clause], term: Term) -> Clause:
    return dialect.scaled(dialect.term(PAGE, term.text), term.scale)


def _presence(dialect: Dialect[Clause], field: str, term: Term, weights: Weights, scale: float = 1) -> Iterator[Clause]:
    """Yield a clause of constant score for each way in which a term may match."""
    scale *= term.rarity
    yield dialect.constant(dialect.term(field, term.text), scale * weights.whole)
    if term.prefix:
        yield dialect.constant(dialect.prefix(field, term.text), scale * weights.prefix)
    if term.form:
        yield dialect.constant(dialect.term(field, term.form), scale * weights.form)
    if term.typos and not (term.known and field == FURNITURE):
        yield dialect.constant(dialect.near(field, term.typed, term.typos), scale * weights.typo)


def _phrase(dialect: Dialect[Clause], field: str, phrase: Sequence[str]) -> Clause:
    return dialect.phrase(field, phrase) if len(phrase) > 1 else dialect.term(field, phrase[0])
