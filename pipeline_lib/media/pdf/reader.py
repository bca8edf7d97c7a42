"""Opens a PDF and takes each page through rendering, overlays, the text layer and the search for unread words."""

import re
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO

import pypdfium2 as pdfium
from pypdfium2 import raw

from pipeline_lib.errors import MediaError
from pipeline_lib.media.limits import MAX_DOCUMENT_BYTES, check_pages, check_size
from pipeline_lib.media.pdf.canvas import Canvas
from pipeline_lib.media.pdf.fonts import decode_glyphs, face_of
from pipeline_lib.media.pdf.glyphs import read_glyphs
from pipeline_lib.media.pdf.hyphens import mend_hyphens
from pipeline_lib.media.pdf.ink import find_ink
from pipeline_lib.media.pdf.lines import group_lines
from pipeline_lib.media.pdf.marks import Mark, list_marks
from pipeline_lib.media.pdf.objects import list_objects
from pipeline_lib.media.pdf.overlays import Draft, fuller
from pipeline_lib.media.pdf.rects import union
from pipeline_lib.media.pdf.spelling import is_garbled, spell
from pipeline_lib.media.pdf.unread import find_unread
from pipeline_lib.raster import encode
from pipeline_lib.records import WHOLE_PAGE, Line, Page

PAGES_PER_OPENING = 32
"""PDFium keeps every object it has parsed until the document closes, so reopening keeps memory flat."""
HEAD_BYTES = 1024
"""Viewers look this far for the header."""
TAIL_BYTES = 2**20
"""How far back the closing trailer is sought. Some servers pad the files they send."""

_SLIDE_PROGRAMS = re.compile("PowerPoint|Keynote|Impress")  # they break a line only at a hyphen that the author typed
_CAUSES = {
    raw.FPDF_ERR_PASSWORD: "the PDF is protected by a password",
    raw.FPDF_ERR_SECURITY: "the PDF is protected by a certificate or by rights management",
}


def read_pdf(path: Path, shown: Sequence[bool] | None = None) -> Generator[Page, None, None]:
    """Yield the pages of a PDF in order, and of those that build up one slide only the fullest.

    `shown` tells for each slide of a converted deck whether to read it. PDFium allows one thread of a process to read
    at a time.
    """
    check_size(path, MAX_DOCUMENT_BYTES)
    with path.open("rb") as file:
        _check_ends(file)
        with _open(file) as document:
            count = len(document)
            hyphenated = not _SLIDE_PROGRAMS.search(document.get_metadata_value("Creator"))
        check_pages(count)
        if shown is not None and len(shown) != count:
            raise MediaError(f"LibreOffice did not make one page of each of the deck's {len(shown)} slides")
        numbers = [index + 1 for index in range(count) if shown is None or shown[index]]
        held = None
        for first in range(0, len(numbers), PAGES_PER_OPENING):
            with _open(file) as document:
                for number in numbers[first : first + PAGES_PER_OPENING]:
                    draft = _draft(document, number)
                    kept = held and fuller(held, draft, partial(_marks, document))
                    if held and not kept:
                        yield _finish(held, hyphenated=hyphenated)
                    held = kept or draft
        if held:
            yield _finish(held, hyphenated=hyphenated)


def _check_ends(file: BinaryIO) -> None:
    """Refuse a file that is cut short, of which PDFium might quietly show a part."""
    if b"%PDF-" not in file.read(HEAD_BYTES):
        raise MediaError("the file is not a PDF")
    file.seek(max(file.seek(0, 2) - TAIL_BYTES, 0))
    _, trailer, rest = file.read().rpartition(b"startxref")
    if not trailer or b" obj" in rest:
        raise MediaError("the PDF is truncated: its end is missing")


def _open(file: BinaryIO) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(file)
    except pdfium.PdfiumError as error:
        raise MediaError(_CAUSES.get(error.err_code, "the PDF is damaged or has no pages")) from error


@contextmanager
def _page(document: pdfium.PdfDocument, number: int) -> Iterator[pdfium.PdfPage]:
    try:
        with closing(document[number - 1]) as page:
            yield page
    except pdfium.PdfiumError as error:
        raise MediaError(f"page {number} of the PDF is damaged") from error


def _draft(document: pdfium.PdfDocument, number: int) -> Draft:
    with _page(document, number) as page:
        canvas = Canvas.fit(page)
        objects = list_objects(page, canvas)
        return Draft(number, canvas, objects, find_ink(page, canvas, objects.texts, read_glyphs(page, canvas)))


def _marks(document: pdfium.PdfDocument, number: int) -> list[Mark]:
    with _page(document, number) as page:
        return list_marks(page, Canvas.fit(page))


def _finish(draft: Draft, *, hyphenated: bool) -> Page:
    canvas, objects, ink = draft.canvas, draft.objects, draft.ink
    layer, garbled, settled = [], [], list(objects.buttons)
    for glyphs in group_lines(decode_glyphs(ink.glyphs)):
        rect = union(glyph.rect for glyph in glyphs)
        if is_garbled(glyphs):
            garbled.append(rect)
        elif text := spell(glyphs):
            if all(glyph.style.painted for glyph in glyphs):
                rect = ink.tighten(rect)
            else:
                settled.append(rect)
            layer.append(Line(canvas.box(rect), text, face=face_of(glyphs, text)))
    unread = tuple(map(canvas.box, find_unread(ink.bare, objects.pictures, garbled, settled)))
    if not layer and (ink.picture != ink.picture[0, 0]).any():
        unread = (WHOLE_PAGE,)
    pictures = tuple(map(canvas.box, objects.pictures))
    lines = mend_hyphens(layer, hyphenated=hyphenated)
    return Page(draft.number, encode(ink.picture), layer=lines, unread=unread, pictures=pictures)
