"""A model's folder: reading it, trying it and writing it. One that does not fit is refused before anything changes."""

import json
import math
import os
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from courselens.errors import CourselensError, UsageError
from courselens.library.models import CODEBOOK, STAGE_FILES, Weights, by_name, own_weights, with_bundled
from courselens.library.registry import Offer
from courselens.services.access import S3_SCHEME
from courselens.settings import Location, Settings, local_path
from courselens.sources.opening import open_source
from pipeline_lib.errors import MediaError
from pipeline_lib.models.files import BUNDLED, ModelFiles

CARD = "model.json"
"""Lies beside the weights, and says where they come from and what they scored."""
PICKLES = frozenset({".pt", ".pth", ".ckpt", ".pkl", ".pickle", ".bin"})
"""The endings of torch's own checkpoints."""

_FILES = (*by_name(BUNDLED), CODEBOOK)


def is_place(location: Location) -> bool:
    """Tell whether a location is on S3, or is something on this machine."""
    return os.fspath(location).startswith(S3_SCHEME) or os.path.lexists(local_path(location))


def read_folder(place: Location, settings: Settings, base: ModelFiles = BUNDLED) -> Offer:
    """Fetch and try the model in a folder or an S3 prefix. The files that it lacks are those of `base`."""
    if not is_place(place):
        raise UsageError(f"there is no folder {os.fspath(place)}")
    source, weights = open_source(place, settings), {}
    files = {file.path: file for file in source.list().files if "/" not in file.path}
    try:
        _check_names(files)
        for name in files.keys() & {*_FILES, CARD}:
            with source.fetch(files[name]) as path:
                weights[name] = path.read_bytes()
        origin, scores = _read_card(weights.pop(CARD, b"{}"))
        _check_codebook(weights)
    except (MediaError, OSError) as error:
        raise UsageError(f"the model in {os.fspath(place)} cannot be used: {error}") from error
    weights = own_weights(base) | weights
    for names in (names for names in STAGE_FILES.values() if weights.keys() & names):
        weights |= {name: by_name(base)[name].read_bytes() for name in names if name not in weights}
    with unpacked(weights) as model:
        try_model(model, f"in {os.fspath(place)}")
    return Offer(weights, PurePosixPath(source.base).name, origin or f"added from {source.name}", scores)


def make_empty(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if any(folder.iterdir()):
            raise UsageError(f"{folder} is not empty, and nothing is overwritten: choose a new folder")
    except OSError as error:
        raise UsageError(f"cannot write the model into {folder}: {error.strerror}") from error
    if not os.access(folder, os.W_OK):
        raise UsageError(f"cannot write the model into {folder}: Permission denied")


def write_folder(folder: Path, offer: Offer) -> None:
    """Write what `read_folder` reads. It fails if any of the files is there already."""
    card = json.dumps({"origin": offer.origin, "scores": offer.scores}, indent=1).encode()
    try:
        for name, data in (offer.weights | {CARD: card}).items():
            with (folder / name).open("xb") as file:
                file.write(data)
    except OSError as error:
        raise CourselensError(f"cannot write the model into {folder}: {error.strerror}") from error


@contextmanager
def unpacked(weights: Weights) -> Iterator[ModelFiles]:
    """Lend a model as local files."""
    with tempfile.TemporaryDirectory(prefix="courselens-") as scratch:
        for name, data in weights.items():
            Path(scratch, name).write_bytes(data)
        yield with_bundled({name: Path(scratch, name) for name in weights})


def try_model(model: ModelFiles, which: str) -> None:
    """Raise `UsageError`, with the cause, unless this program can run a model."""
    from pipeline_lib.trial import check_models

    if model == BUNDLED:
        return
    try:
        check_models(model)
    except MediaError as error:
        cause = str(error)
        for name, path in by_name(model).items():  # the user knows neither the scratch folder nor the cache
            cause = cause.replace(str(path), name)
        raise UsageError(f"the model {which} cannot be used: {cause}") from error


def _check_names(names: Collection[str]) -> None:
    """A file that was meant as one of the model's must not be passed over in favour of the bundled one."""
    lacking = {PurePosixPath(name).stem: name for name in _FILES if name not in names}
    empty = len(lacking) == len(_FILES)
    for path in map(PurePosixPath, sorted(names)):
        if path.suffix.lower() in PICKLES and (empty or path.stem in lacking):
            raise MediaError(f"{path} is a pickle, which can run code and is never loaded: save it as safetensors")
        if path.stem in lacking and path.suffix in {PurePosixPath(name).suffix for name in _FILES}:
            raise MediaError(f"it has {path} in place of {lacking[path.stem]}")
    if empty:
        raise MediaError(f"it has none of {', '.join(_FILES)}")


def _check_codebook(weights: Weights) -> None:
    if CODEBOOK in weights:
        from index.pictures import Codebook

        try:
            Codebook.from_bytes(weights[CODEBOOK])
        except ValueError as error:
            raise MediaError(f"{CODEBOOK}: {error}") from error


def _read_card(data: bytes) -> tuple[str, dict[str, float]]:
    try:
        card = json.loads(data)
        scores = {name: float(value) for name, value in card.get("scores", {}).items()}
        if not all(map(math.isfinite, scores.values())):
            raise ValueError("a score is not a number")
        return str(card.get("origin", "")), scores
    except (ValueError, TypeError, AttributeError) as error:
        raise MediaError(f'{CARD} must be {{"origin": TEXT, "scores": {{NAME: NUMBER}}}}: {error}') from error
