"""The words and regions stages in one pass, so that a page pays for one run of the detector."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import repeat

import cv2
import numpy as np

from pipeline_lib.models.feeding import feed
from pipeline_lib.models.files import BUNDLED, ModelFiles
from pipeline_lib.models.runtime import Engine, engine
from pipeline_lib.models.views import Sight, look
from pipeline_lib.raster import Pixels, decode
from pipeline_lib.records import Line, Page, Region, Scene
from pipeline_lib.regions.handouts import find_handout_regions
from pipeline_lib.regions.layout import find_regions
from pipeline_lib.regions.repeats import Repeats
from pipeline_lib.regions.sheets import find_slides
from pipeline_lib.retarget.scenes import find_scene
from pipeline_lib.summary.alignment.borrowing import Borrower
from pipeline_lib.summary.alignment.inheriting import inherit, label_map, may_inherit
from pipeline_lib.summary.alignment.pointers import Pointers
from pipeline_lib.summary.alignment.records import Deck
from pipeline_lib.summary.timing import with_times
from pipeline_lib.text.words import WordReader


@dataclass(frozen=True, slots=True)
class Reading:
    """A page with what was found on it, judged by itself."""

    page: Page
    lines: tuple[Line, ...]
    regions: tuple[Region, ...]
    label_map: Pixels
    """The CRF's class for each cell, as in `pipeline_lib.models.classes`."""
    scene: Scene


class PageReader:
    """Reads the pages of one file in order. ``networks`` stands in for the models' own, as in training.

    A recording's frames borrow from ``decks`` the lines that they confirm. ``lenders`` has the keys of those that lent.
    """

    def __init__(
        self, models: ModelFiles = BUNDLED, networks: Engine | None = None, decks: Sequence[Deck] = ()
    ) -> None:
        self._engine = networks or engine(models)
        self._words = WordReader(self._engine, models.recogniser)
        self._repeats = Repeats()
        self._borrower = Borrower(decks) if any(deck.lines for deck in decks) else None
        self._pointers = Pointers()
        self.lenders: frozenset[str] = frozenset()

    def read(self, pages: Iterable[Page], words: Iterable[Sequence[Line] | None] | None = None) -> Iterator[Reading]:
        """Yield each page's reading. Where ``words`` gives a page's lines, they are not recognised again."""
        waiting = zip(pages, repeat(None) if words is None else words, strict=words is not None)
        if self._borrower and self._engine.batch == 1:  # a CPU runs the detector only if a frame proves to need it
            for page, lines in waiting:
                yield self._read(page, decode(page.jpeg), None, lines)
        else:
            for (page, lines), pixels, sight in feed(self._engine, ((pair, pair[0].jpeg) for pair in waiting)):
                yield self._read(page, pixels, sight, lines)

    def settled(self) -> list[tuple[Region, ...]]:
        """The regions of every page that was read, with what repeats across them marked as furniture."""
        return self._repeats.settle()

    def _read(self, page: Page, pixels: Pixels, sight: Sight | None, known: Sequence[Line] | None) -> Reading:
        if known is None and page.start is not None and self._borrower:
            reading = self._borrow(self._borrower, page, pixels, sight)
        else:
            sight = sight or self._look(pixels)
            lines = self._words.read(page, pixels, sight) if known is None else tuple(known)
            reading = self._lay_out(page, pixels, sight, lines)
        regions = with_times(page, reading.regions, reading.lines)
        self._repeats.add(pixels, regions)
        return replace(reading, regions=regions)

    def _borrow(self, borrower: Borrower, page: Page, pixels: Pixels, sight: Sight | None) -> Reading:
        grey = np.asarray(cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY), np.uint8)
        if loan := borrower.by_looks(grey):
            changed = self._pointers.others(grey, loan.changes(grey, page.moving))
            if not (plain := may_inherit(loan, changed, page.moving)):
                sight = sight or self._look(pixels)
            left = replace(page, layer=tuple(loan.lines.values()), unread=loan.unread(changed))
            lines = self._words.read(left, pixels, sight)
            self._pointers.learn(grey, changed, lines)
            regions = inherit(loan, lines[len(left.layer) :], page.moving) if plain else None
        else:
            sight = sight or self._look(pixels)
            lines, regions = self._words.read(page, pixels, sight), None
            if loan := borrower.by_words(grey, lines):
                lines = loan.over(lines)
        if loan and (loan.lines or regions):
            self.lenders |= {loan.leaf[0].key}
        if regions is None:
            return self._lay_out(page, pixels, sight or self._look(pixels), lines)
        return Reading(page, lines, regions, label_map(regions, pixels.shape), Scene.SLIDE)

    def _look(self, pixels: Pixels) -> Sight:
        return look(self._engine, [pixels])[0]

    def _lay_out(self, page: Page, pixels: Pixels, sight: Sight, lines: tuple[Line, ...]) -> Reading:
        if slides := find_slides(pixels) if page.start is None else []:
            regions = find_handout_regions(self._engine, page, pixels, lines, slides)
        else:
            regions = find_regions(self._engine, pixels, sight, lines, page.pictures, page.moving)
        labels = sight.labels.argmax(axis=0).astype(np.uint8)
        return Reading(page, lines, regions, labels, find_scene(self._engine, pixels, regions))
