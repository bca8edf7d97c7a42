"""What an ingest needs of the place where media files lie. Each operation is one that an object store has too."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

COURSE_FILES = ("course.toml", "course.toml.txt")
"""Notepad adds an ending, and Windows hides it. To pass that file over would lift its exclusions."""

_CLUTTER = frozenset({"__macosx", "thumbs.db", "desktop.ini", "lost+found", "$recycle.bin", "@eadir", "icon\r"})


class FileChangedError(OSError):
    """A file is no longer as it was listed, so what was read from it must not be kept."""

    def __init__(self) -> None:
        super().__init__("it changed while it was being read; the next run takes it")


@dataclass(frozen=True, slots=True)
class SourceFile:
    """A file as a listing saw it."""

    path: str
    """Below the source, with slashes. Only a ``course.toml`` above the source begins with ``../``."""
    size: int
    token: str
    """Differs whenever the file's bytes may differ."""
    modified: float = 0.0
    """When it was last written, in seconds since 1970."""


@dataclass(frozen=True, slots=True)
class Listing:
    """All the files of a source, clutter apart."""

    files: tuple[SourceFile, ...]
    unreadable: Mapping[str, str] = field(default_factory=dict)
    """Paths that could not be looked into, each with the cause. Nothing is known of what lies below them."""
    empty: tuple[str, ...] = ()
    """Folders with nothing at all in them, which is how a disk that is not mounted looks."""
    special: tuple[str, ...] = ()
    """Pipes, devices, links that lead in a circle or out of the source, and keys that no folder could have."""


class Source(Protocol):
    """A tree of files. A source can be pickled, which is how it reaches a worker.

    Any operation raises `ServiceError` if the service that holds the files is out of reach.
    """

    @property
    def name(self) -> str:
        """Name the source in the catalogue: the same on every run, however the user spelt it."""

    @property
    def base(self) -> str:
        """Return the absolute path, with slashes, that the files' paths start from."""

    def list(self) -> Listing:
        """List the files without reading any. Raises `SourceError` if the source itself cannot be listed."""

    def fetch(self, file: SourceFile) -> AbstractContextManager[Path]:
        """Lend a local path with the file's bytes. Raises `OSError`: `FileChangedError` at the latest on leaving."""


def is_course_file(path: str) -> bool:
    return path.rpartition("/")[2].lower() in COURSE_FILES


def is_clutter(name: str) -> bool:
    """Tell whether a file or folder is hidden, or is one that systems and editors leave behind."""
    return name.startswith((".", "~$")) or name.endswith("_$folder$") or name.lower() in _CLUTTER
