"""Groups a page's regions and its other ink into the parts that move as one, in reading order."""

from collections.abc import Sequence
from dataclasses import replace

from pipeline_lib.raster import Pixels
from pipeline_lib.records import Box, Kind, Region
from pipeline_lib.regions.geometry import groups, hull, touching
from pipeline_lib.retarget.layouts import in_pixels
from pipeline_lib.retarget.marks import find_marks
from pipeline_lib.retarget.parts import ASIDE, MINOR, NEAR, TOUCH, WRAPPED, Part
from pipeline_lib.retarget.ties import with_marks

LABEL = 32
"""Letters. A longer text, or a longer list of texts, is prose."""
OVERLAP, GRAZE = 0.2, 0.04
"""Two parts that share this much of the smaller one are one. Less will do for a figure, whose strokes may cross."""


def find_parts(pixels: Pixels, regions: Sequence[Region], keep: Sequence[Box]) -> list[Part] | None:
    """Return the parts in reading order, or None if too much ink is in no region. What is to be kept is a figure."""
    side = max(pixels.shape[:2])
    parts = _with_prose([Part.of(region, pixels.shape) for region in regions], side)
    marks = find_marks(pixels, [part.rect for part in parts])
    if marks is None:
        return None
    parts = with_marks(parts, marks, side)
    parts += [Part(Kind.FIGURE, in_pixels(box, pixels.shape), tied=True) for box in keep]
    while len(merged := _merged(parts, side)) < len(parts):
        parts = merged
    return parts


def _with_prose(parts: Sequence[Part], side: float) -> list[Part]:
    def listed(one: Part, other: Part) -> bool:
        return one.kind is other.kind and abs(one.rect.x0 - other.rect.x0) < NEAR * side

    found, near = list(parts), touching([part.rect.grown(0, TOUCH * side / 2) for part in parts])
    for members in groups(len(parts), (pair for pair in near if listed(parts[pair[0]], parts[pair[1]]))):
        if parts[members[0]].kind in WRAPPED and sum(parts[at].letters for at in members) > LABEL:
            for at in members:
                found[at] = replace(parts[at], prose=True)
    return found


def _merged(parts: Sequence[Part], side: float) -> list[Part]:
    """Join the parts that overlap or lean on each other. Each group takes the place of its largest."""
    near, merged = touching([part.rect.grown(NEAR * side / 2, TOUCH * side) for part in parts]), {}
    for members in groups(len(parts), (pair for pair in near if _joins(parts[pair[0]], parts[pair[1]], side))):
        own, largest = [parts[at] for at in members], max(members, key=lambda at: parts[at].rect.area)
        whole, kinds = Part.diagram(own, hull(part.rect for part in own)), {part.kind for part in own} - set(ASIDE)
        drawn = any(part.tied for part in own) or (Kind.FIGURE in kinds and len(kinds) > 1)
        merged[largest] = whole if drawn else replace(parts[largest], rect=whole.rect, letters=whole.letters)
    return [merged[at] for at in sorted(merged)]


def _joins(one: Part, other: Part, side: float) -> bool:
    small, large = sorted((one, other), key=lambda part: part.rect.area)
    if (small.kind in ASIDE) != (large.kind in ASIDE):
        return small.kind in ASIDE and small.rect.within(large.rect)
    if small.kind in WRAPPED and large.kind in WRAPPED:  # their letters are told apart one by one
        return large.rect.mostly_in(small.rect)
    if small.free or large.free:
        return small.rect.mostly_in(large.rect)
    if small.kind in WRAPPED or large.kind in WRAPPED:
        label = large.tied and small.rect.gap_x(large.rect) < -small.rect.width / 2
        return label or small.rect.share_in(large.rect) > OVERLAP
    if small.kind is Kind.FIGURE and small.rect.width < MINOR * side and small.rect.level_with(large.rect):
        return True
    return small.rect.share_in(large.rect) > (GRAZE if Kind.FIGURE in (small.kind, large.kind) else OVERLAP)
