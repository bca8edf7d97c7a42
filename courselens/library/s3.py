"""A store below a prefix of an S3 bucket. Conditional writes do what a lock does in a folder."""

import io
import random
import secrets
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from functools import cache
from http import HTTPStatus
from typing import TYPE_CHECKING, Any

from courselens.errors import LibraryError
from courselens.library.store import Stored
from courselens.services.s3 import Bucket, Refusal, is_plain

if TYPE_CHECKING:
    from types_boto3_s3.type_defs import HeadObjectOutputTypeDef

CONFLICT_ATTEMPTS, CONFLICT_SECONDS = 8, 0.2
"""S3 answers 409 to a conditional write that overlaps another. It is repeated after a random pause up to this."""
REMEMBERED_WRITES = 64
"""A swapped object's metadata, which may have 2 kB, names this many of its last writes."""

_PROBE = ".incoming/probe"  # not among the store's keys
_WRITES = "writes"


@dataclass(frozen=True, slots=True)
class S3Store:
    """A `Store` whose keys follow `prefix`, which is empty or ends in a slash. The bucket must exist."""

    bucket: Bucket
    prefix: str

    @property
    def location(self) -> str:
        return self.bucket.url(self.prefix)

    def get(self, key: str) -> bytes:
        if (found := self.get_tagged(key)) is None:
            raise LibraryError(f"cannot read {key} in {self.location}: there is no such object")
        return found[0]

    def put(self, key: str, data: bytes) -> None:
        with self._reporting("write", key):
            if self._head(key) is None:  # a rerun, or a table's unchanged part, then costs no upload
                self._write(key, data, IfNoneMatch="*")

    def exists(self, key: str) -> bool:
        with self._reporting("read", key):
            return self._head(key) is not None

    def list(self, prefix: str = "") -> Iterator[str]:
        return (entry.key for entry in self.entries(prefix))

    def entries(self, prefix: str = "") -> Iterator[Stored]:
        with self._reporting("list", prefix or "its objects"):
            for page in self.bucket.pages(self.prefix + prefix):
                for found in page:
                    key = found["Key"].removeprefix(self.prefix)
                    if key != _PROBE and not found["Key"].endswith("/"):  # consoles mark folders so
                        yield Stored(key, found["Size"], found["LastModified"].timestamp())

    def delete(self, key: str) -> None:
        with self._reporting("delete", key), self.bucket.client() as client:
            client.delete_object(Bucket=self.bucket.name, Key=self._key(key))

    def get_tagged(self, key: str) -> tuple[bytes, str] | None:
        with self._reporting("read", key), io.BytesIO() as data:
            try:
                tag = self.bucket.download(self._key(key), data)
            except Refusal as refusal:
                if refusal.code == "NoSuchKey":
                    return None
                raise
            return data.getvalue(), tag

    def swap(self, key: str, data: bytes, tag: str | None) -> bool:
        """Each write names itself and those before it, so one whose answer was lost can tell that it did arrive."""
        with self._reporting("write", key):
            _require_conditions(self)
            before = self._head(key)
            if tag != (before["ETag"] if before else None):  # MinIO lets If-Match pass on a missing key
                return False
            mine = secrets.token_hex(8)
            writes = " ".join((mine, *_writes(before))[:REMEMBERED_WRITES])
            condition = {"IfMatch": tag} if tag else {"IfNoneMatch": "*"}
            return self._write(key, data, Metadata={_WRITES: writes}, **condition) or mine in _writes(self._head(key))

    def tidy(self) -> None:
        """A write that breaks off leaves nothing."""

    def sweeping(self) -> AbstractContextManager[None]:
        return nullcontext()

    def has_sweeper(self) -> bool:
        return True

    def _write(self, key: str, data: bytes, **options: Any) -> bool:
        """Write an object on a condition, and tell whether that held."""
        for _ in range(CONFLICT_ATTEMPTS):
            try:
                with self.bucket.client() as client:
                    client.put_object(Bucket=self.bucket.name, Key=self._key(key), Body=data, **options)
                return True
            except Refusal as refusal:
                if refusal.status == HTTPStatus.PRECONDITION_FAILED or refusal.code == "NoSuchKey":
                    return False
                if refusal.status != HTTPStatus.CONFLICT:
                    raise
            time.sleep(random.uniform(0, CONFLICT_SECONDS))
        raise LibraryError(f"cannot write {key} in {self.location}: other writers keep coming between")

    def _head(self, key: str) -> "HeadObjectOutputTypeDef | None":
        try:
            with self.bucket.client() as client:
                return client.head_object(Bucket=self.bucket.name, Key=self._key(key))
        except Refusal as refusal:
            if refusal.status == HTTPStatus.NOT_FOUND:
                return None
            self.bucket.find(self._key(key))  # fails with the cause if that is the credentials, which is an outage
            raise

    def _key(self, key: str) -> str:
        if not is_plain(key):
            raise LibraryError(f"the library {self.location} is damaged: it names {key!r}, which lies outside it")
        return self.prefix + key

    @contextmanager
    def _reporting(self, verb: str, key: str) -> Iterator[None]:
        try:
            yield
        except Refusal as refusal:
            raise LibraryError(f"cannot {verb} {key} in {self.location}: {refusal}") from None


def _writes(head: "HeadObjectOutputTypeDef | None") -> list[str]:
    metadata = {name.lower(): value for name, value in head["Metadata"].items()} if head else {}
    return metadata.get(_WRITES, "").split()


@cache
def _require_conditions(store: S3Store) -> None:
    """Refuse a server that ignores conditions, since two writers would there undo each other's work in silence."""
    store._write(_PROBE, b"probe", IfNoneMatch="*")
    if store._write(_PROBE, b"probe", IfNoneMatch="*") or store._write(_PROBE, b"probe", IfMatch=f'"{"0" * 32}"'):
        raise LibraryError(
            f"the server of {store.location} ignores If-Match or If-None-Match on writes, so it cannot hold a library "
            "safely: upgrade it, or keep the library in a folder"
        )
