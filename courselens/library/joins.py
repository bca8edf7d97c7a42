"""What joins the files of a course: the slides that a recording shows, a deck's twins, and a lecture's other angles.

A join counts only while both of its files are in that course, so a removal or an erasure ends it at once.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from courselens.library.catalogue import Comparison, Entry
from courselens.library.manifest import Generation
from courselens.library.roll import Roll
from courselens.library.snapshot import Snapshot


@dataclass(frozen=True, slots=True, order=True)
class Showing:
    """A segment of a recording, and the page of a deck that it shows."""

    recording: str
    page: int
    deck: str
    deck_page: int


@dataclass(frozen=True, slots=True)
class Twin:
    """The same deck in another format."""

    content: str
    pages: Mapping[int, int]
    """Its page for each of ours."""


@dataclass(frozen=True, slots=True)
class Angle:
    """Another recording of the same lecture."""

    content: str
    offset: float
    """Add it to one of our times to get that on its clock."""


class Joins:
    """The joins of a generation, by content. They are read when they are first asked for."""

    def __init__(self, snapshot: Snapshot, generation: Generation, roll: Roll | None = None) -> None:
        self._snapshot, self._generation, self._roll = snapshot, generation, roll

    @cached_property
    def joined(self) -> frozenset[str]:
        """The contents that have any."""
        return frozenset({*self._slides, *self._shown_in, *self._twins, *self._angles})

    def decks(self, recording: str) -> Sequence[str]:
        return sorted(self._slides.get(recording, ()))

    def slides(self, recording: str) -> list[Showing]:
        """Return the pages of decks that a recording shows, in its order."""
        decks = self._slides.get(recording, {}).items()
        return sorted(Showing(recording, page, deck, its) for deck, pairs in decks for page, its in pairs)

    def showings(self, deck: str) -> list[Showing]:
        """Return the segments of recordings that show a deck's pages."""
        return [each for other in self._shown_in.get(deck, ()) for each in self.slides(other) if each.deck == deck]

    def twins(self, deck: str) -> list[Twin]:
        return [Twin(other, pages) for other, pages in sorted(self._twins.get(deck, {}).items())]

    def angles(self, recording: str) -> list[Angle]:
        return [Angle(other, offset) for other, offset in sorted(self._angles.get(recording, {}).items())]

    @cached_property
    def _rows(self) -> list[tuple[Comparison, Mapping[str, Entry]]]:
        """Each comparison that found something and still counts, with the contents of its course."""
        rows = self._snapshot.library.tables.read(self._generation.joins, Comparison)
        if not (found := [rows[name] for name in sorted(rows) if rows[name].found]):
            return []
        courses = (self._roll or Roll(self._snapshot, self._snapshot.held(self._generation))).courses
        return [(row, courses[row.course]) for row in found if row.content in courses.get(row.course, ())]

    @cached_property
    def _slides(self) -> dict[str, dict[str, list[list[int]]]]:
        slides: dict[str, dict[str, list[list[int]]]] = {}
        for row, course in self._rows:
            for deck in row.slides.keys() & course.keys():
                slides.setdefault(row.content, {})[deck] = row.slides[deck]
        return slides

    @cached_property
    def _shown_in(self) -> dict[str, list[str]]:
        shown: dict[str, list[str]] = {}
        for recording, decks in self._slides.items():
            for deck in decks:
                shown.setdefault(deck, []).append(recording)
        return shown

    @cached_property
    def _twins(self) -> dict[str, dict[str, dict[int, int]]]:
        twins: dict[str, dict[str, dict[int, int]]] = {}
        for row, other in self._pairs("twins"):
            twins.setdefault(row.content, {})[other] = {own: its for own, its in row.twins[other]}  # noqa: C416
            twins.setdefault(other, {})[row.content] = {its: own for own, its in row.twins[other]}
        return twins

    @cached_property
    def _angles(self) -> dict[str, dict[str, float]]:
        angles: dict[str, dict[str, float]] = {}
        for row, other in self._pairs("angles"):
            angles.setdefault(row.content, {})[other] = row.angles[other]
            angles.setdefault(other, {})[row.content] = -row.angles[other]
        return angles

    def _pairs(self, kind: str) -> Iterator[tuple[Comparison, str]]:
        return ((row, other) for row, course in self._rows for other in getattr(row, kind) if other in course)
