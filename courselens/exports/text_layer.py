"""Unseen text for a PDF, in any script, that viewers search and copy.

Unseen text needs no shapes. So one small font lends a single glyph to every character that it lacks, and the PDF's
ToUnicode map says which character each code stands for.
"""

import re
import unicodedata
from collections.abc import Mapping
from functools import cache
from itertools import groupby
from threading import Lock
from typing import Any

from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

NAME = "Unseen"
DESCENT = 0.2
"""The share of a line's height that lies below its baseline."""
TURNED = 1.5
"""A box this many times higher than wide holds a line that runs up the page."""
_INVISIBLE = 3  # PDF's text rendering mode
_BEYOND_BMP = re.compile(r"<([0-9A-F]{5,6})>")
_LOCK = Lock()  # the font is one object for all documents, and reads its file as it makes a subset


class _EveryCharacter(dict[int, int]):
    def __init__(self, glyphs: Mapping[int, int]) -> None:
        super().__init__(glyphs)

    def __contains__(self, code: object) -> bool:
        return True

    def __missing__(self, code: int) -> int:
        return self[ord("H")]


class _Font(TTFont):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__(NAME, "Vera.ttf")
        self.face.name, self.face.charToGlyph = NAME.encode(), _EveryCharacter(self.face.charToGlyph)

    def addObjects(self, doc: Any) -> None:
        """ReportLab writes a character as its number, where PDF wants UTF-16. The two differ beyond U+FFFF."""
        with _LOCK:
            super().addObjects(doc)
        for name, stream in doc.idToObject.items():
            if name.startswith("toUnicodeCMap:"):
                stream.content = _BEYOND_BMP.sub(_as_utf16, stream.content)


def draw_unseen(canvas: Canvas, text: str, x: float, y: float, width: float, height: float) -> None:
    """Stretch one line over a rectangle, of which ``x, y`` is the lower left corner."""
    if not text or min(width, height) <= 0:
        return
    line = canvas.beginText()
    if len(text) > 2 and height > TURNED * width:
        line.setTextTransform(0, 1, -1, 0, x + (1 - DESCENT) * width, y)
        width, height = height, width
    else:
        line.setTextOrigin(x, y + DESCENT * height)
    line.setFont(_font().fontName, height)
    line.setTextRenderMode(_INVISIBLE)
    line.setHorizScale(100 * width / max(_font().stringWidth(text, height), 1e-3))
    line.textOut(_as_seen(text))
    canvas.saveState()
    canvas.drawText(line)
    canvas.restoreState()


@cache
def _font() -> _Font:
    with _LOCK:
        if NAME not in pdfmetrics.getRegisteredFontNames():
            pdfmetrics.registerFont(_Font())
        font: _Font = pdfmetrics.getFont(NAME)
    return font


def _as_utf16(number: re.Match[str]) -> str:
    return f"<{chr(int(number[1], 16)).encode('utf-16-be').hex().upper()}>"


def _as_seen(text: str) -> str:
    """A PDF holds characters from left to right, so viewers turn Arabic and Hebrew round as they read them."""
    if text.isascii():
        return text
    runs = [(backwards, " ".join(words)) for backwards, words in groupby(text.split(" "), _runs_backwards)]
    turned = [run[::-1] if backwards else run for backwards, run in runs]
    return " ".join(reversed(turned) if runs[0][0] else turned)


def _runs_backwards(word: str) -> bool:
    return any(unicodedata.bidirectional(character) in ("R", "AL") for character in word)
