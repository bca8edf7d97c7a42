"""Stacks blocks in reading order. Those that stood side by side stay so for as long as the width allows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate

from pipeline_lib.records import Kind
from pipeline_lib.regions.geometry import hull
from pipeline_lib.retarget.blocks import Block
from pipeline_lib.retarget.typesetting import SHRINK, Setting

NARROWEST = 11
"""In sizes of its type, the least that a column of text holds."""
GIVE = 0.92
"""A plate is reduced this far to stay beside its neighbour."""
SLACK = 0.15
"""Two groups of blocks may share this much of the smaller one's extent and still count as apart."""


@dataclass(frozen=True, slots=True)
class Pair:
    first: "Pair | Block"
    second: "Pair | Block"
    beside: bool


@dataclass(frozen=True, slots=True)
class Columns:
    """Sets a tree of blocks."""

    scale_of: Callable[[Block], float]
    set_one: Callable[[Block, float, float, float], list[Setting]]
    """From a block, its top, its left and its room."""
    gap: float
    gutter: float

    def place(self, node: Pair | Block, top: float, left: float, room: float) -> list[Setting]:
        if isinstance(node, Block):
            return self.set_one(node, top, left, room)
        if node.beside:
            (least, most), (other_least, other_most) = self._widths(node.first), self._widths(node.second)
            if (spare := room - self.gutter - least - other_least) >= 0:
                width = least + spare * (most - least + 1) / (most - least + other_most - other_least + 2)
                second = self.place(node.second, top, left + width + self.gutter, room - width - self.gutter)
                return [*self.place(node.first, top, left, width), *second]
        first = self.place(node.first, top, left, room)
        return [*first, *self.place(node.second, bottom_of(first) + self.gap, left, room)]

    def _widths(self, node: Pair | Block) -> tuple[float, float]:
        """Return the least room that it can be set in, and the most that it can use."""
        if isinstance(node, Pair):
            (least, most), (other_least, other_most) = self._widths(node.first), self._widths(node.second)
            return max(least, other_least), most + other_most if node.beside else max(most, other_most)
        scale, width = self.scale_of(node), node.rect.width
        least = min(width, NARROWEST * node.size) if node.prose else width * (SHRINK if node.rows else GIVE)
        return scale * least, scale * width


def bottom_of(settings: Sequence[Setting]) -> float:
    return max(setting.frame.y1 for setting in settings)


def tree_of(blocks: Sequence[Block], *, columns: bool) -> Pair | Block:
    """Cut the blocks, in their order, where all before lie left of all after, or else above them: the X-Y cut.

    Without ``columns``, only plates may stand side by side.
    """
    if len(blocks) == 1:
        return blocks[0]
    rects = [block.rect for block in blocks]
    before, after = (list(accumulate(each, lambda *two: hull(two))) for each in (rects[:-1], rects[:0:-1]))
    cuts = list(enumerate(zip(before, after[::-1], strict=True), 1))
    cuts = [cut for cut in cuts if blocks[cut[0] - 1].part is not blocks[cut[0]].part] or cuts  # panels part last
    level = [
        at for at, (one, other) in cuts if one.y1 - other.y0 < SLACK * min(one.height, other.height) + 0.02 * one.width
    ]
    upright = [
        at
        for at, (one, other) in cuts
        if one.x1 - other.x0 < SLACK * min(one.width, other.width) and one.level_with(other)
    ]
    at = min(upright or level or [cuts[0][0]], key=lambda at: abs(2 * at - len(blocks)))
    figures = len(blocks) == 2 and all(block.kind is Kind.FIGURE for block in blocks)
    beside = figures or (bool(upright) and (columns or not any(block.prose for block in blocks)))
    return Pair(tree_of(blocks[:at], columns=columns), tree_of(blocks[at:], columns=columns), beside)
