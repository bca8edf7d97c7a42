"""The real photographs and illustrations that train, and crops of them.

``embedded.tsv`` names pictures within the corpus's editable decks. Their scenes are model-labelled.
"""

import csv
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from random import Random
from zipfile import ZipFile

import cv2
import numpy as np

from pipeline_lib.raster import Pixels, decode, shrink
from pipeline_lib.records import Box, Scene
from pipeline_lib.training.corpus.sources import trainable_files
from pipeline_lib.training.retarget.storybooks import storybooks

ASPECTS = (16 / 9, 16 / 9, 4 / 3, 3 / 2, 1, 3 / 4)
LONGEST = 800
BOXED_CROPS, CROPS = 8, 4
"""Of a picture whose subjects are known, and of any other."""
# These ship in scikit-image, and are CC0 or have no known copyright restrictions.
_PHOTOS = "astronaut.png brick.png camera.png chelsea.png coffee.png coins.png grass.png ihc.png retina.jpg rocket.jpg"


@dataclass(frozen=True, slots=True)
class Picture:
    pixels: Pixels
    scene: Scene
    author: str
    subjects: tuple[Box, ...] = ()
    faces: tuple[Box, ...] = ()

    @property
    def crops(self) -> int:
        return BOXED_CROPS if self.subjects else CROPS


def pictures(corpus: Path) -> Iterator[Picture]:
    for book in storybooks(corpus, held_out=False):
        yield Picture(_opened(book.path.read_bytes()), book.scene, book.story, book.subjects, book.faces)
    for name in _PHOTOS.split():
        yield Picture(_opened((files("skimage") / "data" / name).read_bytes()), Scene.PHOTOGRAPH, name)
    allowed = trainable_files(corpus)
    with Path(__file__).with_name("embedded.tsv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            if row["deck"] in allowed:
                with ZipFile(corpus / row["deck"]) as deck:
                    yield Picture(_opened(deck.read(row["picture"])), Scene(row["scene"]), row["deck"])


def varied(pixels: Pixels, rng: Random) -> tuple[Pixels, Callable[[Sequence[Box]], tuple[Box, ...]]]:
    """Crop, mirror and tint a picture, and return what moves its boxes with it."""
    height, width = pixels.shape[:2]
    aspect = rng.choice(ASPECTS)
    down = int(min(height, width / aspect) * rng.uniform(0.8, 1))
    across = int(down * aspect)
    x, y, mirrored = rng.randint(0, width - across), rng.randint(0, height - down), rng.random() < 0.5
    tints = np.eye(3), np.diag([rng.uniform(0.8, 1.2) for _ in range(3)]), np.full((3, 3), 1 / 3)
    crop = cv2.transform(pixels[y : y + down, x : x + across], rng.choices(tints, (3, 3, 1))[0])

    def move(boxes: Sequence[Box]) -> tuple[Box, ...]:
        moved = ((np.reshape(boxes, (-1, 4)) * ((width, height) * 2) - (x, y) * 2) / ((across, down) * 2)).clip(0, 1)
        moved = moved[:, [2, 1, 0, 3]] * (-1, 1, -1, 1) + (1, 0, 1, 0) if mirrored else moved
        return tuple(box_of(box) for box in moved if min(box[2:] - box[:2]) > 0.05)

    return np.asarray(cv2.flip(crop, 1) if mirrored else crop, np.uint8), move


def box_of(sides: np.typing.NDArray[np.float64]) -> Box:
    x0, y0, x1, y1 = sides.tolist()
    return x0, y0, x1, y1


def _opened(data: bytes) -> Pixels:
    pixels = decode(data)
    scale = min(LONGEST / max(pixels.shape), 1)
    return shrink(pixels, round(pixels.shape[1] * scale), round(pixels.shape[0] * scale))
