"""A page as the blocks that a reflow stacks: text that may be wrapped, and plates that stay whole."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from pipeline_lib.raster import Pixels, pixel_box, shrink
from pipeline_lib.records import Box, Kind, Region
from pipeline_lib.regions.geometry import Rect, groups, hull, touching
from pipeline_lib.retarget.layouts import Colour, in_pixels, in_shares, median_colour, rim_colour
from pipeline_lib.retarget.words import CLEAN_CUT, Paragraph, ink_of, lettering, listing, paragraphs

WRAPPED = (Kind.TITLE, Kind.TEXT, Kind.HANDWRITING)
ASIDE = (Kind.FURNITURE, Kind.PRESENTER)
"""These follow the rest, and take no room from it to grow."""
OVERLAP = 0.2
"""Two regions that share this much of the smaller one are one plate."""
MARGIN = 0.004
"""Of the page's longer side, around each region."""
FORMULA_GAP = 0.3
"""In sizes. A formula of one row may be broken at a gap this wide, as beside a relation or a sum."""
SMALLEST_TYPE, MOST_INK = 6, 0.4
"""Text under this many pixels high, or with more of its region inked, cannot be cut into words."""
_STRAY_SIDE, _EDGE = 320, 28  # pixels across the view in which stray ink is sought, and the grey levels of its edges


@dataclass(frozen=True, slots=True)
class Block:
    """``rect`` is in whole pixels. A plate has no paragraphs."""

    kind: Kind
    rect: Rect
    ground: Colour
    size: float = 0.0
    paragraphs: tuple[Paragraph, ...] = ()
    holes: tuple[Rect, ...] = ()
    """Where smaller blocks lie over it. What is there is shown with them."""

    @property
    def prose(self) -> bool:
        """Whether it is wrapped at any scale. A listing is wrapped only to save it from being tiny."""
        return bool(self.paragraphs) and self.kind is not Kind.CODE

    def crop(self, pixels: Pixels) -> Pixels:
        crop = pixels[self.rect.window()].copy() if self.holes else pixels[self.rect.window()]
        for hole in self.holes:
            crop[hole.moved(-self.rect.x0, -self.rect.y0).window()] = self.ground
        return crop


def find_blocks(pixels: Pixels, regions: Sequence[Region], keep: Sequence[Box]) -> list[Block]:
    """Return the blocks in the regions' order, which is that of reading. What is to be kept becomes a plate."""
    parts = [(_kind(region), in_pixels(region.box, pixels.shape)) for region in regions]
    parts = _with_strays(parts, _strays(pixels, [rect for _, rect in parts]))
    parts += [(Kind.FIGURE, in_pixels(box, pixels.shape)) for box in keep]
    while len(merged := _merged(parts)) < len(parts):
        parts = merged
    texts = [rect for kind, rect in parts if kind in WRAPPED]
    return [
        _block(pixels, kind, rect, [text for text in texts if text.gap(rect) < 0 and text.area < rect.area])
        for kind, rect in parts
    ]


def _kind(region: Region) -> Kind:
    """Words are wrapped from the left, so text that runs from the right stays whole, as a table does."""
    leftwards = any(unicodedata.bidirectional(letter) in ("R", "AL") for letter in region.text)
    return Kind.TABLE if leftwards and region.kind in WRAPPED else region.kind


