"""``models``: the named versions that a library keeps, and making one of them live."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from courselens.errors import UsageError
from courselens.jobs.checks import TOLERANCE
from courselens.jobs.judged import JudgedQuery
from courselens.jobs.options import in_force
from courselens.jobs.reindex import ReindexReport, reindex
from courselens.jobs.weights import read_folder
from courselens.library.manifest import Manifest
from courselens.library.models import model_files, own_codebook
from courselens.library.publish import Change, publish
from courselens.library.recipes import stage_versions
from courselens.library.registry import BUNDLED, check_name, models_named, register
from courselens.library.snapshot import Library
from courselens.progress import Watcher
from courselens.settings import Location, Settings


@dataclass(frozen=True, slots=True)
class Model:
    """A model that can be activated."""

    name: str
    live: bool
    added: str | None
    origin: str
    own: tuple[str, ...]
    """The stages for which it has weights of its own. The others run with the bundled ones."""
    stages: dict[str, str]
    scores: dict[str, float]
    """On the pages that `origin` names, so those of two models may not compare."""


def list_models(*, library: Location | None = None, settings: Settings | None = None) -> list[Model]:
    """Return the bundled model, and then the library's own from the oldest to the newest."""
    return _describe(Library(in_force(settings, library)).snapshot().manifest)


def add_model(
    folder: Location,
    *,
    name: str | None = None,
    base: str = BUNDLED,
    library: Location | None = None,
    settings: Settings | None = None,
) -> Model:
    """Try the model in a folder or an S3 prefix, and keep it. Files that it lacks are those of the version `base`."""
    if name is not None:
        check_name(name)
    opened = Library(in_force(settings, library))
    lender = models_named(opened.snapshot().manifest, base)
    offer = read_folder(folder, opened.settings, model_files(opened.store, opened.settings.cache, lender))
    offer = replace(offer, weights=own_codebook(opened.store, lender) | offer.weights)

    def edit(change: Change) -> Model:
        version = register(offer, name, change)
        return next(model for model in _describe(change.manifest) if model.name == version.name)

    return publish(opened, edit)


def activate_model(
    name: str,
    *,
    library: Location | None = None,
    queries: Sequence[JudgedQuery] = (),
    tolerance: float = TOLERANCE,
    workers: int | None = None,
    progress: Watcher | None = None,
    settings: Settings | None = None,
) -> ReindexReport:
    """Reindex with a listed model. It goes live only if the new generation passes its checks."""
    settings = in_force(settings, library, workers)
    models_named(Library(settings).snapshot().manifest, name)
    return reindex(model=name, queries=queries, tolerance=tolerance, progress=progress, settings=settings)


def remove_model(name: str, *, library: Location | None = None, settings: Settings | None = None) -> Model:
    """Take a version off the list, and return it. A prune deletes its files once no kept generation needs them."""
    return publish(Library(in_force(settings, library)), partial(_remove, name))


def _remove(name: str, change: Change) -> Model:
    manifest = change.manifest
    models_named(manifest, name)
    models = _describe(manifest)
    (model,) = (each for each in models if each.name == name)
    if name == BUNDLED:
        raise UsageError("the bundled model comes with the program, and cannot be removed")
    if [each for each in models if each.live] == [model]:
        raise UsageError(f"the model {name!r} is live: activate another, or roll back, first")
    change.manifest = replace(manifest, versions=tuple(each for each in manifest.versions if each.name != name))
    return model


def _describe(manifest: Manifest) -> list[Model]:
    live = manifest.live.models
    own = (
        Model(v.name, v.models == live, v.added, v.origin, tuple(v.models), stage_versions(v.models), v.scores)
        for v in manifest.versions
    )
    return [Model(BUNDLED, not live, None, "comes with the program", (), stage_versions({}), {}), *own]
