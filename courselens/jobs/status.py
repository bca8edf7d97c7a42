"""``status``: what a library holds and what is wrong with it, from the catalogue alone."""

from dataclasses import dataclass

from courselens.jobs.deferrals import Deferral, deferrals
from courselens.jobs.failures import Failure, failures
from courselens.jobs.needs import Needs
from courselens.jobs.options import in_force
from courselens.library.catalogue import Holding
from courselens.library.manifest import FORMAT, Generation
from courselens.library.results import medium_in
from courselens.library.snapshot import Library, Snapshot
from courselens.settings import Location, Settings


@dataclass(frozen=True, slots=True)
class GenerationStatus:
    """One generation, which is `live`, `kept` for a rollback, or being built as a `draft`."""

    number: int
    state: str
    created: str
    retired: str | None
    stages: dict[str, str]
    engine: str | None
    contents: int
    """Distinct files in its indices."""
    speech_model: str | None
    embedder: str | None
    """These two are None until a result has them."""


@dataclass(frozen=True, slots=True)
class ErasureStatus:
    """One path that has been erased. Unless it is `finished`, `erase` must be run again to delete its bytes."""

    origin: str
    source: str
    when: str
    finished: bool


@dataclass(frozen=True, slots=True)
class CourseStatus:
    """What can be found of one course in one term."""

    name: str
    term: str | None
    files: int
    pages: int
    regions: int
    cues: int


@dataclass(frozen=True, slots=True)
class Status:
    """A library at one moment. The counts are of what can be found, and count every copy of a file."""

    library: str
    format: int
    generation: int
    updated: str
    stages: dict[str, str]
    sources: tuple[str, ...]
    courses: tuple[CourseStatus, ...]
    files: int
    pages: int
    regions: int
    cues: int
    waiting: int
    """Files that an ingest has listed and not yet published."""
    withheld: int
    failed: tuple[Failure, ...]
    generations: tuple[GenerationStatus, ...]
    outdated: int
    """Files whose results are not what this program and the live models would make. A reindex is then due."""
    erasures: tuple[ErasureStatus, ...]
    deferred: tuple[Deferral, ...]
    """What files that can be found still lack. The next ingest adds it, if it can."""


def status(*, library: Location | None = None, settings: Settings | None = None) -> Status:
    """Describe a library. Raises `CourselensError` if there is none."""
    return Library(in_force(settings, library)).read(_status)


def _status(snapshot: Snapshot) -> Status:
    manifest, afresh = snapshot.manifest, Needs(snapshot, snapshot.manifest.live)
    entries = [entry for _, entry in snapshot.entries()]
    by_course: dict[tuple[str, str], list[Holding]] = {}
    outdated = 0
    for entry in entries:
        if not entry.withheld and (holding := snapshot.holdings.get(entry.content or "")):
            by_course.setdefault((entry.course, entry.term or ""), []).append(holding)
            lacks = afresh.order(medium_in(holding.content), holding.content).lacks(holding)
            outdated += not entry.error and any(getattr(holding, stage, True) for stage in lacks)  # not just lacking
    courses = tuple(
        CourseStatus(
            name,
            term or None,
            files=len(held),
            pages=sum(holding.pages for holding in held),
            regions=sum(holding.regions for holding in held),
            cues=sum(holding.cues for holding in held),
        )
        for (name, term), held in sorted(by_course.items())
    )
    return Status(
        library=snapshot.library.store.location,
        format=FORMAT,
        generation=manifest.live.number,
        updated=manifest.updated,
        stages=manifest.live.stages,
        sources=tuple(sorted(snapshot.catalogues)),
        courses=courses,
        files=sum(course.files for course in courses),
        pages=sum(course.pages for course in courses),
        regions=sum(course.regions for course in courses),
        cues=sum(course.cues for course in courses),
        waiting=sum(1 for entry in entries if entry.waiting),
        withheld=sum(1 for entry in entries if entry.withheld),
        failed=tuple(sorted(failure for source in manifest.sources for failure in failures(snapshot, source))),
        generations=tuple(_generation(snapshot, generation) for generation in manifest.every_generation),
        outdated=outdated,
        erasures=tuple(ErasureStatus(each.source, each.path, each.when, each.finished) for each in manifest.erasures),
        deferred=tuple(deferrals(snapshot)),
    )


def _generation(snapshot: Snapshot, generation: Generation) -> GenerationStatus:
    manifest = snapshot.manifest
    return GenerationStatus(
        number=generation.number,
        state="live" if generation is manifest.live else "draft" if generation is manifest.draft else "kept",
        created=generation.created,
        retired=generation.retired,
        stages=generation.stages,
        engine=generation.text.engine if generation.text else None,
        contents=len(snapshot.held(generation)),
        speech_model=generation.speech_model,
        embedder=generation.embedder,
    )
