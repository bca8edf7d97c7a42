"""Opening a library: its manifest and tables at one moment. Later writes do not disturb a snapshot."""

import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TypeVar

from courselens.engines import TextIndices, is_current
from courselens.errors import LibraryError, ManifestError, UsageError, damaged
from courselens.library.catalogue import Catalogue, CourseFile, Entry, Holding
from courselens.library.manifest import (
    MANIFEST,
    Generation,
    Manifest,
    Sweep,
    TextIndex,
    read_manifest,
    swap_manifest,
    timestamp,
)
from courselens.library.parts import Tables
from courselens.library.recipes import stage_versions
from courselens.library.spares import latest_spare
from courselens.library.stores import open_store
from courselens.settings import Settings

READS = 20
"""A read is repeated only when a deletion has overlapped it, and few jobs delete."""
PAUSE_SECONDS = 0.1
"""Before trying again what a deletion has disturbed."""

_Answer = TypeVar("_Answer")


class Library:
    """One job's way into a library. It remembers the table parts that it has read, since they never change."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.store = open_store(settings.library, settings)
        self.tables = Tables(self.store)

    @cached_property
    def indices(self) -> TextIndices:
        return TextIndices(self.store, self.settings, self.snapshot().manifest.id)

    def update_index(
        self, index: TextIndex | None, held: Mapping[str, Holding], wanted: Mapping[str, Holding]
    ) -> TextIndex:
        """Bring an index from some holdings to others. One that has to be built anew stays on its engine."""
        if index and index.name:
            self.require_server()
        elif index and self.settings.search_url and not is_current(index):
            return Library(replace(self.settings, search_url=None)).indices.update(index, held, wanted)
        return self.indices.update(index, held, wanted)

    def require_server(self) -> None:
        if not self.settings.search_url:
            raise UsageError(f"an index of {self.store.location} is on a search server: set search_url")

    def snapshot(self) -> "Snapshot":
        """Read what is live. The library must exist."""
        if (found := read_manifest(self.store)) is None:
            self._require_no_spare()
            raise LibraryError(f"there is no library at {self.store.location}: make one with `courselens ingest`")
        return Snapshot(self, *found)

    def read(self, question: Callable[["Snapshot"], _Answer]) -> _Answer:
        """Put a question to what is live, and again if a prune or an erase may have deleted under it meanwhile."""
        for _ in range(READS):
            snapshot = self.snapshot()
            try:
                answer = question(snapshot)
            except LibraryError:
                if not snapshot.disturbed():
                    raise
                time.sleep(PAUSE_SECONDS)
            else:
                if self.snapshot().manifest.epoch == snapshot.manifest.epoch:
                    return answer
        return question(self.snapshot())

    def ensure(self) -> None:
        """Make an empty store a library. Refuse one that holds anything else."""
        # The manifest is a library's first object, so in this order a library that is being made is never refused.
        occupied = any(key != ".DS_Store" for key in self.store.list())
        if read_manifest(self.store) is not None:
            return
        if occupied:
            self._require_no_spare()
            raise LibraryError(f"{self.store.location} is not empty and is not a library: choose a new or empty folder")
        now = timestamp()
        swap_manifest(self.store, Manifest(0, now, (Generation(1, now, stage_versions({})),)), None)

    def _require_no_spare(self) -> None:
        if latest_spare(self.store):
            raise ManifestError(damaged(self.store.location, MANIFEST, "is missing"))


@dataclass(frozen=True)
class Snapshot:
    """What was live when the manifest had `tag`. Tables are read when they are first asked for."""

    library: Library = field(repr=False)
    manifest: Manifest
    tag: str

    @cached_property
    def catalogues(self) -> Mapping[str, Catalogue]:
        read = self.library.tables.read
        return {
            source: Catalogue(read(tables.entries, Entry), read(tables.course_files, CourseFile))
            for source, tables in self.manifest.sources.items()
        }

    @cached_property
    def holdings(self) -> Mapping[str, Holding]:
        """Those of the live generation, by content."""
        return self.held(self.manifest.live)

    def held(self, generation: Generation) -> dict[str, Holding]:
        return self.library.tables.read(generation.holdings, Holding)

    def entries(self) -> Iterator[tuple[str, Entry]]:
        """Yield every file with the name of its source, in order."""
        for source, catalogue in sorted(self.catalogues.items()):
            for path in sorted(catalogue.entries):
                yield source, catalogue.entries[path]

    def running_sweeps(self) -> tuple[Sweep, ...]:
        """Return its sweeps, but for those that have lapsed or whose process is known to be dead."""
        sweeps = tuple(sweep for sweep in self.manifest.sweeps if sweep.until > time.time())
        return sweeps if sweeps and self.library.store.has_sweeper() else ()

    def disturbed(self) -> bool:
        """Tell whether anything may have been deleted since it was read, from the library or from the cache."""
        if self.running_sweeps():
            return True
        now = self.library.snapshot().manifest
        return (now.epoch, now.sweeps) != (self.manifest.epoch, self.manifest.sweeps)
