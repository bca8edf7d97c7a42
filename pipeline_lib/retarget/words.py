"""Cuts a region of text into words by its ink alone, so that it works in any script and needs no OCR.

The words of a row tile it: each cut lies in the middle of a gap, and no ink is left out.
"""

from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeline_lib.raster import Pixels
from pipeline_lib.regions.geometry import Rect
from pipeline_lib.retarget.layouts import Colour

# These are in sizes: the height of a line from ascender to descender.
WORD_GAP, MARKER_GAP, WIDEST_SIDE = 0.23, 0.42, 0.45
CODE_GAP, CODE_HANG = 0.45, 3
ACCENT, TALLEST_ROW = 0.45, 1.65
"""A lower band of ink belongs to its neighbour, and a taller one may be rows that touch."""
DESCENDER = 0.18
"""Rows that touch are parted no nearer than this below the baseline."""
LONGEST_WORD = 13
"""What is longer, as an address or a run of Chinese is, may be broken between any two letters."""
WRAPPED_ROW = 11
"""A shorter row was ended by its author."""
CLEAN_CUT = 0.06
"""The share of a band's densest row of pixels that a cut between two rows may cross."""
FRAME = 0.85
"""A thin outline that spans this much of a region, both ways, is no letter."""
_Ink = NDArray[np.uint8]


@dataclass(frozen=True, slots=True)
class Word:
    """In the pixels of its region."""

    rect: Rect
    baseline: float


@dataclass(frozen=True, slots=True)
class Paragraph:
    words: tuple[Word, ...]
    indent: float
    hang: float
    """By how much more the rows after the first are indented, as after a bullet."""


@dataclass(frozen=True, slots=True)
class _Row:
    words: list[Word]
    marked: bool

    @property
    def rect(self) -> Rect:
        first = self.words[0].rect
        return Rect(first.x0, first.y0, self.words[-1].rect.x1, first.y1)

    @property
    def hang(self) -> float:
        return self.words[0].rect.width if self.marked else 0.0


def ink_of(pixels: Pixels, ground: Colour) -> _Ink:
    """Return 1 where a pixel differs from the ground by more than noise does. Dimmed text beside strong text counts."""
    blue, green, red = cv2.split(cv2.absdiff(pixels, (*ground, 0)))  # type: ignore[call-overload]
    contrast = cv2.max(cv2.max(blue, green), red)
    return np.asarray(
        cv2.threshold(contrast, min(max(int(contrast.max()) * 0.3, 16), 36), 1, cv2.THRESH_BINARY)[1], np.uint8
    )


def lettering(ink: _Ink) -> tuple[_Ink, float]:
    """Return the ink without a frame around it, and the height of a line, from the taller letters. It may be 0."""
    _, labels, stats, _ = cv2.connectedComponentsWithStats(ink)
    widths, heights, areas = stats[1:, 2:].T
    frames = (widths > FRAME * ink.shape[1]) & (heights > FRAME * ink.shape[0]) & (areas < widths * heights / 5)
    if len(frames) > 1 and frames.any():
        ink = np.where(labels == frames.argmax() + 1, 0, ink).astype(np.uint8)
    heights = heights[(heights > 2) & (heights < 8 * widths + 16) & ~frames]
    return ink, 1.3 * float(np.quantile(heights, 0.85)) if len(heights) else 0.0


def paragraphs(ink: _Ink, size: float, gap: float = WORD_GAP, clean: float = CLEAN_CUT) -> list[Paragraph]:
    """Return a region's words. Rows that the author's program wrapped are joined again."""
    rows = [
        _row(ink, top, bottom, size, gap, WIDEST_SIDE * size)
        for top, bottom in _bands(ink.sum(axis=1, dtype=np.int32), size, clean)
    ]
    left, right = min(row.rect.x0 for row in rows), max(row.rect.x1 for row in rows)
    centred = np.ptp([row.rect.x for row in rows]) < size / 2
    runs = [[rows[0]]]
    for before, row in pairwise(rows):
        full = before.rect.width > WRAPPED_ROW * size and before.rect.x1 + row.words[0].rect.width > right
        under = centred or -size * 1.5 < row.rect.x0 - runs[-1][0].rect.x0 - runs[-1][0].hang < size * 1.5
        close = row.words[0].baseline - before.words[0].baseline < 1.75 * size
        if full and under and close and not row.marked:
            runs[-1].append(row)
        else:
            runs.append([row])
    return [
        Paragraph(tuple(w for row in run for w in row.words), 0 if centred else run[0].rect.x0 - left, run[0].hang)
        for run in runs
    ]


