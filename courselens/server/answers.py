"""Hits, files and pages as the API gives them: with an address, and without the folder or bucket that they are from."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from pathlib import PurePosixPath
from typing import Annotated, Any
from urllib.parse import quote, urlencode

from pydantic import Field

from courselens import finding
from courselens.server.options import Serving

_Private = Annotated[str, Field(exclude=True)]


@dataclass(frozen=True, slots=True)
class Hit(finding.Hit):
    """A region of a page, or something that was said."""

    origin: _Private
    url: str = ""
    """Where it is shown: in the web page, or for a recording in the team's own player if there is one."""


@dataclass(frozen=True, slots=True)
class Hits:
    """One page of hits, best first."""

    hits: tuple[Hit, ...]
    more: bool = False
    notices: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class File(finding.File):
    """A document, an image or a recording."""

    origin: _Private


@dataclass(frozen=True, slots=True)
class Page(finding.PageView):
    """A page, or a recording's segment, with its regions in reading order."""

    regions: tuple[Hit, ...]


def hits_out(serving: Serving, hits: Iterable[finding.Hit]) -> tuple[Hit, ...]:
    return tuple(Hit(**_values(hit), url=_hit_url(serving, hit)) for hit in hits)


def file_out(file: finding.File) -> File:
    return File(**_values(file))


def page_out(serving: Serving, page: finding.PageView) -> Page:
    return Page(
        page.number, page.start, page.end, page.title, hits_out(serving, page.regions), page.links, page.same_as
    )


def moment_url(serving: Serving, file: str, source: str, course: str, start: float) -> str:
    """Return the address of a second of a recording. Names are quoted, so none can change the template's meaning."""
    if not serving.player_url:
        return f"/files/{file}?t={int(start)}"
    path = PurePosixPath(source)
    names = {"name": path.name, "stem": path.stem, "course": course, "file": file}
    quoted = {key: quote(name, safe="", errors="replace") for key, name in names.items()}
    return serving.player_url.format(source=quote(source, errors="replace"), start=int(start), **quoted)


def _hit_url(serving: Serving, hit: finding.Hit) -> str:
    if serving.player_url and hit.start is not None:
        return moment_url(serving, hit.file, hit.source, hit.course, hit.start)
    place = {"page": hit.page, "t": hit.start and round(hit.start, 2), "hit": hit.id}
    return f"/files/{hit.file}?{urlencode({key: value for key, value in place.items() if value is not None})}"


def _values(record: finding.Hit | finding.File) -> dict[str, Any]:
    return {each.name: getattr(record, each.name) for each in fields(record)}
