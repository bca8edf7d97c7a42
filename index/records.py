"""What goes into a text index and what comes out of it, whatever the engine."""

from __future__ import annotations

import re
from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from operator import itemgetter
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:  # every command imports this module, and few parse a query
    from index.query import Query, Statistics

TITLE, FURNITURE, SPEECH = "title", "furniture", "speech"
KINDS = (TITLE, "text", "formula", "code", "table", "figure", "handwriting", FURNITURE, SPEECH)
"""The kinds that can be found. A presenter is not among them."""
PICTORIAL = ("figure", "formula", "table", "code", "handwriting")
"""The kinds whose subject is named beside them more often than in them. They are found through their context too."""

Key = tuple[str, int | None, int]
"""Names a passage: its content, its page and its number. Speech has no page."""

_WORDED = re.compile(r"[^\W\d_]{2}")
_WORD = re.compile(r"\S+")


@dataclass(frozen=True, slots=True)
class Passage:
    """What a hit points at: a region of a page, or one caption."""

    number: int
    """Its place among the regions of its page, or among the cues of its file."""
    kind: str
    text: str
    salience: float
    box: tuple[float, float, float, float] | None = None
    start: float | None = None
    end: float | None = None
    times: tuple[tuple[int, float], ...] = ()
    """Where its words came at several times: rising offsets in `text`, each with when the text from there on came."""

    def start_of(self, spans: Iterable[tuple[int, int]]) -> float | None:
        """Return when the spans' words begin to appear in the row that has most of them. Of equals, the earliest."""
        if self.start is None or not self.times:
            return self.start
        times, rows = [(0, self.start), *self.times], defaultdict[int, list[tuple[float, str]]](list)
        for word in (word for span in spans for word in _WORD.finditer(self.text, *span)):
            time = times[bisect(times, word.start(), key=itemgetter(0)) - 1][1]
            rows[self.text.rfind("\n", 0, word.start())].append((time, word[0].casefold()))
        ranked = ((-len({word for _, word in row}), min(row)[0]) for row in rows.values())
        return min(ranked, default=(0, self.start))[1]

    @property
    def worded(self) -> bool:
        """Whether its text can mean something by itself, as a bare number or an arrow cannot."""
        return _WORDED.search(self.text) is not None


def lead(passages: Iterable[Passage]) -> Passage:
    """Return the one that stands for some passages: the title, or else the most salient, or else the first."""
    return max(passages, key=lambda passage: (passage.kind == TITLE, passage.salience))


@dataclass(frozen=True, slots=True)
class Document:
    """Passages that give each other context: those of one page, or of a stretch of speech."""

    content: str
    """The key of the content that it came from. The index knows no file names and no courses."""
    page: int | None
    passages: tuple[Passage, ...]
    scene: str | None = None
    """What the whole page is, such as a slide or a board. Speech has none."""

    @property
    def key(self) -> Key:
        """That of its first passage."""
        return self.content, self.page, self.passages[0].number


@dataclass(frozen=True, slots=True)
class Found:
    """A passage that the vector or the picture index names, with its similarity."""

    content: str
    page: int | None
    number: int
    score: float

    @property
    def key(self) -> Key:
        return self.content, self.page, self.number


@dataclass(frozen=True, slots=True)
class Match:
    """The passage of a document that best answers a query."""

    document: Document
    passage: Passage
    score: float
    highlights: Callable[[], tuple[tuple[int, int], ...]] = field(default=tuple, compare=False, repr=False)
    """Finds the spans of the passage's text that have the query's words, in code points. Few matches are shown."""

    @property
    def start(self) -> float | None:
        """In a recording, when the words that matched appear."""
        return self.passage.start_of(self.highlights()) if self.passage.times else self.passage.start


@dataclass(frozen=True, slots=True)
class Scope:
    """What a query may find: the permitted content keys and, if given, one kind and one scene."""

    contents: Collection[str]
    """Engines remember their filter for a frozenset, so the same one is worth passing again."""
    kind: str | None = None
    scene: str | None = None
    """Text engines apply it. What another index finds is checked by `admits`, once its document is fetched."""
    visible: Collection[str] | None = None
    """All that the asker may see, where filters have left only a part of it as `contents`."""

    def admits(self, document: Document) -> bool:
        return self.scene in (None, document.scene)


class TextEngine(Protocol):
    """The part of a search that an engine does. `index.ranking` does the rest."""

    def statistics(self, scope: Scope, terms: Collection[str]) -> Statistics:
        """Count the documents that the asker may see, and those that hold each term outside their furniture."""

    def retrieve(
        self, query: Query, scope: Scope, limit: int, also: Collection[Key] = ()
    ) -> Sequence[tuple[float, Document]]:
        """Return the best documents in scope with their scores, weighted as `index.weights` lays down.

        Those of the passages in `also` come on top of the limit, even with a score of 0, if they have the phrases.
        """

    def fetch(self, keys: Collection[Key]) -> dict[Key, Document]:
        """Return the document of each passage that has one. The caller sees to it that they are permitted."""

    def documents_of(self, content: str) -> list[Document]:
        """Return a content's pages, then its speech, in order."""
