"""The page while it is drawn. It measures the ink as it lands, which is what makes the labels exact."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import pairwise
from random import Random
from typing import Any

import cv2
import numpy as np

from pipeline_lib.raster import Pixels
from pipeline_lib.records import Face, Kind, Line
from pipeline_lib.regions.geometry import Rect, hull
from pipeline_lib.training.samples import Label
from pipeline_lib.training.synthetic.assets import Assets
from pipeline_lib.training.synthetic.glyphs import EM, Run, flatten, handwrite, typeset
from pipeline_lib.training.synthetic.outlines import Point, around, ink_rect
from pipeline_lib.training.synthetic.theme import Colour, Theme

MIN_TYPE_SIZE = 7.5
_VISIBLE_ALPHA, _VISIBLE_CHANGE = 40, 7
_OVERHANG = 40


class Sheet:
    """Pixels with what is on them. The boxes of its labels, lines and pictures are in pixels."""

    def __init__(self, width: int, height: int, theme: Theme, assets: Assets, rng: Random) -> None:
        self.theme, self.assets, self.rng = theme, assets, rng
        self.noise = np.random.default_rng(rng.getrandbits(32))
        self.page = Rect(0, 0, width, height)
        self.pixels: Pixels = np.repeat(np.full((1, width, 3), theme.ground, np.uint8), height, axis=0)
        self.labels: list[Label] = []
        self.lines: list[Line] = []
        self.pictures: list[Rect] = []
        self.panels: list[Rect] = []
        """Filled areas that are no region, and that later additions keep off."""

    @contextmanager
    def styled(self, **changes: Any) -> Iterator[None]:
        """Draw with some of the theme's fields changed."""
        outer, self.theme = self.theme, replace(self.theme, **changes)
        yield
        self.theme = outer

    @contextmanager
    def text_region(self, kind: Kind, key: bool | None = None) -> Iterator[None]:
        """Label the lines that are written meanwhile as one region."""
        first = len(self.lines)
        yield
        if self.lines[first:]:
            self.labels.append(Label(kind, hull(line.box for line in self.lines[first:]), key))

    @contextmanager
    def drawn_region(self, kind: Kind, area: Rect, key: bool | None = None, raster: bool = False) -> Iterator[None]:
        """Label all that changes in and near the area meanwhile as one region."""
        rows, columns = area.grown(_OVERHANG).slices
        before = self.pixels[rows, columns].copy()
        yield
        change = cv2.cvtColor(cv2.absdiff(before, self.pixels[rows, columns]), cv2.COLOR_BGR2GRAY)
        if box := ink_rect(change > _VISIBLE_CHANGE, columns.start, rows.start):
            self.labels.append(Label(kind, box, key))
            if raster:
                self.pictures.append(hull([box, area]))

    def merge_labels(self, first: int) -> None:
        """Make one region of the labels from this index on."""
        if parts := self.labels[first:]:
            self.labels[first:] = [replace(parts[0], box=hull(part.box for part in parts))]

    def is_free(self, area: Rect) -> bool:
        taken = [*self.panels, *(label.box for label in self.labels)]
        return hull([area, self.page]) == self.page and not any(map(area.meets, taken))

    def blend(self, alpha: Pixels, x: float, y: float, paint: Colour | Pixels) -> Rect | None:
        """Lay a colour or a picture through a mask whose corner is at ``x, y``, and return where it shows."""
        x, y = round(x), round(y)
        inside = Rect(-x, -y, self.page.x1 - x, self.page.y1 - y).slices
        alpha, x, y = alpha[inside], max(x, 0), max(y, 0)
        if alpha.size:
            part = self.pixels[y : y + len(alpha), x : x + alpha.shape[1]]
            if isinstance(paint, tuple):
                source = np.repeat(np.full((1, part.shape[1], 3), paint, np.uint8), len(part), axis=0)
            else:
                source = paint[inside]
            share = alpha * np.float32(1 / 255)
            part[:] = cv2.blendLinear(source, part, share, 1 - share)
        return ink_rect(alpha > _VISIBLE_ALPHA, x, y)

    def write(self, spans: Sequence[tuple[Run, Colour]], start: Point, size: float, face: Face = Face.PROSE) -> None:
        """Paint runs one after the other from the start of a baseline, as one line."""
        (x, baseline), boxes = start, []
        for run, shade in spans:
            if run.marks:
                mask, left, top = self._rasterise(run, size)
                boxes.append(self.blend(mask, x + left, baseline + top, shade))
            x += run.width * size / EM
        self._note_line(boxes, "".join(run.text for run, _ in spans), face)

    def tag(
        self,
        text: str | Run,
        at: Point,
        size: float,
        shade: Colour | None = None,
        align: float = 0.5,
        room: float = math.inf,
        upright: bool = True,
        face: Face = Face.PROSE,
    ) -> None:
        """Write a short label whose middle height is ``at``, shrunk to ``room``, unless it meets another line.

        ``align`` is the share of its width that lies left of that point.
        """
        run = typeset(text, self.theme.prose.regular) if isinstance(text, str) else text
        size = min(max(size, MIN_TYPE_SIZE), room * EM / max(run.width, 1))
        width, shade = run.width * size / EM, shade or self.theme.ink
        box = around((at[0] + (0.5 - align) * width, at[1]), width, size) if upright else around(at, size, width)
        clear = Rect(box.x0 - 0.3 * size, box.y0, box.x1 + 0.3 * size, box.y1)
        if size < MIN_TYPE_SIZE or not run.marks or hull([box, self.page]) != self.page:
            return
        if any(clear.meets(line.box) for line in self.lines):
            return
        if upright:
            self.write([(run, shade)], (box.x0, at[1] + 0.3 * size), size, face)
        else:
            mask = np.ascontiguousarray(np.rot90(self._rasterise(run, size)[0]))
            shown = self.blend(mask, at[0] - mask.shape[1] / 2, at[1] - len(mask) / 2, shade)
            self._note_line([shown], run.text, face)

    def stroke(self, points: Sequence[Point], shade: Colour, thickness: int = 1) -> None:
        """Draw a line through the points, which wobbles if the theme has a hand."""
        path = np.array(points, float)
        if self.theme.hand:
            steps = [np.linspace(a, b, int(math.dist(a, b) / 18) + 1, endpoint=False) for a, b in pairwise(points)]
            path = np.concatenate([*steps, path[-1:]])
            path, thickness = path + self.noise.normal(0, 0.8, path.shape), min(self.theme.hand.thickness + 1, 2)
        cv2.polylines(self.pixels, [path.round().astype(np.int32)], False, shade, thickness, cv2.LINE_AA)

    def shape(
        self, points: Sequence[Point], fill: Colour | None, edge: Colour | None = None, thickness: int = 1
    ) -> None:
        """Draw a closed shape. A hand only outlines it."""
        if fill and not self.theme.hand:
            cv2.fillPoly(self.pixels, [np.array(points).round().astype(np.int32)], fill, cv2.LINE_AA)
        if edge or self.theme.hand:
            self.stroke([*points, points[0]], edge or self.theme.ink, thickness)

    def _rasterise(self, run: Run, size: float) -> tuple[Pixels, float, float]:
        mask, left, top = handwrite(run, self.theme.hand, self.rng) if self.theme.hand else flatten(run.marks)
        scale = size / EM
        extent = max(round(mask.shape[1] * scale), 1), max(round(len(mask) * scale), 1)
        scaled = cv2.resize(mask, extent, interpolation=cv2.INTER_AREA if scale < 0.75 else cv2.INTER_LINEAR)
        return np.asarray(scaled, np.uint8), left * scale, top * scale

    def _note_line(self, boxes: Sequence[Rect | None], text: str, face: Face) -> None:
        if any(boxes) and text.strip():
            face = Face.UNKNOWN if self.theme.hand else face
            self.lines.append(Line(hull(filter(None, boxes)), " ".join(text.split()), face=face))
