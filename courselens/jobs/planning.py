"""From files to tasks. What has been done, changed, removed or withheld since the files were listed is left out."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from courselens.errors import LibraryError
from courselens.jobs.extraction import Extraction
from courselens.jobs.needs import Needs
from courselens.jobs.orders import CORE, Order
from courselens.library.catalogue import Entry, Holding
from courselens.library.manifest import Generation, Manifest
from courselens.library.recipes import DECKS, stage_versions
from courselens.library.roll import MOST_DECKS, course_of, serves
from courselens.library.snapshot import Snapshot
from pipeline_lib.formats import Medium, medium_of

MOST_ALIKE = 64
"""Contents of one size that a worker is told of. A copy of any other is still known by its stored results."""

Waiting = dict[int, set[int]]
"""By their positions among the tasks, the decks for which each video waits."""


@dataclass(frozen=True, slots=True)
class Planned:
    """A file that is due, with all that its task needs to know of the library."""

    extraction: Extraction
    entry: Entry
    medium: Medium
    order: Order
    content: str | None
    held: Holding | None
    alike: tuple[Holding, ...]
    lacks: Sequence[str]

    @property
    def is_first(self) -> bool:
        """Tell whether it has yet to be read or listened to. All else can wait until its course has been joined."""
        return CORE in self.lacks or "sound" in self.lacks


def draft_of(manifest: Manifest, number: int) -> Generation:
    """Return the generation that a reindex is building. Raises `LibraryError` if this program cannot go on with it."""
    if manifest.draft is None or manifest.draft.number != number:
        raise LibraryError(f"generation {number} is no longer being built: it is finished, or was given up")
    if manifest.draft.stages != stage_versions(manifest.draft.models):
        raise LibraryError(f"generation {number} was begun by another version of Courselens: run the reindex again")
    return manifest.draft


def plan(extractions: Sequence[Extraction], number: int | None, snapshot: Snapshot) -> list[Planned]:
    """Return those of some files that are due in the live generation, or in the draft that has a number."""
    needs = Needs(snapshot, None if number is None else draft_of(snapshot.manifest, number))
    sizes: dict[int, dict[str, Holding]] = {each.size: {} for each in extractions}
    for _, known in snapshot.entries():
        if (
            known.size in sizes
            and (copy := needs.held.get(known.content or ""))
            and len(sizes[known.size]) < MOST_ALIKE
        ):
            sizes[known.size][copy.content] = copy
    planned = []
    for each in extractions:
        catalogue, medium = snapshot.catalogues.get(each.origin), medium_of(each.path)
        if not catalogue or not medium or not (entry := catalogue.entries.get(each.path)):
            continue
        content = entry.content if entry.token == each.token else None
        order, held = needs.order(medium, content, afresh=bool(entry.error)), needs.held.get(content or "")
        if number is None:
            lacks = needs.lacks(entry, medium) if (entry.awaited or entry.token) == each.token else []
        else:
            lacks = order.lacks(held) if content in snapshot.holdings and not entry.withheld else []
        if lacks:
            order = needs.with_decks(order, entry) if medium is Medium.VIDEO else order
            alike = () if content else tuple(sizes[each.size].values())
            planned.append(Planned(each, entry, medium, order, content, held, alike, lacks))
    return planned


def decks_first(planned: Sequence[Planned]) -> tuple[list[Planned], Waiting]:
    """Put in front the decks from which one of these videos may borrow. Say which waits for which."""
    decks: dict[str, list[Planned]] = {}
    for each in planned:
        if each.medium in DECKS and CORE in each.lacks:
            decks.setdefault(course_of(each.entry), []).append(each)
    awaited = {id(each): list(_awaited(each, decks)) for each in planned}
    lending = {id(deck) for found in awaited.values() for deck in found}
    ordered = sorted(planned, key=lambda each: id(each) not in lending)
    places = {id(each): place for place, each in enumerate(ordered)}
    return ordered, {places[key]: {places[id(deck)] for deck in found} for key, found in awaited.items() if found}


def offered(order: Order, deck: Holding) -> Order:
    """Return a video's order with a deck that has just been read."""
    others = tuple(each for each in order.decks if each.content != deck.content)
    return replace(order, decks=(*others, deck)[-MOST_DECKS:])


def _awaited(video: Planned, decks: Mapping[str, Sequence[Planned]]) -> Iterator[Planned]:
    if video.medium is Medium.VIDEO and CORE in video.lacks:
        lenders = video.order.lenders
        for deck in decks.get(course_of(video.entry), ())[:MOST_DECKS]:
            if serves(deck.entry, video.entry) if lenders is None else deck.content in lenders:
                yield deck
