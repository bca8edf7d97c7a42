"""The vector index and the picture index. They are files of the library, whichever engine has the text."""

from collections.abc import Collection, Iterator
from functools import partial
from typing import TYPE_CHECKING

from courselens.engines.feed import Holdings, difference, read_ahead, read_documents, read_presenters
from courselens.engines.shelving import MEANING, PICTURES, Files, files_in, opened, rewritten
from courselens.library.cache import IndexCache
from courselens.library.catalogue import Holding
from index.records import Document

if TYPE_CHECKING:
    from index.pictures import PageCodes, PictureIndex
    from index.vectors import VectorIndex, Vectors


class FeatureIndices:
    """An index that would hold nothing has no files, and then its libraries are never loaded."""

    def __init__(self, cache: IndexCache) -> None:
        self._cache, self._store = cache, cache.store

    def update(self, files: Files, held: Holdings, wanted: Holdings) -> dict[str, str]:
        """Return the files of both. One that keeps none of its holdings starts empty, as its model may be another."""
        updated: dict[str, str] = {}
        for folder, key, write in (
            (MEANING, lambda each: each.vectors, self._write_vectors),
            (PICTURES, lambda each: each.codes and (each.recipe, each.codes), self._write_codes),
        ):
            change = difference(held, wanted, key)
            if not change:
                updated |= files_in(files, folder)
            elif change.kept:
                updated |= write(files, change.remove, change.add)
            elif change.add:
                updated |= write({}, [], change.add)
        return updated

    def open_meaning(self, files: Files) -> "VectorIndex | None":
        if not files_in(files, MEANING):
            return None
        from index.vectors import VectorIndex

        return opened(self._cache, files, MEANING, VectorIndex)

    def open_pictures(self, files: Files) -> "PictureIndex | None":
        if not files_in(files, PICTURES):
            return None
        from index.pictures import PictureIndex

        return opened(self._cache, files, PICTURES, PictureIndex)

    def lacking(self, files: Files, holdings: Holdings) -> set[str]:
        """Name the contents whose stored vectors or codes are not in their index."""
        meaning, pictures = self.open_meaning(files), self.open_pictures(files)
        vectors, pages = meaning.counts() if meaning else {}, pictures.counts() if pictures else {}
        return {
            content
            for content, each in holdings.items()
            if (each.vectors and not vectors.get(content) and any(len(found) for _, found in self._vectors(each)))
            or (each.codes and not pages.get(content) and any(self._codes(each)))
        }

    def purge(self, files: Files, contents: Collection[str]) -> dict[str, str]:
        """Return the files of both, with no byte left of some contents."""
        purged = {folder: files_in(files, folder) for folder in (MEANING, PICTURES)}
        if (meaning := self.open_meaning(files)) and any(map(meaning.has_traces, contents)):
            from index.vectors import purge

            purged[MEANING] = rewritten(self._cache, self._write_vectors(files, list(contents), []), MEANING, purge)
        if (pictures := self.open_pictures(files)) and any(map(pictures.has_traces, contents)):
            from index.pictures import update

            write = partial(update, remove=contents, add=(), purge=True)
            purged[PICTURES] = rewritten(self._cache, files, PICTURES, write)
        return purged[MEANING] | purged[PICTURES]

    def _write_vectors(self, files: Files, remove: list[str], add: list[Holding]) -> dict[str, str]:
        from index.vectors import update

        return rewritten(
            self._cache, files, MEANING, partial(update, remove=remove, add=read_ahead(add, self._vectors))
        )

    def _write_codes(self, files: Files, remove: list[str], add: list[Holding]) -> dict[str, str]:
        from index.pictures import update

        return rewritten(self._cache, files, PICTURES, partial(update, remove=remove, add=read_ahead(add, self._codes)))

    def _vectors(self, holding: Holding) -> Iterator[tuple[str, "Vectors"]]:
        from courselens.library.features import load_vectors

        yield holding.content, load_vectors(self._store, holding)

    def _codes(self, holding: Holding) -> Iterator[tuple[Document, "PageCodes"]]:
        from courselens.library.features import load_codes

        documents = {document.page: document for document in read_documents(self._store, holding)}
        hidden = read_presenters(self._store, holding)
        coded = ((page, codes) for page, codes in load_codes(self._store, holding) if page in documents)
        return ((documents[page], codes.without(hidden[page]) if page in hidden else codes) for page, codes in coded)
