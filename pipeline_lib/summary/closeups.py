"""Judges a small change on the frames themselves: has one character become another?"""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeline_lib.media.video_frames import brightness
from pipeline_lib.raster import Pixels
from pipeline_lib.summary.cells import Edges, Window, around
from pipeline_lib.summary.looks import Look
from pipeline_lib.summary.moves import STILL, Move, enlarging, shifting

ZOOM = 3  # pixels of a close-up to one of a look, whatever the frame's size
CONTEXT = np.array([-14, -6, 14, 6])  # pixels of a look around a change: its neighbours in the line
LEAST_CONTRAST = 30  # grey levels between ink and ground
FLIPPED, INK = 0.42, 0.45  # shares of that contrast by which a pixel must change, and stand off the ground
LEAST_FLIPPED = 5  # pixels
STRAYS = 0.15  # for each of those, so many may flip elsewhere in the close-up; more is blur or bad alignment
CROWDED = 0.33  # with more than this share of ink, a close-up shows a picture and no line
OVERHANG = 2  # pixels by which a change may pass the top or the bottom of its line
CARET = 0.2, 0.85  # a change this narrow and this tall, as shares of the line's height, is a text cursor

Floats = NDArray[np.float32]


@dataclass(frozen=True, slots=True)
class Source:
    """A frame's luma, with the move from its look to the look in question, and the size of both looks."""

    grey: Pixels
    size: tuple[int, int]
    move: Move

    def closeup(self, box: Edges, smooth: bool = True) -> Floats:
        """Return a box of the look in question, enlarged."""
        to_look = enlarging(self.size[0] / self.grey.shape[1], self.size[1] / self.grey.shape[0])
        matrix = enlarging(ZOOM, ZOOM) @ shifting(-box[0], -box[1]) @ self.move @ to_look
        width, height = (round(ZOOM * side) for side in box[2:] - box[:2])
        patch = cv2.warpAffine(self.grey, matrix[:2], (width, height), borderMode=cv2.BORDER_REPLICATE)
        return np.asarray(cv2.GaussianBlur(patch, (3, 3), 0.6) if smooth else patch, np.float32)


def source(look: Look, move: Move = STILL) -> Source:
    """Return a look's frame for close-ups."""
    return Source(brightness(look.frame), look.picture.size, move)


def is_edit(before: Source, after: Source, window: Window, least_removed: float = 0.0) -> bool:
    """Say whether a character took another's place in some cells. ``least_removed`` is the share of it that went."""
    box = around(window) + CONTEXT
    old, new = before.closeup(box), after.closeup(box)
    if before.move is not after.move:
        old = _aligned(old, new)
    old, new = old - _ranked(old, 0.5), new - _ranked(new, 0.5)
    contrast = _ranked(np.abs(old), 0.99)
    if contrast < LEAST_CONTRAST:
        return False
    flipped, was, now = (
        np.abs(new - old) > FLIPPED * contrast,
        np.abs(old) > INK * contrast,
        np.abs(new) > INK * contrast,
    )
    everywhere = flipped.sum()
    left, top = (ZOOM * (-CONTEXT[:2] - 3)).tolist()
    flipped[:top] = flipped[-top:] = flipped[:, :left] = flipped[:, -left:] = False
    strays = everywhere - flipped.sum()
    flipped &= was != now
    total = flipped.sum()
    if total < LEAST_FLIPPED or strays > STRAYS * total + 2 or 2 * total < everywhere:
        return False
    if was.mean() > CROWDED or (flipped & was).sum() < least_removed * total:
        return False
    x, y, width, height = cv2.boundingRect(flipped.view(np.uint8))
    for ink in (was, now):
        first, last = _line_around(ink, y + height // 2)
        within = first - OVERHANG <= y and y + height <= last + OVERHANG
        caret = width <= CARET[0] * (last - first) and height >= CARET[1] * (last - first)
        # One stroke may be added inside a character, as from 3 to 8. Anything wider must lie on ink.
        rows = slice(first, last) if width <= height else slice(y - 1, y + height + 1)
        if not within or caret or ink[rows, x - 1 : x + width + 1].sum() < total / 4:
            return False
    return True


def _ranked(values: Floats, share: float) -> float:
    sample = np.sort(values[::2, ::2], axis=None)
    return float(sample[int(share * len(sample))])


def _aligned(old: Floats, new: Floats) -> Floats:
    """Take out the fraction of a pixel that the camera's estimated moves have left."""
    until = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 1e-3
    try:
        _, shift = cv2.findTransformECC(new, old, np.eye(2, 3, dtype=np.float32), cv2.MOTION_TRANSLATION, until)
    except cv2.error:  # it does not converge on pictures that have nothing in common
        return old
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return np.asarray(cv2.warpAffine(old, shift, old.shape[::-1], None, flags, cv2.BORDER_REPLICATE), np.float32)


def _line_around(ink: NDArray[np.bool_], row: int) -> tuple[int, int]:
    """Return the first row of the line of text that holds a row, and the row after its last."""
    blank = np.flatnonzero(~ink.any(axis=1))
    return int(blank[blank <= row].max(initial=-1)) + 1, int(blank[blank >= row].min(initial=len(ink)))
