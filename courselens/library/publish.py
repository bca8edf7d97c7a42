"""Changing a library: new tables and index files first, then one conditional write of the manifest."""

import json
import random
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import TypeVar

from courselens.engines import is_current
from courselens.errors import LibraryError
from courselens.library.catalogue import Catalogue, CourseFile, Entry, Holding, Trace
from courselens.library.erasures import enforce
from courselens.library.features import comparable_in
from courselens.library.manifest import Generation, Manifest, Sweep, TextIndex, swap_manifest, timestamp
from courselens.library.recipes import stage_versions
from courselens.library.snapshot import PAUSE_SECONDS, Library, Snapshot
from courselens.library.spares import keep_spare
from courselens.library.store import get_by_hash

ATTEMPTS = 200
"""Each lost attempt is another writer's success, so only a crowd of writers could use these up."""
LONGEST_PAUSE_SECONDS = 2.0
"""Writers that have collided wait a random time up to this, so as not to collide again."""
ON_SERVER = "server:"
"""Begins the name under which a search server's index is swept."""

_Answer = TypeVar("_Answer")
_Built = dict[str, tuple[TextIndex, Mapping[str, Holding]]]


class _Doomed(Exception):
    """The change needs something that a sweep is deleting, so it must wait."""


class Change:
    """The next manifest, while an edit builds it. All that it names is stored by the time it names it."""

    def __init__(self, before: Snapshot, built: _Built) -> None:
        self.before, self.library = before, before.library
        self._sweeps = before.running_sweeps()
        self.manifest = replace(before.manifest, sweeps=self._sweeps)
        self._built = built
        self._changed: dict[str, Catalogue] = {}

    @property
    def revision(self) -> int:
        return self.before.manifest.revision + 1

    @property
    def catalogues(self) -> Mapping[str, Catalogue]:
        return {**self.before.catalogues, **self._changed}

    @property
    def era(self) -> tuple[int, tuple[Sweep, ...]]:
        """While this stays the same, what an earlier attempt stored has not been swept."""
        return self.manifest.epoch, self._sweeps

    def start_from(self, manifest: Manifest) -> None:
        """Edit a corrected manifest in place of the one that was read, whose tables may be unreadable."""
        self.before, self.manifest = replace(self.before, manifest=manifest), manifest

    def named(self) -> set[str]:
        """Return the contents that some file has."""
        return {entry.content for each in self.catalogues.values() for entry in each.entries.values() if entry.content}

    def set_catalogue(self, source: str, catalogue: Catalogue) -> None:
        """Replace the catalogue of a source that the manifest has. What is erased stays erased, whatever it says."""
        catalogue = enforce(self.manifest.erasures, source, catalogue)
        earlier, tables = self.catalogues.get(source, Catalogue()), self.manifest.sources[source]
        self._changed[source] = catalogue
        if catalogue != earlier:
            entries = self.library.tables.write(catalogue.entries, Entry, tables.entries)
            files = self.library.tables.write(catalogue.course_files, CourseFile, tables.course_files)
            sources = {**self.manifest.sources, source: replace(tables, entries=entries, course_files=files)}
            self.manifest = replace(self.manifest, sources=sources)
            self._leave_traces(source, earlier.entries.values(), catalogue.entries)

    def set_entries(self, source: str, entries: Iterable[Entry]) -> None:
        catalogue = self.catalogues[source]
        changed = {entry.path: entry for entry in entries}
        self.set_catalogue(source, replace(catalogue, entries={**catalogue.entries, **changed}))

    def set_generation(self, generation: Generation) -> None:
        """Replace the generation, or the draft, that has this one's number."""
        if self.manifest.draft and self.manifest.draft.number == generation.number:
            self.manifest = replace(self.manifest, draft=generation)
        else:
            kept = (generation if each.number == generation.number else each for each in self.manifest.generations)
            self.manifest = replace(self.manifest, generations=tuple(kept))

    def holding(self, generation: Generation, wanted: Mapping[str, Holding]) -> Generation:
        """Return a generation that holds `wanted`, less the contents that no file has, with its index to match."""
        named, held, text = self.named(), self.before.held(generation), generation.text
        wanted = comparable_in(generation, {content: each for content, each in wanted.items() if content in named})
        codes = stage_versions(generation.models)["codes"]  # an upgrade may have left it no others
        generation = replace(generation, stages={**generation.stages, "codes": codes})
        if wanted == held and (is_current(text) if text else not wanted):
            return generation
        if text and text.name and not wanted.items() <= held.items():
            self.require([ON_SERVER + text.name])
        # An attempt that lost the manifest is built upon, so a long update is not starved by a stream of short ones.
        key = repr((text, generation.holdings, self.era))
        start, has = self._built.get(key, (text, held))
        text = self.library.update_index(start, has, wanted)
        self._built[key] = text, wanted
        return replace(generation, holdings=self.library.tables.write(wanted, Holding, generation.holdings), text=text)

    def update_live(self, fresh: Mapping[str, Holding]) -> None:
        """Bring the live generation into line with the catalogue, with some new results."""
        live = self.manifest.live
        self.set_generation(self.holding(live, self.before.held(live) | dict(fresh)))

    def require(self, names: Iterable[str]) -> None:
        """Hold the change back while a sweep is deleting any of these. Afterwards the edit runs again."""
        if self._sweeps and not self._doomed.isdisjoint(names):
            raise _Doomed

    @cached_property
    def _doomed(self) -> set[str]:
        return {name for sweep in self._sweeps for name in json.loads(get_by_hash(self.library.store, sweep.doomed))}

    def _leave_traces(self, source: str, earlier: Iterable[Entry], later: Mapping[str, Entry]) -> None:
        gone = [(e.content, e.path) for e in earlier if e.content and _content(later.get(e.path)) != e.content]
        if not gone:
            return
        traces = self.library.tables.read(self.manifest.traces, Trace)
        for content, path in gone:
            places = traces[content].places if content in traces else {}
            traces[content] = Trace(content, {**places, source: sorted({*places.get(source, ()), path})})
        self.manifest = replace(self.manifest, traces=self.library.tables.write(traces, Trace, self.manifest.traces))


