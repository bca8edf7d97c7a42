"""One generation at one revision of the manifest, with all that its queries share. Each part is read on first use."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from courselens.engines import OpenIndices, is_current
from courselens.errors import CourselensError, LibraryError
from courselens.finding.places import Selection, places_in
from courselens.library import features
from courselens.library.joins import Joins
from courselens.library.manifest import Generation
from courselens.library.results import Result, Summary, medium_in
from courselens.library.snapshot import Snapshot
from index.records import Document, Scope
from pipeline_lib.errors import ModelUnavailable
from pipeline_lib.formats import Medium
from pipeline_lib.records import Point

if TYPE_CHECKING:
    from index.pictures import Codebook
    from pipeline_lib.text.embedding import Embedder

KEPT_FILES = 4096
"""Files whose segments and joins stay in memory, at some tens of kilobytes each."""
KEPT_ALBUMS = 1024
"""Files whose pictures' names do, at some kilobytes each."""
KEPT_TEXTS = 128
"""Files whose regions do, at some hundreds of kilobytes each. A viewer turns many pages of few files."""
RETRY_SECONDS = 60.0
"""Before an embedder that could not be had is tried again. Each try may wait for a hub that does not answer."""


class Edition:
    """What does not depend on who asks. It takes over the open indices of an `earlier` edition that has the same."""

    def __init__(self, snapshot: Snapshot, generation: Generation, earlier: Edition | None = None) -> None:
        self.snapshot, self.generation, self.library = snapshot, generation, snapshot.library
        self.held = snapshot.held(generation)
        self.everything = Selection(places_in(snapshot, self.held))
        self.joins = Joins(snapshot, generation)
        self.indices: OpenIndices | None = None
        if earlier and (earlier.generation.text, earlier.generation.holdings) == (generation.text, generation.holdings):
            self.indices = earlier.indices
        elif generation.text and is_current(generation.text):
            self.indices = self.library.indices.open(generation.text, self.held)
        self._refusal = (0.0, "")
        # A stored result never changes, so what was read of it outlasts an edition.
        self._timelines: Callable[[Result], Summary] = (
            earlier._timelines if earlier else lru_cache(KEPT_FILES)(_read_timeline)
        )
        self._same = lru_cache(KEPT_FILES)(self._read_same)
        self.album = lru_cache(KEPT_ALBUMS)(self._read_album)
        self.documents = lru_cache(KEPT_TEXTS)(self._read_documents)

    def prepare(self) -> None:
        """Fetch the indices and load the models now, to spare the first query. What fails is left for it to report."""
        with suppress(CourselensError, ModelUnavailable):
            indices = self.opened()
            _ = self.joins.joined, indices.text, indices.pictures
            if indices.meaning:
                indices.meaning.search(self.embedder().query("lecture"), Scope(self.everything.contents), 1)

    def opened(self) -> OpenIndices:
        """Return the indices of an edition that holds something."""
        if self.indices is None:
            location = self.library.store.location
            raise LibraryError(f"the index of {location} is of another version: `courselens ingest` rebuilds it")
        return self.indices

    def embedder(self) -> Embedder:
        """Return the embedder that built the generation, whatever the settings name. Raises `ModelUnavailable`."""
        until, cause = self._refusal
        if time.monotonic() < until:
            raise ModelUnavailable(cause)
        try:
            return self._embedder
        except ModelUnavailable as error:
            self._refusal = time.monotonic() + RETRY_SECONDS, str(error)
            raise

    @cached_property
    def _embedder(self) -> Embedder:
        return features.embedder_of(self.library, self.generation)

    @cached_property
    def codebook(self) -> Codebook:
        return features.codebook_of(self.library, self.generation)

    def result(self, content: str) -> Result:
        return Result(self.library.store, content, self.held[content].recipe)

    def showings(self, content: str) -> Sequence[tuple[int, float, float]]:
        """Return a recording's segments in order, each with its start and end. Other files have none."""
        return self._timeline(content).showings if self._is_video(content) else ()

    def times(self, recording: str, page: int) -> tuple[float | None, float | None]:
        shown = (showing[1:] for showing in self.showings(recording) if showing[0] == page)
        return next(shown, (None, None))

    def first_showing(self, recording: str, page: int) -> int | None:
        """Return the segment that first showed what one shows again."""
        return dict(self._timeline(recording).repeats).get(page) if self._is_video(recording) else None

    def angles(self, recording: str) -> list[tuple[str, float]]:
        joined = recording in self.joins.joined
        return [(angle.content, angle.offset) for angle in self.joins.angles(recording)] if joined else []

    def same(self, content: str, page: int) -> Sequence[tuple[str, int]]:
        """Return the pages that are directly joined to one: as a twin, a showing, its slide, or a repeat."""
        return self._same(content).get(page, ()) if content in self.joins.joined or self._is_video(content) else ()

    def _is_video(self, content: str) -> bool:
        return medium_in(content) == Medium.VIDEO and content in self.held

    def _timeline(self, content: str) -> Summary:
        return self._timelines(self.result(content))

    def _read_same(self, content: str) -> dict[int, list[tuple[str, int]]]:
        pairs = [(each.page, each.deck, each.deck_page) for each in self.joins.slides(content)]
        pairs += [(each.deck_page, each.recording, each.page) for each in self.joins.showings(content)]
        pairs += [(own, twin.content, its) for twin in self.joins.twins(content) for own, its in twin.pages.items()]
        for later, first in self._timeline(content).repeats if self._is_video(content) else ():
            pairs += [(later, content, first), (first, content, later)]
        same: dict[int, list[tuple[str, int]]] = {}
        for page, other, its_page in pairs:
            same.setdefault(page, []).append((other, its_page))
        return same

    def _read_album(self, content: str) -> Mapping[int, tuple[str, tuple[Point, ...]]]:
        """Return the hash and the corners of each page's picture, by page number."""
        from courselens.library import tables  # loads Parquet, which a search never needs

        return tables.load_album(self.result(content)) if self.held[content].pages else {}

    def _read_documents(self, content: str) -> Mapping[int, Document]:
        """Return the pages that have regions, by number."""
        return {each.page: each for each in self.opened().text.documents_of(content) if each.page}


def _read_timeline(result: Result) -> Summary:
    summary = result.summary()
    return Summary(showings=summary.showings, repeats=summary.repeats)
