"""Adds to and removes from a vector index, as a log-structured merge: an update costs what it adds, on average."""

from collections.abc import Iterable
from pathlib import Path

from index.listing import read_listing, write_listing
from index.vectors.segments import Segment
from index.vectors.stored import Vectors

FULL_ROWS = 262_144
"""A segment is closed at this size, 100 MB, which bounds the memory of an update and the work of a purge."""
GROWTH = 2
"""New rows take in every segment that is not this many times their size."""
MOST_DEAD = 0.3
"""With a greater share of removed rows, a segment is written anew."""


def update(folder: Path, *, remove: Iterable[str], add: Iterable[tuple[str, Vectors]]) -> list[Path]:
    """Drop some contents from the index in a folder, which may be empty, then add others. Return the index's files.

    No file is changed in place, so the folder may be made of hard links to an index that is being searched.
    Raises `ValueError` for vectors of another width than those that stay.
    """
    writer, gone = _Writer(folder), set(remove)
    old = [
        segment
        for segment in (each.without(gone) for each in read_listing(folder, Segment))
        if segment.dead < segment.size
    ]
    writer.width = old[0].width if old else None
    for content, vectors in add:
        gone.add(content)
        writer.add(content, vectors)
    kept = []
    for segment in sorted((each.without(gone) for each in old), key=lambda each: each.size - each.dead):
        live = segment.size - segment.dead
        if segment.dead > MOST_DEAD * segment.size or (live < GROWTH * writer.rows and live + writer.rows <= FULL_ROWS):
            writer.take_in(segment)
        else:
            kept.append(segment)
    return write_listing(folder, kept + writer.finish())


def purge(folder: Path) -> list[Path]:
    """Write anew, and train anew, every segment that has rows of a removed content. Return the index's files."""
    writer, segments = _Writer(folder), read_listing(folder, Segment)
    for segment in segments:
        if segment.removed:
            writer.take_in(segment)
    return write_listing(folder, [segment for segment in segments if not segment.removed] + writer.finish())


class _Writer:
    """Gathers contents, and writes a segment whenever it has enough."""

    def __init__(self, folder: Path) -> None:
        self._folder, self.rows = folder, 0
        self.width: int | None = None
        self._waiting: dict[str, Vectors] = {}
        self._written: list[Segment] = []

    def add(self, content: str, vectors: Vectors) -> None:
        if not len(vectors):
            return
        self.width = self.width or vectors.width
        if vectors.width != self.width:
            raise ValueError(f"vectors of {vectors.width} dimensions cannot join an index of {self.width}")
        self._waiting[content] = vectors
        self.rows += len(vectors)
        if self.rows >= FULL_ROWS:
            self._write()

    def take_in(self, segment: Segment) -> None:
        vectors = segment.mapped(self._folder)
        for content, rows in segment.live():
            self.add(content, vectors[rows])

    def finish(self) -> list[Segment]:
        if self._waiting:
            self._write()
        return self._written

    def _write(self) -> None:
        self._written.append(Segment.write(self._folder, self._waiting))
        self._waiting, self.rows = {}, 0
