"""The records that the stages hand to each other. Importing this module loads no heavy library."""

from dataclasses import dataclass, field
from enum import StrEnum

Box = tuple[float, float, float, float]
"""``(x0, y0, x1, y1)`` in 0..1 on the upright page as the user sees it."""

Point = tuple[float, float]
"""``(x, y)`` in the same units."""

WHOLE_PAGE: Box = (0.0, 0.0, 1.0, 1.0)
FURNITURE_SALIENCE = 0.1
"""The most that furniture has."""


class Kind(StrEnum):
    """What a region or a hit is."""

    TITLE = "title"
    TEXT = "text"
    FORMULA = "formula"
    CODE = "code"
    TABLE = "table"
    FIGURE = "figure"
    HANDWRITING = "handwriting"
    FURNITURE = "furniture"
    PRESENTER = "presenter"
    SPEECH = "speech"


class Scene(StrEnum):
    """What a whole page is."""

    SLIDE = "slide"
    BOARD = "board"
    DOCUMENT = "document"
    PHOTOGRAPH = "photograph"
    ILLUSTRATION = "illustration"


class Face(StrEnum):
    """The sort of typeface that sets most of a line. Only a text layer knows it."""

    UNKNOWN = "unknown"
    PROSE = "prose"
    MONO = "mono"
    MATH = "math"


@dataclass(frozen=True, slots=True)
class Line:
    """One line of text with a box that is tight around its ink. A wide gap, as between columns, ends a line."""

    box: Box
    text: str
    confidence: float = 1.0
    face: Face = Face.UNKNOWN


@dataclass(frozen=True, slots=True)
class Appearance:
    """Some ink of a key frame, and when it was first to be seen."""

    box: Box
    time: float


@dataclass(frozen=True, slots=True)
class Page:
    """A document page, an image, or a video's segment with its key frame.

    It holds all that the later stages may know, so they can run again from storage without the media.
    """

    number: int
    """Counts from 1, as the user's viewer does."""
    jpeg: bytes = field(repr=False)
    start: float | None = None
    end: float | None = None
    layer: tuple[Line, ...] = ()
    """The sound lines of the file's own text layer."""
    unread: tuple[Box, ...] = (WHOLE_PAGE,)
    """Where there may be words that ``layer`` lacks."""
    pictures: tuple[Box, ...] = ()
    """Raster images that a document places on the page, backgrounds apart."""
    moving: tuple[Box, ...] = ()
    """Where a recording shows a person: a webcam tile, or a presenter in front of the camera."""
    appearances: tuple[Appearance, ...] = ()
    """In a recording, when each part of the key frame came."""
    same_as: int | None = None
    """In a recording, the number of the first page that showed what this one shows again."""
    corners: tuple[Point, ...] = ()
    """Those of a filmed screen or board, clockwise from the top left, by which it can be straightened."""


@dataclass(frozen=True, slots=True)
class Region:
    """A part of a page that belongs together. ``salience`` is in 0..1."""

    kind: Kind
    box: Box
    text: str
    salience: float
    confidence: float = 1.0
    """How sure the model is of the box and the kind, in 0..1."""
    caption: int | None = None
    """For a figure, a table or a listing: where its caption is among the page's regions, counting from 0."""
    start: float | None = None
    """In a recording, when it first appears."""
    times: tuple[tuple[int, float], ...] = ()
    """Where its words came at several times: rising offsets in ``text``, each with when the text from there on came."""


@dataclass(frozen=True, slots=True)
class Cue:
    """Plain text that is spoken between two times on the player's clock."""

    start: float
    end: float
    text: str