def _block(pixels: Pixels, kind: Kind, rect: Rect, holes: Sequence[Rect]) -> Block:
    margin, shape = MARGIN * max(pixels.shape[:2]), pixels.shape
    rect = Rect(*pixel_box(in_shares(rect.grown(margin, margin / 2), (shape[1], shape[0])), shape))
    plate = Block(kind, rect, rim_colour(pixels[rect.window()]), holes=tuple(hole.grown(1, 1) for hole in holes))
    if kind not in (*WRAPPED, Kind.FORMULA, Kind.CODE):
        return plate
    text = replace(plate, ground=median_colour(pixels[rect.window()][::4, ::4]))
    ink, size = lettering(ink_of(text.crop(pixels), text.ground))
    if size < SMALLEST_TYPE or cv2.countNonZero(ink) > MOST_INK * ink.size:
        return plate
    if kind is Kind.CODE:
        found = listing(ink, size)
    elif kind is Kind.FORMULA:
        found = paragraphs(ink, size, FORMULA_GAP) if len(ink) < 1.7 * size else []
    else:  # a pen's strokes run from row to row, and a cut through any of them would show
        found = paragraphs(ink, size, clean=0 if kind is Kind.HANDWRITING else CLEAN_CUT)
    return replace(text, size=size, paragraphs=tuple(found))


def _merged(parts: Sequence[tuple[Kind, Rect]]) -> list[tuple[Kind, Rect]]:
    def joins(one: int, other: int) -> bool:
        (kind, rect), (other_kind, other_rect) = parts[one], parts[other]
        if (kind in ASIDE) != (other_kind in ASIDE):
            return (rect.within(other_rect) and kind in ASIDE) or (other_rect.within(rect) and other_kind in ASIDE)
        if kind in WRAPPED and other_kind in WRAPPED and rect.within(other_rect) != other_rect.within(rect):
            return False
        return max(rect.share_in(other_rect), other_rect.share_in(rect)) > OVERLAP

    merged = []
    for members in groups(len(parts), (pair for pair in touching([rect for _, rect in parts]) if joins(*pair))):
        kinds = [parts[at][0] for at in sorted(members, key=lambda at: -parts[at][1].area)]
        whole = kinds[0] in WRAPPED and Kind.FIGURE in kinds
        merged.append((Kind.FIGURE if whole else kinds[0], hull(parts[at][1] for at in members)))
    return merged


def _strays(pixels: Pixels, rects: Sequence[Rect]) -> list[Rect]:
    """Find the ink that is in no region, such as a bullet or an arrow. Rules, frames and the template's art are not."""
    step = max(max(pixels.shape[:2]) / _STRAY_SIDE, 1)
    view = shrink(pixels, *(max(round(side / step), 1) for side in pixels.shape[1::-1]))
    square = np.ones((3, 3), np.uint8)
    edges = (cv2.morphologyEx(cv2.cvtColor(view, cv2.COLOR_BGR2GRAY), cv2.MORPH_GRADIENT, square) > _EDGE).view(
        np.uint8
    )
    for rect in rects:
        edges[rect.times(1 / step).grown(2, 2).window()] = 0
    found = []
    for x, y, width, height, _ in cv2.connectedComponentsWithStats(edges)[2][1:].tolist():
        rect = Rect(x * step, y * step, (x + width) * step, (y + height) * step)
        inner = min(x, y, view.shape[1] - x - width, view.shape[0] - y - height) > 2
        if inner and 3 <= min(width, height) > max(width, height) / 12 and not any(r.mostly_in(rect) for r in rects):
            found.append(rect)
    return found


def _with_strays(parts: list[tuple[Kind, Rect]], strays: Sequence[Rect]) -> list[tuple[Kind, Rect]]:
    """A bullet joins its text, and other ink the figure that it adjoins. A large piece by itself is a figure."""
    page = hull(rect for _, rect in parts)
    near = 0.04 * max(page.width, page.height)
    for stray in strays:
        small = max(stray.width, stray.height) < near
        for at, (kind, rect) in enumerate(parts):
            bullet = small and kind is Kind.TEXT and stray.x < rect.x0 and stray.level_with(rect)
            if (bullet and stray.gap(rect) < near) or (kind is Kind.FIGURE and stray.gap(rect) < near / 3):
                parts[at] = kind, hull([rect, stray])
                break
        else:
            if min(stray.width, stray.height) > 1.2 * near:
                after = min(range(len(parts)), key=lambda at: stray.gap(parts[at][1]))
                parts.insert(after + 1, (Kind.FIGURE, stray))
    return parts
