"""Spells text with the letters that PDF's own fonts have: Helvetica's, and Greek letters and signs from Symbol."""

import unicodedata
from contextlib import suppress

from reportlab.pdfbase import pdfmetrics  # noqa: F401  (registers the two encodings)

LOST, MOST_LOST = "·", 0.2
"""What stands for any other character, and the share of such in a text that can still be read."""


def in_western_letters(text: str) -> str:
    """Return the text without the accents and signs that the fonts lack, or nothing if it is in another script."""
    spelt = [_nearest(character) for character in text]
    return "".join(letter or LOST for letter in spelt) if spelt.count(None) <= MOST_LOST * len(text) else ""


def _nearest(character: str) -> str | None:
    for letter in (character, unicodedata.normalize("NFKD", character)[0]):
        for encoding in ("winansi", "symbol"):
            with suppress(UnicodeEncodeError):
                letter.encode(encoding)
                return letter
    return None
