"""One ranking from words, meaning, pictures and what was said. Each document answers with its best passage.

The vector index goes first, and the text engine scores its finds together with its own. Then every candidate is
compared with the query's vector, so all have exact scores of both sorts, and these are added up.
"""

from collections.abc import Callable, Hashable, Iterable, Sequence
from heapq import nlargest
from operator import attrgetter

from index.conviction import convincing
from index.evidence import Choice, Evidence
from index.fields import address
from index.meaning import Meaning, Nearness
from index.query import Query
from index.records import FURNITURE, PICTORIAL, SPEECH, Document, Found, Key, Match, Scope, TextEngine
from index.spelling import understood
from index.weights import BEST_OF_FILE

Shown = Callable[[str, float, float], Iterable[tuple[str, int]]]
"""From a content's speech between two times to the pages, each with its content, that are on show then."""
Group = Callable[[Document], Hashable]
"""Gives one value for the documents that the caller shows as one hit."""
_ALONE: Group = attrgetter("key")

SPARE_CANDIDATES = 16
"""Documents that each source gives beyond those asked for, since the other sources reorder them."""
SPARE_GROUPS = 4
"""Passages are chosen for so many more than were asked for, since a passage's weight reorders them a little."""
WIDENINGS = (1, 4, 32)
"""A footer, or a slide of many years and showings, fills the candidates. The search then looks so much further."""
MOST_SAID = 8
"""The best speech hits, whose pages gain."""


def rank(
    engine: TextEngine,
    text: str,
    scope: Scope,
    top: int,
    *,
    meaning: Meaning | None = None,
    pictures: Sequence[Found] = (),
    shown: Shown | None = None,
    group: Group = _ALONE,
) -> list[Match]:
    """Return the `top` best matches in scope, best first. `pictures` is what the picture index found for a photo.

    With `group`, `top` counts groups, and all the matches of those groups are returned.
    """
    if not scope.contents:
        return []
    text, query = understood(engine, text, scope, meaning.embedder.knows if meaning else lambda _: False)
    near = meaning.of(text) if meaning and query.terms and meaning.index.size(scope) else None
    pictures = [found for found in pictures if found.content in scope.contents]
    for widening in WIDENINGS:
        limit = (top + SPARE_CANDIDATES) * widening
        candidates = _gather(engine, query, scope, limit, near, near.find(scope, limit) if near else (), pictures)
        if shown and query.terms:
            spoken = [each for each in candidates if each.document.page is None]
            if scope.kind in PICTORIAL:  # by its words alone: a figure is too far from speech that is only akin
                spoken = _gather(engine, query, Scope(scope.contents, SPEECH), MOST_SAID, near)
            speech, _ = _best(spoken, SPEECH, MOST_SAID, _ALONE)
            candidates += _credit_pages(engine, query, scope, candidates, speech, shown)
        candidates = [each for each in candidates if scope.admits(each.document)]
        if query.weights.file:
            _credit_files(candidates)
        choices, groups = _best(candidates, scope.kind, top, group)
        if groups == top or sum(each.words > 0 for each in candidates) < limit:
            break
    if near and not convincing(choices):
        return []
    return [choice.match() for choice in choices]


def _gather(
    engine: TextEngine,
    query: Query,
    scope: Scope,
    limit: int,
    near: Nearness | None,
    akin: Sequence[Found] = (),
    pictures: Sequence[Found] = (),
) -> list[Evidence]:
    """Return the best documents by their words, with those that the other two indices have found."""
    if not query.terms:
        fetched = engine.fetch([found.key for found in pictures])
        candidates = [Evidence(query, document) for document in {each.key: each for each in fetched.values()}.values()]
    else:
        also = [found.key for found in (*akin, *pictures)]
        retrieved, norm = engine.retrieve(query, scope, limit, also), query.norm
        candidates = [Evidence(query, document, score / norm) for score, document in retrieved]
        if near:
            near.compare(candidates, scope)
    seen = {address(found.key): found for found in sorted(pictures, key=lambda found: found.score)}
    for each in candidates if seen else ():
        each.picture = seen.get(address(each.document.key))
    return candidates


def _credit_pages(
    engine: TextEngine, query: Query, scope: Scope, candidates: list[Evidence], speech: list[Choice], shown: Shown
) -> list[Evidence]:
    """Credit pages with what was said over them. Return those that only this makes candidates."""
    said: dict[Key, float] = {}
    for choice in speech:
        if (start := choice.passage.start) is not None and (end := choice.passage.end) is not None:
            for content, page in shown(choice.evidence.document.content, start, end):
                if content in scope.contents and (scope.kind is None or convincing([choice])):
                    said.setdefault((content, page, 0), choice.score)
    for each in candidates:
        each.said = said.pop((each.document.content, each.document.page, 0), 0.0)
    if not said or scope.kind is None:  # the speech is then a hit itself
        return []
    return [Evidence(query, document, said=said[key]) for key, document in engine.fetch(said).items()]


def _credit_files(candidates: Sequence[Evidence]) -> None:
    """Credit documents with the best of their file. Where it has too few candidates, the weakest of all stands in."""
    promises: dict[str, list[float]] = {}
    for each in candidates:
        promises.setdefault(each.document.content, []).append(each.promise)
    padding = [min(map(min, promises.values()), default=0.0)] * BEST_OF_FILE
    best = {content: sum(nlargest(BEST_OF_FILE, own + padding)) / BEST_OF_FILE for content, own in promises.items()}
    for each in candidates:
        each.file = best[each.document.content]


def _best(candidates: Iterable[Evidence], kind: str | None, top: int, group: Group) -> tuple[list[Choice], int]:
    """Return the choices of the best groups, and how many groups those are.

    A file's furniture, which is much the same on all of its pages, counts once.
    """
    groups: dict[Hashable, list[Choice]] = {}
    furnished: set[str] = set()
    for each in sorted(candidates, key=lambda each: _order(each, each.promise)):
        key = group(each.document)
        if (len(groups) == top + SPARE_GROUPS and key not in groups) or (choice := each.choose(kind)) is None:
            continue
        if choice.passage.kind == FURNITURE:
            if each.document.content in furnished:
                continue
            furnished.add(each.document.content)
        groups.setdefault(key, []).append(choice)
    best = sorted(groups.values(), key=lambda members: min(map(_place, members)))[:top]
    return sorted((choice for members in best for choice in members), key=_place), len(best)


def _order(evidence: Evidence, score: float) -> tuple[float, str, int, int]:
    content, page, number = evidence.document.key
    return -score, content, page or 0, number


def _place(choice: Choice) -> tuple[float, str, int, int]:
    return _order(choice.evidence, choice.score)
