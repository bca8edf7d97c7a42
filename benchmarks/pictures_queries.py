"""The queries of the picture benchmarks, each with the page that answers it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from benchmarks.pictures_archive import Sheet
from benchmarks.pictures_photos import crop_of, photo_of
from index.records import FURNITURE, Found, Passage
from pipeline_lib.raster import Pixels, decode
from pipeline_lib.training.corpus.sources import VALIDATION_AUTHORS, author_of

KINDS = ("simulated photo", "simulated photo", "simulated photo, turned", "crop")
SMALLEST_CROP = 0.02
"""Of the page's area: a title of a few words."""


@dataclass(frozen=True, slots=True)
class Query:
    kind: str
    picture: Pixels
    sheet: Sheet
    number: int = 1
    """The region that a crop shows."""

    def is_answered_by(self, found: Sequence[Found]) -> bool:
        """A photo's own page must come first. A crop's may come anywhere, as many pages may hold the same region."""
        if self.kind == "crop":
            return (*self.sheet.key, self.number) in [(each.content, each.page, each.number) for each in found]
        return bool(found) and (found[0].content, found[0].page) == self.sheet.key


def real_pairs(corpus: Path, archive: Sequence[Sheet]) -> Iterator[Query]:
    for sheet in archive:
        if sheet.source.startswith("photo-slide-pairs/"):
            frame = cv2.imread(str((corpus / sheet.source).with_name("0.jpg")), cv2.IMREAD_GRAYSCALE)
            yield Query("camera frame", np.asarray(frame, np.uint8), sheet)


def simulated(archive: Sequence[Sheet], count: int) -> Iterator[Query]:
    """Photograph and crop pages of the lectures on which nothing was trained or tuned."""
    lectures = (sheet for sheet in archive if sheet.source.startswith("spoken-queries/"))
    unseen = [sheet for sheet in lectures if author_of(sheet.source) not in VALIDATION_AUTHORS and _croppable(sheet)]
    rng = np.random.default_rng(0)
    for turn, place in enumerate(rng.permutation(len(unseen))[:count]):
        sheet, kind = unseen[place], KINDS[turn % len(KINDS)]
        passage = _croppable(sheet)[rng.integers(len(_croppable(sheet)))]
        if kind == "crop":
            picture = crop_of(decode(sheet.jpeg), passage.box, rng)
        else:
            degrees = 90 * rng.integers(1, 4) + rng.uniform(-15, 15) if kind.endswith("turned") else 0
            picture = photo_of(decode(sheet.jpeg), rng, degrees)
        yield Query(kind, picture, sheet, passage.number)


def _croppable(sheet: Sheet) -> list[Passage]:
    body = (passage for passage in sheet.document.passages if passage.kind != FURNITURE)
    return [each for each in body if np.prod(np.subtract(each.box[2:], each.box[:2])) > SMALLEST_CROP]
