"""What an ingest did. It is read from the library, so it also counts what other machines did for the run."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from courselens.jobs.deferrals import Deferral, deferrals
from courselens.jobs.failures import Failure, failures
from courselens.library.snapshot import Snapshot


@dataclass(frozen=True, slots=True)
class Run:
    """What `finish` needs to know of `begin`."""

    origin: str
    began: str
    """A failure whose `since` is not before this is new."""
    revision: int
    removed: int
    passed_over: tuple[str, ...]

    def to_json(self) -> dict[str, Any]:
        return {**asdict(self), "passed_over": list(self.passed_over)}

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> "Run":
        return cls(**{**fields, "passed_over": tuple(fields["passed_over"])})


@dataclass(frozen=True, slots=True)
class IngestReport:
    """What an ingest did, in files."""

    added: int
    updated: int
    unchanged: int
    removed: int
    renamed: int
    """These count neither as added nor as removed."""
    waiting: int
    """Listed, and left for the next run."""
    withheld: int
    """Erased, excluded by a ``course.toml``, or in a closed course."""
    passed_over: tuple[str, ...]
    """Files of types that are not read."""
    failed: tuple[Failure, ...]
    """All that is wrong with the source now, whichever run found it."""
    deferred: tuple[Deferral, ...] = ()
    """What files that can be found still lack, since a model could not be had. A later run adds it."""


def report_of(run: Run, departed: list[str | None], snapshot: Snapshot) -> IngestReport:
    """`departed` has the contents of the old names that were removed last, since they may have been renamed."""
    entries = [entry for entry in snapshot.catalogues[run.origin].entries.values() if not entry.leaving]
    shown = [entry for entry in entries if not entry.withheld]
    found = [entry for entry in shown if entry.content and not entry.error and not entry.awaited]
    added = Counter(entry.content for entry in found if entry.added_in > run.revision)
    updated = sum(1 for entry in found if entry.added_in <= run.revision < entry.updated_in)
    wanting = snapshot.manifest.live.wanting
    renamed = (added & Counter(departed)).total()
    return IngestReport(
        added=added.total() - renamed,
        updated=updated,
        unchanged=len(found) - added.total() - updated,
        removed=run.removed + len(departed) - renamed,
        renamed=renamed,
        waiting=sum(1 for entry in shown if entry.waiting),
        withheld=len(entries) - len(shown),
        passed_over=run.passed_over,
        failed=tuple(failures(snapshot, run.origin)),
        deferred=tuple(each for each in deferrals(snapshot, run.origin) if each.cause) if wanting else (),
    )
