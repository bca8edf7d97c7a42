"""Which contents each course has. Only files of one course and one term are ever joined."""

import time
from bisect import bisect_left
from collections.abc import Collection, Mapping
from functools import cached_property

from courselens.library.catalogue import Entry, Holding
from courselens.library.results import medium_in
from courselens.library.snapshot import Snapshot
from courselens.sources.restrictions import Terms

MOST_DECKS, MOST_ANGLES = 200, 64
"""A recording is compared with this many decks and other recordings at most, so that work grows as a course does."""


def course_of(entry: Entry) -> str:
    return f"{entry.course}\n{entry.term or ''}"


def serves(helper: Entry, entry: Entry) -> bool:
    """Tell whether all who may see a file may also see another, whose text can then stand in for its own."""
    theirs, ours = Terms(helper.groups, helper.release), Terms(entry.groups, entry.release)
    return theirs == ours or theirs.as_open_as(ours, time.time())


class Roll:
    """The files of a snapshot that are not withheld, and whose contents are among `held`."""

    def __init__(self, snapshot: Snapshot, held: Mapping[str, Holding]) -> None:
        self._snapshot, self.held = snapshot, held
        self._shelves: dict[tuple[str, Collection[str]], list[tuple[str, str]]] = {}

    @cached_property
    def places(self) -> dict[str, list[tuple[str, Entry]]]:
        """The files that have each content, with their sources."""
        places: dict[str, list[tuple[str, Entry]]] = {}
        for source, entry in self._snapshot.entries():
            if entry.content and entry.content in self.held and not entry.withheld:
                places.setdefault(entry.content, []).append((source, entry))
        return places

    @cached_property
    def courses(self) -> dict[str, dict[str, Entry]]:
        """For each course, one file of each content."""
        courses: dict[str, dict[str, Entry]] = {}
        for content, places in self.places.items():
            for _, entry in places:
                courses.setdefault(course_of(entry), {}).setdefault(content, entry)
        return courses

    def beside(self, entry: Entry) -> dict[str, Entry]:
        """Return the contents of a file's course."""
        return self.courses.get(course_of(entry), {})

    def near(self, entry: Entry, media: Collection[str], most: int) -> dict[str, Entry]:
        """Return the contents of some media in a file's course. Of too many, take the nearest in the order of paths."""
        course, key = self.beside(entry), (course_of(entry), media)
        if key not in self._shelves:
            self._shelves[key] = sorted((file.path, each) for each, file in course.items() if medium_in(each) in media)
        shelf = self._shelves[key]
        first = max(min(bisect_left(shelf, (entry.path, "")) - most // 2, len(shelf) - most), 0)
        return {content: course[content] for _, content in shelf[first : first + most]}
