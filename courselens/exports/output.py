"""A finished export, to be streamed or saved. It is whole before its first byte is handed on."""

import shutil
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Self
from zipfile import ZipFile

from courselens.errors import CourselensError, UsageError

ZIP = "application/zip"
CHUNK_BYTES = 2**18
IN_MEMORY_BYTES = 2**23
"""A larger export waits in a temporary file, which has no name and goes with its `Export`."""


@dataclass(frozen=True, slots=True)
class Export:
    name: str
    """Safe as the name of a file. It may hold any letter."""
    media_type: str
    size: int
    _data: IO[bytes] = field(repr=False)

    @classmethod
    def written(cls, name: str, media_type: str, write: Callable[[IO[bytes]], None]) -> Self:
        data = tempfile.SpooledTemporaryFile(IN_MEMORY_BYTES)  # noqa: SIM115
        try:
            write(data)
        except BaseException:
            data.close()
            raise
        return cls(name, media_type, data.seek(0, 2), data)

    def __del__(self) -> None:
        self._data.close()

    def chunks(self) -> Iterator[bytes]:
        for start in range(0, self.size, CHUNK_BYTES):
            self._data.seek(start)
            yield self._data.read(CHUNK_BYTES)

    def save(self, path: Path, *, overwrite: bool = False) -> None:
        """Write it to a file. An archive is unpacked into a folder, unless the path ends in ``.zip``.

        Raises `UsageError` before anything is written if a file is in the way. A folder's other files always stay.
        """
        try:
            if self.media_type == ZIP and path.suffix.lower() != ".zip":
                archive = ZipFile(self._data)
                _place({path / name: archive.open(name) for name in archive.namelist()}, overwrite)
            else:
                self._data.seek(0)
                _place({path: self._data}, overwrite)
        except OSError as error:
            raise CourselensError(f"cannot write {path}: {error.strerror}") from error


def _place(files: dict[Path, IO[bytes]], overwrite: bool) -> None:
    """Each file is written beside its place and then moved there, so none is ever seen in part."""
    for path in files:
        if not overwrite and (path.exists() or path.is_symlink()):
            raise UsageError(f"{path} exists already: choose another --out, or pass --overwrite")
    for path, data in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".export-", dir=path.parent) as folder:
            with (draft := Path(folder, "draft")).open("wb") as out:
                shutil.copyfileobj(data, out)
            if not overwrite:
                path.touch(exist_ok=False)  # fails if another program has taken the name meanwhile
            draft.replace(path)
