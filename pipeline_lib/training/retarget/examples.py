"""Gathers pictures of each scene: generated ones, and those of the corpus that are under open licences."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from random import Random

import numpy as np

from pipeline_lib.media.image import read_image
from pipeline_lib.media.pdf import read_pdf
from pipeline_lib.raster import Pixels, decode, encode, shrink
from pipeline_lib.reading import PageReader
from pipeline_lib.records import Box, Page, Scene
from pipeline_lib.training.corpus.sources import author_of, trainable_files
from pipeline_lib.training.retarget.cameras import Regions, shot
from pipeline_lib.training.retarget.pictures import box_of, pictures, varied
from pipeline_lib.training.synthetic import boards, load_assets, people, presenters, programs, slides
from pipeline_lib.training.synthetic.assets import Assets
from pipeline_lib.training.synthetic.sheet import Sheet
from pipeline_lib.training.synthetic.theme import choose_theme

GENERATED = "generated"
DECK_PAGES = (0, 15, 3)
"""The first, the limit and the step of the pages that each deck gives."""
KEPT_SIDE = 384
_COUNTS = {Scene.SLIDE: 200, Scene.BOARD: 300, Scene.DOCUMENT: 90, Scene.PHOTOGRAPH: 30}
SHOT, ANNOTATED = 0.55, 0.25
"""Of the pages, those that a camera sees, and of the generated slides, those with notes in ink."""


@dataclass(frozen=True, slots=True)
class Example:
    scene: Scene
    author: str
    jpeg: bytes = field(repr=False)
    regions: Regions
    objects: tuple[Box, ...] = ()
    """What a patch should frame, where that is known."""
    faces: tuple[Box, ...] = ()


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
        if rng.random() < ANNOTATED:
            boards.annotate(sheet)
    if not upright and rng.random() < {Scene.PHOTOGRAPH: 1, Scene.BOARD: 0.45}.get(scene, 0.2):
        head = rng.uniform(90, 240) if scene is Scene.PHOTOGRAPH else rng.uniform(60, 120)
        presenters.stand(sheet, size[0] * rng.uniform(0.1, 0.9), head, rng.uniform(30, 200))
    regions = tuple((label.kind, box_of(np.divide(label.box, size * 2))) for label in sheet.labels)
    if scene is not Scene.PHOTOGRAPH and rng.random() < SHOT:
        return filmed(Example(scene, GENERATED, _small(sheet.pixels), regions), sheet.noise)
    return Example(scene, GENERATED, _small(sheet.pixels), regions, tuple(box for _, box in regions))


def filmed(example: Example, noise: np.random.Generator) -> Example:
    pixels, regions = shot(decode(example.jpeg), example.regions, noise, board=example.scene is Scene.BOARD)
    return Example(example.scene, example.author, encode(pixels), regions)


def _courseware(corpus: Path, noise: np.random.Generator) -> Iterator[Example]:
    for file in trainable_files(corpus):
        if file.startswith("decks-pptx/"):
            continue
        deck = file.endswith(".pdf")
        for page in islice(read_pdf(corpus / file), *DECK_PAGES) if deck else read_image(corpus / file):
            pixels, regions = decode(page.jpeg), _regions(replace(page, unread=()) if page.layer else page)
            scene = Scene.DOCUMENT if pixels.shape[0] > pixels.shape[1] else Scene.SLIDE
            yield (clean := Example(scene, author_of(file), _small(pixels), regions, tuple(b for _, b in regions)))
            if deck and noise.random() < SHOT:
                yield filmed(clean, noise)


def _pictures(corpus: Path, rng: Random) -> Iterator[Example]:
    for picture in pictures(corpus):
        found = _regions(Page(1, encode(picture.pixels)))
        for count in range(picture.crops):
            pixels, move = varied(picture.pixels, rng) if count else (picture.pixels, tuple)
            regions = tuple((kind, moved) for kind, box in found for moved in move([box]))
            boxes = move(picture.subjects), move(picture.faces)
            yield Example(picture.scene, picture.author, _small(pixels), regions, *boxes)


def _regions(page: Page) -> Regions:
    return tuple((region.kind, region.box) for region in next(PageReader().read([page])).regions)


def _small(pixels: Pixels) -> bytes:
    scale = min(KEPT_SIDE / min(pixels.shape[:2]), 1)
    return encode(shrink(pixels, round(pixels.shape[1] * scale), round(pixels.shape[0] * scale)))
