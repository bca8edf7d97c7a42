"""Nearest vectors among the permitted ones. Every score is computed from the stored vector, never from its PQ code."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from operator import itemgetter
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from index.listing import read_listing
from index.records import Document, Found, Key, Scope
from index.vectors.searchers import candidates
from index.vectors.segments import Segment
from index.vectors.stored import KIND_CODES, LAST_NUMBER, WHOLE, Floats, Rows, page_and_number, place

EXACT_ROWS = 16_384
"""So many permitted rows are all compared with the query, in about 2 ms."""
CODES_PER_ROW = 32
"""FAISS scans so many rows' PQ codes in the time that one row is compared exactly."""
FEWEST_RESCORED = 64
"""Candidates that each segment's PQ codes propose. Otherwise they are twice as many as are wanted in all."""
KEPT_SCOPES = 32
"""Each takes a bit for every row."""


@dataclass(frozen=True, slots=True)
class Likeness:
    """How similar a document is to a query."""

    whole: float
    parts: dict[int, float]
    """By number, for the passages that have a vector of their own."""


class _Part:
    """An open segment."""

    def __init__(self, segment: Segment, folder: Path) -> None:
        self.vectors, self.live = segment.mapped(folder), dict(segment.live())
        self.contents, self.ends = list(segment.sizes), list(accumulate(segment.sizes.values()))
        self.quantised = segment.approximate(folder)

    def rows(self, content: str, page: int | None, first: int, last: int) -> Sequence[int]:
        """Return the rows of a page's passages, or of speech, from one number to another."""
        own = self.live[content]
        start, end = self.vectors.places[own].searchsorted((place(page, first), place(page, last) + 1)).tolist()
        return range(own.start + start, own.start + end)

    def key(self, row: int) -> Key:
        return self.contents[bisect_right(self.ends, row)], *page_and_number(self.vectors.places.item(row))


@dataclass(frozen=True, slots=True)
class _Permitted:
    """A segment's rows in one scope: a list of them if they are searched exactly, and otherwise a bitmap."""

    part: _Part
    count: int
    rows: Rows | None = None
    bitmap: NDArray[np.uint8] | None = None


class VectorIndex:
    """The index that `update` left in a folder. Threads can share it. A damaged file raises `ValueError`."""

    def __init__(self, folder: Path) -> None:
        self._segments = read_listing(folder, Segment)
        self._parts = [_Part(segment, folder) for segment in self._segments]
        self._homes = {content: part for part in self._parts for content in part.live}
        self._permitted = lru_cache(KEPT_SCOPES)(self._permit)

    def counts(self) -> dict[str, int]:
        """Count the vectors of each content."""
        return {content: rows.stop - rows.start for part in self._parts for content, rows in part.live.items()}

    def has_traces(self, content: str) -> bool:
        """Tell whether the files hold any of a content. What is removed stays in them until `purge`."""
        return any(content in segment.sizes for segment in self._segments)

    def size(self, scope: Scope) -> int:
        """Count the vectors in scope."""
        return sum(each.count for each in self._permitted(frozenset(scope.contents), scope.kind))

    def search(self, vector: Floats, scope: Scope, top: int) -> list[Found]:
        """Return the nearest passages in scope, nearest first. A page's own vector stands for its leading passage."""
        if self._parts and len(vector) != (width := self._segments[0].width):
            raise ValueError(f"a vector of {len(vector)} dimensions cannot search an index of {width}")
        if not vector.any():
            return []
        vector = np.ascontiguousarray(vector, np.float32)
        permitted = self._permitted(frozenset(scope.contents), scope.kind)
        nearest = [near for each in permitted for near in _nearest(each, vector, 2 * top)]
        found: dict[Key, Found] = {}
        for score, part, row in sorted(nearest, key=itemgetter(0), reverse=True):
            if (key := part.key(row)) not in found:
                found[key] = Found(*key, score)
            if len(found) == top:
                break
        return list(found.values())

    def vector(self, content: str, page: int | None, number: int) -> Floats | None:
        """Return a passage's vector or, if it has none, that of its page or of the speech that it goes on from."""
        if (part := self._homes.get(content)) is None:
            return None
        rows = part.rows(content, page, number if page else 0, number)[-1:]
        if page and not rows:
            rows = [
                at for at in part.rows(content, page, 0, LAST_NUMBER) if part.vectors.kinds[at] == KIND_CODES[WHOLE]
            ]
        return part.vectors.values(np.array(rows))[0] if rows else None

    def likenesses(self, vector: Floats, documents: Sequence[Document]) -> dict[Key, Likeness]:
        """Compare a query with all the vectors of each document that has any."""
        wanted: dict[_Part, dict[Key, Sequence[int]]] = {}
        for document in documents:
            numbers = [passage.number for passage in document.passages]
            part = self._homes.get(document.content)
            if part and (rows := part.rows(document.content, document.page, min(numbers), max(numbers))):
                wanted.setdefault(part, {})[document.key] = rows
        found = {}
        for part, spans in wanted.items():
            vectors, at = part.vectors, np.array([row for rows in spans.values() for row in rows])
            columns = vectors.places[at] & LAST_NUMBER, vectors.kinds[at], vectors.similarities(at, vector)
            scored = zip(*(column.tolist() for column in columns), strict=True)
            for key, rows in spans.items():
                own = [next(scored) for _ in rows]
                whole = next((row for row in own if row[1] == KIND_CODES[WHOLE]), own[0])  # a stretch's comes first
                found[key] = Likeness(whole[2], {row[0]: row[2] for row in own if row is not whole})
        return found

    def _permit(self, contents: frozenset[str], kind: str | None) -> list[_Permitted]:
        masks = []
        for part in self._parts:
            mask = np.zeros(len(part.vectors), bool)
            for content in contents.intersection(part.live):
                mask[part.live[content]] = True
            masks.append((part, mask & (part.vectors.kinds == KIND_CODES[kind]) if kind else mask))
        permitted, few = [], sum(np.count_nonzero(mask) for _, mask in masks) <= EXACT_ROWS
        for part, mask in masks:
            count = int(np.count_nonzero(mask))
            if few or part.quantised is None or count * CODES_PER_ROW <= len(mask):
                permitted.append(_Permitted(part, count, rows=np.flatnonzero(mask)))
            else:
                bitmap = np.packbits(mask, bitorder="little") if count < len(mask) else None
                permitted.append(_Permitted(part, count, bitmap=bitmap))
        return permitted


def _nearest(permitted: _Permitted, vector: Floats, top: int) -> list[tuple[float, _Part, int]]:
    part, rows = permitted.part, permitted.rows
    if rows is None:
        count = max(top, FEWEST_RESCORED)
        rows = candidates(part.quantised, vector, count, permitted.bitmap, permitted.count / len(part.vectors))
    scores = part.vectors.similarities(rows, vector)
    best = np.sort(np.argpartition(scores, -top)[-top:]) if len(scores) > top else slice(None)
    return [(score, part, row) for score, row in zip(scores[best].tolist(), rows[best].tolist(), strict=True)]
