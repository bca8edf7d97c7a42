"""Cuts a region of text into words by its ink alone, so that it works in any script and needs no OCR.

The words of a row tile it: each cut lies in the middle of a gap, and no ink is left out.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from pipeline_lib.regions.geometry import Rect
from pipeline_lib.retarget.rows import TALLEST_ROW, Row, runs

# These are in sizes: the height of a line from ascender to descender.
WORD_GAP, MARKER_GAP, WIDEST_SIDE = 0.23, 0.42, 0.45
BULLET, MARKER = 0.5, 1.2
"""The widest of a dot, and of any mark before an item."""
FIXED_SPACE = (0.6, 1.2)
"""The gaps between words in type of a fixed pitch."""
CODE_GAP, CODE_HANG = 0.45, 3
UNDERLINE = 2
"""A level stroke this long is no part of a letter."""
LONGEST_WORD, LONGEST_UNSPACED = 11, 4.5
"""What is longer, as an address or a run of Chinese is, may be broken between any two letters."""
WRAPPED_ROW = 7
"""A shorter row was ended by its author."""
BODIES = 0.45
"""Down to the baseline, each row of pixels has this much of the ink of the densest."""


@dataclass(frozen=True, slots=True)
class Word:
    """In the pixels of its region."""

    rect: Rect
    baseline: float
    row: int
    continues: bool
    """Whether it is a later part of an overlong word, which is broken only if no line can hold it."""


@dataclass(frozen=True, slots=True)
class Paragraph:
    words: tuple[Word, ...]
    indent: float
    hang: float
    """By how much more the rows after the first are indented, as after a bullet."""


@dataclass(frozen=True, slots=True)
class _Row:
    words: list[Word]
    hang: float
    """Where its text begins after a bullet or a number, or 0 if it has none."""

    @property
    def rect(self) -> Rect:
        first = self.words[0].rect
        return Rect(first.x0, first.y0, self.words[-1].rect.x1, first.y1)


def paragraphs(found: Sequence[Row], size: float, gap: float = WORD_GAP, longest: float = np.inf) -> list[Paragraph]:
    """Return a text's words. Rows that the author's program wrapped are joined again."""
    rows = [_cut(row, at, size, gap, WIDEST_SIDE * size, longest) for at, row in enumerate(found)]
    left, right = min(row.rect.x0 for row in rows), max(row.rect.x1 for row in rows)
    centred = np.ptp([row.rect.x for row in rows]) < size / 2
    joined = [[rows[0]]]
    for before, row in pairwise(rows):
        full = before.rect.width > WRAPPED_ROW * size and before.rect.x1 + row.words[0].rect.width > right
        under = centred or -size * 1.5 < row.rect.x0 - joined[-1][0].rect.x0 - joined[-1][0].hang < size * 1.5
        close = row.words[0].baseline - before.words[0].baseline < 1.75 * size
        if full and under and close and not row.hang:
            joined[-1].append(row)
        else:
            joined.append([row])
    return [
        Paragraph(tuple(w for row in run for w in row.words), 0 if centred else run[0].rect.x0 - left, run[0].hang)
        for run in joined
    ]


def listing(found: Sequence[Row], size: float) -> list[Paragraph]:
    """Return each row of code by itself, to be wrapped as an editor does, or nothing if arrows or boxes tie them."""
    if any(len(row.ink) > TALLEST_ROW * size for row in found):
        return []
    rows = [_cut(row, at, size, CODE_GAP, 4 * size) for at, row in enumerate(found)]
    left = min(row.rect.x0 for row in rows)
    return [Paragraph(tuple(row.words), row.rect.x0 - left, CODE_HANG * size) for row in rows]


def _cut(row: Row, number: int, size: float, gap: float, widest: float, longest: float = np.inf) -> _Row:
    stroke = np.ones((1, round(UNDERLINE * size) | 1), np.uint8)
    plain = row.ink > cv2.dilate(cv2.morphologyEx(row.ink, cv2.MORPH_OPEN, stroke), np.ones((3, 1), np.uint8))
    across = plain.sum(axis=1)
    baseline = int(np.flatnonzero(across >= BODIES * across.max())[-1]) + 1
    all_ink, letters = (
        np.flatnonzero(row.ink.any(axis=0)),
        runs((row.ink[:baseline].max(axis=0) | plain.max(axis=0)) > 0),
    )
    letters[0][0], letters[-1][1] = int(all_ink[0]), int(all_ink[-1]) + 1
    if row.whole:
        letters = [[letters[0][0], letters[-1][1]]]
    gaps = np.array([start - end for (_, end), (start, _) in pairwise(letters)]) / size
    wide = gaps[(gaps > FIXED_SPACE[0]) & (gaps < FIXED_SPACE[1])]
    if len(wide) >= 2 and len(wide) > (gaps > gap).sum() / 2:  # narrow letters of a fixed pitch stand far apart
        gap = max(gap, float(np.median(wide)) * 0.65)
    spans = [letters[0].copy()]
    for (_, end), (start, stop) in pairwise(letters):
        if start - end >= gap * size:
            spans.append([start, stop])
        else:
            spans[-1][1] = stop
    starts = {start for start, _ in spans}
    spans = [part for span in spans for part in _parts(span, letters, size, longest)]
    sides = [min((start - end) / 2, widest) for (_, end), (start, _) in pairwise(spans)]
    rim = max(0.16 * size, 1)
    last = (
        max(2 * min(float(np.median(sides)), WIDEST_SIDE * size) - rim, rim) if sides else rim
    )  # a space, if rows are joined
    words = [
        Word(
            Rect(start - before, row.top - 1, stop + after, row.bottom + 1),
            row.top + baseline,
            number,
            start not in starts and longest == LONGEST_WORD,
        )
        for (start, stop), before, after in zip(spans, [rim, *sides], [*sides, last], strict=True)
    ]
    return _Row(words, spans[0][1] - spans[0][0] + 2 * sides[0] if _is_marked(spans, size) else 0)


def _is_marked(spans: list[list[int]], size: float) -> bool:
    """Whether a row begins with a bullet or a number: something narrow, with more room after it than a word has."""
    gaps, width = [start - end for (_, end), (start, _) in pairwise(spans)], spans[0][1] - spans[0][0]
    usual = float(np.median(gaps[1:])) if len(gaps) > 2 and width > BULLET * size else 0
    return bool(gaps) and width < MARKER * size and gaps[0] > max(MARKER_GAP * size, 1.15 * usual)


def _parts(span: list[int], letters: list[list[int]], size: float, longest: float) -> list[list[int]]:
    """Break an overlong word into parts of a few letters."""
    gaps = [(end, start) for (_, end), (start, _) in pairwise(letters) if span[0] < end < span[1]]
    if span[1] - span[0] <= longest * size or not gaps:
        return [span]
    parts = [[span[0], span[1]]]
    for end, start in gaps:
        if end - parts[-1][0] > 1.5 * size:
            parts[-1][1] = end
            parts.append([start, span[1]])
    return parts
