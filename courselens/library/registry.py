"""The named versions of a library's models. A name means the same files for as long as it is listed."""

import re
from dataclasses import dataclass, field, replace
from itertools import count

from courselens.errors import UsageError
from courselens.library.manifest import Manifest, Models, ModelVersion, timestamp
from courselens.library.models import Weights, store_weights
from courselens.library.publish import Change

BUNDLED = "bundled"
"""Names the model that comes with the program."""
NAME_CHARACTERS = 64

_NAME = re.compile(rf"[A-Za-z0-9][A-Za-z0-9._-]{{0,{NAME_CHARACTERS - 1}}}")
_STEM_CHARACTERS = NAME_CHARACTERS - 8  # leaves room for a number


@dataclass(frozen=True, slots=True)
class Offer:
    """A model that has been tried, and may become a version."""

    weights: Weights = field(repr=False)
    stem: str
    """What to name it after, if it is given no name."""
    origin: str
    scores: dict[str, float] = field(default_factory=dict)


def listed(manifest: Manifest) -> dict[str, Models]:
    """Return the files of every model by its name, the bundled one first."""
    return {BUNDLED: {}} | {version.name: version.models for version in manifest.versions}


def models_named(manifest: Manifest, name: str) -> Models:
    if name not in (known := listed(manifest)):
        raise UsageError(f"there is no model named {name!r}; there are {', '.join(known)}")
    return known[name]


def live_name(manifest: Manifest) -> str:
    """Name the live model. After a rollback it may be one that is no longer listed."""
    names = (name for name, models in listed(manifest).items() if models == manifest.live.models)
    return next(names, f"that of generation {manifest.live.number}")


def check_name(name: str) -> None:
    if name == BUNDLED:
        raise UsageError(f"the name {BUNDLED!r} belongs to the model that comes with the program")
    if not _NAME.fullmatch(name):
        raise UsageError(
            f"a model's name is up to {NAME_CHARACTERS} letters, digits, '.', '_' and '-', unlike {name!r}"
        )


def register(offer: Offer, name: str | None, change: Change) -> ModelVersion:
    """Store and list a model. If its files are listed already, and no other name is asked for, return that version."""
    models, versions = store_weights(change.library.store, offer.weights), change.manifest.versions
    for version in versions:
        if version.models == models and name in (None, version.name):
            return version
    if name in listed(change.manifest):
        raise UsageError(f"the model {name!r} has other files, and a version never changes: choose another name")
    version = ModelVersion(
        name or _free_name(change.manifest, offer.stem), timestamp(), offer.origin, models, offer.scores
    )
    change.manifest = replace(change.manifest, versions=(*versions, version))
    return version


def _free_name(manifest: Manifest, stem: str) -> str:
    plain = re.sub(r"[^A-Za-z0-9._-]+", "-", stem).strip("._-")[:_STEM_CHARACTERS] or "model"
    names = (plain if number == 1 else f"{plain}-{number}" for number in count(1))
    return next(name for name in names if name not in listed(manifest))
