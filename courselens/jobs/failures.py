"""What is wrong with a source, as `ingest` and `status` both list it."""

from dataclasses import dataclass, field

from courselens.library.snapshot import Snapshot
from courselens.sources.courses import parse_course


@dataclass(frozen=True, slots=True, order=True)
class Failure:
    """A path below a source, and the cause."""

    source: str
    error: str
    since: str | None = field(default=None, compare=False)
    """When the file, as it is now, was first seen to fail. A run that began at or before this time found it."""


def failures(snapshot: Snapshot, source: str) -> list[Failure]:
    """List what could not be read or listed, damaged tracks, and the ``course.toml`` files that close their course."""
    catalogue, unseen = snapshot.catalogues[source], snapshot.manifest.sources[source].unseen
    found = [Failure(e.path, e.error, e.failed_since) for e in catalogue.entries.values() if e.error and not e.withheld]
    for entry in catalogue.entries.values():
        if (held := snapshot.holdings.get(entry.content or "")) and held.fault and not (entry.error or entry.withheld):
            found.append(Failure(entry.path, f"{held.fault}; the rest of it is indexed", entry.failed_since))
    found += [Failure(path, why, since) for path, (why, since) in unseen.items()]
    for path, file in catalogue.course_files.items():
        if fault := parse_course(file).fault:
            found.append(Failure(path, f"its course is closed to search until this is mended: {fault}", file.since))
    return sorted(found)
