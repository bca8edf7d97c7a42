"""Changes the index in a folder: new pages go into new segments, removed ones are hidden, and small segments merge."""

import uuid
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

import numpy as np

from index.listing import Listed, read_listing, write_listing
from index.pictures.pages import PageCodes
from index.pictures.segments import MOST_PAGES, MOST_REGIONS, REGION, Entry, Segment, write_segment
from index.records import KINDS, Document

MOST_HIDDEN = 0.25
"""The share of a segment's pages that may be hidden before it is written anew."""
GROWTH = 2
"""A segment joins a merge unless it is this many times the rest of it, so a page is rewritten only a few times."""


def update(
    folder: Path, *, remove: Iterable[str], add: Iterable[tuple[Document, PageCodes]], purge: bool = False
) -> list[Path]:
    """Drop some contents from the index in a folder, which may be empty, then add pages. Return the index's files.

    No file is changed in place, so the folder may be made of hard links to an index that is being searched.
    With ``purge``, no byte of any content that was ever dropped is left.
    """
    gone = set(remove)
    listing = [each.without(gone) for each in read_listing(folder, Listed)]
    listing += _write(folder, (_entry(*page) for page in add))
    merged = _to_merge(listing, purge)
    entries = _live_entries([Segment(folder, each) for each in merged])
    return write_listing(folder, [each for each in listing if each not in merged] + _write(folder, entries))


def _entry(document: Document, codes: PageCodes) -> Entry:
    if document.page is None:
        raise ValueError(f"a document of {document.content} has picture codes, but is not a page")
    boxed = sorted((each for each in document.passages if each.box), key=lambda each: -each.salience)[:MOST_REGIONS]
    regions = np.array([(each.number, KINDS.index(each.kind), each.salience, each.box) for each in boxed], REGION)
    return Entry(document.content, document.page, codes, regions)


def _live_entries(segments: list[Segment]) -> Iterator[Entry]:
    """Yield one content after another, though the end of a segment may have cut one in two."""
    for content in dict.fromkeys(content for segment in segments for content in segment.live):
        for segment in segments:
            yield from map(segment.entry, segment.live.get(content, ()))


def _write(folder: Path, entries: Iterator[Entry]) -> list[Listed]:
    written = []
    for first in entries:
        name = uuid.uuid4().hex
        written.append(Listed(name, write_segment(folder, name, chain([first], islice(entries, MOST_PAGES - 1))), []))
    return written


def _to_merge(listing: list[Listed], purge: bool) -> list[Listed]:
    """Choose the segments that hide too much, and the small ones if they are of like size."""
    stale = [each for each in listing if each.dead > (0 if purge else MOST_HIDDEN * each.size)]
    small = sorted((each for each in listing if each.size <= MOST_PAGES // 2), key=lambda each: each.size)
    sizes = [each.size for each in small]
    last = max((place for place in range(1, len(small)) if sizes[place] <= GROWTH * sum(sizes[:place])), default=-1)
    return stale + [each for each in small[: last + 1] if each not in stale]
