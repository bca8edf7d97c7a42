"""What a worker is to make of a content, and what it has made."""

from dataclasses import dataclass, field, replace

from courselens.library.catalogue import Holding
from courselens.library.manifest import Models
from courselens.library.recipes import core_of, extended, lineage, steps_of

CORE, LENDERS = "core", "lenders"
"""What a holding can lack, besides the stages that have a model or a recipe of their own."""


@dataclass(frozen=True, slots=True)
class Order:
    """The steps that a content should have. A stage whose step is None is not wanted."""

    core: str
    models: Models
    codes: str
    vectors: str | None = None
    embedder: str | None = None
    """None if only vectors that are stored already may be used."""
    sound: str | None = None
    speech: str | None = None
    speech_model: str | None = None
    """None if only speech that is stored already may be used."""
    spoken: str | None = None
    """The step of the speech that it has now, which stays if the speech model cannot be had."""
    lenders: tuple[str, ...] | None = None
    """None for a first reading, which takes those of `decks` that the recording proves to show."""
    decks: tuple[Holding, ...] = ()

    def lacks(self, held: Holding | None) -> list[str]:
        """Name all in which a holding differs from what is ordered."""
        if held is None or core_of(held.recipe) != self.core:
            return [CORE]
        differs = {
            LENDERS: held.lenders != (self.lenders or ()),
            "sound": self.sound and held.sound != self.sound,
            "speech": steps_of(held.recipe).get("speech") != self.speech,
            "codes": held.pages and held.codes != self.codes_recipe,
            "vectors": held.documents and self.vectors and held.vectors != f"{held.recipe}/{self.vectors}",
        }
        return [stage for stage, lacking in differs.items() if lacking]

    def recipe(self, lenders: tuple[str, ...]) -> str:
        return extended(self.core, lenders, self.speech)

    @property
    def codes_recipe(self) -> str:
        return f"{lineage(self.core, 'pages')}/{self.codes}"

    def without(self, stage: str) -> "Order":
        """Return the order for a machine that cannot have a stage's model."""
        if stage == "speech" and self.speech:
            return replace(self, speech=self.spoken, speech_model=None)
        return replace(self, embedder=None) if stage == "vectors" else self


@dataclass(frozen=True, slots=True)
class Made:
    """A worker's outcome."""

    holding: Holding
    pins: dict[str, str] = field(default_factory=dict)
    """By stage, the model that it ran, with its revision."""
    wanting: dict[str, str] = field(default_factory=dict)
    """By stage, why its model could not be had."""
