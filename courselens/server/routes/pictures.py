"""Pictures of pages and of hits."""

import json
from dataclasses import asdict
from functools import partial
from typing import Annotated, Any

from fastapi import Depends, Query, Request, Response

from courselens.errors import as_usage
from courselens.finding import NotFound
from courselens.server.fitting import Fitting, Pieces
from courselens.server.parameters import FileId, HitId, PageNumber
from courselens.server.pictures import cropped, narrowed, outlined
from courselens.server.rules import Asking, Rule, router_for
from pipeline_lib.raster import Pixels, decode
from pipeline_lib.records import WHOLE_PAGE, Page
from pipeline_lib.retarget.wishes import boxes_of, point_of, size_of
from pipeline_lib.summary.straightening import straightened

router = router_for(Rule.MEMBER, "pictures")
FIT_COST = 5
"""Fitting a whole page takes as long as a few searches."""
fitting_router = router_for(Rule.MEMBER, "pictures", FIT_COST)
ROUTERS = (router, fitting_router)

LONGEST_FIT, LONGEST_THUMBNAIL = 2560, 640
"""Sides in pixels. The second keeps a thumbnail as cheap as any other picture."""

JPEG: dict[str, Any] = {"response_class": Response, "responses": {200: {"content": {"image/jpeg": {}}}, 304: {}}}
Width = Annotated[int, Query(ge=16, le=4096, description="In pixels, at most. Nothing is enlarged.")]
Thumbnail = Annotated[
    str | None, Query(max_length=32, description=f"WxH, each at most {LONGEST_THUMBNAIL}: retarget it to this size.")
]


def _fitting(
    asker: Asking,
    file: FileId,
    page: PageNumber,
    size: Annotated[str, Query(max_length=32, description=f"WxH, each at most {LONGEST_FIT}.")] = "1080x1920",
    focus: Annotated[str | None, Query(max_length=64, description="X,Y in 0..1: where the gaze starts.")] = None,
    keep: Annotated[tuple[str, ...], Query(description="X0,Y0,X1,Y1 in 0..1: a box that stays whole.")] = (),
) -> Fitting:
    with as_usage():
        wishes = size_of(size, LONGEST_FIT), point_of(focus) if focus else None, boxes_of(keep)
    return Fitting(asker.view, file, asker.view.page(file, page), *wishes)


def _thumbnail_size(size: str) -> tuple[int, int]:
    with as_usage():
        return size_of(size, LONGEST_THUMBNAIL)


@fitting_router.get("/api/files/{file}/pages/{page}/fit", **JPEG)
def fit(request: Request, asker: Asking, fitting: Annotated[Fitting, Depends(_fitting)]) -> Response:
    """Give a page or a key frame at exactly a size: warped by its gaze path, or with its regions reflowed."""
    return asker.site.kept().pictures.answer(request, ("fit", *fitting.key), fitting.picture)


@fitting_router.get("/api/files/{file}/pages/{page}/fit/pieces", response_model=Pieces, responses={304: {}})
def fit_pieces(request: Request, asker: Asking, fitting: Annotated[Fitting, Depends(_fitting)]) -> Response:
    """Tell where each part of the page is in that picture."""

    def make() -> bytes:
        return json.dumps(asdict(fitting.pieces()), separators=(",", ":")).encode()

    return asker.site.kept().pictures.answer_with(request, ("pieces", *fitting.key), make, "application/json")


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
def cover(request: Request, asker: Asking, file: FileId, width: Width = 480, size: Thumbnail = None) -> Response:
    """Give a thumbnail of a file: its first page that has something on it."""
    if not (pages := asker.view.pages(file)):
        raise NotFound("that file has no pages")
    first = next((page for page in pages if page.regions), pages[0])
    if size:
        return fit(request, asker, Fitting(asker.view, file, first, _thumbnail_size(size)))
    return page_image(request, asker, file, first.number, width)


@router.get("/api/hits/{hit}/crop", **JPEG)
def crop(
    request: Request,
    asker: Asking,
    hit: HitId,
    width: Width = 640,
    whole: Annotated[bool, Query(description="The whole page, with the region outlined.")] = False,
    size: Thumbnail = None,
) -> Response:
    """Give a hit's region, or for speech the key frame that was on show."""
    found = asker.view.hit(hit)
    if found.page is None:
        raise NotFound("nothing was on show while that was said")
    if size and not whole:
        fitting = Fitting(asker.view, found.file, asker.view.page(found.file, found.page), _thumbnail_size(size))
        key = "thumbnail", found.box, *fitting.key
        return asker.site.kept().pictures.answer(request, key, partial(fitting.thumbnail, found))
    picture, box = asker.view.jpeg(found.file, found.page), found.box or WHOLE_PAGE

    def draw() -> Pixels:
        pixels = decode(picture.read())
        return outlined(narrowed(pixels, width), box) if whole else narrowed(cropped(pixels, box), width)

    return asker.site.kept().pictures.answer(request, ("crop", picture.sha256, box, width, whole), draw)
