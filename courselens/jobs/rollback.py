"""``rollback``: make a kept generation live again. It reads no media, and its cost follows what has changed since."""

from dataclasses import dataclass, replace
from functools import partial

from courselens.errors import LibraryError
from courselens.jobs.options import in_force
from courselens.library.features import comparable_in
from courselens.library.manifest import Generation, Manifest, timestamp
from courselens.library.publish import Change, publish
from courselens.library.recipes import recipes_for, same_models
from courselens.library.results import medium_in
from courselens.library.snapshot import Library
from courselens.settings import Location, Settings


@dataclass(frozen=True, slots=True)
class RollbackReport:
    """Which generation is live now, and which was."""

    generation: int
    previous: int
    stages: dict[str, str]
    to_redo: int
    """Newer files. They are found by their words, as other models read them, until the next ingest redoes them."""


def rollback(
    *, library: Location | None = None, to: int | None = None, settings: Settings | None = None
) -> RollbackReport:
    """Return to the generation that the live one replaced, or go `to` any kept one, which is safe to repeat."""
    opened = Library(in_force(settings, library))
    number = opened.snapshot().manifest.live.replaced if to is None else to
    return publish(opened, partial(_restore, number))


def _restore(number: int | None, change: Change) -> RollbackReport:
    live, target = change.manifest.live, _kept(change.manifest, number)
    wanted, recipes = {**change.before.holdings, **change.before.held(target)}, recipes_for(target.models)
    behind = {content for content, held in wanted.items() if not same_models(held.recipe, recipes[medium_in(content)])}
    behind |= {c for c, held in comparable_in(target, wanted).items() if held != wanted[c]}
    if target is not live:
        for source, catalogue in change.catalogues.items():  # what only the other models failed on is sound again
            failed = (entry for entry in catalogue.entries.values() if entry.error and entry.content in wanted)
            change.set_entries(source, [entry.without_failure() for entry in failed if entry.content not in behind])
        others = (each for each in change.manifest.generations[1:] if each is not target)
        joins = (live if live.stages["pages"] == target.stages["pages"] else target).joins  # these are the later
        restored = replace(change.holding(target, wanted), retired=None, joins=joins)
        generations = (restored, replace(live, retired=timestamp()), *others)
        change.manifest = replace(change.manifest, generations=generations)
    return RollbackReport(target.number, live.number, target.stages, len(behind & change.named()))


def _kept(manifest: Manifest, number: int | None) -> Generation:
    for generation in manifest.generations:
        if generation.number == number:
            return generation
    kept = ", ".join(str(generation.number) for generation in manifest.generations[1:])
    cause = "the live generation replaced no other" if number is None else f"generation {number} is not kept"
    raise LibraryError(f"{cause}; " + (f"--to can name {kept}" if kept else "there is nothing to roll back to"))
