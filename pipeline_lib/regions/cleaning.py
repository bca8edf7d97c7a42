"""Prepares a page's picture for analysis: reduction, adaptive gamma, a bilateral filter and Hough deskewing."""

import math
from dataclasses import dataclass
from typing import TypeVar

import cv2
import numpy as np

from pipeline_lib.raster import Pixels, shrink
from pipeline_lib.records import Box
from pipeline_lib.regions.geometry import Rect, hull
from pipeline_lib.regions.sides import Values

_Points = TypeVar("_Points", float, Values)

WORKING_PIXELS = 900 * 506
"""Footnotes still fall into separate letters at this size, and every filter's cost follows it."""
SHORTEST_SIDE = 400
"""A scrolled screenshot keeps at least this width, so that its type survives."""
MOST_PIXELS = 6_000_000
"""But it keeps no more pixels than this, which bounds the memory."""
GAMMA_RANGE = (0.8, 2.0)
"""Beyond these, the noise in black or white paper grows as fast as the ink's contrast."""
GRAIN = 20
"""Differences of up to about this many levels are noise to the bilateral filter."""
SKEWS = np.radians(np.arange(-12, 12.1, 0.5))
"""The tilts tried. A line that is steeper is part of a drawing."""
VOTERS = 3000
"""Edge points that vote for a tilt. More give the same answer."""
SKEW_MARGIN = 1.1
"""A tilt must beat upright by this factor, so that a sloping graph does not turn a straight page."""
FLAT = 0.25
"""In a rendered page, more than this share of pixels equal one a little way off. In a camera's picture far fewer do."""


@dataclass(frozen=True, slots=True)
class Frame:
    """The working picture's size, and the angle in radians by which the page's lines run downhill."""

    width: int
    height: int
    skew: float = 0.0
    filmed: bool = False
    """Whether a camera took the picture, so that it may show a room as well as a page."""

    @property
    def unit(self) -> float:
        """The length that sizes on the page are judged by: a slide's height, or a tall page's width."""
        return min(self.width, self.height)

    def place(self, box: Box) -> Rect:
        """Where the content that has this box on the page lies in the straightened picture."""
        x, y = self._turn((box[0] + box[2]) / 2 * self.width, (box[1] + box[3]) / 2 * self.height, -self.skew)
        wide, high = (box[2] - box[0]) * self.width, (box[3] - box[1]) * self.height
        cos, sin = math.cos(self.skew), abs(math.sin(self.skew))
        # A tilted line's upright box is larger than the line. A line that was not tilted keeps a third of its box.
        width = max((wide * cos - high * sin) / (cos**2 - sin**2), wide / 3, 1)
        height = max((high * cos - wide * sin) / (cos**2 - sin**2), high / 3, 1)
        return Rect(x, y, x, y).grown(width / 2, height / 2)

    def cover(self, box: Box) -> Rect:
        """The rectangle of the straightened picture that covers all of a box of the page."""
        corners = [self._turn(x * self.width, y * self.height, -self.skew) for x in box[::2] for y in box[1::2]]
        return hull(Rect(x, y, x, y) for x, y in corners)

    def box(self, rect: Rect) -> Box:
        """The box on the user's page around a rectangle of the straightened picture. It may pass the page's edge."""
        corners = [self._turn(x, y, self.skew) for x in (rect.x0, rect.x1) for y in (rect.y0, rect.y1)]
        xs, ys = [x / self.width for x, _ in corners], [y / self.height for _, y in corners]
        return min(xs), min(ys), max(xs), max(ys)

    def unturn(self, x: Values, y: Values) -> tuple[Values, Values]:
        """Where points of the straightened picture were before it was turned."""
        return self._turn(x, y, self.skew)

    def _turn(self, x: _Points, y: _Points, angle: float) -> tuple[_Points, _Points]:
        dx, dy, cos, sin = x - self.width / 2, y - self.height / 2, math.cos(angle), math.sin(angle)
        return self.width / 2 + dx * cos - dy * sin, self.height / 2 + dx * sin + dy * cos


