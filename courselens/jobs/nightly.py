"""A night's ingest as steps for a scheduler: plan, work on each batch, and publish. Each is safe to run again.

Only short keys pass between the steps. What the time budget does not reach stays waiting in the catalogue, where the
next night's plan finds it.
"""

import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

from courselens.errors import CourselensError, RemovalError, UsageError
from courselens.jobs import ingest
from courselens.jobs import nightly_journal as journal
from courselens.jobs.extraction import Extraction
from courselens.jobs.nightly_batches import Waiting, by_urgency, into_batches
from courselens.jobs.work import Worked, work
from courselens.library.manifest import timestamp
from courselens.library.store import Store
from courselens.library.stores import open_store
from courselens.progress import Watcher, expected_seconds
from courselens.settings import Settings

BUDGET_HOURS = 6.0
"""From one in the morning until students are up."""
HOUR_SECONDS = 3600


@dataclass(frozen=True, slots=True)
class Night:
    """A night that has been planned."""

    key: str
    batches: tuple[str, ...]
    files: int
    faults: tuple[str, ...]
    """Why a source was left out."""


def plan_night(
    sources: Sequence[str],
    *,
    slots: int,
    limit: int,
    budget_hours: float = BUDGET_HOURS,
    allow_removal: bool = False,
    retry_failed: bool = False,
    last_try: bool = True,
    settings: Settings,
) -> Night:
    """List the sources, publish their removals, and store at most `limit` batches of what is to be read.

    A source that fails is left out, so that it does not hold back the others. Before the `last_try`, it raises instead
    if waiting might help.
    """
    if not budget_hours > 0:
        raise UsageError(f"a night's budget must be more than 0 hours, not {budget_hours}")
    began, deadline = timestamp(), time.time() + budget_hours * HOUR_SECONDS
    runs, extractions, errors = [], [], []
    for source in dict.fromkeys(sources):
        try:
            run, due = ingest.begin(source, allow_removal=allow_removal, retry_failed=retry_failed, settings=settings)
        except CourselensError as error:
            errors.append(error)
        else:
            runs.append(run.to_json())
            extractions += due
    passing = [error for error in errors if not isinstance(error, RemovalError | UsageError)]
    if passing and not last_try:
        raise passing[0]
    if errors and not runs:
        raise errors[0]
    store, key = open_store(settings.library, settings), f"{journal.PLANS}{journal.new_name()}"
    batches = _store_batches(store, key, extractions, slots, limit, _terms(deadline, settings))
    faults = tuple(map(str, errors))
    plan = {"began": began, "runs": runs, "batches": len(batches), "faults": faults}
    journal.write(store, f"{key}/plan", plan | _terms(deadline, settings))
    return Night(key, batches, len(extractions), faults)


def plan_batches(extractions: Sequence[Extraction], *, slots: int, limit: int, settings: Settings) -> tuple[str, ...]:
    """Store batches that have no deadline, as a reindex needs them, and return their keys."""
    store, key = open_store(settings.library, settings), f"{journal.PLANS}{journal.new_name()}"
    return _store_batches(store, key, extractions, slots, limit, _terms(None, settings))


def work_batch(key: str, *, progress: Watcher | None = None, settings: Settings) -> Worked:
    """Read a batch's files until its deadline, publishing them as they finish. What is done already is passed over.

    The failures that it returns are those of the first attempt. The night's report has those that remain.
    """
    batch = journal.read(open_store(settings.library, settings), key)
    extractions, deadline = [Extraction.from_json(fields) for fields in batch["files"]], batch["deadline"]
    if deadline is not None and time.time() >= deadline:
        return Worked(0, (), len(extractions))
    settings = replace(settings, speech=batch["speech"])
    worked = work(extractions, deadline=deadline, progress=progress, settings=settings)
    # A reader that was killed, say for want of memory, gets a second chance. An ingest gives a damaged file none.
    if failed := {failure.source for failure in worked.failed}:
        work([each for each in extractions if each.path in failed], deadline=deadline, settings=settings)
    return worked


def publish_night(key: str, *, settings: Settings) -> None:
    """Finish each source's ingest, also after batches that failed, and store what it counted for the report."""
    store = open_store(settings.library, settings)
    plan = journal.read(store, f"{key}/plan")
    runs, settings = map(ingest.Run.from_json, plan["runs"]), replace(settings, speech=plan["speech"])
    counts = {run.origin: asdict(ingest.finish(run, deadline=plan["deadline"], settings=settings)) for run in runs}
    journal.write(store, f"{key}/counts/{journal.new_name()}", counts)


def _terms(deadline: float | None, settings: Settings) -> dict[str, object]:
    """Return what the planner decides for all later steps, whatever the settings of their machines."""
    return {"deadline": deadline, "speech": settings.speech}


def _store_batches(
    store: Store, key: str, extractions: Sequence[Extraction], slots: int, limit: int, terms: dict[str, object]
) -> tuple[str, ...]:
    now = time.time()
    waiting = [
        Waiting(each.path, each.course, now - each.modified, expected_seconds(each.file)) for each in extractions
    ]
    order = by_urgency(waiting)
    batches = into_batches([waiting[position].seconds for position in order], slots=slots, limit=limit)
    files = ([extractions[order[position]].to_json() for position in batch] for batch in batches)
    return tuple(
        journal.write(store, f"{key}/batch-{number}", terms | {"files": batch}) for number, batch in enumerate(files)
    )