def publish(library: Library, edit: Callable[[Change], _Answer]) -> _Answer:
    """Apply an edit to the library in one step, and return its answer. No change means no write.

    When another writer comes between, the edit is applied again to what that writer left.
    """
    built: _Built = {}
    lost = 0
    while lost < ATTEMPTS:
        before = library.snapshot()
        change = Change(before, built)
        try:
            answer = edit(change)
            change.require(names_in(change.manifest) - names_in(before.manifest))
        except _Doomed:
            _await_sweep(before)
            continue
        except LibraryError:
            if not before.disturbed():
                raise
            time.sleep(PAUSE_SECONDS)
        else:
            if change.manifest == before.manifest:
                return answer
            after = replace(change.manifest, revision=change.revision, updated=timestamp())
            if swap_manifest(library.store, after, before.tag):
                if _server_index(after.live) != _server_index(before.manifest.live):
                    library.indices.point_alias(after.live.text)
                keep_spare(library.store, after)
                return answer
        time.sleep(random.uniform(0, LONGEST_PAUSE_SECONDS * lost / ATTEMPTS))
        lost += 1
    raise LibraryError(f"other writers keep changing {library.store.location}; the work is kept, so run this again")


def names_in(manifest: Manifest) -> set[str]:
    """Name all that a manifest keeps from being swept, but for the results."""
    servers = (ON_SERVER + name for generation in manifest.every_generation if (name := _server_index(generation)))
    return {*manifest.keys(), *servers}


def _await_sweep(seen: Snapshot) -> None:
    """Wait until one of the sweeps that a snapshot shows has ended."""
    running = set(seen.running_sweeps())
    while running and running.issubset(seen.library.snapshot().running_sweeps()):
        time.sleep(PAUSE_SECONDS)


def _server_index(generation: Generation) -> str | None:
    return generation.text.name if generation.text else None


def _content(entry: Entry | None) -> str | None:
    return entry.content if entry else None
