"""One ranking from words, meaning, pictures and what was said. Each document answers with its best passage.

The vector index goes first, and the text engine scores its finds together with its own. Then every candidate is
compared with the query's vector, so all have exact scores of both sorts, and these are added up.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

from index.evidence import Evidence
from index.fields import address
from index.query import Query, parse
from index.records import FURNITURE, PICTORIAL, SPEECH, Found, Key, Match, Scope, TextEngine

if TYPE_CHECKING:
    from index.meaning import Meaning

Shown = Callable[[str, float, float], Iterable[tuple[str, int]]]
"""From a content's speech between two times to the pages, each with its content, that are on show then."""

SPARE_CANDIDATES = 16
"""Documents that each source gives beyond those asked for, since the other sources reorder them."""
WIDENINGS = (1, 16)
"""A footer on every page fills the candidates and counts once. The search then looks this many times as far."""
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
) -> list[Match]:
    """Return the `top` best matches in scope, best first. `pictures` is what the picture index found for a photo."""
    if not scope.contents:
        return []
    query = parse(text, engine.statistics)
    pictures = [found for found in pictures if found.content in scope.contents]
    for widening in WIDENINGS:
        limit = (top + SPARE_CANDIDATES) * widening
        candidates = _gather(engine, query, scope, limit, meaning, pictures)
        if shown and query.terms:
            spoken = candidates
            if scope.kind in PICTORIAL:
                spoken = _gather(engine, query, Scope(scope.contents, SPEECH), MOST_SAID, meaning, ())
            speech = _matches([each for each in spoken if each.document.page is None], query, SPEECH, MOST_SAID, 0)
            candidates += _credit(engine, query, scope, candidates, speech, shown)
        matches = _matches(candidates, query, scope.kind, top, SPARE_CANDIDATES)
        if len(matches) >= top or sum(each.words > 0 for each in candidates) < limit:
            break
    return matches


def _gather(
    engine: TextEngine, query: Query, scope: Scope, limit: int, meaning: Meaning | None, pictures: Sequence[Found]
) -> list[Evidence]:
    if not query.terms:
        fetched = engine.fetch([found.key for found in pictures])
        candidates = [Evidence(document) for document in {each.key: each for each in fetched.values()}.values()]
    else:
        near = meaning.index.search(meaning.vector, scope, limit) if meaning else []
        also = [found.key for found in (*near, *pictures)]
        mass = query.mass
        candidates = [Evidence(found, score / mass) for score, found in engine.retrieve(query, scope, limit, also)]
        if meaning and near:
            likenesses = meaning.index.likenesses(meaning.vector / meaning.floor, [c.document.key for c in candidates])
            for each in candidates:
                if likeness := likenesses.get(each.document.key):
                    each.whole, each.parts = likeness.whole, likeness.parts
    seen = {address(found.key): found for found in sorted(pictures, key=lambda found: found.score)}
    for each in candidates if seen else ():
        each.picture = seen.get(address(each.document.key))
    return candidates


def _credit(
    engine: TextEngine, query: Query, scope: Scope, candidates: list[Evidence], speech: list[Match], shown: Shown
) -> list[Evidence]:
    """Credit pages with what was said over them. Return those that only this makes candidates."""
    said: dict[Key, float] = {}
    for match in speech:
        if match.passage.start is not None and match.passage.end is not None:
            for content, page in shown(match.document.content, match.passage.start, match.passage.end):
                if content in scope.contents:
                    said.setdefault((content, page, 0), match.score)
    for each in candidates:
        each.said = said.pop((each.document.content, each.document.page, 0), 0.0)
    if not said or (query.phrases and scope.kind is None):
        return []
    return [Evidence(document, said=said[key]) for key, document in engine.fetch(said).items()]


def _matches(candidates: Iterable[Evidence], query: Query, kind: str | None, top: int, spare: int) -> list[Match]:
    """Choose passages for the most promising. A file's furniture, much the same on all its pages, counts once."""
    matches: list[Match] = []
    furnished: set[str] = set()
    for each in sorted(candidates, key=lambda each: (-each.promise, *_order(each.document.key))):
        if (match := each.match(query, kind)) is None:
            continue
        if match.passage.kind == FURNITURE:
            if match.document.content in furnished:
                continue
            furnished.add(match.document.content)
        matches.append(match)
        if len(matches) == top + spare:
            break
    return sorted(matches, key=lambda match: (-match.score, *_order(match.document.key)))[:top]


def _order(key: Key) -> tuple[str, int, int]:
    return key[0], key[1] or 0, key[2]
