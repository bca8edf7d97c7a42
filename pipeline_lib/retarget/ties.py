"""Ties together what the ink outside the regions connects.

A diagram's boxes, arrows and labels become one part. A paragraph stays free to be wrapped, whatever points at it.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from pipeline_lib.records import Kind
from pipeline_lib.regions.geometry import Rect, groups, hull, touching
from pipeline_lib.retarget.marks import Mark, Shape
from pipeline_lib.retarget.parts import ASIDE, MINOR, NEAR, TOUCH, WRAPPED, Part

POINTING, LEAST = 0.055, 0.02
"""Of the page's longer side: from an arrow's end to what it points at, and the least ink that stands alone."""
_INK = (Shape.DOT, Shape.DRAWING)


def with_marks(parts: Sequence[Part], marks: Sequence[Mark], side: float) -> list[Part]:
    """Frames and rules that tie nothing are left out, as are specks. ``side`` is the page's longer one."""
    parts, loose = list(parts), list[Mark]()
    for mark in sorted(marks, key=lambda mark: mark.rect.gap(parts[_nearest(parts, mark.rect)].rect)):
        if (at := _line_of(mark, parts, side)) is not None:
            parts[at] = replace(parts[at], rect=hull([parts[at].rect, mark.rect]))
        elif not _is_ground(mark, parts):
            loose.append(mark)
    found: list[tuple[float, Part]] = []
    for members in groups(len(parts) + len(loose), _links(parts, loose, side)):
        own = [parts[at] for at in members if at < len(parts)]
        ink = [loose[at - len(parts)] for at in members[len(own) :]]
        rect = hull([*(each.rect for each in own), *(each.rect for each in ink)])
        if own:
            plain = len(own) == 1 and (not ink or own[0].kind not in WRAPPED)
            found.append((members[0], replace(own[0], rect=rect) if plain else Part.diagram(own, rect)))
        elif max(rect.width, rect.height) > LEAST * side and any(each.shape in _INK for each in ink):
            found.append(_alone(rect, parts, side))
    return [part for _, part in sorted(found, key=lambda pair: pair[0])]


def _nearest(parts: Sequence[Part], rect: Rect) -> int:
    return min(range(len(parts)), key=lambda at: rect.gap(parts[at].rect))


def _alone(rect: Rect, parts: Sequence[Part], side: float) -> tuple[float, Part]:
    """Return the place in the reading order of ink that ties nothing, and its part. A small, far one goes aside."""
    other = parts[at := _nearest(parts, rect)].rect
    before = rect.x1 < other.x if rect.level_with(other) else rect.y < other.y
    apart = max(rect.width, rect.height) < MINOR * side and rect.gap(other) > POINTING * side
    return at - 0.5 if before else at + 0.5, Part(Kind.FURNITURE if apart else Kind.FIGURE, rect)


def _line_of(mark: Mark, parts: Sequence[Part], side: float) -> int | None:
    """Return the text that a bullet, a missed letter or the end of a stroke belongs to, or the logo."""
    at = _nearest(parts, mark.rect)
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
        if at in frames:  # a box with a label belongs to the figure beside it, whose region may hold the arrows
            for other, part in enumerate(parts):
                labelled = all(parts[each].kind in WRAPPED for each in mark.holds)
                if labelled and part.kind is Kind.FIGURE and mark.rect.gap(part.rect) < POINTING * side:
                    yield from ((at, each) for each in (other, *mark.holds))
        else:
            around = {key: box for key, box in boxes.items() if key not in frames or not mark.rect.within(box)}
            for other in _reached(mark, around, side):
                if other in frames:
                    yield from ((at, each) for each in (other, *frames[other].holds))
                elif not parts[other].free:
                    yield at, other
    ink = [at for at, mark in enumerate(marks) if mark.shape in _INK]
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
        along = any(mark.rect.share_in(boxes[at].grown(TOUCH * side, TOUCH * side)) > 0.5 for at in ends)
        return ends if len(ends) == 2 and not along else set()
    near = {at for at, box in boxes.items() if mark.rect.gap(box) < TOUCH * side and mark.distance(box) < TOUCH * side}
    return {*mark.holds, *near, *(at for end in mark.ends if not mark.holds for at in nearest(end, POINTING))}
