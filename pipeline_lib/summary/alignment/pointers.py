"""Learns the look of a recording's pointer, so that it is neither read in every frame nor taken for a letter."""

from collections import deque
from collections.abc import Sequence

import cv2

from pipeline_lib.raster import Pixels, pixel_box
from pipeline_lib.records import Box, Line
from pipeline_lib.regions.geometry import Rect

LARGEST = 0.075  # share of the frame's height that a pointer takes with its margin
KEPT = 6  # an arrow, a hand and a caret, on light and on dark
SAME = 0.88  # the correlation at which a speck is one that has been seen
FILLED = 0.36  # share of a speck's box that a known look must cover, so that nothing else can be in it
TRIM = 0.15  # of each side of a speck's box, which is blank, and varies from frame to frame


def is_speck(box: Box, shape: tuple[int, ...]) -> bool:
    return max(Rect(*box).width * shape[1] / shape[0], Rect(*box).height) <= LARGEST


class Pointers:
    """The specks that a frame had beside its deck's page, and in which nothing could be read."""

    def __init__(self) -> None:
        self._looks: deque[Pixels] = deque(maxlen=KEPT)

    def others(self, frame: Pixels, changed: Sequence[Box]) -> list[Box]:
        """Return the changes that are not a known pointer."""
        return [box for box in changed if not (is_speck(box, frame.shape) and self._known(_cut(frame, box, 0)))]

    def learn(self, frame: Pixels, changed: Sequence[Box], lines: Sequence[Line]) -> None:
        for box in changed:
            unread = is_speck(box, frame.shape) and all(Rect(*box).gap(Rect(*line.box)) > 0 for line in lines)
            if unread and (look := _cut(frame, box, TRIM)).std() > 1:  # a blank one would match anything
                self._looks.append(look.copy())

    def _known(self, speck: Pixels) -> bool:
        fitting = (look for look in self._looks if look.shape[0] <= speck.shape[0] and look.shape[1] <= speck.shape[1])
        return any(
            look.size >= FILLED * speck.size and cv2.matchTemplate(speck, look, cv2.TM_CCOEFF_NORMED).max() >= SAME
            for look in fitting
        )


def _cut(frame: Pixels, box: Box, trim: float) -> Pixels:
    rect = Rect(*box)
    rect = rect.grown(-trim * rect.width, -trim * rect.height)
    x0, y0, x1, y1 = pixel_box((rect.x0, rect.y0, rect.x1, rect.y1), frame.shape)
    return frame[y0:y1, x0:x1]
