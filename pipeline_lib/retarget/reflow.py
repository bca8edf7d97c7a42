"""Finds the setting of a page's blocks, wrapped and stacked in a narrower result, that is the easiest to read."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from pipeline_lib.raster import Pixels
from pipeline_lib.records import Kind, Point
from pipeline_lib.regions.geometry import Rect
from pipeline_lib.retarget.blocks import Block
from pipeline_lib.retarget.columns import Columns, Pair, bottom_of, tree_of
from pipeline_lib.retarget.layouts import Colour, Size
from pipeline_lib.retarget.painting import SAME_GROUND, Reflow
from pipeline_lib.retarget.parts import ASIDE
from pipeline_lib.retarget.sizing import FOCUS, PICTURE_GROWTHS, Sizing
from pipeline_lib.retarget.typesetting import Setting, set_aside, set_block

MARGIN = 0.025
"""Of the result's shorter side, around it and between blocks."""
GAPS = (2.5, 1.7)
"""In margins: between blocks, if there is room left."""
GAINS = (0.6, 12.0)
"""Over the letterboxed page, the scales that are searched. `Sizing` stops each block well before the second."""
DEEPEST_INDENT = 0.1
"""Of the page's width. A text that begins further in is in another column."""
CLOSE_UPS = ((0.56, 1), (0.56, 0.6), (0.62, 0.6), (0.7, 0.6))
"""Of a wide plate: the share in each of its two close-ups, and the scale of the whole above them, best first."""
_HALVINGS = 8


@dataclass(frozen=True, slots=True)
class _Trial:
    """One way to set the page. ``area`` is what the margins and the foot leave of the result."""

    tree: Pair | Block
    sizing: Sizing
    area: Rect
    indents: dict[Block, float]
    details: dict[Block, list[Block]]
    """The enlarged parts that follow a plate."""
    scale: float
    gap: float = 1
    overview: float = 1

    def settings(self) -> list[Setting]:
        """Return none if they do not fit."""
        margin = self.area.x0

        def set_one(block: Block, top: float, left: float, room: float) -> list[Setting]:
            whole = set_block(block, self.sizing.of(block, self.scale), top, left, room, self.indents.get(block, 0))
            details = self.details.get(block, ())
            found = [set_block(block, whole.scale * self.overview, top, left, room) if details else whole]
            for detail in details:
                found.append(set_block(detail, whole.scale * FOCUS**2, bottom_of(found) + margin, left, room))
            return found

        columns = Columns(lambda block: self.sizing.of(block, self.scale), set_one, self.gap * margin, 1.5 * margin)
        placed = columns.place(self.tree, margin, margin, self.area.width)
        return placed if bottom_of(placed) <= self.area.y1 else []

    def largest(self) -> "_Trial":
        best, high = self, self.sizing.plain * GAINS[1]
        for _ in range(_HALVINGS):
            middle = replace(best, scale=(best.scale * high) ** 0.5)
            best, high = (middle, high) if middle.settings() else (best, middle.scale)
        return best

    def filled_out(self) -> "_Trial":
        """Spend the room that is left on close-ups of wide plates, and then on the gaps."""
        best = self
        for block in [each.block for each in self.settings() if not self.details and self.sizing.is_cramped(each)]:
            closer = (
                replace(best, details={**best.details, block: _close_ups(block, share)}, overview=scale)
                for share, scale in CLOSE_UPS
            )
            best = next(filter(_Trial.settings, closer), best)
        return next(filter(_Trial.settings, [replace(best, gap=gap) for gap in GAPS]), best)


def reflow(pixels: Pixels, blocks: Sequence[Block], size: Size, focus: Point | None = None) -> Reflow | None:
    """Return the best setting, with the page's columns or without them, or None if there is none that fits."""
    height, width = pixels.shape[:2]
    main, margin = [block for block in blocks if block.kind not in ASIDE], MARGIN * min(size)
    if not main:
        return None
    spot = Rect(*(focus[0] * width, focus[1] * height) * 2) if focus else None
    focused = min(main, key=lambda block: block.rect.gap(spot)) if spot else None
    sizing = Sizing.of_page(main, (width, height), size, size[0] - 2 * margin, focused)
    aside = set_aside([block for block in blocks if block.kind in ASIDE], sizing.aside, margin, sizing.room)
    area = Rect(margin, margin, size[0] - margin, size[1] - margin - (bottom_of(aside) + margin if aside else 0))
    details = {focused: [_detail(focused, spot, width)]} if spot and focused and not focused.prose else {}
    trees, indents = dict.fromkeys(tree_of(main, columns=each) for each in (True, False)), _indents(main, width)
    growths = PICTURE_GROWTHS[: None if any(block.kind is Kind.FIGURE for block in main) else 1]
    trials = [
        _Trial(tree, replace(sizing, growth=growth), area, indents, details, sizing.plain * GAINS[0])
        for tree, growth in product(trees, growths)
    ]
    fitting = [trial.largest() for trial in trials if trial.settings()]
    if not fitting:
        return None
    settings = max(fitting, key=lambda trial: sizing.worth(trial.settings())).filled_out().settings()
    spare = area.y1 - bottom_of(settings)
    headed = len(main) > 1 and main[0].kind is Kind.TITLE and settings[1].frame.y0 > settings[0].frame.y1
    placed = [each.lowered(spare * (0.25 * bool(at) if headed else 0.4)) for at, each in enumerate(settings)]
    placed += [setting.lowered(area.y1 + margin) for setting in aside]
    return Reflow(size, _ground(pixels, main), tuple(placed), margin / 2, sizing.worth(settings))


def _indents(blocks: Sequence[Block], width: int) -> dict[Block, float]:
    lefts = {block: block.rect.x0 for block in blocks if block.kind is Kind.TEXT}
    return {
        block: max(x - other for other in lefts.values() if x - other < DEEPEST_INDENT * width)
        for block, x in lefts.items()
    }


def _ground(pixels: Pixels, blocks: Sequence[Block]) -> Colour:
    """Return that of the blocks' grounds which most of the page has."""
    samples = pixels[::24, ::24].astype(np.int16)
    grounds = dict.fromkeys(block.ground for block in blocks)
    return max(grounds, key=lambda ground: (np.abs(samples - ground).max(axis=2) < SAME_GROUND / 10).sum())


def _detail(block: Block, spot: Rect, page_width: float) -> Block:
    """Return the part of a plate around a spot."""
    rect, width = block.rect, min(block.rect.width * 1.2, page_width) / FOCUS**2
    across, down = max(int(width), 1), max(int(min(width * 0.6, rect.height)), 1)
    x = int(min(max(spot.x - across / 2, rect.x0), rect.x1 - across))
    y = int(min(max(spot.y - down / 2, rect.y0), rect.y1 - down))
    return block.within(Rect(x, y, x + across, y + down))


def _close_ups(block: Block, share: float) -> list[Block]:
    rect, width = block.rect, max(int(block.rect.width * share), 1)
    return [block.within(rect._replace(x1=rect.x0 + width)), block.within(rect._replace(x0=rect.x1 - width))]
