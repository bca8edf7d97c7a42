"""Trying a speech model or an embedder that a reindex is given, so that a wrong one is refused before any work."""

from courselens.errors import UsageError
from courselens.jobs.needs import NO_EMBEDDER
from courselens.settings import Settings
from pipeline_lib.errors import ModelUnavailable
from pipeline_lib.models.hub import pinned
from pipeline_lib.text.embedding import embedder
from pipeline_lib.text.speech import speech_model

_FETCHERS = {"speech": speech_model, "vectors": embedder}


def tried(stage: str, name: str | None, settings: Settings) -> str | None:
    """Fetch a stage's model, and return its name with its revision. Raises `UsageError` if it cannot be had."""
    if name is None or (stage, name) == ("vectors", NO_EMBEDDER):
        return name
    try:
        name = pinned(name, settings.prepared_models)
        _FETCHERS[stage](name, settings.prepared_models)
    except ModelUnavailable as error:
        raise UsageError(f"{error}. Nothing was changed") from error
    return name
