"""Chooses what sort of page a seed gives, and turns the finished sheet into a sample."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from random import Random

import numpy as np

from pipeline_lib.raster import encode
from pipeline_lib.records import Box
from pipeline_lib.regions.geometry import Rect
from pipeline_lib.training.samples import Sample
from pipeline_lib.training.synthetic import boards, covers, people, presenters, programs, slides, templates
from pipeline_lib.training.synthetic.assets import Assets, load_assets
from pipeline_lib.training.synthetic.figures import full_bleed, full_page_figure
from pipeline_lib.training.synthetic.sheet import Sheet
from pipeline_lib.training.synthetic.theme import choose_theme

AUTHOR = "generated"
SHORT_SIDES = (540, 576, 600, 640, 720)
ASPECTS = (16 / 9, 16 / 9, 16 / 9, 4 / 3, 4 / 3, 16 / 10)
PORTRAIT_ASPECTS = (1.294, 1.414)
ANNOTATED_SHARE = 0.055
_SEEDS_A_SET = 1 << 32


def generate(seed: int, assets: Assets) -> Sample:
    """Return a labelled page. The same seed and assets give the same page."""
    rng = Random(seed)
    draw = rng.choices(list(_SORTS), list(_SORTS.values()))[0]
    short = rng.choice(SHORT_SIDES)
    width, height = round(short * rng.choice(ASPECTS)), short
    if rng.random() < _PORTRAIT_SHARES.get(draw, 0):
        width, height = short, round(short * rng.choice(PORTRAIT_ASPECTS))
    sheet = Sheet(width, height, choose_theme(rng, assets.fonts, short), assets, rng)
    draw(sheet)

    def relative(box: Sequence[float]) -> Box:
        x0, y0, x1, y1 = (min(max(edge / side, 0.0), 1.0) for edge, side in zip(box, (width, height) * 2, strict=True))
        return x0, y0, x1, y1

    return Sample(
        name=f"{AUTHOR}-{seed}",
        author=AUTHOR,
        jpeg=encode(sheet.pixels),
        labels=tuple(replace(label, box=relative(label.box)) for label in sheet.labels),
        lines=tuple(replace(line, box=relative(line.box)) for line in sheet.lines),
        pictures=tuple(map(relative, sheet.pictures)),
    )


def generate_samples(count: int, seed: int = 0, photos: Sequence[Path] = ()) -> Iterator[Sample]:
    """Yield pages. Sets with different seeds share none. ``photos`` are folders of pictures to put on slides."""
    assets = load_assets(photos)
    for index in range(count):
        yield generate(seed * _SEEDS_A_SET + index, assets)


def _slide(sheet: Sheet) -> None:
    slides.slide(sheet, lambda area: area)
    if sheet.rng.random() < ANNOTATED_SHARE:
        boards.annotate(sheet)


def _board(sheet: Sheet) -> None:
    rng, page = sheet.rng, sheet.page
    boards.board(sheet)
    if page.width > page.height and rng.random() < 0.38:
        x, top = page.at(rng.uniform(0.05, 0.95), rng.uniform(0.08, 0.42))
        presenters.stand(sheet, x, page.height * rng.uniform(0.13, 0.24), top)


def _slide_with_presenter(sheet: Sheet) -> None:
    """Lay a tile or a cut-out person over a slide, which mostly leaves room for them."""
    rng, page = sheet.rng, sheet.page
    share, right, roomy = rng.uniform(0.14, 0.27), rng.random() < 0.75, rng.random() < 0.65
    kept = (0, 0, 1 - share, 1) if right else (share, 0, 1, 1)
    slides.slide(sheet, lambda area: area.part(*kept) if roomy else area)
    width, inset = page.width * share, rng.choice([0, 0, 8, 16])
    x, height = page.width - width - inset if right else inset, width * rng.choice([0.5625, 0.5625, 0.75, 1])
    if rng.random() < 0.65:
        y = inset if right and rng.random() < 0.5 else page.height - height - inset
        presenters.webcam(sheet, Rect(x, y, x + width, y + height))
    else:
        presenters.stand(
            sheet, x + width / 2, page.height * rng.uniform(0.12, 0.21), page.height * rng.uniform(0.2, 0.62)
        )


def _slide_beside_presenter(sheet: Sheet) -> None:
    """Show a slide on a screen in a room, or in a call with tiles beside it."""
    rng, page = sheet.rng, sheet.page
    _slide(sheet)
    scale, right = rng.uniform(0.68, 0.84), rng.random() < 0.65
    x, y = 0 if right else 1 - scale, (1 - scale) * rng.uniform(0.1, 0.6)
    screen, side = (
        page.part(x, y, x + scale, y + scale),
        page.part(scale if right else 0, 0, 1 if right else 1 - scale, 1),
    )
    if rng.random() < 0.5:
        presenters.shrink(sheet, screen, people.room(sheet, int(page.width), int(page.height)))
        middle = side.at(rng.uniform(0, 1), 0)[0]
        presenters.stand(sheet, middle, page.height * rng.uniform(0.09, 0.18), page.height * rng.uniform(0.2, 0.55))
        return
    presenters.shrink(sheet, screen, np.full_like(sheet.pixels, rng.choice([0, 0, 28, 45, 235])))
    height, top = side.width * rng.choice([0.5625, 0.75]), page.height * rng.uniform(0, 0.4)
    presenters.webcam(sheet, Rect(side.x0, top, side.x1, top + height).grown(-3))


def _screencast(sheet: Sheet) -> None:
    programs.editor(sheet)
    if sheet.rng.random() < 0.4:
        top = sheet.rng.choice([0.06, 0.76])
        presenters.webcam(sheet, sheet.page.part(0.8, top, 0.995, top + 0.23))


def _talking_head(sheet: Sheet) -> None:
    rng, page = sheet.rng, sheet.page
    sheet.pixels = people.room(sheet, int(page.width), int(page.height))
    x, top = page.at(rng.uniform(0.25, 0.75), rng.uniform(0.03, 0.25))
    presenters.stand(sheet, x, page.height * rng.uniform(0.16, 0.48), top)


def _blank(sheet: Sheet) -> None:
    if sheet.rng.random() < 0.25:
        sheet.pixels = people.room(sheet, int(sheet.page.width), int(sheet.page.height))
    else:
        templates.template(sheet)


# How many of a hundred pages are of each sort.
_SORTS = {
    _slide: 66,
    covers.cover: 5.5,
    slides.paper: 2,
    full_page_figure: 3,
    full_bleed: 1.5,
    _screencast: 1.5,
    _board: 10,
    _slide_with_presenter: 5,
    _slide_beside_presenter: 3,
    _talking_head: 1.3,
    _blank: 1.2,
}
_PORTRAIT_SHARES = {slides.paper: 0.8, _board: 0.1}
