"""A store in a local folder: write beside, flush, then rename under a lock."""

import fcntl
import hashlib
import os
import uuid
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from courselens.errors import LibraryError
from courselens.library.store import Stored

_INCOMING = ".incoming"  # not part of the store's keys; its lock is held for each rename
_WRITING = f"{_INCOMING}/writing"  # unfinished writes, whose writers share its lock
_SWEEPING = f"{_INCOMING}/sweeping"  # sweepers share its lock
_LOCK = "lock"


@dataclass(frozen=True, slots=True)
class FolderStore:
    """A `Store` whose keys are paths below a folder, which the first write creates."""

    root: Path

    @property
    def location(self) -> str:
        return str(self.root)

    def get(self, key: str) -> bytes:
        with self._reporting("read", key):
            return self._path(key).read_bytes()

    def put(self, key: str, data: bytes) -> None:
        if not self.exists(key):
            self._write(key, data, lambda: not self.exists(key))

    def exists(self, key: str) -> bool:
        with self._reporting("read", key):
            return self._path(key).is_file()

    def list(self, prefix: str = "") -> Iterator[str]:
        with self._reporting("list", prefix or "its files"):
            yield from self._walk(prefix)

    def entries(self, prefix: str = "") -> Iterator[Stored]:
        for key in self.list(prefix):
            with self._reporting("list", key), suppress(FileNotFoundError):  # it may have been pruned meanwhile
                status = self._path(key).stat()
                yield Stored(key, status.st_size, status.st_mtime)

    def delete(self, key: str) -> None:
        with self._reporting("delete", key):
            self._path(key).unlink(missing_ok=True)

    def get_tagged(self, key: str) -> tuple[bytes, str] | None:
        if not self.exists(key):
            return None
        data = self.get(key)
        return data, hashlib.sha256(data).hexdigest()

    def swap(self, key: str, data: bytes, tag: str | None) -> bool:
        def unchanged() -> bool:
            found = self.get_tagged(key)
            return tag == (found[1] if found else None)

        self.tidy()
        return self._write(key, data, unchanged)

    def tidy(self) -> None:
        folder = self.root / _WRITING
        with suppress(OSError):  # somebody is writing, and it is left to them
            if drafts := [path for path in folder.iterdir() if path.name != _LOCK]:
                with _locked(folder, fcntl.LOCK_EX | fcntl.LOCK_NB):
                    for draft in drafts:
                        draft.unlink(missing_ok=True)

    @contextmanager
    def sweeping(self) -> Iterator[None]:
        with ExitStack() as lock:
            with self._reporting("write", _SWEEPING):
                lock.enter_context(_locked(self.root / _SWEEPING, fcntl.LOCK_SH))
            yield

    def has_sweeper(self) -> bool:
        try:
            with (self.root / _SWEEPING / _LOCK).open("rb") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:
            return not isinstance(error, FileNotFoundError)
        return False

    def _write(self, key: str, data: bytes, allowed: Callable[[], bool]) -> bool:
        target, draft = self._path(key), self.root / _WRITING / uuid.uuid4().hex
        with self._reporting("write", key):
            _make_folder(target.parent)
            with _locked(draft.parent, fcntl.LOCK_SH):
                try:
                    with draft.open("xb") as file:
                        file.write(data)
                        file.flush()
                        os.fsync(file.fileno())
                    with _locked(self.root / _INCOMING, fcntl.LOCK_EX):
                        if not allowed():
                            return False
                        draft.replace(target)
                finally:
                    draft.unlink(missing_ok=True)
            _flush_folder(target.parent)
        return True

    def _walk(self, prefix: str) -> Iterator[str]:
        folder = self._path(prefix)
        for path in sorted(folder.iterdir()) if folder.exists() else ():
            if not path.is_dir():
                yield prefix + path.name
            elif path.name != _INCOMING:
                yield from self._walk(f"{prefix}{path.name}/")

    def _path(self, key: str) -> Path:
        if key.startswith("/") or ".." in key.split("/"):
            raise LibraryError(f"the library {self.root} is damaged: it names {key!r}, which lies outside it")
        return self.root / key

    @contextmanager
    def _reporting(self, verb: str, key: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise LibraryError(f"cannot {verb} {key} in {self.root}: {error.strerror or error}") from error


@contextmanager
def _locked(folder: Path, mode: int) -> Iterator[None]:
    """Hold a folder's lock, which the system lifts however the process ends. NFS wants it open to read and write."""
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / _LOCK).open("a+b") as lock:
        fcntl.flock(lock, mode)
        yield


def _make_folder(folder: Path) -> None:
    if not folder.is_dir():
        _make_folder(folder.parent)
        folder.mkdir(exist_ok=True)
        _flush_folder(folder.parent)


def _flush_folder(folder: Path) -> None:
    """Make a new name in a folder outlast a power cut."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
