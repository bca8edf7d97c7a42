"""Finds the places of a picture that a camera will find again: peaks of the Hessian's determinant in scale space."""

from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np

from index.pictures.arrays import Box, Floats, Grey, Integers, inside, largest

STEPS = 3
"""Levels to an octave."""
FIRST_BLUR = 1.3
"""Of an octave's first level, in its pixels. Finer detail does not survive a camera."""
OWN_BLUR = 0.6
"""What a reduced picture has already."""
SMALLEST_SIDE, LONGEST_SIDE = 12, 32_000
"""OpenCV samples patches from no picture that is longer."""
FAINTEST = 0.45
"""The weakest peak, in grey levels. A blob of a washed-out projection reaches 1, and a camera's grain 0.3."""
STEEPEST = 1.5
"""The most slope at a peak, over its strength. A blob's middle is level, unlike a ripple beside an edge."""
GRID = 8
CROWDING = 0.5
"""A peak's strength is divided by this power of its rank in its cell of the grid, so that a pale figure beside bold
text gets its share of the points."""
COARSENESS = 0.5
"""And it is multiplied by this power of its size, because large blobs survive blur and distance."""

_CROSS = np.array([[1, 0, -1], [0, 0, 0], [-1, 0, 1]], np.float32) / 4
_AROUND = np.ones((3, 3), np.uint8)


@dataclass(frozen=True, slots=True)
class Keypoints:
    """Blobs of a picture, with the blurred copies in which they were found."""

    extent: tuple[int, int]
    """The picture's width and height."""
    places: Floats
    """N x 2: x and y in the picture's pixels, with (0, 0) at the outer corner of the first."""
    sizes: Floats
    """The blur at which each is strongest, in the picture's pixels."""
    strengths: Floats
    """In grey levels."""
    levels: Integers
    """The place in `pyramid` of a copy that is a little sharper than that."""
    pyramid: tuple[Floats, ...]
    """`STEPS` copies for each octave. An octave keeps every second pixel of the one before it."""

    def take(self, chosen: Integers) -> "Keypoints":
        places, sizes, strengths = self.places[chosen], self.sizes[chosen], self.strengths[chosen]
        return Keypoints(self.extent, places, sizes, strengths, self.levels[chosen], self.pyramid)


def resized(grey: Grey, scale: float) -> Grey:
    """Change a picture's size without losing hairlines. Averaging is fast for exact halves and slow otherwise."""
    scale = min(scale, LONGEST_SIDE / max(grey.shape))
    width, height = (max(round(side * scale), 1) for side in grey.shape[::-1])
    while grey.shape[1] >= 2 * width and grey.shape[0] >= 2 * height:
        grey = np.asarray(cv2.resize(grey, (grey.shape[1] // 2, grey.shape[0] // 2)), np.uint8)
    if grey.shape[1] > 1.3 * width:
        grey = np.asarray(cv2.GaussianBlur(grey, (3, 3), 0.4 * grey.shape[1] / width), np.uint8)
    return np.asarray(cv2.resize(grey, (width, height)), np.uint8)


def find_keypoints(grey: Grey, most: int, hidden: Iterable[Box] = ()) -> Keypoints:
    """Return the strongest blobs outside the ``hidden`` boxes, spread over the picture."""
    blurs = FIRST_BLUR * 2 ** (np.arange(STEPS + 2) / STEPS)
    base = _blurred(grey.astype(np.float32), OWN_BLUR, FIRST_BLUR)
    pyramid: list[Floats] = []
    found = [np.empty((0, 5))]
    while min(base.shape) >= SMALLEST_SIDE:
        copies = [base]
        for step in range(STEPS + 1):
            copies.append(_blurred(copies[-1], blurs[step], blurs[step + 1]))
        responses = [_determinant(copy, blur) for copy, blur in zip(copies, blurs, strict=True)]
        zoom = 2 ** (len(pyramid) // STEPS)
        for step in range(STEPS):
            x, y, shift, strength = _peaks(copies[step + 1], blurs[step + 1], *responses[step : step + 3])
            size = zoom * blurs[step + 1] * 2 ** (shift / STEPS)
            found.append(np.c_[x * zoom + 0.5, y * zoom + 0.5, size, strength, np.full(len(x), len(pyramid) + step)])
        pyramid += copies[:STEPS]
        base = np.ascontiguousarray(copies[STEPS][::2, ::2])
    peaks = np.concatenate(found).astype(np.float32)
    extent = grey.shape[1], grey.shape[0]
    places = (peaks[:, :2] / extent).astype(np.float32)
    merits = peaks[:, 3] * peaks[:, 2] ** COARSENESS
    merits[inside(places, np.array(list(hidden), np.float32).reshape(-1, 4)).any(axis=1)] = 0
    peaks = peaks[largest(merits / (1 + ranks_nearby(places, merits)) ** CROWDING, most)]
    return Keypoints(extent, peaks[:, :2], peaks[:, 2], peaks[:, 3], peaks[:, 4].astype(np.intp), tuple(pyramid))


def _blurred(picture: Floats, has: float, wanted: float) -> Floats:
    blur = float(np.sqrt(wanted**2 - has**2))
    side = 2 * round(2.8 * blur) + 1
    return np.asarray(cv2.GaussianBlur(picture, (side, side), blur, borderType=cv2.BORDER_REPLICATE), np.float32)


def _determinant(picture: Floats, blur: float) -> Floats:
    """Return the Hessian's determinant, scaled so that a blob answers alike at every size."""
    response = cv2.Sobel(picture, -1, 2, 0, ksize=1, scale=blur**4)
    cv2.multiply(response, cv2.Sobel(picture, -1, 0, 2, ksize=1), response)
    cross = cv2.filter2D(picture, -1, _CROSS * np.float32(blur**2))
    response -= np.square(cross, out=cross)
    return np.asarray(response, np.float32)


def _peaks(picture: Floats, blur: float, finer: Floats, level: Floats, coarser: Floats) -> tuple[Floats, ...]:
    """Return x, y, the shift in levels and the strength of each value that tops its 26 neighbours."""
    height, width = level.shape
    at = np.flatnonzero((level >= cv2.dilate(level, _AROUND)) & (level > FAINTEST**2))
    y, x = np.divmod(at, width)
    at = at[(x > 1) & (y > 1) & (x < width - 2) & (y < height - 2)]
    around = (np.arange(-1, 2)[:, None] * width + np.arange(-1, 2)).reshape(9, 1)
    across, down = (picture.take(at + step) - picture.take(at - step) for step in (1, width))
    at = at[np.hypot(across, down) * blur / 2 < STEEPEST * np.sqrt(level.take(at))]
    for other in (finer, coarser):
        at = at[level.take(at) > other.take(at + around).max(axis=0)]
    y, x = np.divmod(at, width)
    top = level.take(at)

    def vertex(before: Floats, after: Floats) -> Floats:
        return np.asarray((after - before) / np.maximum(2 * (2 * top - before - after), 1e-9), np.float32)

    return (
        x + vertex(level.take(at - 1), level.take(at + 1)),
        y + vertex(level.take(at - width), level.take(at + width)),
        vertex(finer.take(at), coarser.take(at)),
        np.sqrt(top),
    )


def ranks_nearby(places: Floats, merits: Floats) -> Integers:
    """Count, for each place in 0..1, those of greater merit in its cell of the grid."""
    cells = (places * GRID).astype(np.intp) @ (1, GRID)
    order = np.lexsort((-merits, cells))
    ranks = np.empty(len(order), np.intp)
    ranks[order] = np.arange(len(order)) - np.searchsorted(cells[order], cells[order])
    return ranks
