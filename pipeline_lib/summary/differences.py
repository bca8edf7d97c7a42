"""Says, cell by cell, how two small pictures differ."""

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeline_lib.raster import Pixels
from pipeline_lib.summary.cells import Cells, count
from pipeline_lib.summary.looks import MAX_STEP, MIN_STEP, Picture

FLICKER_FACTOR = 9  # times the mean of the calmer half of the flicker is about four standard deviations
EDGE_PLAY = 0.15  # share of an edge's height by which re-encoding or resampling may change it
MOVING_PLAY = 0.35  # and a camera that moves
FAINT_PLAY, FAINT_STEP = 0.05, 0.8  # what a changed digit passes even on a washed-out screen
FADED = 0.3  # ink that keeps less than this share of its contrast is gone; a greyed-out bullet keeps more
SHADES, RELIT = 5, 32  # exposure is judged in so many groups from dark to light, and moves none by this many levels
NEW_GROUND = 22  # grey levels by which the background must change for something to be in front of it
_SAMPLES = np.s_[:-3:11, :-3:11], np.s_[3::11, 3::11]


class Difference:
    """How a second picture differs from a first, allowing for a change of exposure."""

    def __init__(self, first: Picture, second: Picture) -> None:
        here, beside = (second.grey[at].astype(np.int16) - first.grey[at] for at in _SAMPLES)
        self._exposure = _exposure(first.grey, here)
        self._first, self._second = first, second
        self._levels = cv2.absdiff(self._relit(first.grey), second.grey)
        # Noise differs from one pixel to its neighbour, whereas a fade changes both alike.
        flicker = np.sort(np.abs(here - beside), axis=None, kind="stable")[: here.size // 2].mean()
        self._step = min(max(FLICKER_FACTOR * float(flicker), MIN_STEP), MAX_STEP)
        self._edges = cv2.min(first.edges, second.edges)

    def cells(self, moving: bool = False) -> Cells:
        """Return the cells that do not look the same."""
        return self._beyond(MOVING_PLAY if moving else EDGE_PLAY, self._step) >= 2

    def faint(self) -> Cells:
        """Return the cells that may not be the same. Only a closer look can tell."""
        return self._beyond(FAINT_PLAY, FAINT_STEP * self._step) >= 1

    def covered(self) -> Cells:
        """Return the cells whose ground has changed, as it does under a picture or a person."""
        return count(cv2.absdiff(self._relit(self._first.shades), self._second.shades) > NEW_GROUND, 2) >= 1

    def second_as_first(self) -> Pixels:
        """Return the second picture at the exposure of the first."""
        if self._exposure is None:
            return self._second.grey
        back = np.searchsorted(self._exposure, np.arange(256)).clip(0, 255).astype(np.uint8)
        return np.asarray(cv2.LUT(self._second.grey, back), np.uint8)

    def _beyond(self, play: float, step: float) -> NDArray[np.int16]:
        return count(self._levels > cv2.convertScaleAbs(self._edges, None, play, step))

    def _relit(self, grey: Pixels) -> Pixels:
        return grey if self._exposure is None else np.asarray(cv2.LUT(grey, self._exposure), np.uint8)


def _exposure(grey: Pixels, drift: NDArray[np.int16]) -> Pixels | None:
    """Tabulate the change that a sample of differences shows, which is larger in the lights than the darks."""
    shades = grey[_SAMPLES[0]].ravel()
    order = np.argsort(shades, kind="stable")
    groups = order[: len(order) - len(order) % SHADES].reshape(SHADES, -1)
    shifts = np.sort(drift.ravel()[groups], axis=1)[:, groups.shape[1] // 2]
    if not shifts.any() or np.abs(shifts).max() >= RELIT:
        return None
    levels = np.arange(256)
    table = levels + np.interp(levels, shades[groups[:, groups.shape[1] // 2]], shifts)
    return np.asarray(np.maximum.accumulate(np.rint(table).clip(0, 255)), np.uint8)


def vanished(before: Picture, after: Picture, moving: bool = False) -> Cells:
    """Return the cells where ink is gone. Ink that was added, recoloured or dimmed does not count."""
    left = cv2.dilate(after.contrast, np.ones((2, 2), np.uint8)) if moving else after.contrast
    return count(before.inked & (left < cv2.convertScaleAbs(before.contrast, None, FADED))) >= 2
