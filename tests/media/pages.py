"""Makes small PDFs and pictures with ReportLab's own font, and looks at the pages that come back."""

from io import BytesIO
from pathlib import Path
from unittest import mock

import cv2
import numpy as np
import reportlab
from PIL import Image, ImageDraw, ImageFont
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import pdfmetrics, ttfonts
from reportlab.pdfgen.canvas import Canvas

from pipeline_lib.media.pdf import read_pdf
from pipeline_lib.raster import decode
from pipeline_lib.stages import PageReader

SLIDE = (720, 405)
VERA = str(Path(reportlab.__file__).parent / "fonts" / "Vera.ttf")
pdfmetrics.registerFont(ttfonts.TTFont("Sans", VERA))


def write_pdf(path, *drawings, size=SLIDE, mapping=None, **options):
    """Write a page for each function of a canvas. `mapping` turns each character into what the font claims it is."""
    canvas = Canvas(str(path), pagesize=size, invariant=True, initialFontName="Sans", initialFontSize=24, **options)
    for draw in drawings:
        draw(canvas)
        canvas.showPage()
    with mock.patch.object(ttfonts, "makeToUnicodeCMap", lambda _, subset: _to_unicode(subset, mapping or str)):
        canvas.save()
    return path


def _to_unicode(subset, mapping):
    claims = ((code, mapping(chr(character))) for code, character in enumerate(subset) if character)
    entries = [f"1 beginbfchar <{code:02X}> <{text.encode('utf-16-be').hex()}> endbfchar" for code, text in claims]
    return "\n".join(["begincmap", "1 begincodespacerange <00> <FF> endcodespacerange", *entries, "endcmap"])


def page_of(folder, draw, **options):
    (page,) = read_pdf(write_pdf(folder / "download", draw, **options))
    return page


def lettering(text, size=(800, 200), ink="black", paper="white", mode="RGB", height=60):
    image = Image.new(mode, size, paper)
    ImageDraw.Draw(image).text((size[0] / 2, size[1] / 2), text, ink, ImageFont.truetype(VERA, height), anchor="mm")
    return image


def saved(image, kind="PNG", **options):
    stream = BytesIO()
    image.save(stream, kind, **options)
    return stream.getvalue()


def place(canvas, image, x, y, width, height):
    canvas.drawImage(ImageReader(image), x, y, width, height)


def texts(page):
    return [line.text for line in page.layer]


def words(page):
    """All that the page says once OCR has read its unread places."""
    (reading,) = PageReader().read([page])
    return " ".join(line.text for line in reading.lines)


def ink_box(page):
    grey = cv2.cvtColor(decode(page.jpeg), cv2.COLOR_BGR2GRAY)
    x, y, width, height = cv2.boundingRect((grey < 160).astype(np.uint8))
    return x / grey.shape[1], y / grey.shape[0], (x + width) / grey.shape[1], (y + height) / grey.shape[0]


def holds(box, x, y):
    return box[0] <= x <= box[2] and box[1] <= y <= box[3]
