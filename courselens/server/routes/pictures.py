"""Pictures of pages and of hits."""

from typing import Annotated, Any

from fastapi import Query, Request, Response

from courselens.finding import NotFound
from courselens.server.parameters import FileId, HitId, PageNumber
from courselens.server.pictures import cropped, narrowed, outlined
from courselens.server.rules import Asking, Rule, router_for
from pipeline_lib.raster import Pixels, decode
from pipeline_lib.records import WHOLE_PAGE, Page
from pipeline_lib.summary.straightening import straightened

router = router_for(Rule.MEMBER, "pictures")
ROUTERS = (router,)

JPEG: dict[str, Any] = {"response_class": Response, "responses": {200: {"content": {"image/jpeg": {}}}, 304: {}}}
Width = Annotated[int, Query(ge=16, le=4096, description="In pixels, at most. Nothing is enlarged.")]


@router.get("/api/files/{file}/pages/{page}/image", **JPEG)
def page_image(
    request: Request,
    asker: Asking,
    file: FileId,
    page: PageNumber,
    width: Width = 1920,
    straight: Annotated[bool, Query(description="A filmed screen or board alone. Boxes do not fit it.")] = False,
) -> Response:
    """Give a page or a key frame, on which its regions' boxes lie."""
    picture = asker.view.jpeg(file, page)
    corners = picture.corners if straight else ()

    def draw() -> Pixels:
        return narrowed(straightened(Page(page, picture.read(), corners=corners)), width)

    return asker.site.kept().pictures.answer(request, ("page", picture.sha256, corners, width), draw)


@router.get("/api/files/{file}/cover", **JPEG)
def cover(request: Request, asker: Asking, file: FileId, width: Width = 480) -> Response:
    """Give a thumbnail of a file: its first page that has something on it."""
    if not (pages := asker.view.pages(file)):
        raise NotFound("that file has no pages")
    return page_image(request, asker, file, next((page for page in pages if page.regions), pages[0]).number, width)


@router.get("/api/hits/{hit}/crop", **JPEG)
def crop(
    request: Request,
    asker: Asking,
    hit: HitId,
    width: Width = 640,
    whole: Annotated[bool, Query(description="The whole page, with the region outlined.")] = False,
) -> Response:
    """Give a hit's region, or for speech the key frame that was on show."""
    found = asker.view.hit(hit)
    if found.page is None:
        raise NotFound("nothing was on show while that was said")
    picture, box = asker.view.jpeg(found.file, found.page), found.box or WHOLE_PAGE

    def draw() -> Pixels:
        pixels = decode(picture.read())
        return outlined(narrowed(pixels, width), box) if whole else narrowed(cropped(pixels, box), width)

    return asker.site.kept().pictures.answer(request, ("crop", picture.sha256, box, width, whole), draw)
