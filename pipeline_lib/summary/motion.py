"""Learns where a recording keeps moving: a webcam tile, a presenter, a clip that plays inside a slide."""

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeline_lib.summary.cells import Cells, widen

REACH = 2  # cells; a moving thing stirs now one part of its outline and now another
SPECK, AROUND = 8, 9  # no more than so many cells in a square of this side are a pointer or a pen, with no reach
PAUSE = 1.1  # seconds of stillness that do not break a spell of movement
SPELL_SECONDS, SPELL_LOOKS = 3.4, 3  # a longer spell is no transition between slides
REMEMBERED = 30.0  # seconds for which a place stays restless at most; people hold still for a while
UNWATCHED = 8.0  # a longer gap between looks counts as only so many of those seconds
LARGE = 0.25  # share of the picture; so large a place is forgotten as soon as it is still, or it would hide slides


class Motion:
    """What has moved lately, cell by cell."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self.restless: Cells = np.zeros(shape, bool)
        """Cells where a change says nothing about the slide."""
        self._spell_began = np.zeros(shape)
        self._spell_looks = np.zeros(shape, int)
        self._last_stirred = np.full(shape, -np.inf)
        self._restless_until = np.full(shape, -np.inf)

    def note(self, moved: Cells, before: float, onset: float, now: float) -> None:
        """Take in the cells that differ between the look at ``before`` and the look at ``now``."""
        self._restless_until[self.restless] += max(now - before - UNWATCHED, 0)
        stirred = moved | widen(moved & (_neighbours(moved) > SPECK), REACH)
        begins = stirred & (self._last_stirred < before - PAUSE)
        self._spell_began[begins] = onset
        self._spell_looks[begins] = 0
        self._spell_looks += stirred
        self._last_stirred[stirred] = now
        spell = now - self._spell_began
        lasting = stirred & (spell >= SPELL_SECONDS) & (self._spell_looks >= SPELL_LOOKS)
        if lasting.any():
            _, labels, boxes, _ = cv2.connectedComponentsWithStats(lasting.view(np.uint8))
            for label, (x, y, w, h, _) in enumerate(boxes[1:], 1):
                share = w * h / moved.size
                linger = min(spell[labels == label].max(), REMEMBERED) if share < LARGE else 0.0
                place = self._restless_until[max(y - 1, 0) : y + h + 1, max(x - 1, 0) : x + w + 1]
                np.maximum(place, now + linger, out=place)
        self.restless = self._restless_until >= now

    def calm(self, cells: Cells) -> None:
        """Forget the movement in cells where a new slide has come to rest, so that quick slides make no spell."""
        self._last_stirred[cells] = -np.inf
        self._restless_until[cells] = -np.inf
        self.restless = self.restless & ~cells

    def doubt(self, now: float) -> None:
        """Keep only the places that go on moving, because the whole shot is another."""
        np.minimum(self._restless_until, now + PAUSE, out=self._restless_until)


def _neighbours(cells: Cells) -> NDArray[np.uint8]:
    return np.asarray(cv2.boxFilter(cells.view(np.uint8), -1, (AROUND, AROUND), normalize=False), np.uint8)
