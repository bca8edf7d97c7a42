"""The media team's view of the archive, and its health."""

import heapq
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated

from fastapi import Query, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST

from courselens.jobs.status import Status, status
from courselens.server.rules import Asking, Rule, router_for, site_of

anyone, staff = router_for(Rule.ANYONE, "operations"), router_for(Rule.STAFF, "operations")
ROUTERS = (anyone, staff)


@dataclass(frozen=True, slots=True)
class Health:
    """The library can be read."""

    status: str = "ok"


@dataclass(frozen=True, slots=True)
class Arrival:
    """A file that an ingest has added or read again. Times are in seconds since 1970."""

    file: str
    source: str
    course: str
    media: str
    published: float
    updated: bool
    staff_only: bool
    release: float | None


@dataclass(frozen=True, slots=True)
class Arrivals:
    """The latest first."""

    arrivals: list[Arrival]


@anyone.get("/healthz")
def health(request: Request) -> Health:
    """Answer 200 while the library can be read, and 503 otherwise."""
    site_of(request).searcher.edition()
    return Health()


@staff.get("/metrics", response_class=PlainTextResponse)
def metrics(asker: Asking) -> Response:
    """Give the metrics in Prometheus's text format."""
    metrics, edition = asker.site.metrics, asker.site.searcher.edition()
    metrics.generation.set(edition.generation.number)
    metrics.contents.set(len(edition.everything.contents))
    metrics.updated.set(datetime.fromisoformat(edition.snapshot.manifest.updated).timestamp())
    return Response(metrics.text(), media_type=CONTENT_TYPE_LATEST)


@staff.get("/api/staff/status")
def library_status(asker: Asking) -> Status:
    """Give what `courselens status` does: counts, failures with their causes, and the generations."""
    return status(settings=asker.site.settings)


@staff.get("/api/staff/arrivals")
def arrivals(asker: Asking, top: Annotated[int, Query(ge=1, le=1000)] = 100) -> Arrivals:
    """List the files that came in last."""
    latest = heapq.nlargest(top, asker.site.searcher.edition().everything, key=lambda place: place.entry.published)
    return Arrivals(
        [
            Arrival(
                place.file,
                entry.path,
                entry.course,
                place.media,
                entry.published,
                updated=entry.updated_in > entry.added_in,
                staff_only=not entry.groups,
                release=entry.release or None,
            )
            for place, entry in ((place, place.entry) for place in latest)
        ]
    )
