"""Recording what workers made. The library may have moved on meanwhile, and what was recorded later always stands."""

import time
from collections.abc import Mapping
from dataclasses import replace

from courselens.jobs.extract import Extract
from courselens.jobs.orders import Made
from courselens.jobs.planning import draft_of
from courselens.library.catalogue import Entry, Holding, Setback
from courselens.library.erasures import ERASED, lies_below
from courselens.library.manifest import Generation, timestamp
from courselens.library.publish import Change
from courselens.library.recipes import core_of, recipes_for, same_models
from courselens.library.results import folders_of, is_stored
from courselens.sources.source import FileChangedError
from courselens.workers.link import Failed

Outcome = tuple[Extract, Made | Failed]


def record(batch: list[Outcome], number: int | None, change: Change) -> list[Extract]:
    """Record outcomes in the live generation, or in the draft that has a number. Return the tasks to run again."""
    holdings = {outcome.holding for _, outcome in batch if isinstance(outcome, Made)}
    gone = {holding for holding in holdings if not _still_stored(change, holding)}
    lost = [isinstance(outcome, Made) and outcome.holding in gone for _, outcome in batch]
    kept = [outcome for outcome, is_lost in zip(batch, lost, strict=True) if not is_lost]
    if number is None:
        _record_live(change, kept)
    else:
        _record_draft(change, draft_of(change.manifest, number), kept)
    return [task for (task, _), is_lost in zip(batch, lost, strict=True) if is_lost]


def _still_stored(change: Change, holding: Holding) -> bool:
    """Tell whether a result can be named. It may be an old one that a prune has taken since the worker found it."""
    change.require(folders_of(holding))
    return is_stored(change.library.store, holding)


def _record_live(change: Change, outcomes: list[Outcome]) -> None:
    change.set_generation(_informed(change.manifest.live, outcomes))
    recipes = recipes_for(change.manifest.live.models)
    holdings = dict(change.before.holdings)
    entries: dict[str, list[Entry]] = {}
    for task, outcome in outcomes:
        entry = change.catalogues[task.origin].entries.get(task.file.path)
        if entry is None or (entry.awaited or entry.token) != task.file.token:
            continue
        if isinstance(outcome, Failed):
            entry = _failed(entry, task, outcome, holdings, recipes[task.medium])
        elif not _barred(change, task, entry, outcome.holding.content):
            entry = _succeeded(change, entry, task, outcome.holding, holdings, recipes[task.medium])
        entries.setdefault(task.origin, []).append(entry)
    for origin, changed in entries.items():
        change.set_entries(origin, changed)
    change.update_live(holdings)


def _record_draft(change: Change, draft: Generation, outcomes: list[Outcome]) -> None:
    tables = change.library.tables
    holdings, setbacks = change.before.held(draft), tables.read(change.manifest.setbacks, Setback)
    for task, outcome in outcomes:
        if isinstance(outcome, Made) and outcome.holding.content == task.content:
            holdings[task.content] = outcome.holding
            setbacks.pop(task.content, None)
        elif task.content and holdings.get(task.content) == task.held:  # otherwise another attempt has succeeded
            cause = outcome if isinstance(outcome, Failed) else Failed(str(FileChangedError()), lasting=False)
            setbacks[task.content] = Setback(task.content, cause.error, cause.lasting, timestamp())
    change.manifest = replace(change.manifest, setbacks=tables.write(setbacks, Setback, change.manifest.setbacks))
    change.set_generation(change.holding(_informed(draft, outcomes), holdings))


def _informed(generation: Generation, outcomes: list[Outcome]) -> Generation:
    """Pin the models that have run for the first time, and note which could not be had."""
    made = [outcome for _, outcome in outcomes if isinstance(outcome, Made)]
    pins = {stage: name for each in made for stage, name in each.pins.items()}
    causes = dict.fromkeys(pins) | {stage: cause for each in made for stage, cause in each.wanting.items()}
    ran = replace(generation, speech_model=pins.get("speech"), embedder=pins.get("vectors"))
    return generation.inheriting(ran).noting(causes)


def _as_read(entry: Entry, task: Extract) -> Entry:
    return replace(entry, size=task.file.size, token=task.file.token, modified=task.file.modified, awaited=None)


def _succeeded(
    change: Change, entry: Entry, task: Extract, outcome: Holding, holdings: dict[str, Holding], recipe: str
) -> Entry:
    earlier, current = change.before.holdings.get(entry.content or ""), holdings.get(outcome.content)
    # After a swap or a rollback, a result of other models is better than none, and the next run redoes it.
    builds_on = current == task.held and same_models(outcome.recipe, recipe)
    if current is None or builds_on or core_of(outcome.recipe) == recipe != core_of(current.recipe):
        holdings[outcome.content] = current = outcome
    if entry.content != outcome.content:
        entry = replace(entry.without_failure(), content=outcome.content, published=time.time())
    since = (entry.failed_since or timestamp()) if current.fault else None
    entry = replace(_as_read(entry, task).without_failure(), failed_since=since)
    if earlier is None:
        return replace(entry, added_in=change.revision)
    return entry if earlier == current else replace(entry, updated_in=change.revision)


def _failed(entry: Entry, task: Extract, outcome: Failed, holdings: Mapping[str, Holding], recipe: str) -> Entry:
    if entry.awaited and entry.content and outcome.blameless:  # its earlier version stands until it can be read
        return replace(entry, error=outcome.error, failed_recipe=None, failed_since=entry.failed_since or timestamp())
    if entry.awaited:  # a changed file loses its hits; an unchanged one that fails under a new recipe keeps them
        entry = replace(_as_read(entry, task).without_failure(), content=None)
    held = holdings.get(entry.content or "")
    if held and held != task.held and not entry.error and same_models(held.recipe, recipe):
        return entry  # another attempt has succeeded
    return replace(
        entry,
        error=outcome.error,
        failed_recipe=task.order.core if outcome.lasting else None,
        failed_since=entry.failed_since or timestamp(),
    )


def _barred(change: Change, task: Extract, entry: Entry, content: str) -> bool:
    """Tell whether a file proves to be an erased one. If so, its new name is erased too, and is not read again."""
    erasures = list(change.manifest.erasures)
    for number, erasure in enumerate(erasures):
        if entry.withheld == ERASED and lies_below(entry.path, erasure.paths(task.origin)):
            files = (each for catalogue in change.catalogues.values() for each in catalogue.entries.values())
            erasure = erasure.including([content], files)
        elif erasure.bars(content, entry.course) and entry.content != content:
            erasure = erasure.covering(task.origin, entry.path)
        else:
            continue
        erasures[number] = replace(erasure, finished=False)
        change.manifest = replace(change.manifest, erasures=tuple(erasures))
        return True
    return False
