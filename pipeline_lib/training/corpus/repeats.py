"""What repeats in a deck: its running lines and logos, and pages that are steps of one overlay."""

import re
from collections import Counter
from collections.abc import Collection, Hashable, Sequence

from pipeline_lib.records import Box, Line, Page

RUNNING_SHARE, FEWEST_REPEATS = 0.3, 4
"""What stands in one place on this share of the pages, and on this many, belongs to the template."""
OVERLAY_SHARE = 0.8
"""A page is a step towards its neighbour if that has this share of its content."""
GRID = 50
"""Places are the same if they fall in one of this many rows and columns."""


class Template:
    """The lines and pictures that run through a deck. Numbers may differ, as those of the pages do."""

    def __init__(self, pages: Sequence[tuple[Page, Sequence[Line]]]) -> None:
        counts: Counter[Hashable] = Counter()
        for page, lines in pages:
            counts.update({*map(_wording, lines), *map(_place, page.pictures)})
        least = max(RUNNING_SHARE * len(pages), FEWEST_REPEATS)
        self._running = {item for item, count in counts.items() if count >= least}

    def has_line(self, line: Line) -> bool:
        return _wording(line) in self._running

    def has_picture(self, box: Box) -> bool:
        return _place(box) in self._running


def overlay_steps(pages: Sequence[tuple[Page, Sequence[Line]]], template: Template, kept: Collection[int]) -> set[int]:
    """Return the numbers of the pages that add little to a fuller neighbour, or to one whose number is in ``kept``."""
    contents = [
        {line.text for line in lines if not template.has_line(line)}
        | {_place(box) for box in page.pictures if not template.has_picture(box)}
        for page, lines in pages
    ]
    return {
        pages[at][0].number
        for at, own in enumerate(contents)
        for other in (at - 1, at + 1)
        if 0 <= other < len(pages)
        and len(own) > 1
        and len(own & contents[other]) >= OVERLAY_SHARE * len(own)
        and ((len(contents[other]), other) > (len(own), at) or pages[other][0].number in kept)
    }


def _wording(line: Line) -> tuple[str, int]:
    return re.sub(r"\d+", "0", line.text), round((line.box[1] + line.box[3]) / 2 * GRID)


def _place(box: Box) -> tuple[int, ...]:
    return tuple(round(side * GRID) for side in box)
