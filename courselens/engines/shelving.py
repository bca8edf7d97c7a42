"""Indices that are files. The files are objects of the library, and are worked on in the local cache."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TypeVar

from courselens.errors import LibraryError
from courselens.library.cache import IndexCache

Files = Mapping[str, str]
"""The key of each file's object, by its name. That of a vector or picture index begins with a folder."""
TEXT, MEANING, PICTURES = "", "meaning", "pictures"
"""The folders."""

_Index = TypeVar("_Index")


def files_in(files: Files, folder: str) -> dict[str, str]:
    """Return one index's files among all, under their whole names."""
    return {name: key for name, key in files.items() if name.rpartition("/")[0] == folder}


def opened(cache: IndexCache, files: Files, folder: str, open_index: Callable[[Path], _Index]) -> _Index:
    try:
        return open_index(cache.folder(files_in(files, folder)))
    except (ValueError, OSError) as error:
        raise LibraryError(f"the cache {cache.root} is damaged, and can safely be deleted: {error}") from error


def rewritten(cache: IndexCache, files: Files, folder: str, write: Callable[[Path], Iterable[Path]]) -> dict[str, str]:
    """Have `write` change a copy of one index, store the files that it returns, and name them."""
    earlier = {name.rpartition("/")[2]: key for name, key in files_in(files, folder).items()}
    with cache.draft(earlier) as draft:
        try:
            paths = write(draft)
        except ValueError as error:  # how tantivy reports everything, a full disk included
            raise LibraryError(f"cannot update an index in the cache {cache.root}: {error}") from error
        return {f"{folder}/{path.name}".lstrip("/"): cache.upload(path, earlier) for path in paths}
