"""Remembers what was read at each place of a file's pages, so that what stays on screen is read once."""

from dataclasses import dataclass
from typing import Generic, TypeVar

import cv2
import numpy as np

from pipeline_lib.raster import Pixels
from pipeline_lib.text.strips import Rect

Reading = TypeVar("Reading")

MAX_PIXELS = 24_000_000  # the lines of some fifty slides; it keeps memory flat however long the file is
MAX_ENTRIES = 1000
SLACK = 0.35  # share of its height by which the detector's rectangle for one line wanders between frames
MAX_SLACK = 16
NOISE = 0.16  # share of the contrast that compression may alter; a changed letter or full stop alters more


@dataclass(frozen=True, slots=True, eq=False)
class _Entry(Generic[Reading]):
    rect: Rect
    patch: Pixels
    reading: Reading


class Memory(Generic[Reading]):
    """Readings by the place and the look of what was read. The least recently used are forgotten first."""

    def __init__(self) -> None:
        self._entries: list[_Entry[Reading]] = []
        self._pixels = 0

    def recall(self, grey: Pixels, rect: Rect) -> Reading | None:
        """Return what was read at about this place when it looked the same."""
        slack = min(SLACK * (rect[3] - rect[1]), MAX_SLACK)
        level = [entry for entry in self._entries if -slack <= entry.rect[1] - rect[1] <= slack]
        for entry in reversed(level):
            near = all(abs(ours - theirs) <= slack for ours, theirs in zip(rect, entry.rect, strict=True))
            if near and _look_alike(entry.patch, _patch(grey, entry.rect)):
                self._entries.remove(entry)
                self._entries.append(entry)
                return entry.reading
        return None

    def keep(self, grey: Pixels, rect: Rect, reading: Reading) -> None:
        """Remember a reading."""
        self._entries.append(_Entry(rect, _patch(grey, rect).copy(), reading))
        self._pixels += self._entries[-1].patch.size
        while self._pixels > MAX_PIXELS or len(self._entries) > MAX_ENTRIES:
            self._pixels -= self._entries.pop(0).patch.size


def _patch(grey: Pixels, rect: Rect) -> Pixels:
    return grey[rect[1] : rect[3], rect[0] : rect[2]]


def _look_alike(first: Pixels, second: Pixels) -> bool:
    if first.shape != second.shape or not first.size:
        return False
    difference = cv2.blur(cv2.absdiff(first, second), (3, 3))
    return bool(difference.max() <= NOISE * np.ptp(first))
