"""Groups a page's regions and its other ink into the parts that move as one.

A diagram's boxes, arrows and labels are one part. A paragraph stays free to be wrapped, whatever points at it.
"""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from pipeline_lib.raster import Pixels
from pipeline_lib.records import Box, Kind, Region
from pipeline_lib.regions.geometry import Rect, groups, hull, touching
from pipeline_lib.retarget.layouts import in_pixels
from pipeline_lib.retarget.marks import Mark, Shape, find_marks

WRAPPED = (Kind.TITLE, Kind.TEXT, Kind.HANDWRITING)
ASIDE = (Kind.FURNITURE, Kind.PRESENTER)
"""These follow the rest, and take no room from it to grow."""
LABEL = 32
"""Letters. A longer text, or a longer list of texts, is prose."""
OVERLAP, GRAZE = 0.2, 0.04
"""Two parts that share this much of the smaller one are one. Less will do for a figure, whose strokes may cross."""
# These are shares of the page's longer side.
TOUCH, NEAR, POINTING = 0.012, 0.035, 0.055
"""How far a drawing may be from its label, a bullet from its text, and an arrow's end from what it points at."""
LEAST, MINOR = 0.02, 0.1
"""Ink by itself is noise under the first length. A figure narrower than the second belongs to a plate beside it."""


@dataclass(frozen=True, slots=True)
class Part:
    kind: Kind
    rect: Rect
    letters: int = 0
    prose: bool = False
    """Whether it is a paragraph or an item of a list, and no mere label."""
    spaced: bool = True
    """Whether its script has spaces between words."""
    tied: bool = False
    """Whether it is several things that belong together, or was asked for. It is never cut."""

    @property
    def free(self) -> bool:
        """Whether no drawing may claim it."""
        return self.prose or self.kind in (Kind.TITLE, *ASIDE)


def find_parts(pixels: Pixels, regions: Sequence[Region], keep: Sequence[Box]) -> list[Part] | None:
    """Return the parts in reading order, or None if too much ink is in no region. What is to be kept is a figure."""
    side = max(pixels.shape[:2])
    parts = _with_prose([_part(region, pixels.shape) for region in regions], side)
    marks = find_marks(pixels, [part.rect for part in parts])
    if marks is None:
        return None
    parts = _with_marks(parts, marks, side)
    parts += [Part(Kind.FIGURE, in_pixels(box, pixels.shape), tied=True) for box in keep]
    while len(merged := _merged(parts, side)) < len(parts):
        parts = merged
    return parts


def letters_of(region: Region) -> int:
    return sum(map(str.isalnum, region.text))


def _part(region: Region, shape: tuple[int, ...]) -> Part:
    """Words are wrapped from the left, so text that runs from the right stays whole, as a table does."""
    leftwards = any(unicodedata.bidirectional(letter) in ("R", "AL") for letter in region.text)
    kind, letters = Kind.TABLE if leftwards and region.kind in WRAPPED else region.kind, letters_of(region)
    wide = sum(unicodedata.east_asian_width(letter) == "W" for letter in region.text)
    return Part(kind, in_pixels(region.box, shape), letters + wide, spaced=4 * wide <= letters)


def _with_prose(parts: Sequence[Part], side: float) -> list[Part]:
    def listed(one: Part, other: Part) -> bool:
        return one.kind is other.kind and abs(one.rect.x0 - other.rect.x0) < NEAR * side

    found, near = list(parts), touching([part.rect.grown(0, TOUCH * side / 2) for part in parts])
    for members in groups(len(parts), (pair for pair in near if listed(parts[pair[0]], parts[pair[1]]))):
        if parts[members[0]].kind in WRAPPED and sum(parts[at].letters for at in members) > LABEL:
            for at in members:
                found[at] = replace(parts[at], prose=True)
    return found


def _with_marks(parts: list[Part], marks: Sequence[Mark], side: float) -> list[Part]:
    """Join what the marks tie together. Frames and rules that tie nothing are left out, as are specks."""
    parts, loose = parts.copy(), list[Mark]()
    for mark in sorted(marks, key=lambda mark: min(mark.rect.gap(part.rect) for part in parts)):
        if (at := _line_of(mark, parts, side)) is not None:
            parts[at] = replace(parts[at], rect=hull([parts[at].rect, mark.rect]))
        elif not _is_ground(mark, parts):
            loose.append(mark)
    found: list[tuple[float, Part]] = []
    for members in groups(len(parts) + len(loose), _links(parts, loose, side)):
        own, ink = (
            [parts[at] for at in members if at < len(parts)],
            [loose[at - len(parts)] for at in members if at >= len(parts)],
        )
        rect = hull([*(each.rect for each in own), *(each.rect for each in ink)])
        if own:
            plain = len(own) == 1 and (not ink or own[0].kind not in WRAPPED)
            found.append((members[0], replace(own[0], rect=rect) if plain else _diagram(own, rect)))
        elif max(rect.width, rect.height) > LEAST * side and any(
            each.shape in (Shape.DOT, Shape.DRAWING) for each in ink
        ):
            at = min(range(len(parts)), key=lambda at: rect.gap(parts[at].rect))
            before = rect.x1 < parts[at].rect.x if rect.level_with(parts[at].rect) else rect.y < parts[at].rect.y
            apart = max(rect.width, rect.height) < MINOR * side and rect.gap(parts[at].rect) > POINTING * side
            found.append((at - 0.5 if before else at + 0.5, Part(Kind.FURNITURE if apart else Kind.FIGURE, rect)))
    return [part for _, part in sorted(found, key=lambda pair: pair[0])]


