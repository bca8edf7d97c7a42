"""The second half of an erasure: once its hits are gone, its bytes go from every generation, index and cache."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial

from courselens.library.erasures import Erasure
from courselens.library.manifest import Generation
from courselens.library.publish import Change, publish
from courselens.library.results import content_folder
from courselens.library.snapshot import Library
from courselens.library.sweeping import announced, server_units, stored_units, sweep


def scrub(library: Library, erasures: Sequence[Erasure]) -> int:
    """Delete all that is stored of some erasures' contents, but for those that another course keeps.

    Returns how many objects were deleted. It can be interrupted and run again.
    """
    contents = {content for erasure in erasures for content in erasure.contents}
    gone = publish(library, partial(_purge, contents, {}))
    # Which superseded index holds what is not known, so they all go.
    units = stored_units(library, ["index/", *map(content_folder, sorted(gone))]) | server_units(library)
    deleted = sweep(library, units)
    with announced(library, ()):  # so that a search which loses its cached files tries again
        library.indices.clear_cache()

    def mark(change: Change) -> None:
        marked = (replace(each, finished=True) if each in erasures else each for each in change.manifest.erasures)
        change.manifest = replace(change.manifest, erasures=tuple(marked))

    publish(library, mark)
    return len(deleted)


def _purge(contents: Collection[str], purged: dict[str, Generation], change: Change) -> set[str]:
    gone = set(contents) - change.named()
    for generation in change.manifest.every_generation if gone else ():
        # An older generation also lets go of what no file has any more: a rollback would not bring that back.
        wanted = change.before.held(generation)
        # Purging rewrites a whole index. If an ingest publishes meanwhile, the next attempt only catches up with it.
        key = repr((generation.number, sorted(gone), change.era))
        clean = change.holding(purged.get(key, generation), wanted)
        if clean.text and key not in purged:
            clean = purged[key] = replace(clean, text=change.library.indices.purge(clean.text, gone))
        change.set_generation(replace(generation, holdings=clean.holdings, text=clean.text, stages=clean.stages))
    return gone
