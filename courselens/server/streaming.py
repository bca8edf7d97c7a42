"""Streams a recording from its folder or bucket, but only as it was when it was read into the library."""

import re
from collections.abc import Iterator
from contextlib import closing
from http import HTTPStatus
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any, cast

from fastapi import HTTPException
from starlette.responses import FileResponse, Response, StreamingResponse

from courselens.library.catalogue import Entry
from courselens.services.outage import ServiceError
from courselens.sources.folder import FolderSource
from courselens.sources.source import Source, SourceFile

if TYPE_CHECKING:
    from courselens.sources.s3 import S3Source

CHANGED = "the recording has been changed or moved since it was indexed. It plays again after the next ingest"
_TYPES = {
    "video/mp4": ".mp4 .m4v .mov",
    "video/webm": ".webm .mkv",
    "video/ogg": ".ogv",
    "audio/mpeg": ".mp3",
    "audio/mp4": ".m4a .m4b",
    "audio/aac": ".aac",
    "audio/wav": ".wav",
    "audio/flac": ".flac",
    "audio/ogg": ".ogg .oga .opus",
    "audio/webm": ".weba .mka",
}
"""What browsers can play. MOV is MP4's parent and Matroska WebM's, and they are played under those types."""


def stream(source: Source, entry: Entry, wanted: str) -> Response:
    """Answer with the part that the `Range` header in `wanted` names, or with all."""
    suffix = PurePosixPath(entry.path).suffix.lower()
    kind = next((kind for kind, suffixes in _TYPES.items() if suffix in suffixes.split()), "application/octet-stream")
    file = SourceFile(entry.path, entry.size, entry.token)
    if isinstance(source, FolderSource):
        return FileResponse(_unchanged(source, file), media_type=kind)
    return _from_bucket(cast("S3Source", source), file, kind, wanted)


def _unchanged(source: FolderSource, file: SourceFile) -> Path:
    try:
        with source.fetch(file) as path:
            return path
    except OSError:
        raise HTTPException(HTTPStatus.CONFLICT, CHANGED) from None


def _from_bucket(source: "S3Source", file: SourceFile, kind: str, wanted: str) -> Response:
    """S3 takes one range. For any other `Range` the whole is sent, as HTTP allows."""
    from courselens.services.s3 import CHUNK_BYTES, Refusal  # boto3 is an extra

    part: dict[str, Any] = {"Range": wanted} if re.fullmatch(r"bytes=(\d{1,18}-\d{0,18}|-\d{1,18})", wanted) else {}
    try:
        with source.bucket.client() as client:
            got = client.get_object(
                Bucket=source.bucket.name, Key=source.prefix + file.path, IfMatch=file.token, **part
            )
    except Refusal as refusal:
        if refusal.status == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
            size = {"content-range": f"bytes */{file.size}"}
            raise HTTPException(refusal.status, "the range lies outside the file", size) from None
        if refusal.status in (HTTPStatus.PRECONDITION_FAILED, HTTPStatus.NOT_FOUND):
            raise HTTPException(HTTPStatus.CONFLICT, CHANGED) from None
        raise ServiceError(f"cannot stream from {source.name}: {refusal}") from None

    def chunks() -> Iterator[bytes]:
        with closing(got["Body"]) as body:
            yield from body.iter_chunks(CHUNK_BYTES)

    headers = {"accept-ranges": "bytes", "content-length": str(got["ContentLength"])}
    if not got.get("ContentRange"):
        return StreamingResponse(chunks(), HTTPStatus.OK, headers, kind)
    return StreamingResponse(
        chunks(), HTTPStatus.PARTIAL_CONTENT, headers | {"content-range": got["ContentRange"]}, kind
    )
