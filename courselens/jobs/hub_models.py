"""Fetching and trying the speech model and the embedder before they are needed: ``models fetch``, and a reindex."""

import logging
from dataclasses import dataclass

from courselens.errors import CourselensError, UsageError
from courselens.jobs.needs import NO_EMBEDDER
from courselens.jobs.options import in_force
from courselens.library.manifest import read_manifest
from courselens.library.snapshot import Library
from courselens.settings import Location, Settings
from pipeline_lib.errors import ModelUnavailable
from pipeline_lib.models.hub import pinned
from pipeline_lib.text.embedding import DEFAULT_EMBEDDER, embedder
from pipeline_lib.text.speech import DEFAULT_MODEL, speech_model

_FETCHERS = {"speech": speech_model, "vectors": embedder}

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Fetched:
    """The folder that holds the models ready to run, and their names with their revisions."""

    model_cache: str
    speech_model: str | None
    embedder: str | None


def fetch_models(
    *,
    speech_model: str | None = None,
    embedder: str | None = None,
    speech: bool | None = None,
    library: Location | None = None,
    settings: Settings | None = None,
) -> Fetched:
    """Fill the model cache, after which it needs no network and can be copied to other machines.

    A model that is not named is the library's own, or where there is none yet the one that an ingest would take.
    """
    settings = in_force(settings, library, speech=speech)
    hearer, encoder = _in_use(settings, must_exist=library is not None)
    names = {"vectors": embedder or encoder, "speech": speech_model or (hearer if settings.speech else None)}
    ready: dict[str, str] = {}
    for stage, name in names.items():
        if name and name != NO_EMBEDDER:
            log.info("Getting %s ready.", name)
            try:
                ready[stage] = _ready(stage, name, settings)
            except ModelUnavailable as error:
                raise CourselensError(str(error)) from error
    return Fetched(str(settings.prepared_models), ready.get("speech"), ready.get("vectors"))


def tried(stage: str, name: str | None, settings: Settings) -> str | None:
    """Fetch a stage's model, and return its name with its revision. Raises `UsageError` if it cannot be had."""
    if name is None or (stage, name) == ("vectors", NO_EMBEDDER):
        return name
    try:
        return _ready(stage, name, settings)
    except ModelUnavailable as error:
        raise UsageError(f"{error}. Nothing was changed") from error


def _in_use(settings: Settings, *, must_exist: bool) -> tuple[str, str]:
    hearer, encoder = settings.speech_model or DEFAULT_MODEL, settings.embedder or DEFAULT_EMBEDDER
    library = Library(settings)
    if not (must_exist or read_manifest(library.store)):
        return hearer, encoder
    live = library.snapshot().manifest.live
    return live.speech_model or hearer, live.embedder or (NO_EMBEDDER if live.words_only else encoder)


def _ready(stage: str, name: str, settings: Settings) -> str:
    name = pinned(name, settings.prepared_models)
    _FETCHERS[stage](name, settings.prepared_models)
    return name
