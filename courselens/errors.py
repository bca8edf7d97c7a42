"""The ways in which a whole command can fail. A single bad file is not among them: it is listed in the result."""

from collections.abc import Iterator
from contextlib import contextmanager


class CourselensError(Exception):
    """The command cannot go on. The message gives the cause in the user's terms."""


class UsageError(CourselensError, ValueError):
    """An argument or a setting is wrong."""


class LibraryError(CourselensError):
    """The library is missing, damaged, too new or out of reach."""


def damaged(library: str, key: str, fault: str) -> str:
    return f"the library {library} is damaged: {key} {fault}. `courselens verify` says what to run"


class ManifestError(LibraryError):
    """The manifest is missing or is not as it was written. `tag` is that of what is in its place."""

    def __init__(self, message: str, tag: str | None = None) -> None:
        super().__init__(message)
        self.tag = tag


class DamageError(LibraryError):
    """One object of a result is missing or is not as it was written. Other files' results may be sound."""

    def __init__(self, library: str, key: str, fault: str) -> None:
        super().__init__(damaged(library, key, fault))


class SourceError(CourselensError):
    """The source cannot be listed."""


class RemovalError(CourselensError):
    """The ingest would remove more than it may without being told to. Nothing has been changed."""


@contextmanager
def as_usage() -> Iterator[None]:
    """Blame the caller for the `ValueError` with which a library refuses an argument."""
    try:
        yield
    except ValueError as error:
        raise UsageError(str(error)) from error
