"""Drawing pages from a library to train on, and keeping the pages of an evaluation set out of them."""

import logging
import random
from collections import Counter
from collections.abc import Iterable, Iterator
from io import BytesIO

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from courselens.errors import DamageError
from courselens.library import tables
from courselens.library.catalogue import Holding
from courselens.library.results import Result
from courselens.library.snapshot import Library, Snapshot
from pipeline_lib.training.samples import Sample

PAGES_OF_A_FILE = 40
"""At most, so that one long book does not crowd out the decks and the recordings."""
THUMBNAIL = (64, 36)
"""Coarse enough to outlast compression and scaling, and fine enough to show another word."""
SAME_WITHIN = 24
"""Grey levels by which no cell of a copy's thumbnail differs, once the two are equally bright."""

log = logging.getLogger(__name__)


class Lookalikes:
    """Knows some pages again, also after they were compressed or scaled, but not after they were cropped."""

    def __init__(self, samples: Iterable[Sample]) -> None:
        self._thumbnails = np.stack([_thumbnail(sample.jpeg) for sample in samples])

    def __contains__(self, sample: Sample) -> bool:
        return bool(np.abs(self._thumbnails - _thumbnail(sample.jpeg)).max(axis=1).min() <= SAME_WITHIN)


def draw_pages(library: Library, count: int, seed: int) -> Iterator[Sample]:
    """Yield up to `count` pages with their stored lines. What is erased, excluded or removed is never drawn."""
    files, chance = library.read(_findable), random.Random(seed)
    shares = [min(holding.pages, PAGES_OF_A_FILE) for holding, _ in files]
    drawn = Counter(chance.sample(files, min(count, sum(shares)), counts=shares) if files else ())
    for (holding, course), number in drawn.items():
        result = Result(library.store, holding.content, holding.recipe)
        places = set(chance.sample(range(holding.pages), number))
        try:
            words = (lines for place, lines in enumerate(tables.load_words(result)) if place in places)
            for page, lines in zip(tables.load_pages(result, places), words, strict=True):
                yield Sample(f"{holding.content}/{page.number}", course, page.jpeg, None, lines, (), page.pictures)
        except DamageError as error:  # or it has been erased meanwhile
            log.warning("A file is left out: %s", error)


def _findable(snapshot: Snapshot) -> list[tuple[Holding, str]]:
    """Return each content that has pages and can be found, with one of its courses."""
    courses = {entry.content: entry.course for _, entry in snapshot.entries() if not entry.withheld}
    holdings = sorted(snapshot.holdings.items())
    return [(holding, courses[content]) for content, holding in holdings if holding.pages and content in courses]


def _thumbnail(jpeg: bytes) -> NDArray[np.int16]:
    with Image.open(BytesIO(jpeg)) as picture:
        cells = np.asarray(picture.convert("L").resize(THUMBNAIL, Image.Resampling.BILINEAR), np.int16).ravel()
    return cells - np.int16(cells.mean())
