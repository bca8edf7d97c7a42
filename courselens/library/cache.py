"""Local copies of index files, since the engine maps its files into memory and a library may be far away.

Each object is fetched once. An index is a folder of hard links to those copies. The cache can be deleted at any time.
"""

import hashlib
import json
import os
import shutil
import tempfile
import time
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from courselens.errors import LibraryError
from courselens.library.store import HASH_LENGTH, Store, get_by_hash, put_by_hash
from courselens.scratch import PREFIX, scratch_folder

UNUSED_SECONDS = 3 * 24 * 3600
"""What has lain unused for longer than a weekend is deleted."""
SWEEP_SECONDS = 3600
"""Between two looks for it, each of which goes through the whole cache."""


@dataclass(frozen=True, slots=True)
class IndexCache:
    """The cache in `root`, for the library in `store`. Libraries can share a root: each has a folder in it."""

    root: Path
    store: Store

    def folder(self, files: Mapping[str, str]) -> Path:
        """Return a folder, not to be changed, that holds an index's files."""
        folder = self._home / f"index-{hashlib.sha256(json.dumps(files, sort_keys=True).encode()).hexdigest()}"
        with self._reporting():
            if not folder.is_dir():
                with self.draft(files) as draft:
                    try:
                        draft.rename(folder)
                    except OSError:
                        if not folder.is_dir():  # otherwise another search has just made it
                            raise
        with suppress(OSError):  # a cache that is full or read-only still serves what it has
            os.utime(folder)
        return folder

    @contextmanager
    def draft(self, files: Mapping[str, str]) -> Iterator[Path]:
        """Lend a private folder that holds an index's files, to which others may be added."""
        with self._reporting():
            self._home.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._home.mkdir(exist_ok=True)
            with scratch_folder(self._home) as scratch:
                draft = scratch / "index"
                draft.mkdir()
                for name, key in files.items():
                    (draft / PurePosixPath(name).name).hardlink_to(self._fetch(key, scratch))
                yield draft
            self._sweep()

    def upload(self, path: Path, earlier: Mapping[str, str]) -> str:
        """Return the key of a file in a draft that began as `earlier`, storing the file if it is new."""
        if (key := earlier.get(path.name)) and path.samefile(self._copy(key)):
            return key
        key = put_by_hash(self.store, "index", path.read_bytes())
        with suppress(FileExistsError):
            self._copy(key).hardlink_to(path)
        return key

    def clear(self) -> None:
        """Delete all of this library's copies. Open searches go on; an update under way fails, and can be repeated."""
        with self._reporting():
            for path in self._home.iterdir() if self._home.is_dir() else ():
                with suppress(FileNotFoundError):
                    if path.is_file():
                        path.unlink()
                    else:
                        _discard(path)

    def heal(self) -> None:
        """Delete all copies if one is no longer as it was fetched. Searches trust them without looking."""
        for copy in self._home.glob("?" * HASH_LENGTH):
            with self._reporting(), suppress(FileNotFoundError), copy.open("rb") as file:
                if hashlib.file_digest(file, "sha256").hexdigest() != copy.name:
                    self.clear()

    @property
    def _home(self) -> Path:
        library = hashlib.sha256(os.fsencode(self.store.location)).hexdigest()
        return self.root / "courselens-indices" / library  # a folder of our own, since what is old in it gets deleted

    def _copy(self, key: str) -> Path:
        return self._home / PurePosixPath(key).name

    def _fetch(self, key: str, scratch: Path) -> Path:
        copy = self._copy(key)
        if not copy.exists():
            with tempfile.NamedTemporaryFile(dir=scratch) as file:
                file.write(get_by_hash(self.store, key))
                file.flush()
                os.fsync(file.fileno())
                with suppress(FileExistsError):
                    copy.hardlink_to(file.name)
        os.utime(copy)
        return copy

    def _sweep(self) -> None:
        note = self._home.parent / "swept"
        if note.exists() and time.time() - note.stat().st_mtime < SWEEP_SECONDS:
            return
        with suppress(OSError):
            note.touch()
        for path in self._home.parent.glob("*/*"):
            with suppress(OSError):  # another process may be sweeping too
                if time.time() - path.stat().st_mtime <= UNUSED_SECONDS:
                    continue
                if path.is_dir():
                    _discard(path)
                elif path.stat().st_nlink == 1:
                    path.unlink()

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise LibraryError(
                f"cannot use the cache {self.root}: {error.strerror or error}. COURSELENS_CACHE names another folder"
            ) from error


def _discard(folder: Path) -> None:
    """Rename a folder first, so that a half-deleted index is never taken for a whole one."""
    shutil.rmtree(folder.rename(folder.with_name(PREFIX + uuid.uuid4().hex)))
