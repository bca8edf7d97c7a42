"""A part of a page: one or more regions, with the ink that belongs to them."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from pipeline_lib.records import Kind, Region
from pipeline_lib.regions.geometry import Rect
from pipeline_lib.retarget.layouts import in_pixels

WRAPPED = (Kind.TITLE, Kind.TEXT, Kind.HANDWRITING)
ASIDE = (Kind.FURNITURE, Kind.PRESENTER)
"""These follow the rest, and take no room from it to grow."""
LABELLED = 8
"""Letters that make a figure a labelled one. OCR finds a stray one or two in many a drawing."""
# These are shares of the page's longer side.
TOUCH, NEAR = 0.012, 0.035
"""How far a drawing may be from its label, and a bullet from its text."""
MINOR = 0.1
"""A narrower figure belongs to a plate beside it."""


@dataclass(frozen=True, slots=True)
class Part:
    kind: Kind
    rect: Rect
    letters: int = 0
    """A Chinese or Japanese character counts twice."""
    prose: bool = False
    """Whether it is a paragraph or an item of a list, and no mere label."""
    spaced: bool = True
    """Whether its script has spaces between words."""
    tied: bool = False
    """Whether it is several things that belong together, or was asked for. It is never cut."""

    @classmethod
    def of(cls, region: Region, shape: tuple[int, ...]) -> "Part":
        """Words are wrapped from the left, so text that runs from the right stays whole, as a table does."""
        leftwards = any(unicodedata.bidirectional(letter) in ("R", "AL") for letter in region.text)
        kind = Kind.TABLE if leftwards and region.kind in WRAPPED else region.kind
        letters = sum(map(str.isalnum, region.text))
        wide = sum(unicodedata.east_asian_width(letter) == "W" for letter in region.text)
        return cls(kind, in_pixels(region.box, shape), letters + wide, spaced=4 * wide <= letters)

    @classmethod
    def diagram(cls, parts: Sequence["Part"], rect: Rect) -> "Part":
        return cls(Kind.FIGURE, rect, sum(part.letters for part in parts), tied=True)

    @property
    def free(self) -> bool:
        """Whether no drawing may claim it."""
        return self.prose or self.kind in (Kind.TITLE, *ASIDE)
