"""``reindex``: build a generation beside the live one, check it, and make it live in one write of the manifest.

It has the three steps of an ingest. All that it has done is recorded in the draft, so a new run resumes an old one.
"""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any

from courselens.errors import UsageError
from courselens.jobs import drafting
from courselens.jobs.checks import TOLERANCE, Check, run_checks
from courselens.jobs.extraction import Extraction
from courselens.jobs.failures import Failure
from courselens.jobs.hub_models import tried
from courselens.jobs.joining import join
from courselens.jobs.judged import JudgedQuery
from courselens.jobs.model_choice import as_name
from courselens.jobs.needs import NO_EMBEDDER
from courselens.jobs.options import in_force
from courselens.jobs.planning import draft_of
from courselens.jobs.weights import read_folder, try_model
from courselens.jobs.work import work
from courselens.library.manifest import Generation, timestamp
from courselens.library.models import model_files
from courselens.library.publish import Change, publish
from courselens.library.recipes import stage_versions
from courselens.library.registry import models_named, register
from courselens.library.snapshot import Library, Snapshot
from courselens.progress import Watcher
from courselens.settings import Location, Settings

__all__ = ["Reindex", "ReindexReport", "begin", "finish", "reindex", "work"]

CATCH_UPS = 3
"""Rounds of redoing what arrived meanwhile. What arrives later still goes live as it is, and the next run redoes it."""


@dataclass(frozen=True, slots=True)
class Reindex:
    """What `finish` needs to know of `begin`."""

    generation: int

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> "Reindex":
        return cls(**fields)


@dataclass(frozen=True, slots=True)
class ReindexReport:
    """What a reindex built, in distinct files, and whether it went live."""

    generation: int
    live: bool
    previous: int
    """The generation that was live before, and still is if a check failed."""
    stages: dict[str, str]
    redone: int
    kept: int
    checks: tuple[Check, ...]
    failed: tuple[Failure, ...]
    """These keep their old results."""


def reindex(
    *,
    library: Location | None = None,
    model: Location | None = None,
    embedder: str | None = None,
    speech_model: str | None = None,
    queries: Sequence[JudgedQuery] = (),
    tolerance: float = TOLERANCE,
    workers: int | None = None,
    progress: Watcher | None = None,
    settings: Settings | None = None,
) -> ReindexReport:
    """Redo what this program and `model` would make otherwise, index everything anew, and swap if the checks pass.

    `model` is a version's name, or a folder or an S3 prefix that is first added as one. By default it is the live one.
    `embedder` and `speech_model` are names on the hub, or folders. The embedder may also be ``none``.
    """
    _check_tolerance(tolerance)
    settings = in_force(settings, library, workers)
    run, extractions = begin(model=model, embedder=embedder, speech_model=speech_model, settings=settings)
    work(extractions, progress=progress, settings=settings)
    return finish(run, queries=queries, tolerance=tolerance, progress=progress, settings=settings)


def begin(
    *,
    model: Location | None = None,
    embedder: str | None = None,
    speech_model: str | None = None,
    settings: Settings | None = None,
) -> tuple[Reindex, list[Extraction]]:
    """Open a draft, or resume one of the same models and engine. Any other is given up. Return what is to be redone."""
    library = Library(in_force(settings))
    seen, name, offer = library.snapshot().manifest, None, None
    if model is not None and (name := as_name(model, seen)):
        try_model(model_files(library.store, library.settings.cache, models_named(seen, name)), name)
    elif model is not None:
        offer = read_folder(model, library.settings)
    embedder, speech_model = (
        tried("vectors", embedder, library.settings),
        tried("speech", speech_model, library.settings),
    )

    def edit(change: Change) -> int:
        chosen = register(offer, None, change).name if offer else name
        manifest, draft, live = change.manifest, change.manifest.draft, change.manifest.live
        models = models_named(manifest, chosen) if chosen else live.models
        words_only = live.words_only if embedder is None else embedder == NO_EMBEDDER
        new = Generation(manifest.last_number + 1, timestamp(), stage_versions(models), models, joins=live.joins)
        new = replace(new, speech_model=speech_model, embedder=embedder, words_only=words_only).inheriting(live)
        other_engine = draft and draft.text and bool(draft.text.name) != bool(library.settings.search_url)
        if not draft or other_engine or _makings(draft) != _makings(new):
            draft = drafting.seeded(new, change)
        change.manifest = replace(manifest, draft=replace(draft, wanting={}), setbacks=(), last_number=draft.number)
        return draft.number

    number = publish(library, edit)
    return Reindex(number), library.read(partial(drafting.outstanding, number))


def finish(
    run: Reindex,
    *,
    queries: Sequence[JudgedQuery] = (),
    tolerance: float = TOLERANCE,
    progress: Watcher | None = None,
    settings: Settings | None = None,
) -> ReindexReport:
    """Catch up with what has arrived, check the draft, and make it live. A draft that fails stays, to be resumed."""
    _check_tolerance(tolerance)
    library, number = Library(in_force(settings)), run.generation
    if (live := library.snapshot().manifest.live).number == number:  # a retry, after the swap
        library.indices.point_alias(live.text)
        return ReindexReport(number, True, live.replaced or number, live.stages, 0, 0, (), ())
    publish(library, drafting.try_again)
    for _ in range(CATCH_UPS):
        if extractions := library.read(partial(drafting.outstanding, number)):
            work(extractions, progress=progress, settings=library.settings)
    while publish(library, partial(drafting.carry_over, number)):
        pass
    join(library, number)
    report = library.read(partial(_assess, number, queries, tolerance))
    if all(check.passed for check in report.checks):
        return replace(report, live=True, previous=publish(library, partial(drafting.swap, number)))
    return report


def _check_tolerance(tolerance: float) -> None:
    if not 0 <= tolerance <= 1:
        raise UsageError(f"the tolerance is a share from 0 to 1, not {tolerance}")


def _makings(generation: Generation) -> tuple[object, ...]:
    return generation.stages, generation.speech_model, generation.embedder, generation.words_only


def _assess(number: int, queries: Sequence[JudgedQuery], tolerance: float, snapshot: Snapshot) -> ReindexReport:
    draft, live = draft_of(snapshot.manifest, number), snapshot.holdings
    held = snapshot.held(draft)
    setbacks = {content: each for content, each in drafting.setbacks_in(snapshot).items() if content in live}
    failed = (
        Failure(entry.path, setback.error, setback.since)
        for _, entry in snapshot.entries()
        if (setback := setbacks.get(entry.content or "")) and not entry.withheld
    )
    redone = sum(1 for content, holding in live.items() if held.get(content, holding) != holding)
    checks = (*run_checks(snapshot, draft, len(setbacks), queries, tolerance), *drafting.model_checks(number, snapshot))
    previous = snapshot.manifest.live.number
    return ReindexReport(
        number, False, previous, draft.stages, redone, len(live) - redone, checks, tuple(sorted(failed))
    )
