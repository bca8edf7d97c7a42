"""The words and regions stages in one pass, so that a page pays for one run of the detector."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import repeat

import numpy as np

from pipeline_lib.models.feeding import feed
from pipeline_lib.models.files import BUNDLED, ModelFiles
from pipeline_lib.models.runtime import Engine, engine
from pipeline_lib.models.views import Sight
from pipeline_lib.raster import Pixels
from pipeline_lib.records import Line, Page, Region
from pipeline_lib.regions.handouts import find_handout_regions
from pipeline_lib.regions.layout import find_regions
from pipeline_lib.regions.repeats import Repeats
from pipeline_lib.regions.sheets import find_slides
from pipeline_lib.text.words import WordReader


@dataclass(frozen=True, slots=True)
class Reading:
    """A page with what was found on it, judged by itself."""

    page: Page
    lines: tuple[Line, ...]
    regions: tuple[Region, ...]
    label_map: Pixels
    """The CRF's class for each cell, as in `pipeline_lib.models.classes`."""


class PageReader:
    """Reads the pages of one file in order. ``networks`` stands in for the models' own, as in training."""

    def __init__(self, models: ModelFiles = BUNDLED, networks: Engine | None = None) -> None:
        self._engine = networks or engine(models)
        self._words = WordReader(self._engine, models.recogniser)
        self._repeats = Repeats()

    def read(self, pages: Iterable[Page], words: Iterable[Sequence[Line] | None] | None = None) -> Iterator[Reading]:
        """Yield each page's reading. Where ``words`` gives a page's lines, they are not recognised again."""
        waiting = zip(pages, repeat(None) if words is None else words, strict=words is not None)
        for (page, lines), pixels, sight in feed(self._engine, ((pair, pair[0].jpeg) for pair in waiting)):
            yield self._read(page, pixels, sight, lines)

    def settled(self) -> list[tuple[Region, ...]]:
        """The regions of every page that was read, with what repeats across them marked as furniture."""
        return self._repeats.settle()

    def _read(self, page: Page, pixels: Pixels, sight: Sight, known: Sequence[Line] | None) -> Reading:
        lines = self._words.read(page, pixels, sight) if known is None else tuple(known)
        if slides := find_slides(pixels) if page.start is None else []:
            regions = find_handout_regions(self._engine, page, pixels, lines, slides)
        else:
            regions = find_regions(self._engine, pixels, sight, lines, page.pictures, page.moving)
        self._repeats.add(pixels, regions)
        return Reading(page, lines, regions, sight.labels.argmax(axis=0).astype(np.uint8))
