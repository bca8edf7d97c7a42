"""Pictures of lines with their text, cut as the detector cuts them and worn as a recording wears them."""

from collections import Counter
from collections.abc import Iterable, Iterator
from random import Random
from typing import NamedTuple

import cv2
import numpy as np

from pipeline_lib.models.classes import LETTERS, OTHER, SKIM_HEIGHT
from pipeline_lib.raster import Pixels, decode_grey, pixel_box
from pipeline_lib.records import Face
from pipeline_lib.text.recognition import UPENDED
from pipeline_lib.text.skimming import prepare
from pipeline_lib.text.strips import ROOM, Rect
from pipeline_lib.training.samples import Sample

SURE = 0.97  # a line that the recogniser read less surely than this does not teach
REPEATS = 3  # a footer is on every page
LEAST_INK = 7  # pixels
WIDEST = 40 * SKIM_HEIGHT
BULLETS = "•●■▪►▶▸➢○◦□◆❖"
_PLAIN = str.maketrans("‘’′“”−‐‑–" + BULLETS, "'''\"\"----" + "•" * len(BULLETS))
_KNOWN = frozenset(LETTERS)
_GRAIN = np.random.default_rng(0).normal(0, 1, (256, 4096)).astype(np.float32)


class Lesson(NamedTuple):
    """A line as the skimmer sees it, and what it should write."""

    picture: Pixels
    text: str


def real_lessons(samples: Iterable[Sample], views: int, rng: Random) -> Iterator[Lesson]:
    """Yield so many views of each line of the pages' text layers, and of each that the recogniser is sure of."""
    seen: Counter[str] = Counter()
    for sample in samples:
        grey = decode_grey(sample.jpeg)
        for line in sample.lines or ():
            seen[line.text] += 1
            x0, y0, x1, y1 = ink = pixel_box(line.box, grey.shape)
            level = y1 - y0 >= LEAST_INK and y1 - y0 < (UPENDED if len(line.text) == 1 else 1) * (x1 - x0)
            # The text layer of a formula often lacks its brackets.
            if level and line.face is not Face.MATH and line.confidence >= SURE and seen[line.text] <= REPEATS:
                for _ in range(views):
                    yield from lesson(grey, ink, line.text, rng)


def lesson(grey: Pixels, ink: Rect, text: str, rng: Random) -> Iterator[Lesson]:
    """Yield one view of the line whose ink is in that rectangle, unless it is too long."""
    picture = prepare(_worn(_cut(grey, ink, rng), rng))
    spelt = "".join(letter if letter in _KNOWN else OTHER for letter in " ".join(text.translate(_PLAIN).split()))
    if picture.shape[1] <= WIDEST:
        yield Lesson(picture, spelt)


def _cut(grey: Pixels, ink: Rect, rng: Random) -> Pixels:
    x0, y0, x1, y1 = ink
    tall = y1 - y0
    height = tall * (rng.triangular(1.15, 2.1, ROOM) if rng.random() < 0.4 else rng.gauss(ROOM, 0.04))
    left, right = (tall * rng.uniform(0.1, 0.9) for _ in range(2))
    size = round(x1 - x0 + left + right), round(height)
    drop = rng.gauss(0, 0.12) * (height - tall)
    slope = rng.gauss(0, 0.2) * (height - tall) / size[0] if rng.random() < 0.2 else 0.0
    top = round((y0 + y1 - height) / 2 + drop - slope * size[0] / 2)
    move = np.array([[1, 0, round(x0 - left)], [slope, 1, top]], np.float64)
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return np.asarray(cv2.warpAffine(grey, move, size, flags=flags, borderMode=cv2.BORDER_REPLICATE), np.uint8)


def _worn(crop: Pixels, rng: Random) -> Pixels:
    height = min(round(rng.triangular(11, 48, 22)), len(crop))
    width = max(round(crop.shape[1] * height / len(crop) * rng.triangular(0.82, 1.15)), 4)
    worn = cv2.resize(crop, (width, height), interpolation=cv2.INTER_AREA)
    if rng.random() < 0.2:
        worn = cv2.GaussianBlur(worn, (0, 0), rng.uniform(0.015, 0.04) * height)
    if rng.random() < 0.2 and width < _GRAIN.shape[1]:
        top, left = rng.randrange(len(_GRAIN) - height), rng.randrange(_GRAIN.shape[1] - width)
        grain = _GRAIN[top : top + height, left : left + width] * rng.uniform(1, 6)
        light = np.linspace(rng.uniform(0.5, 0.85), rng.uniform(0.5, 0.85), width)
        worn = cv2.convertScaleAbs(worn * light + grain + 20)
    if rng.random() < 0.3:
        jpeg = cv2.imencode(".jpg", worn, (cv2.IMWRITE_JPEG_QUALITY, rng.randint(30, 90)))[1]
        worn = decode_grey(jpeg.tobytes())
    return np.asarray(worn, np.uint8)
