"""Gathers pictures of each scene: generated ones, and those of the corpus that are under open licences."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from importlib.resources import files
from itertools import islice
from pathlib import Path
from random import Random

import cv2
import numpy as np

from pipeline_lib.media.image import read_image
from pipeline_lib.media.pdf import read_pdf
from pipeline_lib.raster import Pixels, decode, encode, shrink
from pipeline_lib.reading import PageReader
from pipeline_lib.records import Box, Kind, Page, Scene
from pipeline_lib.training.corpus.sources import author_of, trainable_files
from pipeline_lib.training.degrade import film
from pipeline_lib.training.retarget.storybooks import storybooks
from pipeline_lib.training.synthetic import boards, load_assets, people, presenters, programs, slides
from pipeline_lib.training.synthetic.assets import Assets
from pipeline_lib.training.synthetic.sheet import Sheet
from pipeline_lib.training.synthetic.theme import choose_theme

GENERATED = "generated"
DECK_PAGES = (0, 15, 3)
"""The first, the limit and the step of the pages that each deck gives."""
CROPS = 8
"""Of each storybook picture and each photograph."""
KEPT_SIDE = 384
ASPECTS = (16 / 9, 16 / 9, 4 / 3, 3 / 2, 1, 3 / 4)
# These ship in scikit-image, and are CC0 or have no known copyright restrictions.
_PHOTOS = "astronaut.png brick.png camera.png chelsea.png coffee.png coins.png grass.png gravel.png ihc.png rocket.jpg"
_COUNTS = {Scene.SLIDE: 120, Scene.BOARD: 180, Scene.DOCUMENT: 90, Scene.PHOTOGRAPH: 30}


@dataclass(frozen=True, slots=True)
class Example:
    scene: Scene
    author: str
    jpeg: bytes = field(repr=False)
    regions: tuple[tuple[Kind, Box], ...]
    objects: tuple[Box, ...] = ()
    """What a patch should frame, where that is known."""


def gather(corpus: Path) -> Iterator[Example]:
    rng = Random(0)
    yield from _pictures(corpus, rng)
    yield from _courseware(corpus, np.random.default_rng(0))
    assets = load_assets()
    for scene, count in _COUNTS.items():
        yield from (generated(scene, assets, rng) for _ in range(count))


def generated(scene: Scene, assets: Assets, rng: Random) -> Example:
    """Draw a slide, a board, a document page or, as a photograph, a person in a room."""
    upright = scene is Scene.DOCUMENT or (scene is Scene.BOARD and rng.random() < 0.15)
    size = (540, rng.choice([700, 764])) if upright else (rng.choice([960, 960, 720]), 540)
    sheet = Sheet(*size, choose_theme(rng, assets.fonts, 540), assets, rng)
    if scene is Scene.PHOTOGRAPH:
        sheet.pixels = people.room(sheet, *size)
    elif scene is Scene.BOARD:
        boards.board(sheet)
    elif scene is Scene.DOCUMENT:
        slides.paper(sheet)
    elif rng.random() < 0.1:
        programs.editor(sheet)
    else:
        slides.slide(sheet, lambda area: area)
    if not upright and rng.random() < {Scene.PHOTOGRAPH: 1, Scene.BOARD: 0.45}.get(scene, 0.2):
        head = rng.uniform(90, 240) if scene is Scene.PHOTOGRAPH else rng.uniform(60, 120)
        presenters.stand(sheet, size[0] * rng.uniform(0.1, 0.9), head, rng.uniform(30, 200))
    regions = tuple((label.kind, _box(np.divide(label.box, size * 2))) for label in sheet.labels)
    filmed = scene is not Scene.PHOTOGRAPH and rng.random() < 0.3
    pixels = film(sheet.pixels, sheet.noise)[0] if filmed else sheet.pixels
    return Example(scene, GENERATED, _small(pixels), regions, () if filmed else tuple(box for _, box in regions))


def _courseware(corpus: Path, noise: np.random.Generator) -> Iterator[Example]:
    for file in trainable_files(corpus):
        if file.startswith("decks-pptx/"):
            continue
        deck = file.endswith(".pdf")
        for page in islice(read_pdf(corpus / file), *DECK_PAGES) if deck else read_image(corpus / file):
            pixels, regions = decode(page.jpeg), _regions(page)
            scene = Scene.DOCUMENT if pixels.shape[0] > pixels.shape[1] else Scene.SLIDE
            yield Example(scene, author_of(file), _small(pixels), regions, tuple(box for _, box in regions))
            if deck and noise.random() < 0.3:
                yield Example(scene, author_of(file), encode(film(decode(_small(pixels)), noise)[0]), regions)


def _pictures(corpus: Path, rng: Random) -> Iterator[Example]:
    bundled = Path(str(files("skimage"))) / "data"
    sources = [(each.path, each.scene, each.story, each.subjects) for each in storybooks(corpus, held_out=False)]
    sources += [(bundled / name, Scene.PHOTOGRAPH, name, ()) for name in _PHOTOS.split()]
    for path, scene, author, subjects in sources:
        whole = decode(next(read_image(path)).jpeg)
        for count in range(CROPS):
            pixels, objects = _varied(whole, subjects, rng) if count else (whole, subjects)
            yield Example(scene, author, _small(pixels), _regions(Page(1, encode(pixels), unread=())), objects)


def _varied(pixels: Pixels, boxes: Sequence[Box], rng: Random) -> tuple[Pixels, tuple[Box, ...]]:
    """Crop, mirror and tint a picture, and move its boxes with it."""
    height, width = pixels.shape[:2]
    aspect = rng.choice(ASPECTS)
    down = int(min(height, width / aspect) * rng.uniform(0.8, 1))
    across = int(down * aspect)
    x, y = rng.randint(0, width - across), rng.randint(0, height - down)
    tint = np.diag([rng.uniform(0.8, 1.2) for _ in range(3)])
    crop = cv2.transform(pixels[y : y + down, x : x + across], tint if rng.random() < 0.5 else np.eye(3))
    moved = ((np.reshape(boxes, (-1, 4)) * ((width, height) * 2) - (x, y) * 2) / ((across, down) * 2)).clip(0, 1)
    if rng.random() < 0.5:
        crop, moved = cv2.flip(crop, 1), moved[:, [2, 1, 0, 3]] * (-1, 1, -1, 1) + (1, 0, 1, 0)
    return np.asarray(crop, np.uint8), tuple(_box(box) for box in moved if min(box[2:] - box[:2]) > 0.05)


def _regions(page: Page) -> tuple[tuple[Kind, Box], ...]:
    return tuple((region.kind, region.box) for region in next(PageReader().read([page])).regions)


def _small(pixels: Pixels) -> bytes:
    scale = min(KEPT_SIDE / min(pixels.shape[:2]), 1)
    return encode(shrink(pixels, round(pixels.shape[1] * scale), round(pixels.shape[0] * scale)))


def _box(sides: np.typing.NDArray[np.float64]) -> Box:
    x0, y0, x1, y1 = sides.tolist()
    return x0, y0, x1, y1