def clean(pixels: Pixels) -> tuple[Pixels, Frame]:
    """Return a page's working picture, and how it lies on the page."""
    pixels = reduce(pixels)
    filmed = is_filmed(pixels)
    pixels = correct_gamma(smooth(pixels) if filmed else pixels)
    frame = Frame(pixels.shape[1], pixels.shape[0], find_skew(pixels), filmed)
    return straighten(pixels, frame), frame


def reduce(pixels: Pixels) -> Pixels:
    """Shrink a picture to the working size. A smaller one stays as it is."""
    height, width = pixels.shape[:2]
    scale = max(math.sqrt(WORKING_PIXELS / (width * height)), SHORTEST_SIDE / min(width, height))
    scale = min(scale, math.sqrt(MOST_PIXELS / (width * height)))
    if scale >= 1:
        return pixels
    return shrink(pixels, max(round(width * scale), 1), max(round(height * scale), 1))


def is_filmed(pixels: Pixels) -> bool:
    """Whether the picture lacks the perfectly even areas of a rendered page. A plain gradient is even one way."""
    sample = pixels[::10, ::10]
    even = [(a == b).all(axis=2) for a, b in ((sample[3:], sample[:-3]), (sample[:, 3:], sample[:, :-3]))]
    return all(equal.size and equal.mean() < FLAT for equal in even)


def correct_gamma(pixels: Pixels) -> Pixels:
    """Move the median level towards mid-grey, which spreads the levels near the paper's, where faint ink lies."""
    paper = np.clip(np.median(pixels[::8, ::8]) / 255, 0.01, 0.99)
    gamma = np.clip(math.log(0.5) / math.log(paper), *GAMMA_RANGE)
    curve = np.rint(255 * np.linspace(0, 1, 256) ** gamma).astype(np.uint8)
    return np.asarray(cv2.LUT(pixels, curve), np.uint8)


def smooth(pixels: Pixels) -> Pixels:
    """Even out sensor grain and compression ripples, and leave the edges of strokes sharp."""
    return np.asarray(cv2.bilateralFilter(pixels, 3, 3 * GRAIN, 2), np.uint8)  # OpenCV sums over the three channels


def find_skew(pixels: Pixels) -> float:
    """The tilt of the page's lines: the angle of the Hough transform at which the votes are most concentrated."""
    grey = cv2.pyrDown(cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY))
    rise = np.abs(cv2.Sobel(grey, cv2.CV_16S, 0, 1))
    crest = (rise[1:-1] > 4 * GRAIN) & (rise[1:-1] >= rise[:-2]) & (rise[1:-1] > rise[2:])
    points = np.flatnonzero(crest)
    if len(points) <= grey.shape[1] // 2:
        return 0.0
    ys, xs = np.divmod(points[:: len(points) // VOTERS + 1], grey.shape[1])
    distances = np.rint(np.outer(np.cos(SKEWS), ys) - np.outer(np.sin(SKEWS), xs)).astype(np.intp)
    distances -= distances.min()
    focus = np.array([np.square(np.bincount(row)).sum() for row in distances])
    best = int(focus.argmax())
    return float(SKEWS[best]) if focus[best] > SKEW_MARGIN * focus[len(SKEWS) // 2] else 0.0


def straighten(pixels: Pixels, frame: Frame) -> Pixels:
    """Turn the picture about its centre so that its lines run level."""
    if not frame.skew:
        return pixels
    turn = cv2.getRotationMatrix2D(((frame.width - 1) / 2, (frame.height - 1) / 2), math.degrees(frame.skew), 1)
    size = (frame.width, frame.height)
    return np.asarray(cv2.warpAffine(pixels, turn, size, borderMode=cv2.BORDER_REPLICATE), np.uint8)
