"""What each content should have. Only the choice among its results depends on the other files of its course."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cached_property

from courselens.jobs.orders import CORE, Order
from courselens.library.catalogue import Entry, Holding
from courselens.library.joins import Angle, Joins
from courselens.library.manifest import Generation
from courselens.library.recipes import (
    DECKS,
    RECORDINGS,
    core_of,
    model_in,
    recipes_for,
    same_models,
    step_for,
    steps_of,
)
from courselens.library.results import medium_in
from courselens.library.roll import MOST_DECKS, Roll, serves
from courselens.library.snapshot import Snapshot
from pipeline_lib.formats import Medium
from pipeline_lib.text.embedding import DEFAULT_EMBEDDER
from pipeline_lib.text.speech import DEFAULT_MODEL

NO_EMBEDDER = "none"
"""As an embedder's name: search by words and pictures alone."""
UNHEARD_SHARE = 0.05
"""A recording is spared if another angle has all but this much of it. Recorders are not started together."""


class Needs:
    """The orders of an ingest, or with a `draft` those of a reindex.

    An ingest adds what is lacking, and leaves alone what only an upgrade has outdated. A reindex makes what the live
    generation has, in this program's versions and with the draft's models.
    """

    def __init__(self, snapshot: Snapshot, draft: Generation | None = None) -> None:
        live, settings = snapshot.manifest.live, snapshot.library.settings
        self._snapshot, self._draft, self._listening = snapshot, draft, settings.speech
        generation = draft or live
        self.held = snapshot.held(draft) if draft else snapshot.holdings
        self.roll = Roll(snapshot, snapshot.holdings)
        self.recipes, models = recipes_for(generation.models), generation.models
        embedder = generation.embedder
        if not (embedder or draft or live.words_only or settings.embedder == NO_EMBEDDER):
            embedder = settings.embedder or DEFAULT_EMBEDDER
        vectors = step_for("vectors", models, embedder) if embedder else None
        self._sound = step_for("sound", models)
        self._speech_model = generation.speech_model or live.speech_model or settings.speech_model or DEFAULT_MODEL
        self._speech = step_for("speech", models, self._speech_model)
        self._first: dict[str, Order] = {
            medium: Order(core, models, step_for("codes", models), vectors, embedder)
            for medium, core in self.recipes.items()
        }

    def order(self, medium: str, content: str | None, *, afresh: bool = False) -> Order:
        """Return the order for a content, if it is known. `afresh` asks for this program's core in any case."""
        order, held = self._first[medium], self._snapshot.holdings.get(content or "")
        if medium in RECORDINGS:
            order = self._for_recording(order, held)
        if held is None or self._draft or afresh or not order.lacks(held):
            return order
        if same_models(held.recipe, order.core) and held.lenders == (order.lenders or ()):
            order = replace(order, core=core_of(held.recipe))
        if held.vectors and held.recipe == order.recipe(held.lenders):
            order = replace(order, vectors=steps_of(held.vectors)["vectors"])
        return order

    def lacks(self, entry: Entry, medium: str) -> list[str]:
        """Name what an ingest must make of a file. If that is nothing, the file is not due."""
        if entry.withheld or entry.leaving or (not entry.awaited and entry.failed_recipe == self.recipes[medium]):
            return []
        if entry.awaited:
            return [CORE]
        lacking = self.order(medium, entry.content, afresh=bool(entry.error)).lacks(self.held.get(entry.content or ""))
        return lacking or ([CORE] if entry.error else [])

    def with_decks(self, order: Order, entry: Entry) -> Order:
        """Add the decks from which a video may borrow lines."""
        contents: Collection[str] | None = order.lenders
        if contents is None:
            near = self.roll.near(entry, DECKS, MOST_DECKS)
            contents = [content for content, deck in near.items() if serves(deck, entry) and not deck.awaited]
        decks = (self.held.get(content) or self._snapshot.holdings.get(content) for content in contents)
        return replace(order, decks=tuple(filter(None, decks)))

    def _for_recording(self, order: Order, held: Holding | None) -> Order:
        if held is None:
            return replace(order, sound=self._sound if self._listening else None)
        spoken = steps_of(held.recipe).get("speech")
        if self._draft:
            lenders, sound, speech = held.lenders, held.sound and self._sound, spoken and self._speech
        else:
            lenders, sound = self._lenders(held), held.sound or (self._sound if self._listening else None)
            speech = self._speech_of(held, spoken)
        runs = speech == self._speech and (self._draft or self._listening)
        name = self._speech_model if runs else None
        return replace(order, lenders=lenders, sound=sound, speech=speech, spoken=spoken, speech_model=name)

    @cached_property
    def _joins(self) -> Joins:
        return Joins(self._snapshot, self._snapshot.manifest.live, self.roll)

    def _lenders(self, held: Holding) -> tuple[str, ...]:
        """Return the decks that a recording shows or has borrowed from, so far as they may still lend."""
        if medium_in(held.content) != Medium.VIDEO or not (files := self._files(held.content)):
            return held.lenders
        decks = {*held.lenders, *self._joins.decks(held.content)}
        return tuple(sorted(deck for deck in decks if any(self._serving(deck, entry) for entry in files)))

    def _speech_of(self, held: Holding, spoken: str | None) -> str | None:
        files = self.roll.places.get(held.content, [])
        if spoken:
            if files and all(self._is_captioned(*file, read=True) for file in files):
                return None
            return self._speech if self._listening and model_in(spoken) != model_in(self._speech) else spoken
        if not (self._listening and held.seconds) or held.cues:
            return None
        silent = [entry for source, entry in files if not self._is_captioned(source, entry)]
        return None if all(any(self._voices(held, entry)) for entry in silent) else self._speech

    def _voices(self, held: Holding, entry: Entry) -> Iterator[Angle]:
        """Yield the other angles whose words will do for a recording.

        Of two that would do for each other the one that was published first is transcribed. Whichever machine reads
        the later one sees both, so machines agree on this without asking each other.
        """
        for angle in self._joins.angles(held.content):
            if (file := self._serving(angle.content, entry)) is None:
                continue
            other = self.held[angle.content]
            if not _covers(other.seconds, held.seconds, angle.offset):
                continue
            has_words = other.cues or any(self._is_captioned(*each) for each in self.roll.places[other.content])
            mutual = _covers(held.seconds, other.seconds, -angle.offset) and serves(entry, file)
            goes_first = not mutual or (file.added_in, other.content) < (entry.added_in, held.content)
            if has_words or (goes_first and not (file.error or "speech" in steps_of(other.recipe))):
                yield angle

    def _files(self, content: str) -> list[Entry]:
        return [entry for _, entry in self.roll.places.get(content, ())]

    def _serving(self, content: str, entry: Entry) -> Entry | None:
        """Return the file with a content in another's course, if it can serve all who see that one."""
        file = self.roll.beside(entry).get(content)
        return file if file and serves(file, entry) else None

    def _is_captioned(self, source: str, entry: Entry, *, read: bool = False) -> bool:
        """Tell whether a recording has captions beside it. Unless they must be `read`, those that wait count too."""
        for file in self._captions.get((source, entry.path), ()):
            held = self.held.get(file.content or "")
            if serves(file, entry) and ((held and held.cues) or (file.waiting and not read)):
                return True
        return False

    @cached_property
    def _captions(self) -> dict[tuple[str, str], list[Entry]]:
        captions: dict[tuple[str, str], list[Entry]] = {}
        for source, catalogue in self._snapshot.catalogues.items():
            for entry in catalogue.entries.values():
                if entry.video and not entry.withheld:
                    captions.setdefault((source, entry.video), []).append(entry)
        return captions


def _covers(theirs: float, ours: float, offset: float) -> bool:
    """Tell whether a recording of some length has nearly all of another, whose clock it is `offset` ahead of."""
    return min(ours + offset, theirs) - max(offset, 0.0) >= (1 - UNHEARD_SHARE) * ours
