"""A team's own models. The library holds their files by hash, so every worker and every rollback finds them."""

import os
from pathlib import Path, PurePosixPath

from courselens.errors import LibraryError
from courselens.library.manifest import Models
from courselens.library.store import Store, get_by_hash, put_by_hash
from courselens.scratch import scratch_folder
from index.pictures.versions import SHIPPED_CODEBOOK
from pipeline_lib.models.files import BUNDLED, DETECTOR, RECOGNISER, REGIONS, ModelFiles

CODEBOOK = "codebook.safetensors"
STAGE_FILES = {"words": (DETECTOR, RECOGNISER), "regions": (REGIONS,), "codes": (CODEBOOK,)}
"""A stage has all of its files from the library, or all from the program."""

Weights = dict[str, bytes]
"""The files of some whole stages, by name."""


def by_name(files: ModelFiles) -> dict[str, Path]:
    return {DETECTOR: files.detector, RECOGNISER: files.recogniser, REGIONS: files.regions}


def with_bundled(own: dict[str, Path]) -> ModelFiles:
    """Return a model of some files, given by name, and of the bundled ones for the rest."""
    paths = by_name(BUNDLED) | own
    return ModelFiles(paths[DETECTOR], paths[RECOGNISER], paths[REGIONS])


def own_weights(files: ModelFiles) -> Weights:
    """Read those of a model's files that do not come with the program."""
    return {name: path.read_bytes() for name, path in by_name(files).items() if path != by_name(BUNDLED)[name]}


def model_files(store: Store, cache: Path, models: Models) -> ModelFiles:
    """Return the networks that a generation or a version names as local files."""
    keys = {name: key for files in models.values() for name, key in files.items() if name != CODEBOOK}
    return with_bundled({name: _local_copy(store, cache, key, Path(name).suffix) for name, key in keys.items()})


def codebook_file(store: Store, cache: Path, models: Models) -> Path:
    if "codes" not in models:
        return SHIPPED_CODEBOOK
    return _local_copy(store, cache, models["codes"][CODEBOOK], Path(CODEBOOK).suffix)


def stored_weights(store: Store, models: Models) -> Weights:
    return {name: get_by_hash(store, key) for files in models.values() for name, key in files.items()}


def own_codebook(store: Store, models: Models) -> Weights:
    """Read a model's codebook, unless that comes with the program. A model that is trained from it keeps this."""
    return stored_weights(store, {"codes": models.get("codes", {})})


def store_weights(store: Store, weights: Weights) -> Models:
    """Store files, which stay only if a manifest comes to name them, and return their keys."""
    return {
        stage: {name: put_by_hash(store, "models", weights[name]) for name in names}
        for stage, names in STAGE_FILES.items()
        if weights.keys() & names
    }


def _local_copy(store: Store, cache: Path, key: str, suffix: str) -> Path:
    copy = cache / "courselens-models" / f"{PurePosixPath(key).name}{suffix}"
    try:
        if not copy.exists():
            data = get_by_hash(store, key)
            copy.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with scratch_folder(copy.parent) as scratch, (scratch / "model").open("wb") as draft:
                draft.write(data)
                draft.flush()
                os.fsync(draft.fileno())
                Path(draft.name).replace(copy)
    except OSError as error:
        raise LibraryError(f"cannot use the cache {cache}: {error.strerror or error}") from error
    return copy
