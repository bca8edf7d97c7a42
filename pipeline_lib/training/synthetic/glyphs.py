"""Sets glyphs into runs. Each glyph is rendered once at a master size, and a run is scaled when it is painted."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from random import Random

import cv2
import matplotlib
import numpy as np
from matplotlib.ft2font import FT2Font
from PIL import Image, ImageDraw, ImageFont

from pipeline_lib.raster import Pixels

EM = 40
"""The master size. A run's measures are in pixels at this size."""
Mark = tuple[Pixels, float, float]
"""A grey mask, and its top left corner from the start of the baseline."""

_BUNDLED = Path(matplotlib.get_data_path()) / "fonts" / "ttf"
_FALLBACKS = (str(_BUNDLED / "STIXGeneral.ttf"), str(_BUNDLED / "DejaVuSans.ttf"))
_X_PLUS_CAP_HEIGHT = 1.18
_PEN_PRESSURE = 1.4


@dataclass(frozen=True, slots=True)
class Run:
    """Ink along a baseline, with the text that it reads as."""

    marks: tuple[Mark, ...]
    width: float
    text: str = ""

    @property
    def top(self) -> float:
        return min((y for _, _, y in self.marks), default=0)

    @property
    def bottom(self) -> float:
        return max((y + len(mask) for mask, _, y in self.marks), default=0)

    def moved(self, right: float, down: float) -> "Run":
        return Run(tuple((mask, x + right, y + down) for mask, x, y in self.marks), self.width + right, self.text)


@dataclass(frozen=True, slots=True)
class Hand:
    """How one person's writing departs from its font."""

    slant: float
    unrest: float
    """About 1 for ordinary writing."""
    thickness: int


@lru_cache(maxsize=20_000)
def typeset(text: str, font: str, scale: float = 1.0) -> Run:
    """Set text in the font file. Characters that it lacks come from another font."""
    marks, x = [], 0.0
    for character in text:
        (mask, left, top), advance = _glyph(character, font, round(EM * scale))
        if mask.size:
            marks.append((mask, x + left, top))
        x += advance
    return Run(tuple(marks), x, text)


def gap(ems: float, text: str = " ") -> Run:
    return Run((), ems * EM, text)


def row(runs: Iterable[Run]) -> Run:
    """Set runs one after the other."""
    marks, x, text = list[Mark](), 0.0, ""
    for run in runs:
        marks += [(mask, x + left, top) for mask, left, top in run.marks]
        x, text = x + run.width, text + run.text
    return Run(tuple(marks), x, text)


def overlay(*runs: Run) -> Run:
    """Set runs from the same origin."""
    marks = tuple(mark for run in runs for mark in run.marks)
    return Run(marks, max(run.width for run in runs), " ".join(run.text for run in runs if run.text))


def rule(width: float, y: float) -> Run:
    return Run(((np.full((2, max(int(width), 1)), 255, np.uint8), 0, y),), width)


def flatten(marks: Iterable[Mark], margin: int = 0) -> Mark:
    """Merge at least one mark into a single mask."""
    placed = [(mask, round(x), round(y)) for mask, x, y in marks]
    left, top = min(x for _, x, _ in placed) - margin, min(y for _, _, y in placed) - margin
    right, bottom = max(x + m.shape[1] for m, x, _ in placed), max(y + len(m) for m, _, y in placed)
    merged = np.zeros((bottom - top + margin, right - left + margin), np.uint8)
    for mask, x, y in placed:
        part = merged[y - top : y - top + len(mask), x - left : x - left + mask.shape[1]]
        np.maximum(part, mask, out=part)
    return merged, left, top


def handwrite(run: Run, hand: Hand, rng: Random) -> Mark:
    """Flatten a run with uneven glyphs, a wandering baseline, a slant and an elastic distortion."""
    marks = []
    for mask, x, y in run.marks:
        width, height = (max(round(side * rng.gauss(1, 0.07 * hand.unrest)), 1) for side in mask.shape[::-1])
        shaken = np.asarray(cv2.resize(mask, (width, height)), np.uint8)
        marks.append((shaken, x + rng.gauss(0, 0.6), y + len(mask) - height + rng.gauss(0, hand.unrest)))
    mask, left, top = flatten(marks, EM // 3)
    rows, columns = mask.shape
    noise = np.random.default_rng(rng.getrandbits(32))
    field = noise.normal(0, 1.2 * hand.unrest, (rows // 16 + 2, columns // 16 + 2, 2))
    drift = np.cumsum(noise.normal(0, 0.5 * hand.unrest, field.shape[1]))
    field[..., 1] += (drift - drift.mean()).clip(-EM / 7, EM / 7)
    grid = np.asarray(cv2.resize(field.astype(np.float32), (columns, rows)), np.float32)
    down = np.arange(rows, dtype=np.float32)[:, None]
    grid[..., 0] += np.arange(columns, dtype=np.float32) + (down - rows / 2) * hand.slant * min(1.6 * EM / rows, 1)
    grid[..., 1] += down
    bent = cv2.remap(mask, grid[..., 0], grid[..., 1], cv2.INTER_LINEAR)
    spread = cv2.dilate(bent, np.ones((hand.thickness,) * 2, np.uint8))
    return np.asarray(cv2.convertScaleAbs(spread, alpha=_PEN_PRESSURE), np.uint8), left, top


@cache
def _glyph(character: str, font: str, size: int) -> tuple[Mark, float]:
    for path in (font, *_FALLBACKS):
        if ord(character) not in _characters(path):
            continue
        face = _face(path, round(size * _enlargement(path)))
        left, top, right, bottom = map(int, face.getbbox(character, anchor="ls"))
        image = Image.new("L", (max(right - left, 1), max(bottom - top, 1)))
        ImageDraw.Draw(image).text((-left, -top), character, 255, face, anchor="ls")
        x, y, width, height = cv2.boundingRect(np.asarray(image))
        if width or character == " ":
            advance = min(face.getlength(character), 0.62 * size) if character == " " else face.getlength(character)
            return (np.asarray(image)[y : y + height, x : x + width], left + x, top + y), advance
    return _glyph("?", _FALLBACKS[-1], size)


@lru_cache(maxsize=200)
def _face(font: str, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(font, size, layout_engine=ImageFont.Layout.BASIC)


@cache
def _characters(font: str) -> frozenset[int]:
    return frozenset(FT2Font(font).get_charmap())


@cache
def _enlargement(font: str) -> float:
    """Return the factor that gives the font's letters the usual height, from which script fonts stray far."""
    heights = -sum(_face(font, EM).getbbox(letter, anchor="ls")[1] for letter in "xH")
    return min(max(_X_PLUS_CAP_HEIGHT * EM / max(heights, 1), 0.7), 1.6)
