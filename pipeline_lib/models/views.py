"""Shows pictures to the networks: at their scale, in tiles where they are large, and in batches of one shape."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from pipeline_lib.models.classes import CLASSES, SHORT_SIDE, STRIDE
from pipeline_lib.models.runtime import Engine, Maps, Program
from pipeline_lib.raster import Pixels, shrink

LARGEST_SCALE = 2.0
"""Beyond this there is no more to see in a small picture."""
TILE, MARGIN = 1024, 96
"""The first bounds the network's memory, and the second gives each tile its context."""

_Place = tuple[int, int, int]
"""A picture's index, and the row and column at which a tile's own part begins."""


@dataclass(frozen=True, slots=True)
class Sight:
    """What the networks see on a page. Every map spans the whole page."""

    lines: Maps
    """The probability of a line's core."""
    field: Maps
    """The entropy field, positive in its high part."""
    cells: Maps
    """The channels that the properties below name."""

    @property
    def labels(self) -> Maps:
        """The CRF's marginals."""
        return self.cells[:CLASSES]

    @property
    def sides(self) -> Maps:
        """Cells from each centre to the left, top, right and bottom of its region."""
        return self.cells[CLASSES : CLASSES + 4]

    @property
    def quality(self) -> Maps:
        """The expected IoU of that box."""
        return np.asarray(self.cells[CLASSES + 4])


def page_scale(pixels: Pixels) -> float:
    """By how much a page is scaled for the networks."""
    return min(SHORT_SIDE / min(pixels.shape[:2]), LARGEST_SCALE)


def page_view(pixels: Pixels) -> Pixels:
    """Scale a page, and stretch it slightly to whole strides."""
    height, width = (max(round(side * page_scale(pixels) / STRIDE), 1) * STRIDE for side in pixels.shape[:2])
    if page_scale(pixels) > 1:
        return np.asarray(cv2.resize(pixels, (width, height), interpolation=cv2.INTER_CUBIC), np.uint8)
    return shrink(pixels, width, height)


def look(engine: Engine, pages: Sequence[Pixels]) -> list[Sight]:
    """Run the detector, the entropy field and the CRF on some pages."""
    maps = run_tiled(engine, "page", [page_view(pixels) for pixels in pages])
    return [Sight(lines[0], field[0], cells) for lines, field, cells in maps]


def run_tiled(engine: Engine, program: Program, views: Sequence[Pixels]) -> list[list[Maps]]:
    """Return each view's maps, joined so that what lies across a seam is still one. Sides are whole strides."""
    joined: list[list[Maps]] = [[] for _ in views]
    for places, tiles in _batches(views, engine.batch):
        for (at, y, x), *outputs in zip(places, *engine.run(program, tiles), strict=True):
            steps = [tiles.shape[1] // output.shape[1] for output in outputs]
            joined[at] = joined[at] or [
                np.empty((len(output), *(side // step for side in views[at].shape[:2])), np.float32)
                for output, step in zip(outputs, steps, strict=True)
            ]
            for whole, output, step in zip(joined[at], outputs, steps, strict=True):
                top, left, above, before, size = (v // step for v in (y, x, min(y, MARGIN), min(x, MARGIN), TILE))
                whole[:, top : top + size, left : left + size] = output[:, above : above + size, before : before + size]
    return joined


def _batches(views: Sequence[Pixels], size: int) -> Iterator[tuple[Sequence[_Place], Pixels]]:
    alike: dict[tuple[int, ...], list[tuple[_Place, Pixels]]] = defaultdict(list)
    for at, view in enumerate(views):
        for y in range(0, view.shape[0], TILE):
            for x in range(0, view.shape[1], TILE):
                tile = view[max(y - MARGIN, 0) : y + TILE + MARGIN, max(x - MARGIN, 0) : x + TILE + MARGIN]
                alike[tile.shape].append(((at, y, x), tile))
    for group in alike.values():
        for first in range(0, len(group), size):
            places, tiles = zip(*group[first : first + size], strict=True)
            yield places, np.stack(tiles)
