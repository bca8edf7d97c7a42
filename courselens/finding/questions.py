"""What can be asked, and the limits on it. A wrong question cannot be made: it raises `UsageError`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from courselens.errors import UsageError
from courselens.finding.records import Hit
from courselens.typos import check_choice
from index.records import KINDS, Scope
from pipeline_lib.formats import Medium
from pipeline_lib.records import Scene

MOST_HITS = 1000
"""Over all pages of one query. Nobody reads further, and each hit costs time."""
LONGEST_QUERY = 2000
"""Characters: a pasted paragraph fits. Each word of a query costs time."""
RERANKED = 30
"""So many hits go to a `Rerank`: enough to hold each sense of an ambiguous word."""

Rerank = Callable[[Sequence[Hit]], Sequence[Hit]]
"""Puts the first hits in another order. It gets the same ones whichever page is asked for."""


@dataclass(frozen=True, slots=True)
class Filters:
    """Narrows a search before anything is ranked. Names are compared whole, in either case."""

    courses: tuple[str, ...] = ()
    """Any of these."""
    term: str | None = None
    kind: str | None = None
    media: str | None = None
    since: date | None = None
    """This and the next are the first and last day, in UTC, on which the file may have been modified."""
    until: date | None = None
    file: str | None = None
    """A file's id, or its path below SOURCE. A recording includes its captions and the lecture's other recordings."""
    scene: str | None = None
    """What the whole page is. Speech has no scene, so this leaves it out."""

    def __post_init__(self) -> None:
        for name, known in (("kind", KINDS), ("scene", tuple(Scene)), ("media", tuple(Medium))):
            if (given := getattr(self, name)) is not None:
                check_choice(name, given, known)
        if self.since and self.until and self.since > self.until:
            raise UsageError(f"the first day, {self.since}, is after the last, {self.until}")

    def scope(self, contents: frozenset[str], visible: frozenset[str]) -> Scope:
        """Return what the indices may find, of the contents that the other filters have left of the visible ones."""
        return Scope(contents, self.kind, self.scene, visible)


UNFILTERED = Filters()


@dataclass(frozen=True, slots=True)
class Question:
    """Words, a picture, or both. Or the id of a hit, for more like it."""

    text: str = ""
    image: bytes | Path | None = field(default=None, repr=False)
    like: str | None = None
    filters: Filters = UNFILTERED
    top: int = 10
    offset: int = 0
    """How many hits the earlier pages had."""
    rerank: Rerank | None = None

    def __post_init__(self) -> None:
        check_length(self.text)
        if not (self.text.strip() or self.image is not None or self.like):
            raise UsageError("give some words or an image to search for")
        if self.like and (self.text.strip() or self.image is not None):
            raise UsageError("a search for more like a hit takes neither words nor an image")
        check_top(self.top)
        if self.offset < 0:
            raise UsageError(f"the offset must be 0 or more, not {self.offset}")
        if self.offset + self.top > MOST_HITS:
            raise UsageError(
                f"paging ends at hit {MOST_HITS:,}, and this asks for hit {self.offset + self.top:,}: "
                "add a word or a filter to narrow the search"
            )


def check_length(text: str) -> None:
    if len(text) > LONGEST_QUERY:
        raise UsageError(f"the query has {len(text):,} characters, and the limit is {LONGEST_QUERY:,}")


def check_top(top: int) -> None:
    if not 1 <= top <= MOST_HITS:
        raise UsageError(f"the number of hits must be from 1 to {MOST_HITS:,}, not {top}")
