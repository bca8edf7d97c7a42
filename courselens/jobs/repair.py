"""Mending a library: what is damaged is let go, and indices are rebuilt. An ingest then makes again what was lost."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

from courselens.library.catalogue import Holding
from courselens.library.inspection import MISSING
from courselens.library.manifest import Generation, Manifest, Parts, model_keys
from courselens.library.publish import Change, publish
from courselens.library.recipes import FEATURES
from courselens.library.results import Result
from courselens.library.snapshot import Library
from courselens.library.spares import keep_spare


@dataclass(frozen=True, slots=True)
class Damage:
    """What an inspection found."""

    objects: Mapping[str, str]
    """Keys, each with its fault."""
    results: frozenset[tuple[str, str]] = frozenset()
    """Contents, each with a recipe."""
    indices: frozenset[int] = frozenset()
    """The generations whose index must be built anew."""

    def spared(self, holding: Holding) -> Holding:
        """Return a holding without its damaged features. Its words can still be found."""
        for stage in FEATURES:
            if (holding.content, getattr(holding, stage)) in self.results:
                holding = replace(holding, **{stage: None})  # type: ignore[arg-type]
        return holding if holding.sound else replace(holding, seconds=0.0)


def mend(library: Library, damage: Damage) -> None:
    """Leave a library that names nothing damaged, but for the live generation's own models."""
    for key, fault in damage.objects.items():
        if fault != MISSING:
            library.store.delete(key)  # at once, or a sound object with its name could never be stored
    for content, recipe in damage.results:
        library.store.delete(Result(library.store, content, recipe).summary_key)
    library.indices.clear_cache()  # the fault of an index may lie in this machine's copy of it
    publish(library, partial(_rebuild, damage))
    keep_spare(library.store, library.snapshot().manifest)


def without(manifest: Manifest, damage: Damage) -> Manifest:
    """Return a manifest that names no damaged table part, and whose damaged indices are marked for rebuilding."""

    def sound(parts: Parts) -> Parts:
        return tuple(key for key in parts if key not in damage.objects)

    def mended(generation: Generation) -> Generation:
        text, holdings = generation.text, sound(generation.holdings)
        if text and (generation.number in damage.indices or holdings != generation.holdings):
            text = replace(text, version="", files={})  # an index of another version is built anew, on its engine
        return replace(generation, holdings=holdings, text=text, joins=sound(generation.joins))

    def usable(generation: Generation) -> bool:
        return model_keys(generation.models).isdisjoint(damage.objects)

    lost = damage.objects.keys() - model_keys(manifest.live.models)  # the live model's files are asked for again
    sources = manifest.sources.items()
    return replace(
        manifest,
        generations=tuple(mended(each) for each in manifest.generations if each is manifest.live or usable(each)),
        draft=mended(manifest.draft) if manifest.draft and usable(manifest.draft) else None,
        versions=tuple(each for each in manifest.versions if lost.isdisjoint(model_keys(each.models))),
        sources={n: replace(t, entries=sound(t.entries), course_files=sound(t.course_files)) for n, t in sources},
        setbacks=sound(manifest.setbacks),
        traces=sound(manifest.traces),
        unused=sound(manifest.unused),
    )


def _rebuild(damage: Damage, change: Change) -> None:
    change.start_from(without(change.manifest, damage))
    for generation in change.manifest.every_generation:
        held = change.before.held(generation).items()
        sound = {c: damage.spared(holding) for c, holding in held if (c, holding.recipe) not in damage.results}
        change.set_generation(change.holding(generation, sound))
