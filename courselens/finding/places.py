"""Where each content appears, and which of those places an audience and some filters leave."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from itertools import groupby
from typing import Protocol

from courselens.finding.questions import Filters
from courselens.finding.records import Course
from courselens.library.catalogue import Entry, Holding
from courselens.library.results import medium_in
from courselens.library.snapshot import Snapshot
from courselens.sources.patterns import comparable
from pipeline_lib.formats import Medium

ID_DIGITS = 16
"""Of the content's hash. Two of a million files share this many once in 30 million libraries."""


class Audience(Hashable, Protocol):
    """Who asks. Equal audiences share what was worked out for one of them, so they must answer alike."""

    def may_see(self, entry: Entry) -> bool:
        """Tell whether they may see a file."""


@dataclass(frozen=True, slots=True)
class Place:
    """A file through which a content can be found."""

    content: str
    origin: str
    entry: Entry
    face: Entry
    """The file that a hit names: for attached captions their recording, and otherwise `entry`."""
    shown: str
    """The content of `face`."""
    recording: Entry | None = None
    """For captions, the file that they belong to, even if that has not been read."""

    @property
    def file(self) -> str:
        return file_id(self.shown)

    @property
    def media(self) -> str:
        return medium_in(self.shown)


def file_id(content: str) -> str:
    return content[:ID_DIGITS]


def places_in(snapshot: Snapshot, held: Mapping[str, Holding]) -> list[Place]:
    """List the files that are held and not withheld. Captions with a recording come before the same ones without."""
    places = []
    for origin, entry in snapshot.entries():
        if entry.content and entry.content in held and not entry.withheld:
            video = snapshot.catalogues[origin].entries.get(entry.video or "")
            face = video if video and video.content in held else entry
            places.append(Place(entry.content, origin, entry, face, face.content or entry.content, video))
    return sorted(places, key=lambda place: (place.face is place.entry, place.entry.leaving))


class Selection:
    """Some places, by content. The first place of a content is the one that its hits name."""

    def __init__(self, places: Iterable[Place]) -> None:
        self.places: dict[str, list[Place]] = {}
        for place in places:
            self.places.setdefault(place.content, []).append(place)
        self.contents = frozenset(self.places)
        """The indices remember their filter for this very object."""

    def __iter__(self) -> Iterator[Place]:
        return (place for places in self.places.values() for place in places)

    def where(self, keep: Callable[[Place], bool]) -> "Selection":
        """Where all are kept it is the same object, so that audiences who see everything share their caches."""
        kept = list(filter(keep, self))
        return self if len(kept) == sum(map(len, self.places.values())) else Selection(kept)

    def seen_by(self, audience: Audience) -> "Selection":
        """Captions are closed with their recording, whose name and times they would give away."""
        may_see = audience.may_see
        return self.where(lambda place: may_see(place.entry) and (not place.recording or may_see(place.recording)))

    def narrowed(self, filters: Filters) -> "Selection":
        """Apply the filters on course, term, media and date."""
        tests = list(_tests(filters))
        return self.where(lambda place: all(test(place) for test in tests)) if tests else self

    def content_of(self, file: str) -> str | None:
        return self._by_id.get(file)

    def captions_of(self, recording: str) -> list[str]:
        return self._captions.get(recording, [])

    def named(self, name: str) -> set[str]:
        """Return the contents that have an id, or a path below SOURCE."""
        content = self.content_of(name)
        return {content} if content else set(self._by_path.get(plain_path(name), ()))

    def paths(self, content: str) -> tuple[str, ...]:
        """Return the paths under which a content is shown, that of its hits first."""
        return tuple(dict.fromkeys(place.face.path for place in self.places[content]))

    @cached_property
    def files(self) -> list[Place]:
        """One place for each path that is shown, by course and path. Captions give way to their recording."""
        shown = {(p.origin, p.face.path): p for p in sorted(self, key=lambda place: place.face is place.entry)}
        return sorted(shown.values(), key=lambda place: (comparable(place.face.course), comparable(place.face.path)))

    @cached_property
    def courses(self) -> list[Course]:
        found = []
        for _, group in groupby((place.face for place in self.files), lambda entry: comparable(entry.course)):
            entries = list(group)
            found.append(Course(entries[0].course, tuple(sorted({e.term for e in entries if e.term})), len(entries)))
        return found

    @cached_property
    def newest(self) -> list[str]:
        """The contents that have pages, the latest first."""
        paged = (content for content in self.places if medium_in(content) not in (Medium.CAPTIONS, Medium.AUDIO))
        return sorted(paged, key=lambda content: -self.places[content][0].entry.modified)

    @cached_property
    def _by_path(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for place in self:
            found.setdefault(plain_path(place.entry.path), []).append(place.content)
        return found

    @cached_property
    def _by_id(self) -> dict[str, str]:
        return {file_id(content): content for content in self.places}

    @cached_property
    def _captions(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for place in self:
            if place.shown != place.content:
                found.setdefault(place.shown, []).append(place.content)
        return found


def plain_path(path: str) -> str:
    """Spell a path below SOURCE so that it equals the same path as a person types it, on any system."""
    return comparable(path.strip().replace("\\", "/")).removeprefix("./").lstrip("/")


def _tests(filters: Filters) -> Iterator[Callable[[Place], bool]]:
    if courses := {comparable(course.strip()) for course in filters.courses}:
        yield lambda place: comparable(place.entry.course) in courses
    if filters.term is not None:
        term = comparable(filters.term.strip())
        yield lambda place: comparable(place.entry.term or "") == term
    if filters.media is not None:
        yield lambda place: place.media == filters.media
    if filters.since:
        earliest = datetime.combine(filters.since, datetime.min.time(), UTC).timestamp()
        yield lambda place: place.face.modified >= earliest
    if filters.until:
        latest = datetime.combine(filters.until, datetime.max.time(), UTC).timestamp()
        yield lambda place: place.face.modified <= latest
