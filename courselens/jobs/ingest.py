"""``ingest``: bring a library into line with a source, in three steps that may run on different machines.

`begin` lists the source and publishes removals, `work` reads files and publishes them, and `finish` joins and reports.
"""

from dataclasses import replace
from functools import partial

from courselens.errors import LibraryError
from courselens.jobs.discover import discover, settle
from courselens.jobs.extraction import Extraction
from courselens.jobs.ingest_report import IngestReport, Run, report_of
from courselens.jobs.joining import join
from courselens.jobs.needs import Needs
from courselens.jobs.options import in_force
from courselens.jobs.work import work
from courselens.library.catalogue import Catalogue, Entry
from courselens.library.manifest import SourceTables, read_manifest, timestamp
from courselens.library.publish import Change, publish
from courselens.library.recipes import RECORDINGS
from courselens.library.results import medium_in
from courselens.library.snapshot import Library, Snapshot
from courselens.progress import Watcher, expected_seconds
from courselens.settings import Location, Settings
from courselens.sources.opening import open_source
from courselens.sources.source import Listing, Source
from courselens.workers.pool import Crew, kept_crew
from pipeline_lib.formats import medium_of

__all__ = ["IngestReport", "Run", "begin", "finish", "ingest", "work"]

LISTINGS = 10
"""A source is listed again if another run's listing changed the library meanwhile, up to this often."""


def ingest(
    source: Location,
    *,
    library: Location | None = None,
    workers: int | None = None,
    speech: bool | None = None,
    allow_removal: bool = False,
    retry_failed: bool = False,
    progress: Watcher | None = None,
    settings: Settings | None = None,
) -> IngestReport:
    """Make the files of a folder or of an S3 prefix, or one file, searchable. The library is created if there is none.

    A file that cannot be read is listed in the report. Raises `CourselensError` if the run as a whole cannot go on.
    With `speech` off nothing is transcribed, which a later run makes up for.
    """
    settings = in_force(settings, library, workers, speech)
    run, extractions = begin(source, allow_removal=allow_removal, retry_failed=retry_failed, settings=settings)
    with kept_crew() as crew:
        work(extractions, progress=progress, crew=crew, settings=settings)
        return finish(run, progress=progress, crew=crew, settings=settings)


def begin(
    source: Location, *, allow_removal: bool = False, retry_failed: bool = False, settings: Settings | None = None
) -> tuple[Run, list[Extraction]]:
    """List a source, and publish its removals and course changes at once. Return what is to be read.

    The longest file comes first, so that no worker is left alone with a long one at the end.
    """
    library, began = Library(in_force(settings)), timestamp()
    origin = open_source(source, library.settings)
    for _ in range(LISTINGS):
        found = read_manifest(library.store)
        known = found[0].sources.get(origin.name) if found else None
        listing = origin.list()
        if not found:
            library.ensure()
        edit = partial(_apply, origin, listing, known.listings if known else 0, began, allow_removal, retry_failed)
        if run := publish(library, edit):
            listed = {file.path: file for file in listing.files}
            due = [(listed.get(entry.path), entry) for entry in library.read(partial(_due, run.origin))]
            extractions = [
                Extraction(run.origin, file.path, file.size, file.token, file.modified, entry.course)
                for file, entry in due
                if file
            ]
            return run, sorted(extractions, key=lambda extraction: -expected_seconds(extraction.file))
    raise LibraryError(f"other ingests of {origin.name} keep changing {library.store.location}; run this again")


def finish(
    run: Run,
    *,
    deadline: float | None = None,
    progress: Watcher | None = None,
    crew: Crew | None = None,
    settings: Settings | None = None,
) -> IngestReport:
    """Remove the old names of renamed files, join, and report. It may follow work that failed or was cut short.

    Until `deadline` it also gives recordings what has become due through the files that came after them.
    """
    library = Library(in_force(settings))

    def edit(change: Change) -> list[str | None]:
        before = change.catalogues[run.origin]
        after = settle(before, change.manifest.sources[run.origin].base)
        if after != before:
            change.set_catalogue(run.origin, after)
            change.update_live({})
        return [entry.content for path, entry in before.entries.items() if path not in after.entries]

    departed = publish(library, edit)
    join(library, crew=crew)
    if (manifest := library.snapshot().manifest).revision != run.revision:
        late = [
            Extraction(run.origin, entry.path, entry.size, entry.token, entry.modified, entry.course)
            for entry in library.read(partial(_due, run.origin))
            if medium_in(entry.content or "") in RECORDINGS and not (entry.error or entry.awaited)
        ]
        wanting = manifest.live.wanting
        work(late, deadline=deadline, progress=progress, without=wanting, crew=crew, settings=library.settings)
    return library.read(partial(report_of, run, departed))


def _due(source: str, snapshot: Snapshot) -> list[Entry]:
    needs, entries = Needs(snapshot), snapshot.catalogues[source].entries.values()
    return [
        entry for entry in entries if needs.lacks(entry, medium_in(entry.content or "") or str(medium_of(entry.path)))
    ]


def _apply(
    source: Source, listing: Listing, listings: int, began: str, allow_removal: bool, retry_failed: bool, change: Change
) -> Run | None:
    """Record a listing, unless another has been recorded since this one began: that one may be the later."""
    name = source.name
    tables, known = change.manifest.sources.get(name, SourceTables(source.base)), change.catalogues.get(name)
    if tables.listings != listings:
        return None
    plan = discover(source, listing, known or Catalogue(), allow_removal=allow_removal, retry_failed=retry_failed)
    unseen = {path: (why, tables.unseen.get(path, (why, began))[1]) for path, why in plan.unseen.items()}
    _set_tables(change, name, replace(tables, unseen=unseen))
    change.set_catalogue(name, plan.catalogue)
    if change.manifest.sources[name] != tables:
        _set_tables(change, name, replace(change.manifest.sources[name], listings=listings + 1))
    change.update_live({})
    return Run(name, began, change.before.manifest.revision, plan.removed, plan.passed_over)


def _set_tables(change: Change, source: str, tables: SourceTables) -> None:
    change.manifest = replace(change.manifest, sources={**change.manifest.sources, source: tables})
