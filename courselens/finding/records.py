"""What a search or a look-up answers with."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING

from courselens.errors import UsageError
from courselens.library.catalogue import Entry
from pipeline_lib.records import Box, Point

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class NotFound(UsageError):
    """There is no such hit, file or page, or the asker may not see it. The two cannot be told apart."""


class Relation(StrEnum):
    """What the other end of a link is."""

    SLIDE = "slide"
    """The page of a deck that a recording shows."""
    SHOWN = "shown"
    """A time at which a recording shows the page."""
    TWIN = "twin"
    """The same page in another file, such as the PDF of a PPTX, or another page with the very same region."""
    ANGLE = "angle"
    """The same moment in another recording of the lecture."""
    SAID = "said"
    """A time at which the query's subject is spoken of while the page is shown."""


@dataclass(frozen=True, slots=True)
class Link:
    """Another place that has what a hit has."""

    relation: Relation
    file: str
    source: str
    media: str
    page: int | None
    start: float | None = None
    end: float | None = None


@dataclass(frozen=True, slots=True)
class Hit:
    """A region of a page, or something that was said."""

    id: str
    """The same wherever the file is, and whatever it is called. A new layout model may number regions anew."""
    source: str
    """The path below `origin`. For captions that have a recording, the recording's."""
    course: str
    term: str | None
    page: int | None
    start: float | None
    end: float | None
    kind: str
    box: Box | None
    text: str
    score: float
    origin: str
    """The folder or file that was ingested."""
    copies: tuple[str, ...]
    """Other permitted paths with the same bytes."""
    file: str
    """The id of `source`, which depends on its bytes alone."""
    media: str
    salience: float
    title: str = ""
    """Of its page."""
    highlights: tuple[tuple[int, int], ...] = ()
    """The spans of `text` that have the query's words, in code points."""
    said: str = ""
    """The speech that best answers the query while the page is shown."""
    links: tuple[Link, ...] = ()
    reason: str | None = None
    """Why it is here for this learner."""
    scene: str | None = None
    """What its whole page is, such as a slide or a board. Speech has none."""


@dataclass(frozen=True, slots=True)
class Results:
    """One page of hits, best first."""

    hits: tuple[Hit, ...]
    more: bool = False
    """There is a next page."""
    notices: tuple[str, ...] = ()
    """What the asker should know, such as that only words were compared."""


@dataclass(frozen=True, slots=True)
class Features:
    """What a hit is about and looks like, by the models of the live generation."""

    vector: NDArray[np.float32] | None
    """Of its meaning. This and the next have unit length."""
    look: NDArray[np.float32] | None


@dataclass(frozen=True, slots=True)
class Course:
    name: str
    terms: tuple[str, ...]
    files: int


@dataclass(frozen=True, slots=True)
class File:
    """A document, an image or a recording. Captions that have a recording are part of it."""

    id: str
    source: str
    course: str
    term: str | None
    media: str
    pages: int
    cues: int
    modified: float
    """In seconds since 1970."""
    origin: str
    copies: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class PageView:
    """A page, or a recording's segment, with its regions in reading order."""

    number: int
    start: float | None
    end: float | None
    title: str
    regions: tuple[Hit, ...]
    links: tuple[Link, ...]
    same_as: int | None = None
    """The segment that first showed what this one shows again."""


@dataclass(frozen=True, slots=True)
class Picture:
    """A page as the user sees it, on which its regions' boxes lie."""

    sha256: str
    corners: tuple[Point, ...]
    """Those of a filmed screen or board, by which it can be straightened."""
    read: Callable[[], bytes] = field(repr=False, compare=False)
    """Returns the JPEG."""


@dataclass(frozen=True, slots=True)
class Original:
    """Where a file's own bytes are."""

    origin: str
    """Opens its source."""
    entry: Entry
    media: str
