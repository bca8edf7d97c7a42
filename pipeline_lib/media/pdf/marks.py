"""Lists what a page draws apart from its text, so that two pages can be compared piece by piece."""

from ctypes import c_int, c_uint, create_string_buffer
from dataclasses import dataclass
from hashlib import blake2b

import pypdfium2 as pdfium
from pypdfium2 import raw

from pipeline_lib.media.pdf.canvas import Canvas
from pipeline_lib.media.pdf.objects import Handle, walk
from pipeline_lib.media.pdf.rects import Rect, grow, intersection

_DRAWN = raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_SHADING

Colour = tuple[int, ...]
"""Blue, green, red and opacity, each in 0..255."""


@dataclass(frozen=True, slots=True)
class Mark:
    """A path, a shading or a raster picture."""

    form: str
    """Equal for marks that may be the same: it holds a path's number of segments, or a digest of a picture."""
    rect: Rect
    fill: Colour | None = None
    stroke: Colour | None = None


def list_marks(page: pdfium.PdfPage, canvas: Canvas) -> list[Mark]:
    """Return the marks that reach onto the page. Beamer hides what is still to come by drawing it far outside."""
    marks = []
    for kind, handle, rect in walk(page, canvas, _DRAWN):
        x0, y0, x1, y1 = intersection(rect, grow(canvas.rect, 1, 1))
        if x0 > x1 or y0 > y1:
            continue
        if kind == raw.FPDF_PAGEOBJ_PATH:
            marks.append(_path(handle, rect))
        else:
            marks.append(Mark(_digest(handle) if kind == raw.FPDF_PAGEOBJ_IMAGE else "shading", rect))
    return marks


def _path(handle: Handle, rect: Rect) -> Mark:
    filled, stroked = c_int(), c_int()
    raw.FPDFPath_GetDrawMode(handle, filled, stroked)
    colours: list[Colour | None] = []
    for used, read in (filled, raw.FPDFPageObj_GetFillColor), (stroked, raw.FPDFPageObj_GetStrokeColor):
        red, green, blue, opacity = c_uint(), c_uint(), c_uint(), c_uint()
        read(handle, red, green, blue, opacity)
        colours.append((blue.value, green.value, red.value, opacity.value) if used.value else None)
    return Mark(f"path of {raw.FPDFPath_CountSegments(handle)}", rect, *colours)


def _digest(handle: Handle) -> str:
    size = raw.FPDFImageObj_GetImageDataRaw(handle, None, 0)
    data = create_string_buffer(size)
    raw.FPDFImageObj_GetImageDataRaw(handle, data, size)
    return blake2b(data, digest_size=16).hexdigest()
