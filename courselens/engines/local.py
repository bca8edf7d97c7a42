"""Text indices on tantivy."""

from collections.abc import Collection, Iterable
from functools import partial
from typing import TYPE_CHECKING

from courselens.engines.feed import Holdings, read_ahead, read_documents, text_difference
from courselens.engines.shelving import TEXT, Files, opened, rewritten
from courselens.engines.versions import TANTIVY, VERSION
from courselens.library.cache import IndexCache
from courselens.library.manifest import TextIndex
from index.records import Document

if TYPE_CHECKING:
    from index.embedded import EmbeddedEngine


class LocalIndices:
    """The work of `TextIndices` on the text, for tantivy."""

    def __init__(self, cache: IndexCache) -> None:
        self._cache = cache

    def update(self, index: TextIndex | None, held: Holdings, wanted: Holdings) -> TextIndex:
        change = text_difference(held, wanted)
        if index and not change:
            return index
        added = read_ahead(change.add, partial(read_documents, self._cache.store))
        return self._write(index.files if index else {}, change.remove, added)

    def open(self, index: TextIndex, holdings: Holdings | None = None) -> "EmbeddedEngine":
        from index.embedded import EmbeddedEngine

        return opened(self._cache, index.files, TEXT, EmbeddedEngine)

    def count(self, index: TextIndex, holdings: Holdings) -> dict[str, int]:
        counts = self.open(index).counts()
        return {content: counts.get(content, 0) for content in holdings}

    def purge(self, index: TextIndex, contents: Collection[str]) -> TextIndex:
        """Copy the other documents to new files, since tantivy cannot be told to rewrite a segment."""
        engine = self.open(index)
        if not any(engine.has_traces(content) for content in contents):
            return index
        return self._write({}, (), (document for document in engine.documents() if document.content not in contents))

    def _write(self, files: Files, remove: Iterable[str], add: Iterable[Document]) -> TextIndex:
        from index.embedded import update

        return TextIndex(TANTIVY, VERSION, rewritten(self._cache, files, TEXT, partial(update, remove=remove, add=add)))