def listing(ink: _Ink, size: float) -> list[Paragraph]:
    """Return each row of code by itself, to be wrapped as an editor does, or nothing if arrows or boxes tie them."""
    bands = _bands(ink.sum(axis=1, dtype=np.int32), size, 0)
    if any(bottom - top > TALLEST_ROW * size for top, bottom in bands):
        return []
    rows = [_row(ink, top, bottom, size, CODE_GAP, 4 * size) for top, bottom in bands]
    left = min(row.rect.x0 for row in rows)
    return [Paragraph(tuple(row.words), row.rect.x0 - left, CODE_HANG * size) for row in rows]


def _runs(inked: NDArray[np.bool_]) -> list[list[int]]:
    ends: list[list[int]] = np.flatnonzero(np.diff(inked, prepend=False, append=False)).reshape(-1, 2).tolist()
    return ends


def _bands(profile: NDArray[np.int32], size: float, clean: float) -> list[list[int]]:
    """Return the top and the bottom of each row."""
    bands = []
    for top, bottom in _runs(profile > 0):
        densest = profile[top:bottom].max()
        while bottom - top > TALLEST_ROW * size:
            start, end = top + max(round(size / 2), 1), min(top + round(1.4 * size), bottom - round(size / 2))
            start = min(start + int((profile[start : end + 1] < 0.15 * densest).argmax() + DESCENDER * size), end)
            cut = start + int(profile[start : end + 1].argmin())
            if profile[cut] > clean * densest:
                break
            bands.append([top, cut])
            top = cut
        bands.append([top, bottom])
    while len(bands) > 1 and (low := [at for at, (top, bottom) in enumerate(bands) if bottom - top < ACCENT * size]):
        at = low[0]
        if at == len(bands) - 1 or (at and bands[at][0] - bands[at - 1][1] < bands[at + 1][0] - bands[at][1]):
            at -= 1
        bands[at : at + 2] = [[bands[at][0], bands[at + 1][1]]]
    return bands


def _row(ink: _Ink, top: int, bottom: int, size: float, gap: float, widest: float) -> _Row:
    band = ink[top:bottom]
    across = band.sum(axis=1, dtype=np.int32)
    baseline = _baseline(across, size)
    all_ink, letters = (
        np.flatnonzero(band.any(axis=0)),
        _runs(band[:baseline].max(axis=0) > 0),
    )  # an underline has no gaps
    letters[0][0], letters[-1][1] = all_ink[0], all_ink[-1] + 1
    if bottom - top > 2.5 * size:  # rows that cannot be parted must not be cut across
        letters = [[letters[0][0], letters[-1][1]]]
    spans = [letters[0].copy()]
    for (_, end), (start, stop) in pairwise(letters):
        if start - end >= gap * size:
            spans.append([start, stop])
        else:
            spans[-1][1] = stop
    spans = [part for span in spans for part in _parts(span, letters, size if gap == WORD_GAP else np.inf)]
    sides = [min((start - end) / 2, widest) for (_, end), (start, _) in pairwise(spans)]
    rim = max(0.16 * size, 1)
    words = [
        Word(Rect(start - before, top - 1, stop + after, bottom + 1), top + baseline)
        for (start, stop), before, after in zip(spans, [rim, *sides], [*sides, rim], strict=True)
    ]
    narrow = len(spans) > 1 and spans[0][1] - spans[0][0] < 1.2 * size
    return _Row(words, narrow and spans[1][0] - spans[0][1] > MARKER_GAP * size)


def _baseline(across: NDArray[np.int32], size: float) -> int:
    """Return the row below the letters' bodies: the steepest fall of ink, once thin rules are taken out."""
    thick = cv2.morphologyEx(
        np.pad(across, 1).astype(np.float32), cv2.MORPH_OPEN, np.ones((max(int(size / 12), 1) * 2 + 1, 1), np.uint8)
    ).ravel()[1:-1]
    return int(np.flatnonzero(thick >= 0.45 * thick.max())[-1]) + 1


def _parts(span: list[int], letters: list[list[int]], size: float) -> list[list[int]]:
    """Break an overlong word into parts of a few letters."""
    gaps = [(end, start) for (_, end), (start, _) in pairwise(letters) if span[0] < end < span[1]]
    if span[1] - span[0] <= LONGEST_WORD * size or not gaps:
        return [span]
    parts = [[span[0], span[1]]]
    for end, start in gaps:
        if end - parts[-1][0] > 1.5 * size and start - end > 0.04 * size:
            parts[-1][1] = end
            parts.append([start, span[1]])
    return parts
