"""Nearest vectors among the permitted ones. Every score is computed from the stored vector, never from its PQ code."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from index.listing import read_listing
from index.records import SPEECH, Found, Key, Scope
from index.vectors.searchers import candidates, exact
from index.vectors.segments import Segment
from index.vectors.stored import KIND_CODES, WHOLE, Floats, Rows, page_and_number, place

EXACT_ROWS = 16_384
"""So many permitted rows are all compared with the query, in about 5 ms."""
CODES_PER_ROW = 32
"""FAISS scans so many rows' PQ codes in the time that one row is compared exactly."""
RESCORED, FEWEST_RESCORED = 2, 96
"""Candidates that each segment's PQ codes propose: this many for each that is wanted, and at least so many."""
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
        self.contents, self.ends = list(segment.sizes), np.cumsum(list(segment.sizes.values()))
        self.quantised = segment.approximate(folder)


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
        nearest = sorted((near for each in permitted for near in _nearest(each, vector, 2 * top)), key=lambda n: -n[0])
        found: dict[Key, Found] = {}
        for score, part, row in nearest:
            key = part.contents[part.ends.searchsorted(row, "right")], *page_and_number(part.vectors.places.item(row))
            found.setdefault(key, Found(*key, score))
            if len(found) == top:
                break
        return list(found.values())

    def vector(self, content: str, page: int | None, number: int) -> Floats | None:
        """Return a passage's vector or, if it has none, that of its page or of its stretch of speech."""
        part, rows = self._document((content, page, number))
        if part is None or not rows:
            return None
        places, kinds = part.vectors.places, part.vectors.kinds
        row = max(rows, key=lambda at: 1 if kinds[at] == KIND_CODES[WHOLE] else 2 * (places[at] == place(page, number)))
        vector: Floats = part.vectors.values(slice(row, row + 1))[0]
        return vector

    def likenesses(self, vector: Floats, keys: Sequence[Key]) -> dict[Key, Likeness]:
        """Compare a query with all the vectors of each passage's document, if it has any."""
        wanted: dict[_Part, dict[Key, range]] = {}
        for key in keys:
            part, rows = self._document(key)
            if part and rows:
                wanted.setdefault(part, {})[key] = rows
        found = {}
        wholes = KIND_CODES[WHOLE], KIND_CODES[SPEECH]
        for part, documents in wanted.items():
            vectors, at = part.vectors, np.array([row for rows in documents.values() for row in rows])
            columns = vectors.places[at], vectors.kinds[at], vectors.similarities(at, vector)
            scored = zip(*(column.tolist() for column in columns), strict=True)
            for key, rows in documents.items():
                own = [next(scored) for _ in rows]
                parts = {page_and_number(where)[1]: score for where, kind, score in own if kind not in wholes}
                found[key] = Likeness(max((score for _, kind, score in own if kind in wholes), default=0.0), parts)
        return found

    def _document(self, key: Key) -> tuple[_Part | None, range]:
        content, page, number = key
        if (part := self._homes.get(content)) is None:
            return None, range(0)
        rows = part.live[content]
        places = part.vectors.places[rows]
        if page is None:  # a stretch is stored under its first cue
            end = int(places.searchsorted(place(None, number), "right"))
            start = max(end - 1, 0)
        else:
            start, end = places.searchsorted((place(page, 0), place(page + 1, 0))).tolist()
        return part, range(rows.start + start, rows.start + end)

    def _permit(self, contents: frozenset[str], kind: str | None) -> list[_Permitted]:
        masks = []
        for part in self._parts:
            mask = np.zeros(len(part.vectors), bool)
            for content in contents.intersection(part.live):
                mask[part.live[content]] = True
            masks.append((part, mask & (part.vectors.kinds == KIND_CODES[kind]) if kind else mask))
        permitted, scanned = [], 0
        for part, mask in sorted(masks, key=lambda pair: np.count_nonzero(pair[1])):
            count = int(np.count_nonzero(mask))
            scanned += count
            if part.quantised is None or scanned <= EXACT_ROWS or count * CODES_PER_ROW <= len(mask):
                permitted.append(_Permitted(part, count, rows=np.flatnonzero(mask)))
            else:
                bitmap = np.packbits(mask, bitorder="little") if count < len(mask) else None
                permitted.append(_Permitted(part, count, bitmap=bitmap))
        return permitted


def _nearest(permitted: _Permitted, vector: Floats, top: int) -> Iterator[tuple[float, _Part, int]]:
    part, rows = permitted.part, permitted.rows
    if rows is None:
        count = max(RESCORED * top, FEWEST_RESCORED)
        rows = candidates(part.quantised, vector, count, permitted.bitmap, permitted.count / len(part.vectors))
    yield from ((score, part, row) for score, row in exact(part.vectors, rows, vector, top))
