"""Recipes: the chain of stages that makes a result, each with its code's version and its model.

A step is ``words-1.NAME`` with the bundled model, and ``words-1@HASH`` with a model that the library holds.
"""

import hashlib
import json
from functools import cache

from courselens.library.manifest import Models
from pipeline_lib import versions
from pipeline_lib.formats import Medium

HASH_DIGITS = 16
"""Of a model's hash in a recipe, which is part of every key."""


def stage_versions(models: Models) -> dict[str, str]:
    """Return the version of each stage of this program, when it runs with some models."""
    code = {"pages": versions.PAGES, "words": versions.WORDS, "regions": versions.REGIONS, "cues": versions.CUES}
    names = {"words": versions.WORDS_MODEL, "regions": versions.REGIONS_MODEL}
    bundled = {stage: f"{code[stage]}.{name}" for stage, name in names.items()}
    return code | bundled | {stage: f"{code[stage]}@{_digest(files)}" for stage, files in models.items()}


def recipes_for(models: Models) -> dict[str, str]:
    """Return this program's recipe for each medium, such as ``pages-1/words-1.NAME/regions-2@HASH``."""
    current = stage_versions(models)
    return {medium: "/".join(f"{stage}-{current[stage]}" for stage in _chain(medium)) for medium in Medium}


def stages_of(recipe: str) -> list[str]:
    """Name a recipe's stages, in order."""
    return [step.partition("-")[0] for step in recipe.split("/")]


@cache
def same_models(one: str, other: str) -> bool:
    """Tell whether two recipes differ at most by an upgrade of the program."""

    def models(recipe: str) -> list[tuple[str, str]]:
        return [(step.partition("-")[0], step.partition("@")[2]) for step in recipe.split("/") if "@" in step]

    return models(one) == models(other)


def _chain(medium: Medium) -> tuple[str, ...]:
    return ("cues",) if medium is Medium.CAPTIONS else ("pages", "words", "regions")


def _digest(files: dict[str, str]) -> str:
    return hashlib.sha256(json.dumps(files, sort_keys=True).encode()).hexdigest()[:HASH_DIGITS]
