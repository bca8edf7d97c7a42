"""The operations on a generation's indices. None of them shows anything: only a manifest that names an outcome does."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from courselens.engines.features import FeatureIndices
from courselens.engines.feed import Holdings
from courselens.engines.local import LocalIndices
from courselens.engines.opened import OpenIndices
from courselens.engines.shelving import TEXT, files_in
from courselens.engines.versions import TANTIVY, is_current
from courselens.errors import LibraryError
from courselens.library.cache import IndexCache
from courselens.library.manifest import TextIndex
from courselens.library.store import Store
from courselens.settings import Settings

if TYPE_CHECKING:
    from courselens.engines.remote import RemoteIndices


@dataclass(frozen=True, slots=True)
class ServerIndex:
    """An index of this library on the search server."""

    name: str
    created: float
    """In seconds since 1970."""


class TextIndices:
    """The indices of the library in `store`, whose manifest has the id `library_id`.

    A new index goes to the server if the settings name one. An index that exists stays on its engine. Failures are a
    `ServiceError` while the server is out of reach, and otherwise a `LibraryError`.
    """

    def __init__(self, store: Store, settings: Settings, library_id: str) -> None:
        self._store, self._settings, self._id = store, settings, library_id
        self._cache = IndexCache(settings.cache, store)
        self._local, self._features = LocalIndices(self._cache), FeatureIndices(self._cache)

    def update(self, index: TextIndex | None, held: Holdings, wanted: Holdings) -> TextIndex:
        """Return an index of `wanted`, made from an index of `held`, which can still be searched as before.

        With None, or an index that is not current, a new one is built from the library.
        """
        if index is None or not is_current(index):
            index, held = None, {}
        text = self._home(index).update(index, held, wanted)
        return replace(
            text, files=files_in(text.files, TEXT) | self._features.update(index.files if index else {}, held, wanted)
        )

    def open(self, index: TextIndex, holdings: Holdings) -> OpenIndices:
        """Return an index of some holdings, to be searched."""
        return OpenIndices(partial(self._home(index).open, index, holdings), self._features, index.files)

    def count(self, index: TextIndex, holdings: Holdings) -> dict[str, int]:
        """Return, by content, how many documents the index has for each of these holdings. A missing one has 0."""
        return self._home(index).count(index, holdings)

    def incomplete(self, index: TextIndex, holdings: Holdings) -> list[str]:
        """Name the contents of which an index lacks some documents, or the vectors, or the codes."""
        counts, lacking = self.count(index, holdings), self._features.lacking(index.files, holdings)
        return [
            content for content, each in holdings.items() if counts[content] != each.documents or content in lacking
        ]

    def purge(self, index: TextIndex, contents: Collection[str]) -> TextIndex:
        """Return the index with no byte left of some contents, under any recipe, whether it holds them or once did.

        On a server the text goes at once. The outcome has new files: once the manifest names it, the caller deletes
        the objects below ``index/`` that no generation names, and calls `clear_cache`.
        """
        text = self._home(index).purge(index, contents)
        return replace(text, files=files_in(text.files, TEXT) | self._features.purge(index.files, contents))

    def clear_cache(self) -> None:
        """Delete this machine's copies of the library's index files."""
        self._cache.clear()

    def drop_stale(self, index: TextIndex, holdings: Holdings, before: float) -> int:
        """Delete a server's documents that are outside `holdings` and were written before a time. Return how many.

        Younger ones may belong to a publication under way. An index on tantivy has none.
        """
        return 0 if index.engine == TANTIVY else self._remote().drop_stale(index, holdings, before)

    def on_server(self) -> list[ServerIndex]:
        """List this library's indices on the server, named by a manifest or not. Without a server there are none."""
        created = self._remote().created() if self._settings.search_url else {}
        return [ServerIndex(name, time) for name, time in sorted(created.items())]

    def drop(self, name: str) -> None:
        """Delete one of the indices that `on_server` lists. Those on tantivy are objects of the store."""
        self._remote().drop(name)

    def point_alias(self, index: TextIndex | None) -> None:
        """Point the library's alias, which is for other tools, at the live index, or at nothing if on tantivy."""
        if self._settings.search_url:
            self._remote().point_alias(index.name if index else None)

    def _home(self, index: TextIndex | None) -> "LocalIndices | RemoteIndices":
        on_server = index.engine != TANTIVY if index else bool(self._settings.search_url)
        return self._remote() if on_server else self._local

    def _remote(self) -> "RemoteIndices":
        from courselens.engines.remote import RemoteIndices  # slow to import, and many libraries have no server

        if not self._settings.search_url:
            raise LibraryError(f"the index of {self._store.location} is on a search server: set search_url")
        return RemoteIndices(self._store, self._settings, self._id)
