"""How much each block of a reflow grows when the body text does: small print most, titles and pictures least."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pipeline_lib.records import Kind
from pipeline_lib.retarget.blocks import Block
from pipeline_lib.retarget.layouts import Size
from pipeline_lib.retarget.typesetting import Setting

LINE, TITLE_LINE, COVER_LINE = 12.0, 14.0, 8.0
"""In sizes of the type, the least that a line holds: of text, of a title, and of a title that stands alone."""
TITLE = 1.3
"""The most by which a title's type exceeds the body's, once that has been enlarged."""
LEGIBLE = 1 / 45
"""Of the result's shorter side: type of this size can just be read on a phone."""
COMFORTABLE = 1.5
"""In legible sizes: the labels of a figure need be no larger."""
SMALL_PRINT = 1.6
"""The most by which type is enlarged beyond the rest, to make it legible."""
PICTURE_START, PICTURE_GROWTHS = 0.85, (0.2, 0.9)
"""A figure gives up a little room at first, and then grows by one of these powers of the text's gain."""
PAGE_LETTERS = 300
"""A picture that fills the page is worth this many letters."""
MOST_GAIN = 4.0
"""Over the letterboxed page. Anything would look blurred beyond it."""
FOCUS = 1.5
"""By how much more the text in focus is enlarged. Of a plate, a detail is added at the square of this."""


@dataclass(frozen=True, slots=True)
class Sizing:
    plain: float
    """The scale of the letterboxed page."""
    heading: float
    """The size of type, in the source's pixels, above which it grows less than the body text."""
    largest: float
    """The scale at which the body text stops growing."""
    legible: float
    room: float
    focused: Block | None
    page_area: float
    growth: float = 1

    @classmethod
    def of_page(cls, blocks: Sequence[Block], page: Size, size: Size, room: float, focused: Block | None) -> "Sizing":
        plain = min(size[0] / page[0], size[1] / page[1])
        texts = [block for block in blocks if block.prose and block.kind is not Kind.TITLE]
        sizes = [block.size for block in texts for paragraph in block.paragraphs for _ in paragraph.words]
        if sizes:
            body, line = float(np.median(sizes)), LINE * (FOCUS**0.5 if focused else 1)
        else:
            body = min((block.size for block in blocks if block.prose), default=0) / TITLE
            line = TITLE * (TITLE_LINE if len(blocks) > 1 else COVER_LINE)
        largest = min(max(room / (line * body or 1), plain), plain * MOST_GAIN)
        return cls(plain, TITLE * body, largest, LEGIBLE * min(size), room, focused, page[0] * page[1])

    def of(self, block: Block, scale: float) -> float:
        """Return a block's scale, where ``scale`` is that of the body text if nothing stops it."""
        most = self.plain * MOST_GAIN
        picture = min(self.plain * PICTURE_START * (scale / self.plain) ** self.growth, most)
        if block.kind is Kind.TEXT and not block.prose:  # it could not be cut, so its size is not to be trusted
            return min(scale, self.largest)
        if not block.size:
            return picture
        if block.kind is Kind.FIGURE:
            return max(picture, min(self._legibly(block, scale), COMFORTABLE * self.legible / block.size, most))
        if not block.prose:
            return self._legibly(block, min(scale, most, max(self.room / (LINE * block.size), self.plain)))
        own = min(scale, self.largest)
        if block is self.focused:
            return own * FOCUS
        if block.size > self.heading * (1 if block.kind is Kind.TITLE else 1.2):
            return max(self._legibly(block, own) * self.heading / block.size, min(self.plain, scale))
        return self._legibly(block, own)

    def aside(self, block: Block) -> float:
        return self._legibly(block, self.plain) if block.size and block.kind is Kind.FURNITURE else self.plain

    def worth(self, settings: Sequence[Setting]) -> float:
        """Return the mean scale, in which a part counts by how much it has to read and how small that is."""
        last = {setting.block.part: setting for setting in settings}.values()  # a close-up, if the part has one

        def weight(block: Block) -> float:
            amount = block.part.letters + PAGE_LETTERS * block.part.rect.area / self.page_area
            need = min(max(self.legible / (block.size * self.plain), 0.5), 2) if block.size else 1
            return amount * need * (0.4 if block.kind is Kind.TITLE else 1)

        return float(np.exp(np.average(np.log([s.scale for s in last]), weights=[weight(s.block) for s in last])))

    def is_cramped(self, setting: Setting) -> bool:
        """Whether a plate is as wide as the result, and its words are still too small."""
        wide = not setting.rows and setting.pieces[0].target.width > 0.98 * self.room
        return wide and 0 < setting.block.size * setting.scale < COMFORTABLE * self.legible

    def _legibly(self, block: Block, scale: float) -> float:
        """Sizes are estimates, so text that is about the body's counts as that, and one list stays of one size."""
        body = self.heading / TITLE
        size = body if block.prose and block.size > body / TITLE else block.size
        return min(max(self.legible / (size or block.size), scale), scale * SMALL_PRINT)
