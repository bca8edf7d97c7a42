"""A look is a small grey copy of one frame, split into a smooth ground and the ink on it."""

from dataclasses import dataclass, field
from functools import cached_property

import cv2
import numpy as np
from av.video.frame import VideoFrame
from numpy.typing import NDArray

from pipeline_lib.media.video_frames import brightness
from pipeline_lib.raster import Pixels
from pipeline_lib.summary.cells import CELL, MIN_CELLS, Cells, count

CELLS = 80 * 45  # 1080p comes down to this grid by two halvings, which OpenCV does fastest
MIN_STEP = 11  # grey levels; smaller differences are compression
MAX_STEP = 40
NOISE_FACTOR = 7  # times the lower third of the contrast is about three standard deviations of a camera's noise


@dataclass(frozen=True, eq=False)
class Picture:
    """A grey picture, split on demand into its smooth ground and the ink on it."""

    grey: Pixels

    @property
    def size(self) -> tuple[int, int]:
        """The width and the height."""
        return self.grey.shape[1], self.grey.shape[0]

    @cached_property
    def shades(self) -> Pixels:
        """The local median, at half a cell to a pixel."""
        return np.asarray(cv2.medianBlur(np.ascontiguousarray(self.grey[1::3, 1::3]), 5), np.uint8)

    @cached_property
    def ground(self) -> Pixels:
        """The same at full size."""
        return np.asarray(cv2.resize(self.shades, self.size), np.uint8)

    @cached_property
    def contrast(self) -> Pixels:
        """How far each pixel is from its ground."""
        return np.asarray(cv2.absdiff(self.grey, self.ground), np.uint8)

    @cached_property
    def step(self) -> int:
        """The least difference that stands out from this picture's noise."""
        sample = np.sort(self.contrast[::7, ::7], axis=None, kind="stable")
        return int(np.clip(NOISE_FACTOR * int(sample[len(sample) // 3]), MIN_STEP, MAX_STEP))

    @cached_property
    def edges(self) -> Pixels:
        """The range of grey around each pixel."""
        return np.asarray(cv2.morphologyEx(self.grey, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)), np.uint8)

    @cached_property
    def inked(self) -> NDArray[np.bool_]:
        """The pixels that stand clear of the ground."""
        return self.contrast > 2 * self.step

    @cached_property
    def ink(self) -> NDArray[np.int16]:
        """The number of inked pixels in each cell."""
        return count(self.inked)

    @cached_property
    def marked(self) -> Cells:
        """The cells that have ink."""
        return self.ink >= 2

    @property
    def blank(self) -> bool:
        """Whether it has less ink than a short word."""
        return bool(self.marked.sum() < MIN_CELLS)


@dataclass(frozen=True, eq=False)
class Look:
    """A frame that was looked at. Times are on the player's clock."""

    picture: Picture
    frame: VideoFrame = field(repr=False)
    time: float
    onset: float
    """The likeliest moment, since the look before, for any change that this one shows."""
    size: int = 0
    """The bytes of its packet, for a key frame."""
    held: float = 0.0
    """How long the frame stays on screen, where the stream has no other for a while."""


def shrink(frame: VideoFrame, like: Picture | None) -> Picture:
    """Make a frame's small copy. All of a recording's take the first one's size, even if the stream's changes."""
    grey = brightness(frame)
    if like is not None:
        return reduced(grey, like.size)
    columns = max(round((CELLS * grey.shape[1] / grey.shape[0]) ** 0.5), 1)
    return reduced(grey, (columns * CELL, max(round(CELLS / columns), 1) * CELL))


def reduced(grey: Pixels, size: tuple[int, int]) -> Picture:
    """Average a grey picture down to a width and a height."""
    while grey.shape[1] >= 2 * size[0] and grey.shape[0] >= 2 * size[1]:
        even = grey[: grey.shape[0] & ~1, : grey.shape[1] & ~1]
        grey = np.asarray(cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), np.uint8)
    return Picture(np.asarray(cv2.resize(grey, size, interpolation=cv2.INTER_AREA), np.uint8))
