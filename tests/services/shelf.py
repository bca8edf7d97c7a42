"""A library's indices, fed with documents that a test writes out instead of with extracted results."""

import secrets
from unittest import mock

from courselens.engines import TextIndices
from courselens.library.catalogue import Holding
from courselens.library.folder import FolderStore
from index.ranking import rank
from index.records import Document, Passage, Scope


def page(content, *passages, number=1):
    rows = [(row, "text", 0.5) if isinstance(row, str) else (*row, 0.5)[:3] for row in passages]
    box = (0.1, 0.2, 0.3, 0.4)
    return Document(content, number, tuple(Passage(n, kind, text, s, box) for n, (text, kind, s) in enumerate(rows)))


class Shelf(TextIndices):
    def __init__(self, folder, settings, library_id=None):
        self.store, self.settings, self.id = FolderStore(folder), settings, library_id or secrets.token_hex(8)
        super().__init__(self.store, settings, self.id)
        self._documents = {}

    def hold(self, *documents, recipe="1"):
        held = {document.content: Holding(document.content, recipe, 1, 1, 0) for document in documents}
        self._documents |= {holding: [] for holding in held.values()}
        for document in documents:
            self._documents[held[document.content]].append(document)
        return held

    def update(self, index, held, wanted):
        with mock.patch("courselens.library.documents.documents", lambda _, holding: self._documents[holding]):
            return super().update(index, held, wanted)

    def search(self, index, held, text, kind, top):
        return rank(self.open(index, held).text, text, Scope(frozenset(held), kind), top)

    def found(self, index, held, text):
        return sorted(match.passage.text for match in self.search(index, held, text, None, 100))
