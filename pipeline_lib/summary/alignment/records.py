"""What alignment takes and gives."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from pipeline_lib.records import Line, Region


@dataclass(frozen=True, eq=False)
class Deck:
    """The stored pages of a document or a recording, by their numbers."""

    key: str
    lines: Mapping[int, Sequence[Line]] = field(repr=False)
    jpeg: Callable[[int], bytes] = field(repr=False)
    """Fetches a page's picture. It is called only for the few pages that come into question."""
    starts: Mapping[int, float] = field(default_factory=dict, repr=False)
    """For a recording, when each page comes."""
    regions: Callable[[int], Sequence[Region]] | None = field(default=None, repr=False)
    """Fetches a page's regions. With them, a frame that shows the page and no more needs no network."""


Leaf = tuple[Deck, int]
"""A deck and the number of one of its pages."""


@dataclass(frozen=True, slots=True)
class Match:
    """A recording's page shows a deck's page. ``score`` is their likeness, in 0..1."""

    page: int
    deck: str
    deck_page: int
    score: float


@dataclass(frozen=True, slots=True)
class Twins:
    """Two files of one deck, with the other's number for each page of the one that both have."""

    one: str
    other: str
    pages: dict[int, int]