def _line_of(mark: Mark, parts: Sequence[Part], side: float) -> int | None:
    """Return the text that a bullet, a missed letter or the end of a stroke belongs to, or the logo."""
    at = min(range(len(parts)), key=lambda at: mark.rect.gap(parts[at].rect))
    part, gap = parts[at], mark.rect.gap(parts[at].rect)
    if part.kind in ASIDE:
        return at if gap < TOUCH * side and mark.rect.area < part.rect.area else None
    if part.kind not in WRAPPED or mark.holds or mark.shape is Shape.RULE:
        return None
    beside = mark.shape is Shape.DOT and mark.rect.level_with(part.rect) and gap < NEAR * side
    return at if beside or mark.rect.within(part.rect.grown(TOUCH * side, TOUCH * side)) else None


def _is_ground(mark: Mark, parts: Sequence[Part]) -> bool:
    """Whether it is a panel or a bubble behind paragraphs, which are set on its colour instead."""
    held = [parts[at] for at in mark.holds if parts[at].kind in (*WRAPPED, *ASIDE)]
    return sum((part.letters + 1) * (1 if part.free else -1) for part in held) > 0


def _links(parts: Sequence[Part], marks: Sequence[Mark], side: float) -> Iterator[tuple[int, int]]:
    """Yield the pairs that belong together. The marks are numbered after the parts."""
    frames = {len(parts) + at: mark for at, mark in enumerate(marks) if mark.shape is Shape.FRAME}
    boxes = {at: part.rect for at, part in enumerate(parts)} | {at: mark.rect for at, mark in frames.items()}
    for at, mark in enumerate(marks, len(parts)):
        if at not in frames:
            around = {key: box for key, box in boxes.items() if key not in frames or not mark.rect.within(box)}
            for other in _reached(mark, around, side):
                if other in frames:
                    yield from ((at, each) for each in (other, *frames[other].holds))
                elif not parts[other].free:
                    yield at, other
    ink = [at for at, mark in enumerate(marks) if mark.shape in (Shape.DOT, Shape.DRAWING)]
    for one, other in touching([marks[at].rect.grown(TOUCH * side / 2, TOUCH * side / 2) for at in ink]):
        yield len(parts) + ink[one], len(parts) + ink[other]


def _reached(mark: Mark, boxes: dict[int, Rect], side: float) -> set[int]:
    """Return the boxes that a mark holds, touches or points at."""

    def nearest(rect: Rect, reach: float) -> set[int]:
        at = min(boxes, key=lambda at: rect.gap(boxes[at]))
        return {at} if rect.gap(boxes[at]) < reach * side else set()

    if mark.shape is Shape.DOT:
        return nearest(mark.rect, TOUCH)
    if mark.shape is Shape.RULE:  # it is a connector only if it runs from one box to another
        ends = {at for end in mark.ends for at in nearest(end, TOUCH)}
        return (
            ends
            if len(ends) == 2
            and all(mark.rect.share_in(boxes[at].grown(TOUCH * side, TOUCH * side)) < 0.5 for at in ends)
            else set()
        )
    near = {at for at, box in boxes.items() if mark.rect.gap(box) < TOUCH * side and mark.distance(box) < TOUCH * side}
    return {*mark.holds, *near, *(at for end in mark.ends if not mark.holds for at in nearest(end, POINTING))}


def _diagram(parts: Sequence[Part], rect: Rect) -> Part:
    return Part(Kind.FIGURE, rect, sum(part.letters for part in parts), tied=True)


def _merged(parts: Sequence[Part], side: float) -> list[Part]:
    def joins(one: Part, other: Part) -> bool:
        small, large = sorted((one, other), key=lambda part: part.rect.area)
        if (small.kind in ASIDE) != (large.kind in ASIDE):
            return small.kind in ASIDE and small.rect.within(large.rect)
        if small.kind in WRAPPED and large.kind in WRAPPED:
            return large.rect.mostly_in(small.rect)
        if small.free or large.free:
            return small.rect.mostly_in(large.rect)
        minor = small.kind is Kind.FIGURE and small.rect.width < MINOR * side and large.kind not in WRAPPED
        drawn = Kind.FIGURE in (small.kind, large.kind) and not {small.kind, large.kind} & {*WRAPPED, *ASIDE}
        label = large.tied and small.kind in WRAPPED and small.rect.gap_x(large.rect) < -small.rect.width / 2
        return (
            label
            or small.rect.share_in(large.rect) > (GRAZE if drawn else OVERLAP)
            or (minor and small.rect.level_with(large.rect))
        )

    near = touching([part.rect.grown(NEAR * side / 2, TOUCH * side) for part in parts])
    merged = []
    for members in groups(len(parts), (pair for pair in near if joins(parts[pair[0]], parts[pair[1]]))):
        own = [parts[at] for at in members]
        largest, whole = max(own, key=lambda part: part.rect.area), _diagram(own, hull(part.rect for part in own))
        drawn = (
            len(own) > 1 and any(part.tied or part.kind is Kind.FIGURE for part in own) and largest.kind not in ASIDE
        )
        plain = len({part.kind for part in own} - set(ASIDE)) < 2 and not any(part.tied for part in own)
        kept = whole if drawn and not plain else replace(largest, rect=whole.rect, letters=whole.letters)
        merged.append((parts.index(largest), kept))
    return [part for _, part in sorted(merged, key=lambda pair: pair[0])]
