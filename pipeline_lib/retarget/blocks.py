"""A page's parts as the blocks that a reflow sets: text that may be wrapped, and plates that stay whole."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from pipeline_lib.raster import Pixels, pixel_box
from pipeline_lib.records import Kind
from pipeline_lib.regions.geometry import Rect
from pipeline_lib.retarget.inks import ink_of, label_size, own_letters, panels
from pipeline_lib.retarget.layouts import Colour, common_colour, in_shares, rim_colour
from pipeline_lib.retarget.parts import LABELLED, WRAPPED, Part
from pipeline_lib.retarget.rows import Row, find_rows
from pipeline_lib.retarget.words import LONGEST_UNSPACED, LONGEST_WORD, Paragraph, listing, paragraphs

MARGIN = 0.004
"""Of the page's longer side, around a plate. A text's letters are sought twice as far out."""
FORMULA_GAP = 0.3
"""In sizes. A formula of one row may be broken at a gap this wide, as beside a relation or a sum."""
FOOTER = 60
"""Letters. Furniture with more is no logo, and is wrapped so that it need not shrink."""
SMALLEST_TYPE, MOST_INK = 6, 0.5
"""Text under this many pixels high, or with more of its region inked, cannot be cut into words."""


@dataclass(frozen=True, slots=True, eq=False)
class Block:
    """``rect`` is in whole pixels. A plate has no paragraphs."""

    part: Part
    rect: Rect
    ground: Colour
    size: float = 0.0
    """Of its type, or 0 if it has none."""
    paragraphs: tuple[Paragraph, ...] = ()
    rows: tuple[Row, ...] = ()
    foreign: Pixels | None = None
    """Not 0 where its rectangle has what belongs to another block."""
    close_up: bool = False

    @property
    def kind(self) -> Kind:
        return self.part.kind

    @property
    def prose(self) -> bool:
        """Whether it is wrapped at any scale. A listing or a formula is wrapped only to save it from being tiny."""
        return bool(self.paragraphs) and self.kind in (*WRAPPED, Kind.FURNITURE)

    def within(self, rect: Rect, *, close_up: bool = True) -> "Block":
        """Return a part of it as a plate."""
        foreign = None if self.foreign is None else self.foreign[rect.moved(-self.rect.x0, -self.rect.y0).window()]
        return replace(self, rect=rect, paragraphs=(), rows=(), foreign=foreign, close_up=close_up)


def find_blocks(pixels: Pixels, parts: Sequence[Part]) -> list[Block]:
    """Return the blocks in the parts' order. A figure of several panels gives one for each."""
    texts = [_text(pixels, part, parts) for part in parts]
    prose = [text for text in texts if text and text.prose]
    words = [w.rect.moved(t.rect.x0, t.rect.y0) for t in prose for each in t.paragraphs for w in each.words]
    words += [part.rect for part, text in zip(parts, texts, strict=True) if part.kind in WRAPPED and not text]
    return [
        block
        for part, text in zip(parts, texts, strict=True)
        for block in ([text] if text else _plates(pixels, part, words))
    ]


def _text(pixels: Pixels, part: Part, parts: Sequence[Part]) -> Block | None:
    footer = part.kind is Kind.FURNITURE and part.letters > FOOTER
    if part.kind not in (*WRAPPED, Kind.FORMULA, Kind.CODE) and not footer:
        return None
    rect, ground = (
        _around(pixels, part.rect, 2 * MARGIN),
        common_colour(pixels[_around(pixels, part.rect, 0).window()][::4, ::4]),
    )
    others = [each for each in parts if each is not part and each.rect.gap(rect) < 0]
    rivals = [
        (each.rect.moved(-rect.x0, -rect.y0), each.kind in WRAPPED or part.kind not in WRAPPED) for each in others
    ]
    found = own_letters(ink_of(pixels[rect.window()], ground), part.rect.moved(-rect.x0, -rect.y0), rivals)
    if found is None:
        return None
    ink, foreign, size = found
    if size < SMALLEST_TYPE or cv2.countNonZero(ink) > MOST_INK * part.rect.area:
        return None
    rows = find_rows(ink, size, printed=part.kind is not Kind.HANDWRITING)
    if part.kind is Kind.CODE:
        words = listing(rows, size)
    elif part.kind is Kind.FORMULA:
        words = paragraphs(rows, size, FORMULA_GAP) if len(rows) == 1 and not rows[0].whole else []
    else:
        words = paragraphs(rows, size, longest=LONGEST_WORD if part.spaced else LONGEST_UNSPACED)
    return Block(part, rect, ground, size, tuple(words), tuple(rows), foreign)


def _plates(pixels: Pixels, part: Part, words: Sequence[Rect]) -> list[Block]:
    """``words`` are shown elsewhere, so those that reach into the plate are left out of it."""
    rect = _around(pixels, part.rect, MARGIN)
    ground, foreign = rim_colour(pixels[rect.window()]), np.zeros((int(rect.height), int(rect.width)), np.uint8)
    for word in words:
        if word.gap(rect) < 0 and part.kind not in WRAPPED:
            foreign[word.moved(-rect.x0, -rect.y0).window()] = 1
    ink = ink_of(pixels[rect.window()], ground) & ~foreign
    size = label_size(ink, part.letters) if part.letters >= LABELLED or part.kind is not Kind.FIGURE else 0
    plate = Block(part, rect, ground, size, foreign=foreign)
    found = panels(ink) if part.kind is Kind.FIGURE and not part.tied else []
    return [plate.within(each.moved(rect.x0, rect.y0), close_up=False) for each in found] or [plate]


def _around(pixels: Pixels, rect: Rect, share: float) -> Rect:
    margin, shape = share * max(pixels.shape[:2]), pixels.shape
    return Rect(*pixel_box(in_shares(rect.grown(margin, margin), (shape[1], shape[0])), shape))
