"""Answers a question with one page of hits. The indices are searched ever deeper until there are enough groups."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate
from typing import TYPE_CHECKING

from courselens.finding.grouping import Grouping
from courselens.finding.likeness import key_of, like, nearest
from courselens.finding.questions import RERANKED, Filters, Question
from courselens.finding.records import Features, Hit, Results
from courselens.finding.retrieval import Retrieval
from courselens.finding.sight import Sight
from index.records import SPEECH, Match, Scope

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

DEPTHS = (24, 120, 600, 3000, 15_000)
"""Matches asked for in turn. They are the same for every page of hits, so pages neither overlap nor leave a gap."""


def answer(sight: Sight, question: Question) -> Results:
    filters, end = question.filters, question.offset + question.top
    selection = sight.select(filters)
    apart = filters.file is not None or filters.kind == SPEECH  # whoever searches a lecture wants each moment
    grouping = Grouping(sight.ties, selection, speech_apart=apart)
    scope = Scope(selection.contents, filters.kind)
    retrieval = Retrieval(sight, question, scope)
    matches: Callable[[int], Sequence[Match]] = retrieval.matches
    if question.like:
        grouping.bar(example := sight.match(question.like))
        matches = partial(like, sight, example, scope)
    if selection.contents:
        _gather(grouping, matches, max(end + 1, RERANKED if question.rerank else 0))
    if question.rerank:
        hits = _hits(grouping, 0, max(end, RERANKED))
        hits = [*question.rerank(hits[:RERANKED]), *hits[RERANKED:]][question.offset : end]
    else:
        hits = _hits(grouping, question.offset, end)
    return Results(tuple(hits), len(grouping.groups) > end, tuple(retrieval.notices))


def single(sight: Sight, hit: str) -> Hit:
    return Grouping(sight.ties, sight.visible).single(sight.match(hit))


def near(sight: Sight, vector: NDArray[np.float32], filters: Filters, top: int) -> list[Hit]:
    selection = sight.select(filters)
    grouping, scope = Grouping(sight.ties, selection), Scope(selection.contents, filters.kind)
    if selection.contents:
        _gather(grouping, partial(nearest, sight, vector, scope), top)
    return _hits(grouping, 0, top)


def suggest(sight: Sight, text: str, filters: Filters, top: int) -> list[str]:
    from index.completion import completions  # slow to import

    contents = sight.select(filters).contents
    return completions(sight.edition.opened().text, text, Scope(contents, filters.kind), top) if contents else []


def features(sight: Sight, hits: Sequence[str]) -> dict[str, Features]:
    if not (matches := sight.matches(hits)):
        return {}
    meaning, pictures = sight.edition.opened().meaning, sight.edition.opened().pictures
    found = {}
    for hit, match in matches.items():
        content, page, number = key_of(match)
        look = pictures.look(content, page, number, sight.edition.codebook) if pictures and page else None
        found[hit] = Features(match.passage.kind, meaning.vector(content, page, number) if meaning else None, look)
    return found


def _gather(grouping: Grouping, matches: Callable[[int], Sequence[Match]], wanted: int) -> None:
    for depth in DEPTHS:
        grouping.add(found := matches(depth))
        if len(grouping.groups) >= wanted or len(found) < depth:
            return


def _hits(grouping: Grouping, start: int, end: int) -> list[Hit]:
    """A deeper search may score a late group above an early one. Scores that are shown only fall."""
    groups = grouping.groups[:end]
    scores = list(accumulate((group[0].match.score for group in groups), min))
    return [replace(grouping.hit(groups[at]), score=scores[at]) for at in range(start, len(groups))]
