"""Puts one question to the indices. Its words and its picture are read by the models that built those indices."""

from __future__ import annotations

import logging
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cached_property

from courselens.errors import LibraryError
from courselens.finding.questions import Question
from courselens.finding.sight import Sight
from index.meaning import Meaning
from index.records import Document, Found, Match, Scope
from pipeline_lib.errors import ModelUnavailable

PHOTO_PAGES = 40
"""The most that one picture finds: a slide, in all its twins and showings."""
WORDS_ONLY = "Only words were compared, since the model for meaning is not available."

log = logging.getLogger(__name__)


class Retrieval:
    """The question is described once, however deep the search has to go."""

    def __init__(self, sight: Sight, question: Question, scope: Scope) -> None:
        self._sight, self._edition, self._scope = sight, sight.edition, scope
        self.notices: list[str] = []
        self._text = question.text
        self._photo = None
        if question.image is not None:
            from courselens.finding.photos import grey_picture  # loads the image libraries

            self._photo = grey_picture(question.image)

    def matches(self, group: Callable[[Document], Hashable], depth: int) -> tuple[list[Match], bool]:
        """Return a match for each document of the best groups, and whether there may be more groups."""
        from index.ranking import rank  # slow to import, and a look-up does not rank

        engine, pictures = self._edition.opened().text, self._pictured
        found = rank(
            engine,
            self._text,
            self._scope,
            depth,
            meaning=self._meaning,
            pictures=pictures,
            shown=self._shown,
            group=group,
        )
        return found, len({group(match.document) for match in found}) >= depth

    @cached_property
    def _meaning(self) -> Meaning | None:
        if not self._text.strip() or not (index := self._edition.opened().meaning):
            return None

        try:
            embedder = self._edition.embedder()
        except ModelUnavailable as error:
            log.warning("%s", error)
            self.notices.append(WORDS_ONLY)
            return None
        return Meaning(index, embedder)

    @cached_property
    def _pictured(self) -> Sequence[Found]:
        if self._photo is None or not (index := self._edition.opened().pictures):
            return ()
        from index.pictures import describe_photo

        try:
            codebook = self._edition.codebook
        except ModelUnavailable as error:
            raise LibraryError(f"cannot search by picture: {error}") from error
        return index.search(describe_photo(self._photo, codebook), self._scope, PHOTO_PAGES)

    def _shown(self, content: str, start: float, end: float) -> Iterator[tuple[str, int]]:
        return self._sight.ties.on_show(self._sight.visible.places[content][0].shown, start, end)
