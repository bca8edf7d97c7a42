"""Which contents each course has. Only files of one course and one term are ever joined."""

import time
from collections.abc import Mapping
from functools import cached_property

from courselens.library.catalogue import Entry, Holding
from courselens.library.snapshot import Snapshot


def course_of(entry: Entry) -> str:
    return f"{entry.course}\n{entry.term or ''}"


def serves(helper: Entry, entry: Entry) -> bool:
    """Tell whether all who may see a file may also see another, whose text can then stand in for its own."""
    return helper.groups in ("", entry.groups) and helper.release <= max(entry.release, time.time())


class Roll:
    """The files of a snapshot that are not withheld, and whose contents are among `held`."""

    def __init__(self, snapshot: Snapshot, held: Mapping[str, Holding]) -> None:
        self._snapshot, self.held = snapshot, held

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
