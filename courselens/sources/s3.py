"""A source in an S3 bucket: all below a prefix, or a single object."""

import posixpath
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path
from typing import TYPE_CHECKING

from courselens.errors import SourceError, UsageError
from courselens.library.manifest import MANIFEST
from courselens.scratch import scratch_folder
from courselens.services.access import S3Access
from courselens.services.s3 import Bucket, Refusal, is_plain, locate
from courselens.sources.source import COURSE_FILES, FileChangedError, Listing, SourceFile, is_clutter

if TYPE_CHECKING:
    from types_boto3_s3.type_defs import ObjectTypeDef

SPARE_BYTES = 200_000_000
"""What a download leaves free on the temporary disk, for the readers' own files."""

_LIKE_A_LIBRARY = re.compile(r"(.+?/)(?:catalogue|content/[0-9a-f]{2}|index)/[0-9a-f]{64}")


@dataclass(frozen=True, slots=True)
class S3Source:
    """A `Source` for all below `prefix`, which is empty or ends in a slash, or for the object there named `only`."""

    bucket: Bucket
    prefix: str
    only: str | None = None

    @property
    def name(self) -> str:
        return self.bucket.url(self.prefix + (self.only or ""))

    @property
    def base(self) -> str:
        return f"/{self.bucket.name}/{self.prefix}".removesuffix("/")

    def list(self) -> Listing:
        files, special = [], []
        try:
            # A course's exclusions hold when only a part of the course is ingested.
            for height, folder in enumerate(_upwards(self.prefix)):
                for name in COURSE_FILES if height or self.only else ():
                    if found := _look(self.bucket, folder + name):
                        files.append(_file("../" * height + name, found))
            if self.only:
                if (found := self.bucket.find(self.prefix + self.only)) is None:
                    raise SourceError(f"cannot list {self.name}: there is no such object. Nothing was removed")
                return Listing((*files, _file(self.only, found)))
            libraries: set[str] = set()
            for file in self._walk(libraries):
                if not is_plain(file.path):  # it could slip past a pattern of exclusion, or into another course
                    special.append(file.path)
                elif not any(map(is_clutter, file.path.split("/"))):
                    files.append(file)
        except Refusal as refusal:
            raise SourceError(f"cannot list {self.name}: {refusal}. Nothing was removed") from None
        inner = tuple(libraries)
        return Listing(tuple(file for file in files if not file.path.startswith(inner)), special=tuple(special))

    @contextmanager
    def fetch(self, file: SourceFile) -> Iterator[Path]:
        key = posixpath.normpath(self.prefix + file.path)
        with scratch_folder() as folder:
            if shutil.disk_usage(folder).free < file.size + SPARE_BYTES:
                raise OSError(f"the temporary folder has no room for its {file.size:,} bytes; TMPDIR names another")
            path = folder / f"download{posixpath.splitext(key)[1]}"  # a key may be too long for a file's name
            try:
                with path.open("xb") as copy:
                    self.bucket.download(key, copy, etag=file.token)
            except Refusal as refusal:
                raise _cause(refusal) from None
            yield path

    def _walk(self, libraries: set[str]) -> Iterator[SourceFile]:
        """Yield the objects and note the libraries among them. One that fills pages is leapt over, not listed."""
        pages = self.bucket.pages(self.prefix)
        while (page := next(pages, None)) is not None:
            for found in page:
                path = found["Key"].removeprefix(self.prefix)
                if path.endswith(f"/{MANIFEST}"):
                    libraries.add(path.removesuffix(MANIFEST))
                if path and not path.endswith("/"):  # consoles mark folders so
                    yield _file(path, found)
            like = _LIKE_A_LIBRARY.match(page[-1]["Key"].removeprefix(self.prefix)) if page else None
            if like and (like[1] in libraries or self.bucket.find(self.prefix + like[1] + MANIFEST)):
                libraries.add(like[1])
                pages = self.bucket.pages(self.prefix, after=f"{self.prefix}{like[1]}~")


def open_s3(url: str, access: S3Access) -> S3Source:
    """Return the object that a location names or, if there is none or it ends in a slash, all that is below it."""
    bucket, path = locate(url, access)
    prefix = f"{path}/" if path else ""
    try:
        if libraries := [folder for folder in _upwards(prefix) if _look(bucket, folder + MANIFEST)]:
            raise UsageError(f"{bucket.url(libraries[0])} is a library, so nothing in it can be a source")
        found = _look(bucket, path) if path and not url.endswith("/") else None
    except Refusal as refusal:
        raise SourceError(f"cannot list {bucket.url(path)}: {refusal}. Nothing was removed") from None
    if found and found["Size"]:  # some tools mark a folder with an empty object of its name
        name = posixpath.basename(path)
        return S3Source(bucket, path.removesuffix(name), name)
    return S3Source(bucket, prefix)


def _upwards(prefix: str) -> Iterator[str]:
    """Yield a prefix and each that is above it."""
    parts = prefix.split("/")[:-1]
    return ("".join(f"{part}/" for part in parts[:depth]) for depth in range(len(parts), -1, -1))


def _look(bucket: Bucket, key: str) -> "ObjectTypeDef | None":
    """Find an object that may lie outside the prefix to which a policy confines the credentials."""
    try:
        return bucket.find(key)
    except Refusal as refusal:
        if refusal.code == "AccessDenied":
            return None
        raise


def _file(path: str, found: "ObjectTypeDef") -> SourceFile:
    return SourceFile(path, found["Size"], found["ETag"], found["LastModified"].timestamp())


def _cause(refusal: Refusal) -> OSError:
    if refusal.status == HTTPStatus.PRECONDITION_FAILED or refusal.code == "NoSuchKey":
        return FileChangedError()
    if refusal.code == "InvalidObjectState":
        return OSError("it is in an archive storage class: restore it, and the next run takes it")
    return OSError(f"it cannot be downloaded: {refusal}")
