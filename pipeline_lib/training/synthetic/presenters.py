"""Puts a presenter in the picture, and cuts the labels and lines to what still shows."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeline_lib.raster import Pixels
from pipeline_lib.records import Kind, Line
from pipeline_lib.regions.geometry import Rect, hull
from pipeline_lib.training.samples import Label
from pipeline_lib.training.synthetic import people, words
from pipeline_lib.training.synthetic.outlines import ink_rect
from pipeline_lib.training.synthetic.sheet import Sheet
from pipeline_lib.training.synthetic.theme import WHITE

MIN_VISIBLE_SHARE = 0.3
_WRITTEN = {Kind.TITLE, Kind.TEXT, Kind.FORMULA, Kind.CODE, Kind.HANDWRITING}


def stand(sheet: Sheet, x: float, head_height: float, top: float) -> None:
    """Draw a person whose head starts at ``top``, or lower if their legs would end above the lower edge."""
    scale = head_height / people.HEAD_HEIGHT
    layer = cv2.resize(people.person(sheet, gesturing=True), None, fx=scale, fy=scale)
    alpha, paint = np.asarray(layer[..., 3], np.uint8), np.asarray(cv2.cvtColor(layer, cv2.COLOR_BGRA2BGR), np.uint8)
    left, top = round(x - layer.shape[1] / 2), round(max(top, sheet.page.y1 - len(layer)))
    if box := sheet.blend(alpha, left, top, paint):
        shift = np.array([[1, 0, left], [0, 1, top]], float)
        _hide(sheet, cv2.warpAffine(alpha, shift, sheet.pixels.shape[1::-1], flags=cv2.INTER_NEAREST) > 127)
        sheet.labels.append(Label(Kind.PRESENTER, box, False))


def webcam(sheet: Sheet, tile: Rect) -> None:
    """Draw a tile that shows someone's head and shoulders."""
    rng, tile = sheet.rng, Rect(*map(round, tile))
    width, height = int(tile.width), int(tile.height)
    scale = height * rng.uniform(0.3, 0.58) / people.HEAD_HEIGHT
    left, top = width * rng.uniform(0.38, 0.62) - scale * people.WIDTH / 2, height * rng.uniform(0.02, 0.25)
    placing = np.array([[scale, 0, left], [0, scale, top]])
    layer = cv2.warpAffine(people.person(sheet, gesturing=False), placing, (width, height))
    share, mask = layer[..., 3:] / 255, np.full((height, width), 255, np.uint8)
    picture = (people.room(sheet, width, height) * (1 - share) + layer[..., :3] * share).astype(np.uint8)
    is_round = rng.random() < 0.13
    if is_round:
        mask[:] = 0
        cv2.circle(mask, (width // 2, height // 2), min(width, height) // 2, (255,), -1, cv2.LINE_AA)
    covered = np.zeros(sheet.pixels.shape[:2], bool)
    covered[tile.slices] = mask > 127
    _hide(sheet, covered)
    sheet.labels.append(Label(Kind.PRESENTER, sheet.blend(mask, tile.x0, tile.y0, picture) or tile, False))
    if not is_round and rng.random() < 0.35:
        with sheet.styled(hand=None, prose=rng.choice(sheet.assets.fonts.prose)):
            sheet.pixels[Rect(tile.x0, tile.y1 - 16, tile.centre[0], tile.y1).slices] //= 3
            sheet.tag(words.name(rng), (tile.x0 + 4, tile.y1 - 8), 10, WHITE, 0, width / 2 - 6)


def shrink(sheet: Sheet, screen: Rect, ground: Pixels) -> None:
    """Move the whole page into ``screen`` on another picture of its size."""
    screen, page = Rect(*map(round, screen)), sheet.page

    def moved(box: tuple[float, float, float, float]) -> Rect:
        return screen.part(box[0] / page.x1, box[1] / page.y1, box[2] / page.x1, box[3] / page.y1)

    ground[screen.slices] = cv2.resize(
        sheet.pixels, (int(screen.width), int(screen.height)), interpolation=cv2.INTER_AREA
    )
    sheet.pixels, sheet.pictures = ground, []
    sheet.labels = [replace(label, box=moved(label.box)) for label in sheet.labels]
    sheet.lines = [replace(line, box=moved(line.box)) for line in sheet.lines]


def _hide(sheet: Sheet, covered: NDArray[np.bool_]) -> None:
    sheet.lines = [piece for line in sheet.lines for piece in _visible_pieces(line, covered)]
    labels = []
    for label in sheet.labels:
        area = Rect(*label.box)
        rows, columns = area.slices
        visible, box = ~covered[rows, columns], None
        if visible.all():
            box = area
        elif label.kind in _WRITTEN:
            inside = [line.box for line in sheet.lines if hull([line.box, area.grown(1)]) == area.grown(1)]
            box = hull(inside) if inside else None
        elif visible.mean() >= MIN_VISIBLE_SHARE:
            box = ink_rect(visible, columns.start, rows.start)
        if box:
            labels.append(replace(label, box=box))
    sheet.labels = labels


def _visible_pieces(line: Line, covered: NDArray[np.bool_]) -> list[Line]:
    """Return the stretches of a line that show, each with about its share of the text."""
    box = Rect(*line.box)
    part = covered[box.slices]
    if not part.any():
        return [line]
    shows = np.r_[False, part.mean(axis=0) < 0.5, False]
    pieces = []
    for start, end in (np.flatnonzero(np.diff(shows)).reshape(-1, 2) / part.shape[1]).tolist():
        text = line.text[round(start * len(line.text)) : round(end * len(line.text))].strip()
        if text and (end - start) * box.width > min(box.height, box.width / 2):
            pieces.append(replace(line, box=box.part(start, 0, end, 1), text=text))
    return pieces
