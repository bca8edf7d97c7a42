"""What files lack although nothing is wrong with them, as `ingest` and `status` both list it. A later run adds it."""

from collections import Counter
from dataclasses import dataclass

from courselens.jobs.joining import JOINS, unjoined
from courselens.jobs.needs import Needs
from courselens.library.results import medium_in
from courselens.library.snapshot import Snapshot

_STAGES = {"sound": "speech", "speech": "speech", "codes": "codes", "vectors": "vectors"}


@dataclass(frozen=True, slots=True)
class Deferral:
    """A stage that some files still need."""

    stage: str
    files: int
    cause: str | None
    """Why it could not run when it was last tried. None if it has only not had its turn."""


def deferrals(snapshot: Snapshot, source: str | None = None) -> list[Deferral]:
    """List what the files of one source, or of all, lack."""
    needs, wanting = Needs(snapshot), snapshot.manifest.live.wanting
    counts = Counter(
        stage
        for origin, entry in snapshot.entries()
        if source in (None, origin) and entry.content and entry.content in needs.held and not entry.error
        for stage in {_STAGES[each] for each in needs.lacks(entry, medium_in(entry.content)) if each in _STAGES}
    )
    if JOINS in wanting:
        counts[JOINS] = unjoined(snapshot)
    return [Deferral(stage, files, wanting.get(stage)) for stage, files in sorted(counts.items()) if files]
