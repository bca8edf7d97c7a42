"""The web page. It is the same for everyone, and holds nothing of the library."""

from pathlib import Path

from fastapi import Request, Response
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles

from courselens.server.rules import Rule, router_for

router = router_for(Rule.ANYONE, "page")
ROUTERS = (router,)

VIEWS = ("/", "/search", "/courses", "/files/{file}", "/for-you", "/my-data", "/staff")
_FILES = StaticFiles(directory=Path(__file__).parents[1] / "page")


async def _file(request: Request, name: str) -> Response:
    answer = await _FILES.get_response(name, request.scope)
    answer.headers["cache-control"] = "no-cache"
    return answer


async def view(request: Request) -> Response:
    return await _file(request, "index.html")


for _address in VIEWS:
    router.add_api_route(_address, view, include_in_schema=False)


@router.get("/static/{name:path}", include_in_schema=False)
async def static(request: Request, name: str) -> Response:
    return await _file(request, name)


@router.get("/openapi.json", include_in_schema=False)
def description(request: Request) -> Response:
    return JSONResponse(request.app.openapi())
