"""Retargeting and its peers behind one interface: a result, and how each pixel of the source was scaled."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import cv2
import numpy as np

from pipeline_lib.models.files import BUNDLED
from pipeline_lib.models.runtime import engine
from pipeline_lib.raster import pixel_box
from pipeline_lib.retarget.planning import plan

OURS = "Courselens"
METHODS = (OURS, "Uniform scaling", "Letterbox", "Centre crop", "Seam carving")
CARVED_ROWS = 546
"""A taller picture is carved at half its size, by seams two pixels wide."""


@dataclass(frozen=True)
class Fitted:
    pixels: np.ndarray
    across: np.ndarray
    down: np.ndarray
    """For each pixel of the source, its height in the result. It is 0 where the pixel was cropped."""

    def scales(self, box):
        """Return the share of a box that is shown, and the mean scale of that part across and down."""
        x0, y0, x1, y1 = pixel_box(box, self.down.shape)
        across, down = self.across[y0:y1, x0:x1], self.down[y0:y1, x0:x1]
        shown = down > 0
        return (shown.mean(), across[shown].mean(), down[shown].mean()) if shown.any() else (0.0, 0.0, 0.0)


class Source:
    def __init__(self, pixels, regions, narrowest):
        self.pixels, self.regions, self._narrowest = pixels, regions, narrowest
        self.height, self.width = pixels.shape[:2]

    def fitted(self, method, size):
        """A peer's result may be narrower than the source, but not wider."""
        across, down = size[0] / self.width, size[1] / self.height
        if method == OURS:
            return self._ours(size)
        if method == "Uniform scaling":
            return Fitted(_resized(self.pixels, size), self._map(across), self._map(down))
        if method == "Letterbox":
            small = _resized(self.pixels, (size[0], round(self.height * across)))
            spare = size[1] - len(small)
            boxed = np.pad(small, ((spare // 2, spare - spare // 2), (0, 0), (0, 0)))
            return Fitted(boxed, self._map(across), self._map(across))
        width = round(size[0] / down)
        if method == "Centre crop":
            left, scales = (self.width - width) // 2, self._map(0)
            scales[:, left : left + width] = down
            return Fitted(_resized(self.pixels[:, left : left + width], size), scales, scales)
        last = np.sort(np.argsort(self._seams, axis=1, kind="stable")[:, -width:], axis=1)
        rows, scales = np.arange(self.height)[:, None], self._map(0)
        scales[rows, last] = down
        return Fitted(_resized(self.pixels[rows, last], size), scales, self._map(down))

    def _ours(self, size):
        layout = plan(engine(BUNDLED), self.pixels, size, self.regions).layout
        across, down = self._map(0), self._map(0)
        for piece in layout.pieces:
            across[piece.source.window()] = piece.target.width / piece.source.width
            down[piece.source.window()] = piece.target.height / piece.source.height
        return Fitted(layout.paint(self.pixels), across, down)

    def _map(self, value):
        return np.full((self.height, self.width), value, np.float32)

    @cached_property
    def _seams(self):
        """Avidan and Shamir's seam carving with gradient energy: the turn at which each pixel is removed."""
        step = 1 + (self.height > CARVED_ROWS)
        grey = _resized(cv2.cvtColor(self.pixels, cv2.COLOR_BGR2GRAY), (self.width // step, self.height // step))
        turns, columns, rows = np.full(grey.shape, 2**15, np.float32), np.indices(grey.shape)[1], np.arange(len(grey))
        for turn in range(grey.shape[1] - int(len(grey) * self._narrowest)):
            seam = _cheapest_seam(grey)
            turns[rows, columns[rows, seam]] = turn
            stay = np.arange(grey.shape[1]) != seam[:, None]
            grey, columns = grey[stay].reshape(len(rows), -1), columns[stay].reshape(len(rows), -1)
        return cv2.resize(turns, (self.width, self.height), interpolation=cv2.INTER_NEAREST)


def _cheapest_seam(grey):
    energy = np.abs(cv2.Sobel(grey, cv2.CV_32F, 1, 0)) + np.abs(cv2.Sobel(grey, cv2.CV_32F, 0, 1))
    costs = np.pad(energy, ((0, 0), (1, 1)), constant_values=np.inf)
    for above, row in pairwise(costs):
        row[1:-1] += np.minimum(np.minimum(above[:-2], above[1:-1]), above[2:])
    seam = [int(costs[-1].argmin())]
    for row in costs[-2::-1]:
        seam.append(seam[-1] - 1 + int(row[seam[-1] - 1 : seam[-1] + 2].argmin()))
    return np.array(seam[::-1]) - 1


def _resized(pixels, size):
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA if size[0] < pixels.shape[1] else cv2.INTER_CUBIC)
