"""What a user means by a model: a version's name, a folder, or with neither the one that is live."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from courselens.errors import UsageError
from courselens.jobs.weights import is_place, read_folder, try_model, unpacked
from courselens.library.manifest import Manifest, read_manifest
from courselens.library.models import CODEBOOK, Weights, model_files, own_codebook
from courselens.library.registry import BUNDLED, listed, live_name
from courselens.library.snapshot import Library
from courselens.settings import Location
from pipeline_lib.models.files import ModelFiles

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Chosen:
    """A model that has been tried, with the name that a report gives it."""

    name: str
    files: ModelFiles
    codebook: Weights
    """Its own, if it has one."""


def as_name(model: Location, manifest: Manifest | None) -> str | None:
    """Return the name of the version that is meant, or None if a folder is. A listed name comes before a folder."""
    names = list(listed(manifest)) if manifest else [BUNDLED]
    if isinstance(model, str) and model in names:
        if is_place(model):
            log.warning("%s means the listed model. For the folder, write ./%s", model, model)
        return model
    if not is_place(model):
        raise UsageError(f"{os.fspath(model)} is neither a folder nor a model's name; there are {', '.join(names)}")
    return None


@contextmanager
def chosen_model(model: Location | None, library: Library, *, must_exist: bool) -> Iterator[Chosen]:
    """Lend a model as local files. Where there is no library, and need be none, the live model is the bundled one."""
    found = read_manifest(library.store)
    manifest = library.snapshot().manifest if found or must_exist else None
    if model is None:
        name, models = (live_name(manifest), manifest.live.models) if manifest else (BUNDLED, {})
    elif named := as_name(model, manifest):
        name, models = named, listed(manifest)[named] if manifest else {}
    else:
        with unpacked(weights := read_folder(model, library.settings).weights) as files:
            yield Chosen(os.fspath(model), files, {name: weights[name] for name in weights.keys() & {CODEBOOK}})
        return
    files = model_files(library.store, library.settings.cache, models)
    try_model(files, name)
    yield Chosen(name, files, own_codebook(library.store, models))
