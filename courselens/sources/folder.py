"""A source on a local disk: a folder, or a single file."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from courselens.errors import SourceError, UsageError
from courselens.library.manifest import MANIFEST
from courselens.settings import Location, local_path
from courselens.sources.source import (
    COURSE_FILES,
    FileChangedError,
    Listing,
    Source,
    SourceFile,
    is_clutter,
    is_course_file,
)


@dataclass(frozen=True, slots=True)
class FolderSource:
    """A `Source` for all below `root`, or for the one file there that `only` names. Files are read in place."""

    root: Path
    only: str | None = None

    @property
    def name(self) -> str:
        return str(self.root / (self.only or ""))

    @property
    def base(self) -> str:
        return self.root.as_posix()

    def list(self) -> Listing:
        walk = _Walk(self.root)
        try:
            # A course's exclusions hold when only a part of the course is ingested.
            for height, folder in enumerate((self.root, *self.root.parents)):
                for name in COURSE_FILES if height or self.only else ():
                    if os.path.lexists(folder / name):
                        walk.visit("../" * height + name, ())
            if self.only:
                walk.visit(self.only, ())
            else:
                walk.enter("", tuple(_identity(folder.stat()) for folder in (self.root, *self.root.parents)))
        except OSError as error:
            raise SourceError(f"cannot list {self.name}: {error.strerror}. Nothing was removed") from error
        return Listing(tuple(walk.files), walk.unreadable, tuple(walk.empty), tuple(walk.special))

    @contextmanager
    def fetch(self, file: SourceFile) -> Iterator[Path]:
        path = self.root / file.path
        _check(path, file)
        try:
            yield path
        finally:  # also after a reader's error, which the change may have caused
            _check(path, file)


def open_folder(location: Location) -> Source:
    """Return the folder or the file at a path, which must exist."""
    path = local_path(location)
    try:
        is_folder = stat.S_ISDIR(path.stat().st_mode)
    except OSError as error:
        raise SourceError(f"cannot list {os.fspath(location)}: {error.strerror}. Nothing was removed") from error
    if library := next((folder for folder in (path, *path.parents) if os.path.lexists(folder / MANIFEST)), None):
        raise UsageError(f"{library} is a library, so nothing in it can be a source")
    if is_folder:
        return FolderSource(path)
    given = Path(location)  # a link's own name says what type of file it is
    return FolderSource(local_path(given.parent), given.name)


@dataclass
class _Walk:
    root: Path
    files: list[SourceFile] = field(default_factory=list)
    unreadable: dict[str, str] = field(default_factory=dict)
    empty: list[str] = field(default_factory=list)
    special: list[str] = field(default_factory=list)

    def enter(self, folder: str, above: tuple[tuple[int, int], ...]) -> None:
        names = sorted(path.name for path in (self.root / folder).iterdir())
        if folder and not names:
            self.empty.append(folder)
        if MANIFEST not in names:
            for name in (name for name in names if not is_clutter(name)):
                path = f"{folder}/{name}" if folder else name
                if not self._leads_out(path):
                    self.visit(path, above)
                elif is_course_file(name):  # passing it over would lift exclusions, and reading it stores it
                    self.unreadable[path] = "it is a link that leads out of the source"
                else:
                    self.special.append(path)

    def visit(self, path: str, above: tuple[tuple[int, int], ...]) -> None:
        try:
            status = (self.root / path).stat()
            if stat.S_ISREG(status.st_mode):
                self.files.append(SourceFile(path, status.st_size, _token(status), status.st_mtime))
            elif is_course_file(path):
                self.unreadable[path] = "it is not a regular file"
            elif stat.S_ISDIR(status.st_mode) and _identity(status) not in above:
                self.enter(path, (*above, _identity(status)))
            else:
                self.special.append(path)
        except OSError as error:
            self.unreadable[path] = error.strerror or str(error)

    def _leads_out(self, path: str) -> bool:
        """Whoever may drop files into the source could otherwise publish any file that the ingest may read."""
        link = self.root / path
        with suppress(OSError):  # `visit` then meets the same error, and reports it
            return link.is_symlink() and not Path(os.path.realpath(link)).is_relative_to(self.root)
        return False


def _identity(status: os.stat_result) -> tuple[int, int]:
    return status.st_dev, status.st_ino


def _token(status: os.stat_result) -> str:
    # Copying tools put the old modification time back, but cannot put back the time of the last status change.
    return f"{status.st_size}-{status.st_mtime_ns}-{status.st_ctime_ns}"


def _check(path: Path, file: SourceFile) -> None:
    if not path.exists() or _token(path.stat()) != file.token:
        raise FileChangedError
