"""Tells whether two pages are steps of one slide, as Beamer's overlays are, and which of them shows it all.

The tests run from cheap to costly, and each is strict, since a page that is dropped in error is lost to the search:
the visible words here, then the drawn content in `drawings`.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from pipeline_lib.media.pdf.canvas import Canvas
from pipeline_lib.media.pdf.drawings import SAME_PLACE, keeps_drawings
from pipeline_lib.media.pdf.glyphs import Glyph
from pipeline_lib.media.pdf.ink import Ink
from pipeline_lib.media.pdf.marks import Mark
from pipeline_lib.media.pdf.objects import Objects
from pipeline_lib.media.pdf.rects import Rect, union, window

WORD_GAP = 0.12
"""In ems. Less than the thinnest space. Whole words are compared, so that 1 is not found in 12."""
MARGIN, SMALL_TYPE = 0.12, 0.04
"""Shares of the page's height. A page counter is this near the top or bottom, and smaller than a title."""
COUNTER_SLACK = 1.5
"""In ems. How far a counter that gains a digit pushes the words beside it."""
FEWEST_MOVED = 6
"""Characters. Fewer that change rows are a pointer or a changed value, not a body that makes room for more."""
GREYED = 80
"""The contrast, in levels of 255, below which a word is greyed out."""

_NUMBER = re.compile(r"(\d{1,5})")


@dataclass(frozen=True, slots=True)
class _Word:
    text: str
    rect: Rect
    size: float


@dataclass(frozen=True)
class Draft:
    """A page that is rendered, but whose lines are not yet read."""

    number: int
    canvas: Canvas
    objects: Objects
    ink: Ink

    @cached_property
    def words(self) -> list[_Word]:
        """The visible words."""
        runs: list[list[Glyph]] = []
        for glyph in self.ink.glyphs:
            if not runs or not _adjoins(runs[-1][-1], glyph):
                runs.append([])
            runs[-1].append(glyph)
        return [_Word("".join(g.text for g in run), union(g.rect for g in run), run[0].style.size) for run in runs]


def fuller(earlier: Draft, later: Draft, read_marks: Callable[[int], list[Mark]]) -> Draft | None:
    """Return the page that shows all that the other does, or None if each has something of its own.

    `read_marks` gives the marks of the page with a number. It is called only if the words allow a merge.
    """
    if earlier.canvas.rect != later.canvas.rect or not (earlier.words and later.words):
        return None
    marks = cache(read_marks)

    def holds(whole: Draft, part: Draft) -> bool:
        shift = _shift_of_words(part, whole)
        return shift is not None and keeps_drawings(part.ink, marks(part.number), whole.ink, marks(whole.number), shift)

    if holds(later, earlier):
        alike = len(earlier.words) == len(later.words)
        return earlier if alike and _greyed(earlier) < _greyed(later) and holds(earlier, later) else later
    return earlier if holds(earlier, later) else None


def _adjoins(before: Glyph, glyph: Glyph) -> bool:
    size = max(before.style.size, glyph.style.size)
    return -size / 2 < glyph.start - before.end < WORD_GAP * size and abs(glyph.baseline - before.baseline) < size / 2


def _greyed(page: Draft) -> int:
    patches = (page.ink.picture[window(word.rect)] for word in page.words)
    return sum(int(np.ptp(patch, axis=(0, 1)).max()) < GREYED for patch in patches if patch.size)


def _shift_of_words(part: Draft, whole: Draft) -> float | None:
    """How far down the body of `part` has moved in `whole`, or None if some word of it is not there.

    A slide that is centred vertically moves up as it grows, while its title and footer stay.
    """
    places = defaultdict(list)
    for word in whole.words:
        places[word.text, round(word.rect[0] / SAME_PLACE)].append(word)

    def shifts(word: _Word) -> list[float]:
        column = round(word.rect[0] / SAME_PLACE)
        near = (other for at in (column - 1, column, column + 1) for other in places.get((word.text, at), ()))
        return [other.rect[1] - word.rect[1] for other in near if abs(other.size - word.size) < SAME_PLACE / 2]

    def found(word: _Word, shift: float) -> bool:
        return any(abs(each - shift) <= SAME_PLACE for each in shifts(word))

    running = [word for word in whole.words if _is_running(word, whole)]
    moved = []
    for word in part.words:
        if found(word, 0) or (_is_running(word, part) and _runs_on(word, running, whole.number - part.number)):
            continue
        if not shifts(word):
            return None
        moved.append(word)
    if not moved:
        return 0.0
    if sum(len(word.text) for word in moved) < FEWEST_MOVED:
        return None
    ((shift, _),) = Counter(round(each) for word in moved for each in shifts(word)).most_common(1)
    _, top, _, bottom = union(word.rect for word in moved)
    body = (word for word in part.words if word.rect[1] <= bottom and word.rect[3] >= top)
    return shift if all(found(word, shift) for word in body) else None


def _is_running(word: _Word, page: Draft) -> bool:
    height = page.canvas.height
    return word.size < SMALL_TYPE * height and min(word.rect[3], height - word.rect[1]) < MARGIN * height


def _runs_on(word: _Word, others: Sequence[_Word], pages: int) -> bool:
    """Whether a word of a header or footer is there again, unchanged or with a number that has counted the pages."""
    pieces = _NUMBER.split(word.text)
    forms = {word.text} | {
        "".join([*pieces[:at], str(int(pieces[at]) + pages).zfill(width), *pieces[at + 1 :]])
        for at in range(1, len(pieces), 2)
        for width in (0, len(pieces[at]))
    }
    return any(
        other.text in forms
        and abs(other.rect[0] - word.rect[0]) < COUNTER_SLACK * word.size
        and abs(other.rect[1] - word.rect[1]) < word.size / 2
        for other in others
    )
