"""``reindex``: build a generation beside the live one, check it, and make it live in one write of the manifest.

It has the three steps of an ingest. All that it has done is recorded in the draft, so a new run resumes an old one.
"""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import islice
from typing import Any

from courselens.errors import UsageError
from courselens.jobs.checks import TOLERANCE, Check, KnownQuery, run_checks
from courselens.jobs.extraction import Extraction
from courselens.jobs.failures import Failure
from courselens.jobs.model_choice import as_name
from courselens.jobs.options import in_force
from courselens.jobs.weights import read_folder, try_model
from courselens.jobs.work import draft_of, work
from courselens.library.catalogue import Setback
from courselens.library.manifest import Generation, timestamp
from courselens.library.models import model_files
from courselens.library.publish import Change, publish
from courselens.library.recipes import recipes_for, stage_versions
from courselens.library.registry import models_named, register
from courselens.library.results import medium_in
from courselens.library.snapshot import Library, Snapshot
from courselens.progress import Watcher, expected_seconds
from courselens.settings import Location, Settings

__all__ = ["Reindex", "ReindexReport", "begin", "finish", "reindex", "work"]

CATCH_UPS = 3
"""Rounds of redoing what arrived meanwhile. What arrives later still goes live as it is, and the next run redoes it."""
CHECKPOINT = 5000
"""Results that are indexed between two records of progress: a few minutes' work at most."""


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
    queries: Sequence[KnownQuery] = (),
    tolerance: float = TOLERANCE,
    workers: int | None = None,
    progress: Watcher | None = None,
    settings: Settings | None = None,
) -> ReindexReport:
    """Redo what this program and `model` would make otherwise, index everything anew, and swap if the checks pass.

    `model` is a version's name, or a folder or an S3 prefix that is first added as one. By default it is the live one.
    """
    _check_tolerance(tolerance)
    settings = in_force(settings, library, workers)
    run, extractions = begin(model=model, settings=settings)
    work(extractions, progress=progress, settings=settings)
    return finish(run, queries=queries, tolerance=tolerance, progress=progress, settings=settings)


def begin(*, model: Location | None = None, settings: Settings | None = None) -> tuple[Reindex, list[Extraction]]:
    """Open a draft, or resume one of the same models and engine. Any other is given up. Return what is to be redone."""
    library = Library(in_force(settings))
    seen, name, offer = library.snapshot().manifest, None, None
    if model is not None and (name := as_name(model, seen)):
        try_model(model_files(library.store, library.settings.cache, models_named(seen, name)), name)
    elif model is not None:
        offer = read_folder(model, library.settings)

    def edit(change: Change) -> int:
        chosen = register(offer, None, change).name if offer else name
        manifest, draft = change.manifest, change.manifest.draft
        wanted = models_named(manifest, chosen) if chosen else manifest.live.models
        other_engine = draft and draft.text and bool(draft.text.name) != bool(library.settings.search_url)
        if not draft or other_engine or draft.stages != stage_versions(wanted):
            draft = Generation(manifest.last_number + 1, timestamp(), stage_versions(wanted), wanted)
        change.manifest = replace(manifest, draft=draft, setbacks=(), last_number=draft.number)
        return draft.number

    number = publish(library, edit)
    return Reindex(number), library.read(partial(_outstanding, number))


def finish(
    run: Reindex,
    *,
    queries: Sequence[KnownQuery] = (),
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
    for _ in range(CATCH_UPS):
        if extractions := library.read(partial(_outstanding, number)):
            work(extractions, progress=progress, settings=library.settings)
    while publish(library, partial(_carry_over, number)):
        pass
    report = library.read(partial(_assess, number, queries, tolerance))
    if all(check.passed for check in report.checks):
        return replace(report, live=True, previous=publish(library, partial(_swap, number)))
    return report


def _check_tolerance(tolerance: float) -> None:
    if not 0 <= tolerance <= 1:
        raise UsageError(f"the tolerance is a share from 0 to 1, not {tolerance}")


def _setbacks(snapshot: Snapshot) -> dict[str, Setback]:
    return snapshot.library.tables.read(snapshot.manifest.setbacks, Setback)


def _outstanding(number: int, snapshot: Snapshot) -> list[Extraction]:
    """Choose a file for each content that the draft has yet to redo. What is withheld is not read."""
    draft = draft_of(snapshot.manifest, number)
    recipes, settled = recipes_for(draft.models), snapshot.held(draft).keys() | _setbacks(snapshot).keys()
    due = {c for c, held in snapshot.holdings.items() if c not in settled and held.recipe != recipes[medium_in(c)]}
    files = [(source, entry) for source, entry in snapshot.entries() if entry.content in due and not entry.withheld]
    files.sort(key=lambda file: not (file[1].awaited or file[1].leaving))  # the last is likeliest to be as it was
    chosen = {
        e.content: Extraction(source, e.path, e.size, e.token, e.modified, e.course, number) for source, e in files
    }
    return sorted(chosen.values(), key=lambda extraction: -expected_seconds(extraction.file))


def _carry_over(number: int, change: Change) -> bool:
    """Index some of the live results that need no redoing. Tell whether there may be more."""
    draft = draft_of(change.manifest, number)
    recipes, held, named = recipes_for(draft.models), change.before.held(draft), change.named()
    sound = (h for c, h in change.before.holdings.items() if c in named and h.recipe == recipes[medium_in(c)])
    batch = {holding.content: holding for holding in islice((h for h in sound if h.content not in held), CHECKPOINT)}
    change.set_generation(change.holding(draft, held | batch))
    return len(batch) == CHECKPOINT


def _assess(number: int, queries: Sequence[KnownQuery], tolerance: float, snapshot: Snapshot) -> ReindexReport:
    draft, live = draft_of(snapshot.manifest, number), snapshot.holdings
    held = snapshot.held(draft)
    setbacks = {content: each for content, each in _setbacks(snapshot).items() if content in live}
    failed = (
        Failure(entry.path, setback.error, setback.since)
        for _, entry in snapshot.entries()
        if (setback := setbacks.get(entry.content or "")) and not entry.withheld
    )
    redone = sum(1 for content, holding in live.items() if held.get(content, holding) != holding)
    checks = tuple(run_checks(snapshot, draft, len(setbacks), queries, tolerance))
    previous = snapshot.manifest.live.number
    return ReindexReport(
        number, False, previous, draft.stages, redone, len(live) - redone, checks, tuple(sorted(failed))
    )


def _swap(number: int, change: Change) -> int:
    """Make the draft live, with the live result of whatever it lacks. Return the generation that it replaces."""
    draft, (old, *older) = draft_of(change.manifest, number), change.manifest.generations
    held, recipes, setbacks = change.before.held(draft), recipes_for(draft.models), _setbacks(change.before)
    for source, catalogue in change.catalogues.items():
        changed = []
        for entry in catalogue.entries.values():
            if entry.content in held and entry.error:
                changed.append(entry.without_failure())
            elif setback := setbacks.get(entry.content or ""):
                recipe = recipes[medium_in(setback.content)] if setback.lasting else None
                changed.append(replace(entry, error=setback.error, failed_recipe=recipe, failed_since=setback.since))
        change.set_entries(source, changed)
    new = replace(change.holding(draft, {**change.before.holdings, **held}), replaced=old.number)
    generations = (new, replace(old, retired=timestamp()), *older)
    change.manifest = replace(change.manifest, generations=generations, draft=None, setbacks=())
    return old.number
