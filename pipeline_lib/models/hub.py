"""The one place that fetches a model from the Hugging Face hub, or takes it from a folder.

A name is a folder, ``owner/model``, or either with ``@revision``. What has been fetched once needs no network again.
"""

import hashlib
import json
import os
import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote
from uuid import uuid4

from pipeline_lib.errors import ModelUnavailable

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")  # its request would add to the wait on a machine that is cut off

Choice = Callable[[Sequence[str]], Sequence[str]]
"""From the names of all of a model's files to those that are needed. It may raise `ModelUnavailable`."""

PATIENCE_SECONDS = 5
"""For the hub's first answer. A firewall that drops packets would otherwise hold up every worker for minutes."""
SILENT_SECONDS = 300
"""Once that patience has run out, a process does not ask again for this long, or every file would wait for it."""
_REPOSITORY = re.compile(r"(\w[\w.-]*/\w[\w.-]*)(?:@([\w./-]+))?", re.ASCII)
_COMMIT = re.compile("[0-9a-f]{40}")
_PINNED_FOLDER = re.compile("(.+)@([0-9a-f]{16})")
_SAMPLES, _SAMPLE_BYTES = 16, 4096  # training changes nearly every weight, and hashing them all takes a second

_silences: dict[str, tuple[float, str]] = {}
"""By repository: until when the hub is not asked, and the error that stands for its answer."""


def pinned(name: str, cache: Path) -> str:
    """Return a name that will always mean the weights that `name` means now: with a commit, or a folder's digest."""
    if folder := _own_folder(name):
        return f"{folder}@{_digest(folder)}"
    repository, revision = _parse(name)
    return f"{repository}@{revision if _COMMIT.fullmatch(revision) else _listing(name, cache)[0]}"


def model_folder(name: str, cache: Path, choose: Choice) -> Path:
    """Return a folder that holds the chosen files of a model. Raises `ModelUnavailable`. Safe among workers."""
    if folder := _own_folder(name):
        choose(files_in(folder))
        return folder
    repository, _ = _parse(name)
    commit, files = _listing(name, cache)
    folder = _home(repository, cache) / commit
    if missing := [file for file in choose(files) if not (folder / file).is_file()]:
        _ask(name, repository, commit)  # a download tries again and again, so first see that the hub is there
        from huggingface_hub import hf_hub_download

        with _explained(name):
            for file in missing:  # each is locked while it arrives, and is renamed into place
                hf_hub_download(repository, file, revision=commit, local_dir=folder)
    return folder


def files_in(folder: Path) -> list[str]:
    """List a model's files as the hub would, leaving out the hidden ones."""
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return sorted(path.as_posix() for path in paths if not any(part.startswith(".") for part in path.parts))


def write_atomically(path: Path, data: bytes) -> None:
    """Put a file into the cache, whole or not at all, however many workers do the same."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid4().hex}")
    try:
        draft.write_bytes(data)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _own_folder(name: str) -> Path | None:
    path, digest = match.groups() if (match := _PINNED_FOLDER.fullmatch(name)) else (name, None)
    folder = Path(path).expanduser()
    if not path or not folder.is_dir():
        return None
    if digest and _digest(folder) != digest:
        raise ModelUnavailable(f"the model in {folder} has changed since it was first used: restore it, or reindex")
    return folder.resolve()


def _digest(folder: Path) -> str:
    digest = hashlib.sha256()
    for name in files_in(folder):
        if name.endswith((".json", ".onnx", ".onnx_data", ".safetensors", ".bin")):
            size = (folder / name).stat().st_size
            digest.update(f"{name} {size}".encode())
            with (folder / name).open("rb") as file:
                for start in range(0, size, max(size // _SAMPLES, _SAMPLE_BYTES)):
                    file.seek(start)
                    digest.update(file.read(_SAMPLE_BYTES))
    return digest.hexdigest()[:16]


def _parse(name: str) -> tuple[str, str]:
    if not (match := _REPOSITORY.fullmatch(name)):
        raise ModelUnavailable(f"the model {name!r} is neither a folder nor a name on the hub, such as owner/model")
    return match[1], match[2] or "main"


def _home(repository: str, cache: Path) -> Path:
    return cache / "hub" / repository.replace("/", "--")


def _listing(name: str, cache: Path) -> tuple[str, list[str]]:
    """Return a revision's commit and files. A branch keeps the commit that it had when this cache first saw it."""
    repository, revision = _parse(name)
    note = _home(repository, cache) / f"{quote(revision, safe='')}.json"
    if not note.is_file():
        commit, files = _ask(name, repository, revision)
        with _explained(name):
            for path in (note.with_name(f"{commit}.json"), note):
                write_atomically(path, json.dumps([commit, files]).encode())
    commit, files = json.loads(note.read_bytes())
    return commit, files


def _ask(name: str, repository: str, revision: str) -> tuple[str, list[str]]:
    from huggingface_hub import model_info

    began = time.monotonic()
    until, cause = _silences.get(repository, (began, ""))
    if began < until:
        raise ModelUnavailable(cause)
    try:
        with _explained(name):
            info = model_info(repository, revision=revision, timeout=PATIENCE_SECONDS)
    except ModelUnavailable as error:
        if time.monotonic() - began >= PATIENCE_SECONDS:
            _silences[repository] = time.monotonic() + SILENT_SECONDS, str(error)
        raise
    return str(info.sha), [file.rfilename for file in info.siblings or ()]


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the client raises those of whichever HTTP library its release is built on
        status = getattr(getattr(error, "response", None), "status_code", None)
        cause = f"the hub answered {status}" if status else str(error).partition("\n")[0] or type(error).__name__
        advice = "name a folder instead, or copy the model cache from a machine that has fetched it"
        raise ModelUnavailable(f"the model {name} could not be fetched ({cause}); {advice}") from error
