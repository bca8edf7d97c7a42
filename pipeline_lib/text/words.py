"""The words stage: a page's own text layer, plus OCR wherever that layer is missing."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from pipeline_lib.models.runtime import Engine
from pipeline_lib.models.views import Sight
from pipeline_lib.raster import Pixels, pixel_box
from pipeline_lib.records import Line, Page
from pipeline_lib.text.detection import find_strips
from pipeline_lib.text.memory import Memory
from pipeline_lib.text.recognition import recognise
from pipeline_lib.text.strips import Rect, Strip

MIN_CONFIDENCE = 0.65  # below this a reading is texture taken for text
MIN_SHORT_CONFIDENCE, SHORT = 0.85, 2  # one or two characters are what a pattern is most often taken for
ROOM = 0.03  # of the page's short side: the blank that the detector needs around a line
MIN_CONTRAST = 12  # grey levels; an area flatter than this holds no words


class WordReader:
    """Reads the pages of one file in order. A line or a picture that stays as it was is not read again."""

    def __init__(self, engine: Engine, recogniser: Path) -> None:
        self._engine, self._recogniser = engine, recogniser
        self._lines: Memory[tuple[str, float]] = Memory()
        self._areas: Memory[tuple[Line, ...]] = Memory()

    def read(self, page: Page, pixels: Pixels, sight: Sight) -> tuple[Line, ...]:
        """Return the page's layer, followed by the lines that OCR finds in its unread areas."""
        if not page.unread:
            return page.layer
        grey = np.asarray(cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY), np.uint8)
        lines = list(page.layer)
        for box in page.unread:
            if (area := _trim(grey, pixel_box(box, grey.shape))) is None:
                continue
            known = [pixel_box(taken, grey.shape) for taken in (*page.moving, *(line.box for line in lines))]
            lines += self._read_area(pixels, grey, sight, area, [rect for rect in known if _meet(rect, area)])
        return tuple(lines)

    def _read_area(
        self, pixels: Pixels, grey: Pixels, sight: Sight, area: Rect, known: Sequence[Rect]
    ) -> tuple[Line, ...]:
        if not known and (seen := self._areas.recall(grey, area)) is not None:
            return seen
        strips = sorted(find_strips(self._engine, pixels, sight, area, known), key=lambda strip: strip.centre[::-1])
        lines = tuple(line for strip in strips if (line := self._read_line(pixels, grey, strip)))
        if not known:
            self._areas.keep(grey, area, lines)
        return lines

    def _read_line(self, pixels: Pixels, grey: Pixels, strip: Strip) -> Line | None:
        reading = self._lines.recall(grey, strip.rect)
        if reading is None:
            reading = recognise(self._recogniser, pixels, strip)
            self._lines.keep(grey, strip.rect, reading)
        text, confidence = reading
        if confidence < (MIN_SHORT_CONFIDENCE if len(text) <= SHORT else MIN_CONFIDENCE):
            return None
        (x0, y0, x1, y1), (height, width) = strip.core, grey.shape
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
