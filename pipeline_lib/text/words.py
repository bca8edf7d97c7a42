"""The words stage: a page's own text layer, plus OCR wherever that layer is missing."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from pipeline_lib.models.runtime import Engine
from pipeline_lib.models.views import Sight
from pipeline_lib.raster import Pixels, pixel_box
from pipeline_lib.records import Line, Page
from pipeline_lib.text.crops import Text
from pipeline_lib.text.detection import find_strips
from pipeline_lib.text.memory import Memory
from pipeline_lib.text.recognition import recognise_all
from pipeline_lib.text.strips import Rect, Strip

MIN_CONFIDENCE = 0.65  # below this a reading is texture taken for text
MIN_SHORT_CONFIDENCE, SHORT = 0.85, 2  # one or two characters are what a pattern is most often taken for
ROOM = 0.03  # of the page's short side: the blank that the detector needs around a line
MIN_CONTRAST = 12  # grey levels; an area flatter than this holds no words


@dataclass(frozen=True, slots=True)
class _Find:
    """The strips of an area. It is ``whole`` if no part of it was left out as known."""

    area: Rect
    strips: Sequence[Strip]
    whole: bool


class WordReader:
    """Reads the pages of one file in order. A line or a picture that stays as it was is not read again."""

    def __init__(self, engine: Engine, recogniser: Path) -> None:
        self._engine, self._recogniser = engine, recogniser
        self._lines: Memory[Text] = Memory()
        self._areas: Memory[tuple[Line, ...]] = Memory()

    def read(self, page: Page, pixels: Pixels, sight: Sight | None) -> tuple[Line, ...]:
        """Return the page's layer, followed by the lines that OCR finds in its unread areas.

        Without a sight of the whole page, lines are detected in those areas alone.
        """
        if not page.unread:
            return page.layer
        grey = np.asarray(cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY), np.uint8)
        lines = list(page.layer)
        waiting: list[_Find] = []  # areas are read together, until one needs to know what those before it hold
        for box in page.unread:
            if (area := _trim(grey, pixel_box(box, grey.shape))) is None:
                continue
            if any(_meet(strip.rect, area) for find in waiting for strip in find.strips):
                lines, waiting = lines + self._read_finds(pixels, grey, waiting), []
            taken = (pixel_box(each, grey.shape) for each in (*page.moving, *(line.box for line in lines)))
            known = [rect for rect in taken if _meet(rect, area)]
            if not known and (seen := self._areas.recall(grey, area)) is not None:
                lines, waiting = [*lines, *self._read_finds(pixels, grey, waiting), *seen], []
                continue
            strips = find_strips(self._engine, pixels, sight, area, known)
            waiting.append(_Find(area, sorted(strips, key=lambda strip: strip.centre[::-1]), whole=not known))
        return (*lines, *self._read_finds(pixels, grey, waiting))

    def _read_finds(self, pixels: Pixels, grey: Pixels, finds: Sequence[_Find]) -> list[Line]:
        texts = self._read_strips(pixels, grey, [strip for find in finds for strip in find.strips])
        lines: list[Line] = []
        for find in finds:
            found = tuple(line for strip in find.strips if (line := _line(strip, texts[strip], grey.shape)))
            if find.whole:
                self._areas.keep(grey, find.area, found)
            lines += found
        return lines

    def _read_strips(self, pixels: Pixels, grey: Pixels, strips: Sequence[Strip]) -> dict[Strip, Text]:
        texts = {strip: text for strip in strips if (text := self._lines.recall(grey, strip.rect)) is not None}
        unread = [strip for strip in strips if strip not in texts]
        for strip, text in zip(unread, recognise_all(self._recogniser, pixels, unread), strict=True):
            self._lines.keep(grey, strip.rect, text)
            texts[strip] = text
        return texts


def _line(strip: Strip, reading: Text, shape: tuple[int, ...]) -> Line | None:
    text, confidence = reading
    if confidence < (MIN_SHORT_CONFIDENCE if len(text) <= SHORT else MIN_CONFIDENCE):
        return None
    (x0, y0, x1, y1), (height, width) = strip.core, shape
    return Line((x0 / width, y0 / height, x1 / width, y1 / height), text, round(confidence, 3))


def _trim(grey: Pixels, area: Rect) -> Rect | None:
    """Cut off an area's empty margins, which cost the detector as much as text does. None if it is all empty."""
    left, top, right, bottom = area
    patch = grey[top:bottom, left:right]
    columns = np.flatnonzero(np.ptp(patch[::2], axis=0) >= MIN_CONTRAST)
    if not len(columns):
        return None
    rows = np.flatnonzero(np.ptp(patch[:, columns[0] : columns[-1] + 1], axis=1) >= MIN_CONTRAST)
    if not len(rows):
        return None
    x0, x1, y0, y1 = left + columns[0], left + columns[-1], top + rows[0], top + rows[-1]
    room = round(ROOM * min(grey.shape))
    return int(max(x0 - room, left)), int(max(y0 - room, top)), int(min(x1 + room, right)), int(min(y1 + room, bottom))


def _meet(first: Rect, second: Rect) -> bool:
    return first[0] < second[2] and second[0] < first[2] and first[1] < second[3] and second[1] < first[3]
