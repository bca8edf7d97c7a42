"""Walks a page's objects, into its form objects, for the pieces of text and the raster pictures."""

from collections.abc import Container, Iterator
from ctypes import addressof, c_float, c_int, c_uint
from dataclasses import dataclass
from typing import Any

import pypdfium2 as pdfium
from pypdfium2 import raw

from pipeline_lib.media.limits import check_pixels
from pipeline_lib.media.pdf.canvas import Canvas
from pipeline_lib.media.pdf.rects import Rect, area, intersection, union

Handle = Any
"""A pointer to one of PDFium's objects, valid while its page is open."""

BACKGROUND_SHARE = 0.9
"""A picture that covers this much of the page is its background, or a scan of it."""
SMALLEST_PICTURE = 12
"""In pixels. A thinner raster is a rule or a speck."""
LARGEST_BUTTON = 0.002
"""A share of the page's area: about three letters of a slide."""
SEAM = 1.5
"""In pixels. Printer drivers cut a picture into strips, whose edges meet this closely."""


@dataclass(frozen=True, slots=True)
class TextObject:
    """What one operator of the content stream writes."""

    handle: Handle
    rect: Rect


@dataclass(frozen=True, slots=True)
class Objects:
    """What a page holds, in drawing order."""

    texts: dict[int, TextObject]
    """By their `address`."""
    pictures: list[Rect]
    """Without backgrounds."""
    buttons: list[Rect]
    """Links too small for a word, such as Beamer's row of navigation symbols."""


def address(handle: Handle) -> int:
    """Return a number that tells one object of a page from the others."""
    return addressof(handle.contents)


def list_objects(page: pdfium.PdfPage, canvas: Canvas) -> Objects:
    """List what a page draws. Raises `MediaError` if a picture is too large to decode."""
    texts = {}
    rasters: list[Rect] = []
    for kind, handle, rect in walk(page, canvas, (raw.FPDF_PAGEOBJ_TEXT, raw.FPDF_PAGEOBJ_IMAGE)):
        if kind == raw.FPDF_PAGEOBJ_TEXT:
            texts[address(handle)] = TextObject(handle, rect)
        elif area(rect):
            width, height = c_uint(), c_uint()
            raw.FPDFImageObj_GetImagePixelSize(handle, width, height)
            check_pixels(width.value, height.value)
            if rasters and _continues(rasters[-1], rect):
                rect = union([rasters.pop(), rect])
            rasters.append(rect)
    pictures = [
        rect
        for rect in dict.fromkeys(rasters)
        if min(rect[2] - rect[0], rect[3] - rect[1]) >= SMALLEST_PICTURE
        and area(rect) < BACKGROUND_SHARE * area(canvas.rect)
    ]
    buttons = [rect for rect in _links(page, canvas) if area(rect) < LARGEST_BUTTON * area(canvas.rect)]
    return Objects(texts, pictures, buttons)


def _links(page: pdfium.PdfPage, canvas: Canvas) -> Iterator[Rect]:
    position, link, rect = c_int(), raw.FPDF_LINK(), raw.FS_RECTF()
    while raw.FPDFLink_Enumerate(page, position, link):
        if raw.FPDFLink_GetAnnotRect(link, rect):
            yield canvas.matrix.on_rect(rect.left, rect.bottom, rect.right, rect.top)


def walk(page: pdfium.PdfPage, canvas: Canvas, kinds: Container[int]) -> Iterator[tuple[int, Handle, Rect]]:
    """Yield the objects of some kinds in drawing order, each with its kind and its bounds on the canvas."""
    top = (raw.FPDFPage_GetObject(page.raw, index) for index in range(raw.FPDFPage_CountObjects(page)))
    return _walk(top, canvas.matrix, canvas.rect, kinds)


def _walk(
    handles: Iterator[Handle], matrix: pdfium.PdfMatrix, clip: Rect, kinds: Container[int]
) -> Iterator[tuple[int, Handle, Rect]]:
    """Inside a form, bounds and clip paths are in the form's own space."""
    for handle in handles:
        kind = raw.FPDFPageObj_GetType(handle)
        if kind == raw.FPDF_PAGEOBJ_FORM:
            placement = raw.FS_MATRIX()
            raw.FPDFPageObj_GetMatrix(handle, placement)
            inner = (raw.FPDFFormObj_GetObject(handle, index) for index in range(raw.FPDFFormObj_CountObjects(handle)))
            inward = pdfium.PdfMatrix.from_raw(placement).multiply(matrix)
            yield from _walk(inner, inward, _clip(handle, matrix, clip), kinds)
        elif kind in kinds:
            rect, cropped = _bounds(handle, matrix), kind in (raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_SHADING)
            yield kind, handle, intersection(rect, _clip(handle, matrix, clip)) if cropped else rect


def _bounds(handle: Handle, matrix: pdfium.PdfMatrix) -> Rect:
    sides = c_float(), c_float(), c_float(), c_float()
    raw.FPDFPageObj_GetBounds(handle, *sides)
    rect: Rect = matrix.on_rect(*(side.value for side in sides))
    return rect


def _clip(handle: Handle, matrix: pdfium.PdfMatrix, clip: Rect) -> Rect:
    """Narrow `clip` by the object's own clip paths, which is how slide programs crop a picture."""
    paths = raw.FPDFPageObj_GetClipPath(handle)
    x, y = c_float(), c_float()
    for path in range(raw.FPDFClipPath_CountPaths(paths)):
        points = []
        for index in range(raw.FPDFClipPath_CountPathSegments(paths, path)):
            raw.FPDFPathSegment_GetPoint(raw.FPDFClipPath_GetPathSegment(paths, path, index), x, y)
            points.append(matrix.on_point(x.value, y.value) * 2)
        if points:
            clip = intersection(clip, union(points))
    return clip


def _continues(above: Rect, strip: Rect) -> bool:
    same_columns = abs(above[0] - strip[0]) < SEAM and abs(above[2] - strip[2]) < SEAM
    return same_columns and min(abs(above[3] - strip[1]), abs(above[1] - strip[3])) < SEAM
