"""What a library needs of the place that holds it. Each operation is one that an object store has too."""

import hashlib
import json
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from courselens.errors import LibraryError, damaged

TRANSFERS = 8
"""Small objects that are read, written or deleted at once. On S3 their time goes in waiting."""
HASH_LENGTH = 64
"""The key of an object that is named by its hash ends in so many digits."""
SEAL = "sha256"
"""The field in which a JSON object with a fixed name has the hash of its other fields."""

_Item = TypeVar("_Item")
_Answer = TypeVar("_Answer")


@dataclass(frozen=True, slots=True)
class Stored:
    """An object as a listing saw it."""

    key: str
    size: int
    modified: float
    """When it was written, in seconds since 1970. A `put` that finds the key taken does not change this."""


class Store(Protocol):
    """Objects under keys with slashes. A write is durable once it returns, and is never seen half done.

    A failure is a `LibraryError`, or a `ServiceError` if the store as a whole is out of reach. A store can be pickled,
    which is how it reaches a worker.
    """

    @property
    def location(self) -> str:
        """Name the store for its user."""

    def get(self, key: str) -> bytes:
        """Return an object that must exist."""

    def put(self, key: str, data: bytes) -> None:
        """Create an object. If the key is taken, the object that is there stays."""

    def exists(self, key: str) -> bool:
        """Tell whether there is an object."""

    def list(self, prefix: str = "") -> Iterator[str]:
        """Yield the keys below a prefix, which is empty or ends in a slash."""

    def entries(self, prefix: str = "") -> Iterator[Stored]:
        """Yield the objects that `list` names, with their sizes and times."""

    def delete(self, key: str) -> None:
        """Remove an object, if it is there."""

    def get_tagged(self, key: str) -> tuple[bytes, str] | None:
        """Return an object with the tag of its present state, or None if there is none."""

    def swap(self, key: str, data: bytes, tag: str | None) -> bool:
        """Write an object only if it still has the tag, or with None only if it is absent. Tell whether it did."""

    def tidy(self) -> None:
        """Remove what writers that were killed have left half written. It never fails."""

    def sweeping(self) -> AbstractContextManager[None]:
        """Show that this process is deleting, until the block ends or the process dies."""

    def has_sweeper(self) -> bool:
        """Tell whether any process may be `sweeping`. A store that cannot know says yes."""


def side_by_side(transfer: Callable[[_Item], _Answer], items: Collection[_Item]) -> list[_Answer]:
    """Return what a transfer gives for each item. After an error, or Ctrl-C, no further one starts."""
    if len(items) <= 1:
        return list(map(transfer, items))
    from concurrent.futures import ThreadPoolExecutor  # slow to import, and a small library needs no threads

    threads = ThreadPoolExecutor(TRANSFERS)
    try:
        return list(threads.map(transfer, items))
    finally:
        threads.shutdown(cancel_futures=True)


def put_by_hash(store: Store, folder: str, data: bytes) -> str:
    """Store data under its own SHA-256 and return the key."""
    key = f"{folder}/{hashlib.sha256(data).hexdigest()}"
    store.put(key, data)
    return key


def get_by_hash(store: Store, key: str) -> bytes:
    """Return what `put_by_hash` stored, having checked it."""
    try:
        data = store.get(key)
    except LibraryError:
        if store.exists(key):
            raise
        raise LibraryError(damaged(store.location, key, "is missing")) from None
    if hashlib.sha256(data).hexdigest() != key[-HASH_LENGTH:]:
        raise LibraryError(damaged(store.location, key, "does not match its hash"))
    return data


def seal_of(fields: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(fields).encode()).hexdigest()
