"""A page while its labels are derived: its ink, the lines that no region has taken, and what is sure or doubtful."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from pipeline_lib.raster import Pixels, decode
from pipeline_lib.records import Box, Face, Kind, Line, Page
from pipeline_lib.regions.geometry import Rect, hull
from pipeline_lib.training.corpus.model_labels import Marks
from pipeline_lib.training.samples import Label

WIDTH = 800
"""Of the working picture, in whose pixels all lengths here are given."""
INK_CONTRAST = 22
RULE_SHARE = 0.85
"""A row or column with so much ink is a rule or the edge of a band."""
HALO = 2
"""How far the ink of a line or region may stray from its box."""
SPECK, JOIN = 8, 7
"""Ink smaller than the first is dust, and ink closer than the second is one thing."""
BULLET_REACH = 2.4
"""In line heights, to the left of a line."""
CLASH_SHARE = 0.15
"""A label that shares this much of itself with another area is not to be trusted."""
LEAST_SURE_SHARE = 0.3
"""A page is of no use if less of its content's area is labelled."""


@dataclass(frozen=True, slots=True)
class Run:
    """A line, in pixels."""

    rect: Rect
    text: str
    face: Face


class Draft:
    """Collects a page's regions. Whatever is left unexplained at the end is ignored."""

    def __init__(self, page: Page, lines: Sequence[Line]) -> None:
        pixels = decode(page.jpeg)
        self.whole = Rect(0, 0, WIDTH, max(round(WIDTH * pixels.shape[0] / pixels.shape[1]), 1))
        small = cv2.resize(pixels, (WIDTH, int(self.whole.height)))
        edges = cv2.morphologyEx(small, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8))
        ink = np.maximum.reduce(cv2.split(edges)) > INK_CONTRAST
        rules = (ink.mean(axis=1, keepdims=True) > RULE_SHARE) | (ink.mean(axis=0) > RULE_SHARE)
        self._ink: Pixels = (ink & ~rules).astype(np.uint8)
        self.free = [Run(self.rect(line.box), line.text, line.face) for line in lines]
        """The lines that no region has taken."""
        self._lines = [run.rect for run in self.free]
        self._marks = _blobs(self._without(self._lines))
        self._sure: list[tuple[Kind, Rect]] = []
        self._doubtful: list[Rect] = []

    def rect(self, box: Box) -> Rect:
        x0, y0, x1, y1 = np.clip(box, 0, 1).tolist()
        return Rect(x0 * WIDTH, y0 * self.whole.height, x1 * WIDTH, y1 * self.whole.height)

    def add(self, kind: Kind | None, rect: Rect) -> None:
        """Record a region, or with no kind a doubtful area. It takes the lines that lie in it."""
        taken = [run for run in self.free if run.rect.mostly_in(rect)]
        self.free = [run for run in self.free if run not in taken]
        rect = hull([rect, *(run.rect for run in taken)])
        if kind is None:
            self._doubtful.append(rect)
        else:
            self._sure.append((kind, rect))

    def with_bullet(self, line: Rect) -> Rect:
        """Extend a line over the small marks that lead it."""
        size = line.height
        leading = [
            mark
            for mark in (*self._marks, *self._lines)
            if max(mark.width, mark.height) < 1.2 * size
            and line.y0 < mark.y < line.y1
            and 0 <= line.x0 - mark.x1 < BULLET_REACH * size
        ]
        return hull([line, *leading])

    def shrunk(self, rect: Rect) -> Rect | None:
        """Return the box of the ink in a rectangle, less that of lines which only reach into it. None if blank."""
        rows, columns = window = rect.grown(1, 1).window()
        x, y, width, height = cv2.boundingRect(self._without(r for r in self._lines if not r.mostly_in(rect))[window])
        x, y = x + columns.start, y + rows.start
        return Rect(x, y, x + width, y + height) if width else None

    def written_share(self, rect: Rect) -> float:
        """The part of a rectangle's ink that belongs to lines."""
        window = rect.window()
        return 1 - int(self._without(self._lines)[window].sum()) / max(int(self._ink[window].sum()), 1)

    def loose_ink(self) -> list[Rect]:
        """The things drawn outside all lines, regions and doubtful areas."""
        ink = self._without([*self._lines, *self._doubtful, *(rect for _, rect in self._sure)])
        joined = np.asarray(cv2.morphologyEx(ink, cv2.MORPH_CLOSE, np.ones((JOIN, JOIN), np.uint8)), np.uint8)
        return [blob for blob in _blobs(joined) if min(blob.width, blob.height) > SPECK]

    def finish(self) -> Marks | None:
        """Return the labels that clash with nothing, or None if they are too little of the page."""
        # Ink that surrounds a region is the template's panel or frame.
        loose = [blob for blob in self.loose_ink() if not any(rect.within(blob) for _, rect in self._sure)]
        loose += [run.rect for run in self.free]
        doubtful = [*self._doubtful, *loose]
        areas = [*doubtful, *(rect for _, rect in self._sure)]
        sure = []
        for kind, rect in self._sure:
            reach = rect.grown(JOIN, JOIN)
            clash = any(rect.share_in(area) > CLASH_SHARE or area.mostly_in(rect) for area in areas if area is not rect)
            if clash or (kind is not Kind.FURNITURE and any(reach.share_in(blob) for blob in loose)):
                doubtful.append(rect)
            else:
                sure.append((kind, rect))
        content = sum(rect.area for kind, rect in sure if kind is not Kind.FURNITURE)
        if content <= LEAST_SURE_SHARE * (content + sum(rect.area for rect in doubtful)):
            return None
        labels = (Label(kind, self._box(rect), False if kind is Kind.FURNITURE else None) for kind, rect in sure)
        return Marks(tuple(labels), tuple(self._box(rect.grown(HALO, HALO)) for rect in doubtful))

    def _without(self, rects: Iterable[Rect]) -> Pixels:
        ink = self._ink.copy()
        for rect in rects:
            ink[rect.grown(HALO, HALO).window()] = 0
        return ink

    def _box(self, rect: Rect) -> Box:
        sides = np.divide((rect.x0, rect.y0, rect.x1, rect.y1), (WIDTH, self.whole.height) * 2)
        x0, y0, x1, y1 = np.clip(sides, 0, 1).tolist()
        return x0, y0, x1, y1


def _blobs(ink: Pixels) -> list[Rect]:
    return [Rect(x, y, x + w, y + h) for x, y, w, h, _ in cv2.connectedComponentsWithStats(ink)[2][1:].tolist()]
