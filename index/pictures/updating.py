"""Changes the index in a folder: new pages go into new segments, removed ones are hidden, and small segments merge."""

import json
import uuid
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from itertools import chain, islice
from pathlib import Path

import numpy as np

from index.pictures.pages import PageCodes
from index.pictures.segments import MOST_PAGES, MOST_REGIONS, REGION, Entry, Segment, files_of, write_segment
from index.records import KINDS, Document

LISTING = "segments.json"
MOST_HIDDEN = 0.25
"""The share of a segment's pages that may be hidden before it is written anew."""
GROWTH = 2
"""A segment joins a merge unless it is this many times the rest of it, so a page is rewritten only a few times."""


@dataclass(frozen=True, slots=True)
class Listed:
    """What the listing says of a segment."""

    name: str
    counts: dict[str, int]
    """The pages of each content, hidden or not."""
    hidden: list[str]

    @property
    def shown(self) -> dict[str, int]:
        hidden = set(self.hidden)
        return {content: count for content, count in self.counts.items() if content not in hidden}

    @property
    def size(self) -> int:
        return sum(self.shown.values())


def read_listing(folder: Path) -> list[Listed]:
    """An empty folder is an empty index."""
    path = folder / LISTING
    return [Listed(**fields) for fields in json.loads(path.read_bytes())] if path.exists() else []


def update(
    folder: Path, *, remove: Iterable[str], add: Iterable[tuple[Document, PageCodes]], purge: bool = False
) -> list[Path]:
    """Drop some contents from the index in a folder, which may be empty, then add pages. Return the index's files.

    No file is changed in place, so the folder may be made of hard links to an index that is being searched.
    With ``purge``, no byte of any content that was ever dropped is left.
    """
    gone, before = set(remove), read_listing(folder)
    listing = [replace(each, hidden=sorted(each.counts.keys() & gone | set(each.hidden))) for each in before]
    listing += _write(folder, (_entry(*page) for page in add))
    merged = _to_merge(listing, purge)
    entries = (Segment(folder, each.name, each.counts).entries(set(each.hidden)) for each in merged)
    listing = [each for each in listing if each not in merged] + _write(folder, chain.from_iterable(entries))
    draft = folder / f"{uuid.uuid4().hex}.json"
    draft.write_text(json.dumps([asdict(each) for each in listing]), encoding="utf-8")
    draft.replace(folder / LISTING)
    files = {folder / LISTING, *chain.from_iterable(files_of(folder, each.name) for each in listing)}
    for unlisted in set(folder.iterdir()) - files:
        unlisted.unlink()
    return sorted(files)


def _entry(document: Document, codes: PageCodes) -> Entry:
    if document.page is None:
        raise ValueError(f"a document of {document.content} has picture codes, but is not a page")
    boxed = sorted((each for each in document.passages if each.box), key=lambda each: -each.salience)[:MOST_REGIONS]
    regions = np.array([(each.number, KINDS.index(each.kind), each.salience, each.box) for each in boxed], REGION)
    return Entry(document.content, document.page, codes, regions)


def _write(folder: Path, entries: Iterator[Entry]) -> list[Listed]:
    written = []
    for first in entries:
        name = uuid.uuid4().hex
        written.append(Listed(name, write_segment(folder, name, chain([first], islice(entries, MOST_PAGES - 1))), []))
    return written


def _to_merge(listing: list[Listed], purge: bool) -> list[Listed]:
    """Choose the segments that hide too much, and the small ones if they are of like size."""
    stale = [each for each in listing if each.size < sum(each.counts.values()) * (1 if purge else 1 - MOST_HIDDEN)]
    small = sorted((each for each in listing if each.size <= MOST_PAGES // 2), key=lambda each: each.size)
    sizes = [each.size for each in small]
    last = max((place for place in range(1, len(small)) if sizes[place] <= GROWTH * sum(sizes[:place])), default=-1)
    return stale + [each for each in small[: last + 1] if each not in stale]
