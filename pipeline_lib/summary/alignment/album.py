"""Compares a frame with pages by their looks: the correlation of small, band-passed copies, without the template."""

from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeline_lib.raster import Pixels, decode_grey, shrink
from pipeline_lib.summary.alignment.poses import Landmarks, Pose, covered, landmarks, reduced, warped
from pipeline_lib.summary.alignment.records import Deck, Leaf

Sketch = NDArray[np.float32]

SHAPE = 128, 192  # rows and columns of a sketch, at which words are blots of their own lengths
FRAME_SIDE = 640  # pixels of a frame that are enough for a sketch of a page that takes a third of its width
FINEST, COARSEST = 0.9, 4.0  # the band's two blurs
SATURATION = 6.0  # grey levels at which an edge counts almost in full, so that a faint slide weighs as a presenter does
SAMPLES, FEWEST_SAMPLES, TEMPLATE = 7, 5, 0.25  # the pages whose median is a deck's template, and its least strength
KEPT_SKETCHES, KEPT_LANDMARKS = 512, 16  # 100 KB and 800 KB each


class Album:
    """Fetches the pages' pictures as they are needed, and keeps a bounded number of what it makes of them."""

    def __init__(self) -> None:
        self._page = lru_cache(KEPT_SKETCHES)(_page)
        self._own = lru_cache(KEPT_LANDMARKS)(self._beside_template)
        self.landmarks = lru_cache(KEPT_LANDMARKS)(_landmarks)

    def aspect(self, leaf: Leaf) -> float:
        """How many times wider than high a page is."""
        return self._page(leaf)[1]

    def sketch(self, leaf: Leaf) -> Sketch:
        return self._page(leaf)[0]

    def likeness(self, seen: "Glimpse", leaf: Leaf, *, template: bool = False) -> float:
        """How alike the two look, in 0..1. What most pages of the deck have counts only with ``template``."""
        weights = seen.visible if template else seen.visible * self._own(leaf[0])
        return correlation(seen.sketch * weights, self.sketch(leaf) * weights)

    def _beside_template(self, deck: Deck) -> Sketch:
        numbers = sorted(deck.lines)
        if len(numbers) < FEWEST_SAMPLES:
            return np.ones(SHAPE, np.float32)
        places = np.unique(np.linspace(0, len(numbers) - 1, SAMPLES).round().astype(int))
        sketches = np.array([self.sketch((deck, numbers[place])) for place in places])
        usual = np.median(sketches, axis=0)
        steady = (abs(sketches - usual) < TEMPLATE / 2).sum(axis=0) > len(places) / 2
        template = cv2.dilate(((abs(usual) > TEMPLATE) & steady).astype(np.uint8), np.ones((3, 3), np.uint8))
        return np.asarray(1 - template, np.float32)


class Glimpse:
    """What a frame shows of a page at some pose, as the page's own sketch would have it."""

    def __init__(self, frame: Pixels, pose: Pose) -> None:
        back = np.asarray(np.linalg.inv(pose), np.float64)
        self.sketch = _sketch(warped(reduced(frame, FRAME_SIDE), back, SHAPE))
        inside = cv2.erode(covered(back, SHAPE), np.ones((7, 7), np.uint8), borderValue=(0,))
        self.visible = np.asarray(inside, np.float32)


def correlation(one: Sketch, other: Sketch) -> float:
    """The cosine of two sketches, or zero if either is all but blank."""
    return max(float(np.vdot(one, other) / np.sqrt((np.vdot(one, one) + 1) * (np.vdot(other, other) + 1))), 0.0)


def _page(leaf: Leaf) -> tuple[Sketch, float]:
    grey = decode_grey(leaf[0].jpeg(leaf[1]))
    return _sketch(shrink(grey, *SHAPE[::-1])), grey.shape[1] / grey.shape[0]


def _landmarks(leaf: Leaf) -> Landmarks:
    return landmarks(decode_grey(leaf[0].jpeg(leaf[1])))


def _sketch(small: Pixels) -> Sketch:
    values = small.astype(np.float32)
    band = cv2.GaussianBlur(values, (0, 0), FINEST) - cv2.GaussianBlur(values, (0, 0), COARSEST)
    return np.asarray(band * abs(band) / (band**2 + SATURATION**2), np.float32)
