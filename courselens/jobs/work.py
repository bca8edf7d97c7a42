"""The middle step of an ingest and of a reindex: extract in workers, and publish as files finish.

Any number of these may run at once, on machines that share only the library, and each may be run again.
"""

import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial

from courselens.errors import CourselensError, LibraryError
from courselens.jobs.extract import Extract
from courselens.jobs.extraction import Extraction, is_due
from courselens.jobs.failures import Failure
from courselens.jobs.options import in_force
from courselens.jobs.outcomes import Outcome, record_draft, record_live, still_stored
from courselens.library.catalogue import Holding
from courselens.library.manifest import Generation, Manifest
from courselens.library.publish import Change, publish
from courselens.library.recipes import recipes_for, same_models, stage_versions, steps_of as stages_of
from courselens.library.scrubbing import scrub
from courselens.library.snapshot import Library, Snapshot
from courselens.progress import Progress, Watcher
from courselens.settings import Settings
from courselens.workers.link import Failed
from courselens.workers.pool import run_tasks
from pipeline_lib.formats import medium_of

PUBLISH_SECONDS = 20.0
"""Finished files become searchable about this often. Each publication leaves a segment for the index to merge."""
ROUNDS = 3
"""A result that is pruned between its making and its publication is made again, up to this often."""


@dataclass(frozen=True, slots=True)
class Worked:
    """What one call of `work` did."""

    done: int
    """Files that it read, or that needed no reading any more."""
    failed: tuple[Failure, ...]
    left: int
    """Files that the deadline kept from starting. They wait in the library for the next run."""


def work(
    extractions: Iterable[Extraction],
    *,
    deadline: float | None = None,
    progress: Watcher | None = None,
    settings: Settings | None = None,
) -> Worked:
    """Read files in the given order. None starts after `deadline`, which is in seconds since 1970.

    A bad file is recorded and listed. An outage of the library, the source or the search server raises.
    """
    library = Library(in_force(settings))
    erasures = library.snapshot().manifest.erasures
    by_generation: dict[int | None, list[Extraction]] = {}
    for extraction in extractions:
        by_generation.setdefault(extraction.generation, []).append(extraction)
    failed: list[Failure] = []
    left = 0
    for number, wanted in by_generation.items():
        for _ in range(ROUNDS):
            if not wanted or not (tasks := library.read(partial(_tasks, wanted, number))):
                break
            ended, pruned = _run(library, tasks, number, deadline, progress)
            failed += [Failure(task.file.path, outcome.error) for task, outcome in ended if isinstance(outcome, Failed)]
            left += len(tasks) - len(ended)
            again = {(task.origin, task.file.path) for task in pruned}
            wanted = [each for each in wanted if (each.origin, each.path) in again]
        else:
            left += len(wanted)
    # These workers may have stored something of a file after an erase had deleted it.
    if later := [erasure for erasure in library.snapshot().manifest.erasures if erasure not in erasures]:
        scrub(library, later)
    return Worked(sum(map(len, by_generation.values())) - len(failed) - left, tuple(sorted(failed)), left)


def draft_of(manifest: Manifest, number: int) -> Generation:
    """Return the generation that a reindex is building. Raises `LibraryError` if this program cannot go on with it."""
    if manifest.draft is None or manifest.draft.number != number:
        raise LibraryError(f"generation {number} is no longer being built: it is finished, or was given up")
    if manifest.draft.stages != stage_versions(manifest.draft.models):
        raise LibraryError(f"generation {number} was begun by another version of Courselens: run the reindex again")
    return manifest.draft


def _tasks(extractions: Sequence[Extraction], number: int | None, snapshot: Snapshot) -> list[Extract]:
    """Leave out what has been done, changed, removed or withheld since it was planned."""
    library = snapshot.library
    generation = snapshot.manifest.live if number is None else draft_of(snapshot.manifest, number)
    recipes, held = recipes_for(generation.models), snapshot.held(generation)
    older = _older_recipes(recipes, held) if number is None else {}
    tasks = []
    for each in extractions:
        catalogue, medium = snapshot.catalogues.get(each.origin), medium_of(each.path)
        if not catalogue or not medium or not (entry := catalogue.entries.get(each.path)):
            continue
        recipe, content = recipes[medium], entry.content if entry.token == each.token else None
        if number is None:
            due = (entry.awaited or entry.token) == each.token and is_due(entry, held.get(content or ""), recipe)
        else:
            due = content is not None and content not in held and not entry.withheld
        if due:
            task = partial(Extract, library.settings, library.store, each.origin, each.file, medium, recipe)
            tasks.append(task(generation.models, content, () if content else older[medium]))
    return tasks


def _older_recipes(recipes: Mapping[str, str], held: Mapping[str, Holding]) -> dict[str, tuple[str, ...]]:
    used = sorted({holding.recipe for holding in held.values()})
    return {
        medium: tuple(r for r in used if r != recipe and same_models(r, recipe) and stages_of(r) == stages_of(recipe))
        for medium, recipe in recipes.items()
    }


def _run(
    library: Library, tasks: list[Extract], number: int | None, deadline: float | None, progress: Watcher | None
) -> tuple[list[Outcome], list[Extract]]:
    """Return the outcome of each task that was started, and the tasks whose results were gone when they were due."""
    ended: list[Outcome] = []
    pruned: list[Extract] = []
    published, last = 0, time.monotonic()

    def flush() -> None:
        nonlocal published, last
        batch, published = ended[published:], len(ended)
        if batch:
            pruned.extend(publish(library, partial(_record, batch, number)))
        last = time.monotonic()

    def watch(state: Progress) -> None:
        if time.monotonic() - last >= PUBLISH_SECONDS:
            flush()
        if progress:
            progress(state)

    try:
        with closing(run_tasks(tasks, library.settings, watch, deadline)) as running:
            for index, outcome in running:
                ended.append((tasks[index], outcome))
    except CourselensError:
        flush()  # the outage of a source does not keep what was finished from being found
        raise
    flush()
    return ended, pruned


def _record(batch: list[Outcome], number: int | None, change: Change) -> list[Extract]:
    gone = {each for each in {o for _, o in batch if isinstance(o, Holding)} if not still_stored(change, each)}
    kept = [(task, outcome) for task, outcome in batch if outcome not in gone]
    if number is None:
        record_live(change, kept)
    else:
        record_draft(change, draft_of(change.manifest, number), kept)
    return [task for task, outcome in batch if outcome in gone]
