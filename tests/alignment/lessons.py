"""Small decks, and frames that show them in the ways that recordings do."""

import io
import tempfile
from dataclasses import replace
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import pypdfium2
from reportlab.pdfgen.canvas import Canvas

from pipeline_lib.media.pdf import read_pdf
from pipeline_lib.raster import encode
from pipeline_lib.records import Kind, Line, Page, Region
from pipeline_lib.summary.alignment import Deck

_VOCABULARY = """gradient entropy kernel margin sample prior bound variance tensor matrix layer signal filter update
weight policy reward cluster metric vector random linear convex sparse stable bias noise model error graph"""
WORDS = _VOCABULARY.split()
SIZE = 1280, 720


def slide(seed, rows=3):
    """Return a title and rows of words. A slide may also be a number, which stands for a drawing with no words."""
    rng = np.random.default_rng(seed)
    return tuple(" ".join(rng.choice(WORDS, 4 if row else 2, replace=False)).capitalize() for row in range(rows + 1))


def pdf(slides, face="Helvetica", width=960, leading=70):
    canvas = Canvas(out := io.BytesIO(), (width, 540), invariant=True)
    for each in slides:
        for part in each if isinstance(each, tuple) else (each,):
            if isinstance(part, int):
                for x, y, shade, radius in np.random.default_rng(part).uniform(0.1, 0.9, (25, 4)):
                    canvas.setFillGray(shade)
                    canvas.circle(x * width, y * 380, 45 * radius, fill=1)
            else:
                row = each.index(part)
                canvas.setFillGray(0)
                canvas.setFont(face, 26 if row else 38)
                canvas.drawString(60, 460 - leading * row, part)
        canvas.showPage()
    canvas.save()
    return out.getvalue()


@cache
def pages_of(slides, **options):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "deck.pdf").write_bytes(pdf(slides, **options))
        return {page.number: page for page in read_pdf(Path(folder, "deck.pdf"))}


def deck(slides, key="deck", fetched=None, **options):
    """Each line is a region. The numbers of the pages whose pictures are asked for go to ``fetched``."""
    pages = pages_of(tuple(slides), **options)

    def jpeg(number):
        (fetched if fetched is not None else []).append(number)
        return pages[number].jpeg

    def regions(number):
        lines = pages[number].layer
        return [Region(Kind.TEXT if at else Kind.TITLE, line.box, line.text, 0.5) for at, line in enumerate(lines)]

    return Deck(key, {number: page.layer for number, page in pages.items()}, jpeg, regions=regions)


def screen(one, **options):
    """Show a slide full screen, between black bars if it is narrow."""
    drawn = pypdfium2.PdfDocument(pdf([one], **options))[0].render(scale=SIZE[1] / 540).to_numpy()[..., :3]
    bar = (SIZE[0] - drawn.shape[1]) // 2
    return cv2.copyMakeBorder(drawn, 0, 0, bar, bar, cv2.BORDER_CONSTANT)


def filmed(picture):
    corners = np.float32([(210, 60), (1170, 85), (1150, 600), (230, 640)])
    move = cv2.getPerspectiveTransform(np.float32([(0, 0), (SIZE[0], 0), SIZE, (0, SIZE[1])]), corners)
    washed = cv2.GaussianBlur(cv2.convertScaleAbs(picture, None, 0.55, 85), (0, 0), 0.8)
    room = cv2.warpPerspective(washed, move, SIZE, borderValue=(60, 70, 80))
    return cv2.convertScaleAbs(room + np.random.default_rng(0).normal(0, 1.5, (*room.shape[:2], 1)))


def segments(pictures, **fields):
    return [Page(at + 1, encode(each), 10.0 * at, 10.0 * at + 10, **fields) for at, each in enumerate(pictures)]


def recording(slides, show=lambda picture: picture, starts=None, extra=()):
    """A recording whose words have been read without fault, so that no network runs."""

    def lines(one):
        texts = [part for part in one if isinstance(part, str)] if isinstance(one, tuple) else []
        return [Line((0, 0, 1, 1), text) for text in (*texts, *extra)]

    read = Deck("recording", dict(enumerate(map(lines, slides), 1)), lambda n: encode(show(screen(slides[n - 1]))))
    return replace(read, starts=dict(enumerate(starts or (), 1)))
