"""Draws training views: a sample, degraded afresh each time, with its labels moved along."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeline_lib.models.classes import SHORT_SIDE
from pipeline_lib.raster import Pixels, decode
from pipeline_lib.records import Box
from pipeline_lib.training.degrade import Homography, degrade
from pipeline_lib.training.samples import Sample

SIZES = ((736, SHORT_SIDE), (544, SHORT_SIDE), (SHORT_SIDE, 576))
"""Width and height of a wide slide, a 4:3 slide and a sheet of paper. A batch holds views of one size."""
OTHER_SIZE = 0.15
"""How often a slide is shown in the other slide's shape, as a recording with bars does."""
LEAST_SHOWN = 0.4
"""A region of which a view shows less than this is not asked for."""
KEPT_HEIGHT = 720
"""Pictures wait in memory at about this size, which is quick to decode and still larger than any view."""


@dataclass(frozen=True, slots=True)
class View:
    """A degraded picture of a sample."""

    sample: Sample
    pixels: Pixels
    homography: Homography
    hidden: Sequence[Box]
    """Pixels that something covers."""

    def quads(self, boxes: Sequence[Box]) -> NDArray[np.float64]:
        """Where boxes of the sample lie here, as four corners each, clockwise from the top left."""
        return move(boxes, self.homography)

    def rects(self, boxes: Sequence[Box]) -> NDArray[np.float64]:
        """The upright rectangles around those corners, cut to the view."""
        quads = self.quads(boxes)
        return np.hstack([quads.min(axis=1), quads.max(axis=1)]).clip(0, self.pixels.shape[1::-1] * 2)


def move(boxes: Sequence[Box], homography: Homography) -> NDArray[np.float64]:
    """Map the corners of boxes."""
    corners = np.reshape(boxes, (-1, 4))[:, [0, 1, 2, 1, 2, 3, 0, 3]].reshape(-1, 4, 2)
    moved = corners @ homography[:, :2].T + homography[:, 2]
    return np.asarray(moved[..., :2] / moved[..., 2:], np.float64)


class Mixture:
    """Samples from several sources, each drawn by its share. Within one, a prolific author counts for less."""

    def __init__(self, sources: Sequence[tuple[Sequence[Sample], float]], seed: int) -> None:
        self._rng = np.random.default_rng(seed)
        self._samples = [sample for samples, _ in sources for sample in samples]
        chances = np.concatenate([share * _chances(samples) for samples, share in sources if samples])
        self._chances = chances / chances.sum()
        self._reduced: dict[int, bytes] = {}

    def draw(self) -> View:
        at = int(self._rng.choice(len(self._samples), p=self._chances))
        pixels = self._picture(at)
        aspect = pixels.shape[1] / pixels.shape[0]
        shape = int(np.argmin([abs(np.log(width / height / aspect)) for width, height in SIZES]))
        if shape < 2 and self._rng.random() < OTHER_SIZE:
            shape = 1 - shape
        return View(self._samples[at], *degrade(pixels, self._rng, SIZES[shape]))

    def _picture(self, at: int) -> Pixels:
        pixels = decode(self._reduced.get(at, self._samples[at].jpeg))
        if (scale := KEPT_HEIGHT / min(pixels.shape[:2])) < 0.9:
            pixels = np.asarray(cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA), np.uint8)
            self._reduced[at] = cv2.imencode(".jpg", pixels)[1].tobytes()
        return pixels


def _chances(samples: Sequence[Sample]) -> NDArray[np.float64]:
    _, author, pages = np.unique([sample.author for sample in samples], return_inverse=True, return_counts=True)
    weights = pages[author] ** -0.5
    return np.asarray(weights / weights.sum(), np.float64)
