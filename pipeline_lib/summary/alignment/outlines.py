"""Shortlists the pages that a frame may show before anything is read: those whose lines lie where it has letters.

It needs only the boxes of the pages' lines, so a course's many decks cost no picture.
"""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeline_lib.raster import Pixels
from pipeline_lib.summary.alignment.poses import Pose, warped
from pipeline_lib.summary.alignment.records import Deck

SHAPE = 360, 480  # rows and columns of the page as it is looked at
STEM = 20  # grey levels between a letter's stem and the paper beside it
JOINED = 9  # columns over which stems join into a line
RIM = np.array([-12, -2, 12, 2])  # what lies this near a line should be blank


class Outlines:
    def __init__(self, decks: Sequence[Deck]) -> None:
        self.leaves = [(deck, number) for deck in decks for number in sorted(deck.lines)]
        pages = [deck.lines[number] for deck, number in self.leaves]
        self._pages = np.repeat(np.arange(len(pages)), [len(lines) for lines in pages])
        boxes = np.array([line.box for lines in pages for line in lines]).reshape(-1, 4) * (SHAPE[::-1] * 2)
        self._boxes, self._rims = (np.rint(b).clip(0, SHAPE[::-1] * 2).astype(np.intp) for b in (boxes, boxes + RIM))
        self._sizes = np.sqrt(np.bincount(self._pages, np.prod(boxes[:, 2:] - boxes[:, :2], axis=1), len(pages)) + 1)

    def scores(self, frame: Pixels, pose: Pose) -> NDArray[np.float64]:
        """Return, for each page, about the cosine between its lines' boxes and the frame's lettering."""
        flat = warped(frame, np.asarray(np.linalg.inv(pose), np.float64), SHAPE)
        stems = (cv2.morphologyEx(flat, cv2.MORPH_GRADIENT, np.ones((1, 3), np.uint8)) > STEM).view(np.uint8)
        sums = cv2.integral(cv2.morphologyEx(stems, cv2.MORPH_CLOSE, np.ones((1, JOINED), np.uint8)))
        inside, with_rim = (
            sums[y1, x1] - sums[y0, x1] - sums[y1, x0] + sums[y0, x0]
            for x0, y0, x1, y1 in (self._boxes.T, self._rims.T)
        )
        totals = np.bincount(self._pages, 2 * inside - with_rim, len(self.leaves))
        return np.asarray(totals / self._sizes / np.sqrt(sums[-1, -1] + 1), np.float64)
