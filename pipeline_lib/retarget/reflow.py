"""Stacks a page's blocks in reading order and wraps their lines at word gaps, as large as the result allows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from pipeline_lib.raster import Pixels
from pipeline_lib.records import Kind, Point
from pipeline_lib.regions.geometry import Rect
from pipeline_lib.retarget.blocks import ASIDE, Block
from pipeline_lib.retarget.layouts import Colour, Piece, Size, filled, scaled
from pipeline_lib.retarget.typesetting import Setting, set_aside, set_block

MARGIN = 0.025
"""Of the result's shorter side, around it and between blocks."""
LINE = 15
"""In sizes of the body text, the least that a line holds. Larger type would leave two words to a line."""
TITLE = 1.3
"""The most by which a title's type exceeds the body's, once that has been enlarged."""
MOST_GAIN = 3.0
FOOT_GAINS = (1.3, 1.7)
"""Footers and credits grow by one of these, if the rest leaves room."""
FOCUS = 1.5
"""By how much more the text in focus is enlarged. Of a plate, a detail is added at this much more."""
SAME_GROUND = 40
"""Levels. A ground that is nearer than this to the page's is the same one, in other light."""
_HALVINGS = 7


@dataclass(frozen=True, slots=True)
class Reflow:
    size: Size
    ground: Colour
    settings: tuple[Setting, ...]

    @property
    def pieces(self) -> list[Piece]:
        return [piece for setting in self.settings for piece in setting.pieces]

    def paint(self, pixels: Pixels) -> Pixels:
        result, rim = filled(self.size, self.ground), MARGIN * min(self.size) / 2
        for setting in self.settings:
            block, crop = setting.block, setting.block.crop(pixels)
            shift = np.subtract(self.ground, block.ground)
            if np.abs(shift).max() <= SAME_GROUND:
                crop = cv2.add(crop, (*shift.tolist(), 0)) if block.size and shift.any() else crop  # type: ignore
            elif block.kind is not Kind.FIGURE and block.kind not in ASIDE:
                band = Rect(0, setting.top - rim, self.size[0], setting.bottom + rim)
                result[band.window()] = filled((self.size[0], 1), block.ground)
            _paste(result, crop, setting)
        return result


def reflow(pixels: Pixels, blocks: Sequence[Block], size: Size, focus: Point | None = None) -> Reflow | None:
    """Return the largest setting that fits, or None if that is smaller than the letterboxed page."""
    height, width = pixels.shape[:2]
    plain, margin = min(size[0] / width, size[1] / height), MARGIN * min(size)
    main, room = [block for block in blocks if block.kind not in ASIDE], size[0] - 2 * margin
    if not main:
        return None
    body = _body_size(main)
    largest = max(room / (LINE * body or 1), plain)
    spot = Rect(*(focus[0] * width, focus[1] * height) * 2) if focus else None
    focused = min(main, key=lambda block: block.rect.gap(spot)) if spot else None
    aside, foot = _foot(blocks, plain, margin, room)
    left = min(block.rect.x0 for block in main if block.kind is not Kind.TITLE or len(main) == 1 or not body)

    def stack(scale: float) -> list[Setting]:
        settings, top = [], margin
        for block in main:
            own = _own_scale(block, min(scale, largest) if block.size else scale, plain, body) * (
                FOCUS if block is focused and block.prose else 1
            )
            indent = block.rect.x0 - left if 0 < block.rect.x0 - left < 0.1 * width and block.kind is Kind.TEXT else 0
            settings.append(set_block(block, own, top, margin, room, indent))
            if spot and block is focused and not block.prose:
                detail = _detail(block, spot, room / (settings[-1].scale * FOCUS**2))
                settings.append(
                    set_block(detail, settings[-1].scale * FOCUS**2, settings[-1].bottom + margin, margin, room)
                )
            top = settings[-1].bottom + margin
        return settings

    low, high = plain * (0.7 if focus else 1), plain * MOST_GAIN
    if stack(low)[-1].bottom > size[1] - margin - foot:
        return None
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        low, high = (middle, high) if stack(middle)[-1].bottom <= size[1] - margin - foot else (low, middle)
    settings = stack(low)
    for gain in FOOT_GAINS:
        larger, needed = _foot(blocks, max(min(plain * gain, low), plain), margin, room)
        if settings[-1].bottom + margin + needed <= size[1]:
            aside, foot = larger, needed
    spare = size[1] - margin - foot - settings[-1].bottom
    air = min(spare / (len(settings) + 1), margin)
    start = 0 if main[0].kind is Kind.TITLE else (spare - air * (len(settings) - 1)) * 0.4
    placed = [setting.lowered(start + air * at) for at, setting in enumerate(settings)]
    placed += [setting.lowered(size[1] - foot) for setting in aside]
    return Reflow(size, _ground(pixels, main), tuple(placed))


def _foot(blocks: Sequence[Block], scale: float, margin: float, room: float) -> tuple[list[Setting], float]:
    """Return what is set aside, and the height that it takes."""
    aside = set_aside([block for block in blocks if block.kind in ASIDE], scale, margin, room)
    return aside, max((setting.bottom + margin for setting in aside), default=0)


def _ground(pixels: Pixels, blocks: Sequence[Block]) -> Colour:
    """Return that of the blocks' grounds which most of the page has."""
    samples = pixels[::24, ::24].astype(np.int16)
    grounds = dict.fromkeys(block.ground for block in blocks)
    return max(grounds, key=lambda ground: (np.abs(samples - ground).max(axis=2) < SAME_GROUND / 3).sum())


def _body_size(blocks: Sequence[Block]) -> float:
    """Return the size of most of the words outside the title, or else of the title's."""
    texts = [block for block in blocks if block.prose]
    chosen = [block for block in texts if block.kind is not Kind.TITLE] or texts
    sizes = [block.size for block in chosen for paragraph in block.paragraphs for _ in paragraph.words]
    return float(np.median(sizes)) if sizes else 0.0


def _own_scale(block: Block, scale: float, plain: float, body: float) -> float:
    if block.prose and block.size > TITLE * body:
        return max(scale * TITLE * body / block.size, min(plain, scale))
    return scale


def _detail(block: Block, spot: Rect, width: float) -> Block:
    """Return the part of a plate around a spot."""
    rect = block.rect
    across, down = max(int(min(width, rect.width)), 1), max(int(min(width * 0.6, rect.height)), 1)
    x = int(min(max(spot.x - across / 2, rect.x0), rect.x1 - across))
    y = int(min(max(spot.y - down / 2, rect.y0), rect.y1 - down))
    return replace(block, rect=Rect(x, y, x + across, y + down), paragraphs=())


def _paste(result: Pixels, crop: Pixels, setting: Setting) -> None:
    """Scale a block once and cut its pieces from that, so that no piece is rounded to other proportions."""
    large, origin = scaled(crop, setting.scale), setting.block.rect
    for piece in setting.pieces:
        source, scale = piece.source, piece.target.height / piece.source.height
        rect = source.moved(-origin.x0, -origin.y0)
        if abs(scale - setting.scale) > 1e-6 * scale:  # a word that is wider than the line
            part = scaled(part, scale) if (part := crop[rect.window()]).size else part
        else:
            part = large[rect.times(scale).window()]
        x, y = round(piece.target.x0 - min(rect.x0, 0) * scale), round(piece.target.y0 - min(rect.y0, 0) * scale)
        place = result[y : y + part.shape[0], x : x + part.shape[1]]
        place[:] = part[: place.shape[0], : place.shape[1]]
