"""Filling a draft: what it must redo, what it takes from the live generation as it is, and making it live."""

from dataclasses import replace
from itertools import islice

from courselens.jobs.checks import Check
from courselens.jobs.extraction import Extraction
from courselens.jobs.needs import Needs
from courselens.jobs.planning import draft_of
from courselens.library.catalogue import Holding, Setback
from courselens.library.manifest import Generation, timestamp
from courselens.library.publish import Change
from courselens.library.recipes import FEATURES, recipes_for, steps_of
from courselens.library.results import medium_in
from courselens.library.snapshot import Snapshot
from courselens.progress import expected_seconds

CHECKPOINT = 5000
"""Results that are indexed between two records of progress: a few minutes' work at most."""


def seeded(draft: Generation, change: Change) -> Generation:
    """Start a new draft from the live generation's indices, if only its embedder or its codebook is another."""
    live = change.manifest.live
    same_text = all(live.stages.get(stage) == each for stage, each in draft.stages.items() if stage not in FEATURES)
    other_features = (draft.embedder, draft.stages["codes"]) != (live.embedder, live.stages["codes"])
    on_server = change.library.settings.search_url or (live.text and live.text.name)
    if on_server or not (same_text and other_features and draft.speech_model == live.speech_model):
        return draft
    return change.holding(replace(draft, holdings=live.holdings, text=live.text), change.before.holdings)


def setbacks_in(snapshot: Snapshot) -> dict[str, Setback]:
    return snapshot.library.tables.read(snapshot.manifest.setbacks, Setback)


def try_again(change: Change) -> None:
    """Forget the setbacks that may pass, so that a worker which was killed leaves no file with its old result."""
    lasting = {content: each for content, each in setbacks_in(change.before).items() if each.lasting}
    setbacks = change.library.tables.write(lasting, Setback, change.manifest.setbacks)
    change.manifest = replace(change.manifest, setbacks=setbacks)


def outstanding(number: int, snapshot: Snapshot) -> list[Extraction]:
    """Choose a file for each content that the draft has yet to redo. What is withheld is not read."""
    due = _unmet(number, snapshot)[1] - setbacks_in(snapshot).keys()
    files = [(source, entry) for source, entry in snapshot.entries() if entry.content in due and not entry.withheld]
    files.sort(key=lambda file: not (file[1].awaited or file[1].leaving))  # the last is likeliest to be as it was
    chosen = {
        e.content: Extraction(source, e.path, e.size, e.token, e.modified, e.course, number) for source, e in files
    }
    return sorted(chosen.values(), key=lambda extraction: -expected_seconds(extraction.file))


def carry_over(number: int, change: Change) -> bool:
    """Index some of the live results that need no redoing. Tell whether there may be more."""
    draft, named = draft_of(change.manifest, number), change.named()
    sound = (holding for holding in _unmet(number, change.before)[0] if holding.content in named)
    batch = {holding.content: holding for holding in islice(sound, CHECKPOINT)}
    change.set_generation(change.holding(draft, change.before.held(draft) | batch))
    return len(batch) == CHECKPOINT


def model_checks(number: int, snapshot: Snapshot) -> list[Check]:
    """Fail a draft that lacks speech or vectors for want of a model, unless the live generation lacks them too."""
    draft = draft_of(snapshot.manifest, number)
    needs, checks = Needs(snapshot, draft), []
    for stage in sorted(draft.wanting.keys() & {"speech", "vectors"}):
        had = [each for each in snapshot.holdings.values() if stage in steps_of(each.vectors or each.recipe)]
        pairs = [(needs.order(medium_in(each.content), each.content), needs.held.get(each.content)) for each in had]
        if lost := sum(stage in order.lacks(held) for order, held in pairs):
            checks.append(Check(stage, False, f"{lost:,} of {len(had):,} files lack it: {draft.wanting[stage]}"))
    return checks


def swap(number: int, change: Change) -> int:
    """Make the draft live, with the live result of whatever it lacks. Return the generation that it replaces."""
    draft, (old, *older) = draft_of(change.manifest, number), change.manifest.generations
    held, recipes, setbacks = change.before.held(draft), recipes_for(draft.models), setbacks_in(change.before)
    for source, catalogue in change.catalogues.items():
        changed = []
        for entry in catalogue.entries.values():
            if setback := setbacks.get(entry.content or ""):
                recipe = recipes[medium_in(setback.content)] if setback.lasting else None
                changed.append(replace(entry, error=setback.error, failed_recipe=recipe, failed_since=setback.since))
            elif entry.content in held and entry.error:
                changed.append(entry.without_failure())
        change.set_entries(source, changed)
    new = replace(change.holding(draft.inheriting(old), {**change.before.holdings, **held}), replaced=old.number)
    generations = (new, replace(old, retired=timestamp()), *older)
    change.manifest = replace(change.manifest, generations=generations, draft=None, setbacks=())
    return old.number


def _unmet(number: int, snapshot: Snapshot) -> tuple[list[Holding], set[str]]:
    """Divide what the draft lacks into the live holdings that will do, and the contents that must be redone."""
    needs = Needs(snapshot, draft_of(snapshot.manifest, number))
    sound, due = [], set()
    for content, live in snapshot.holdings.items():
        order = needs.order(medium_in(content), content)
        if order.lacks(needs.held.get(content)):
            if order.lacks(live):
                due.add(content)
            else:
                sound.append(live)
    return sound, due
