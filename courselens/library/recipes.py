"""Recipes: the steps that make a result. A step is a stage with its code's version and its model.

    pages ── words ── regions ─┐
      └── codes                ├── vectors
    cues, or else speech ──────┘
    sound

A step is ``words-1.NAME`` with the bundled model, ``words-1@HASH`` with any other, and ends in ``~HASH`` if decks lent
it lines. A recipe's *core* is what a medium always gets: it has neither lenders nor speech.
"""

import hashlib
import json
from collections.abc import Collection
from functools import lru_cache

from courselens.library.manifest import Models
from index import versions as index_versions
from index.pictures import versions as picture_versions
from pipeline_lib import versions
from pipeline_lib.formats import Medium

HASH_DIGITS = 16
"""Of a hash in a step, which is part of every key."""
KEPT_RECIPES = 4096
"""Most results of a library share a few recipes, which are taken apart once."""

ROOTS = ("pages", "cues", "speech", "sound")
"""The stages that read the media. Each other one follows from the steps before it in its recipe."""
FEATURES = ("codes", "vectors", "sound")
"""The stages that change no text. Each ends a recipe of its own, so that it can be lacking or be made anew alone."""

DECKS, RECORDINGS = (Medium.PDF, Medium.OFFICE), (Medium.VIDEO, Medium.AUDIO)
_SEEN, _HEARD = ("pages", "words", "regions"), ("cues",)
_CORES = {Medium.VIDEO: _SEEN + _HEARD, Medium.AUDIO: _HEARD, Medium.CAPTIONS: _HEARD}


def stage_versions(models: Models) -> dict[str, str]:
    """Return the version of each stage of this program, when it runs with some models."""
    code = {
        "pages": versions.PAGES,
        "words": versions.WORDS,
        "regions": versions.REGIONS,
        "cues": versions.CUES,
        "sound": versions.SOUND,
        "speech": versions.SPEECH,
        "codes": picture_versions.CODES,
        "vectors": f"{versions.VECTORS}.{index_versions.CONTEXT}",
    }
    names = {"words": versions.WORDS_MODEL, "regions": versions.REGIONS_MODEL}
    bundled = {stage: f"{code[stage]}.{name}" for stage, name in names.items()}
    return code | bundled | {stage: f"{code[stage]}@{digest(files)}" for stage, files in models.items()}


def step_for(stage: str, models: Models, name: str | None = None) -> str:
    """Return this program's step for a stage. A speech model or an embedder is given by its name."""
    return f"{stage}-{stage_versions(models)[stage]}" + (f"@{digest(name)}" if name else "")


def recipes_for(models: Models) -> dict[str, str]:
    """Return this program's core recipe for each medium, such as ``pages-1/words-1.NAME/regions-2@HASH``."""
    return {medium: "/".join(step_for(stage, models) for stage in _CORES.get(medium, _SEEN)) for medium in Medium}


def extended(core: str, lenders: Collection[str] = (), speech: str | None = None) -> str:
    """Return a core recipe with the contents that lend it lines, and with a step of speech."""
    if lenders:
        core = core.replace("/regions-", f"~{digest(sorted(lenders))}/regions-")
    return f"{core}/{speech}" if speech else core


@lru_cache(KEPT_RECIPES)
def core_of(recipe: str) -> str:
    return "/".join(step.partition("~")[0] for stage, step in steps_of(recipe).items() if stage != "speech")


@lru_cache(KEPT_RECIPES)
def steps_of(recipe: str) -> dict[str, str]:
    """Return a recipe's steps in order, by stage."""
    return {step.partition("-")[0]: step for step in recipe.split("/")}


def lineage(recipe: str, stage: str) -> str:
    """Return those of a recipe's steps on which one stage's table depends."""
    step = steps_of(recipe)[stage]
    return step if stage in ROOTS else recipe[: recipe.index(step) + len(step)]


def model_in(step: str) -> str:
    """Return the hash of a step's model. The bundled one has none."""
    return step.partition("@")[2]


@lru_cache(KEPT_RECIPES)
def same_models(one: str, other: str) -> bool:
    """Tell whether the cores of two recipes differ at most by an upgrade of the program."""

    def models(recipe: str) -> dict[str, str]:
        return {stage: model_in(step) for stage, step in steps_of(core_of(recipe)).items() if model_in(step)}

    return models(one) == models(other)


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:HASH_DIGITS]
