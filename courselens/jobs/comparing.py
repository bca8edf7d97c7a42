"""A worker's part of joining: compare some contents of one course with its others, from their stored results."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TYPE_CHECKING

from courselens.library.catalogue import Comparison, Holding
from courselens.library.results import Result, medium_in
from courselens.library.roll import MOST_DECKS
from courselens.library.store import Store
from courselens.sources.source import SourceFile
from courselens.workers.link import Link
from pipeline_lib.formats import Medium

if TYPE_CHECKING:
    from pipeline_lib.summary.alignment import Deck

    Loader = Callable[[str], Deck]

KEPT_DECKS = 2 * MOST_DECKS
"""Room for a recording's decks and its neighbours, so that the next recording finds them loaded."""


@dataclass(frozen=True, slots=True)
class Comparand:
    """A row that is to be filled in, and what to compare its content with. The angles that it has already stay."""

    row: Comparison
    decks: tuple[str, ...] = ()
    recordings: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Compare:
    """A task that gives the new rows of one course."""

    store: Store
    file: SourceFile
    """Names the course."""
    comparands: tuple[Comparand, ...]
    held: Mapping[str, Holding]
    decks: Mapping[str, str]
    """All the course's decks, each with its path."""

    def __call__(self, link: Link) -> list[Comparison]:
        from courselens.library.decks import load_deck
        from pipeline_lib.summary.alignment import align

        @lru_cache(KEPT_DECKS)
        def deck(content: str) -> Deck:
            return load_deck(Result(self.store, content, self.held[content].recipe))

        offsets: dict[tuple[str, str], float | None] = {}
        offices = {each.row.content for each in self.comparands if medium_in(each.row.content) == Medium.OFFICE}
        twins = list(self._twins(offices, deck, link))
        rows = []
        for each in self.comparands:
            row, content = each.row, each.row.content
            slides: dict[str, list[list[int]]] = {}
            for match in align(deck(content), [deck(other) for other in each.decks]) if each.decks else ():
                slides.setdefault(match.deck, []).append([match.page, match.deck_page])
            angles = dict(row.angles)
            for other in each.recordings:
                one, two = sorted((content, other))
                if (one, two) not in offsets:
                    offsets[one, two] = self._offset(self.held[one], self.held[two], deck)
                if (offset := offsets[one, two]) is not None:
                    angles[other] = offset if content == one else -offset
            own = {other: pages for office, other, pages in twins if office == content}
            rows.append(replace(row, slides=slides, twins=own, angles=angles))
            link.advance(len(rows) / len(self.comparands))
        return rows

    def _twins(self, offices: set[str], deck: Loader, link: Link) -> Iterator[tuple[str, str, list[list[int]]]]:
        """Yield each office file's twins. Of too many decks, those whose names are near each other are compared."""
        from pipeline_lib.summary.alignment import find_twins

        by_name = sorted(self.decks, key=lambda content: (posixpath.basename(self.decks[content]), content))
        for first in range(0, len(by_name), MOST_DECKS):
            shelf = by_name[max(first - 1, 0) : first + MOST_DECKS]
            for found in find_twins([deck(content) for content in shelf]) if offices.intersection(shelf) else ():
                pairs = sorted(found.pages.items())
                if found.one in offices:
                    yield found.one, found.other, [[own, its] for own, its in pairs]
                elif found.other in offices:
                    yield found.other, found.one, [[its, own] for own, its in pairs]
            link.advance(0.0)

    def _offset(self, one: Holding, other: Holding, deck: Loader) -> float | None:
        """Judge by the sound where both have been listened to, and otherwise by when the slides change."""
        from courselens.library import tables
        from pipeline_lib.media.sound_prints import sound_offset
        from pipeline_lib.summary.alignment import lecture_offset

        if one.seconds and other.seconds:
            first, second = (
                tables.load_blob(Result(self.store, each.content, str(each.sound))) for each in (one, other)
            )
            return sound_offset(first, second)
        return lecture_offset(deck(one.content), deck(other.content)) if one.pages and other.pages else None
