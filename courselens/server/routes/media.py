"""A recording's own bytes, and exports. A document's are not served, as they may hold hidden slides and notes."""

from http import HTTPStatus
from typing import Annotated, Any
from urllib.parse import quote

from anyio.to_thread import run_sync
from fastapi import Path, Query, Request, Response
from fastapi.responses import RedirectResponse, StreamingResponse

from courselens.exports import FORMATS, Export, export
from courselens.finding import NotFound
from courselens.server.answers import moment_url
from courselens.server.parameters import FileId
from courselens.server.rules import HEAVY_COST, Asking, Rule, router_for
from courselens.server.streaming import stream
from pipeline_lib.formats import Medium

light, heavy = router_for(Rule.MEMBER, "media"), router_for(Rule.MEMBER, "media", HEAVY_COST)
ROUTERS = (light, heavy)

BYTES: dict[str, Any] = {"response_class": Response, "responses": {200: {"content": {"*/*": {}}}}}


@light.get("/api/files/{file}/media", **BYTES)
def media(request: Request, asker: Asking, file: FileId) -> Response:
    """Stream a recording from its source. `Range` requests work."""
    original = asker.view.original(file)
    if original.media not in (Medium.VIDEO, Medium.AUDIO):
        raise NotFound("that file is not a recording")
    return stream(asker.site.source(original.origin), original.entry, request.headers.get("range", ""))


@light.get("/api/files/{file}/play", status_code=HTTPStatus.SEE_OTHER, response_class=RedirectResponse)
def play(asker: Asking, file: FileId, t: Annotated[float, Query(ge=0, le=1e7)] = 0) -> str:
    """Go to a second of a recording, in the team's own player if there is one."""
    found = asker.view.file(file)
    return moment_url(asker.site.serving, found.id, found.source, found.course, t)


@heavy.get("/api/files/{file}/exports/{format}", **BYTES)
async def exported(
    request: Request, asker: Asking, file: FileId, format: Annotated[str, Path(description=", ".join(FORMATS))]
) -> Response:
    """Download a file's summary, chapters, captions or regions."""
    serving = asker.site.serving
    home = serving.public_url or str(request.base_url).rstrip("/")

    def make() -> Export:
        found = asker.view.file(file)

        def link(second: float) -> str:
            url = moment_url(serving, found.id, found.source, found.course, second)
            return url if serving.player_url else home + url

        return export(asker.view, found.id, format, link)

    made = await run_sync(make, limiter=asker.site.heavy)
    name = f"attachment; filename*=UTF-8''{quote(made.name, safe='', errors='replace')}"
    return StreamingResponse(made.chunks(), media_type=made.media_type, headers={"content-disposition": name})
