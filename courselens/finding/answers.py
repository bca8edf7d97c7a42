"""Answers a question with one page of hits. The indices are searched ever deeper until there are enough groups."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate
from typing import TYPE_CHECKING

from courselens.finding.grouping import Grouping
from courselens.finding.likeness import like, nearest
from courselens.finding.questions import MOST_HITS, RERANKED, Filters, Question
from courselens.finding.records import Features, Hit, Results
from courselens.finding.retrieval import Retrieval
from courselens.finding.sight import Sight
from index.records import SPEECH, Match, Scope

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

DEPTHS = (13, RERANKED + 4, 320, MOST_HITS + 100)
"""Groups asked for in turn. They are the same for every page of hits, so pages neither overlap nor leave a gap."""
PASSAGES_EACH = 4
"""Asked for each group from an index that knows nothing of groups."""

_Search = Callable[[int], tuple[Sequence[Match], bool]]
"""From a depth to matches, and whether a deeper search could find more."""


def answer(sight: Sight, question: Question) -> Results:
    filters, end = question.filters, question.offset + question.top
    selection = sight.select(filters)
    apart = filters.file is not None or filters.kind == SPEECH  # whoever searches a lecture wants each moment
    grouping = Grouping(sight.ties, selection, apart=apart)
    scope = filters.scope(selection.contents, sight.visible.contents)
    retrieval = Retrieval(sight, question, scope)
    search: _Search = partial(retrieval.matches, grouping.key)
    if question.like:
        grouping.bar(example := sight.match(question.like))
        search = partial(_ungrouped, scope, partial(like, sight, example, scope))
    if selection.contents:
        depths = DEPTHS[1:] if question.rerank else DEPTHS
        _gather(grouping, search, max(end + 1, RERANKED if question.rerank else 0), depths)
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
    grouping, scope = Grouping(sight.ties, selection), filters.scope(selection.contents, sight.visible.contents)
    if selection.contents:
        _gather(grouping, partial(_ungrouped, scope, partial(nearest, sight, vector, scope)), top, DEPTHS)
    return _hits(grouping, 0, top)


def suggest(sight: Sight, text: str, filters: Filters, top: int) -> list[str]:
    from index.completion import completions  # slow to import

    scope = filters.scope(sight.select(filters).contents, sight.visible.contents)
    return completions(sight.edition.opened().text, text, scope, top) if scope.contents else []


def features(sight: Sight, hits: Sequence[str], looks: bool) -> dict[str, Features]:
    if not (keys := sight.keys(hits)):
        return {}
    meaning, pictures = sight.edition.opened().meaning, sight.edition.opened().pictures if looks else None
    found = {}
    for hit, (content, page, number) in keys.items():
        look = pictures.look(content, page, number, sight.edition.codebook) if pictures and page else None
        found[hit] = Features(meaning.vector(content, page, number) if meaning else None, look)
    return found


def _gather(grouping: Grouping, search: _Search, wanted: int, depths: Sequence[int]) -> None:
    for depth in depths:
        matches, more = search(depth)
        grouping.add(matches)
        if len(grouping.groups) >= wanted or not more:
            return


def _ungrouped(scope: Scope, search: Callable[[int], Sequence[Match]], depth: int) -> tuple[Sequence[Match], bool]:
    matches = search(PASSAGES_EACH * depth)
    return [match for match in matches if scope.admits(match.document)], len(matches) >= PASSAGES_EACH * depth


def _hits(grouping: Grouping, start: int, end: int) -> list[Hit]:
    """A deeper search may score a late group above an early one. Scores that are shown only fall."""
    groups = grouping.groups[:end]
    scores = list(accumulate((group[0].match.score for group in groups), min))
    return [replace(grouping.hit(groups[at]), score=scores[at]) for at in range(start, len(groups))]
