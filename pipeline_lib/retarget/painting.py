"""Paints a reflow: each block is scaled once, and its pieces are cut from that, so none changes its proportions."""

from dataclasses import dataclass
from itertools import pairwise

import cv2
import numpy as np

from pipeline_lib.raster import Pixels
from pipeline_lib.records import Kind
from pipeline_lib.regions.geometry import Rect
from pipeline_lib.retarget.blocks import Block
from pipeline_lib.retarget.layouts import Colour, Piece, Size, filled, scaled
from pipeline_lib.retarget.parts import ASIDE
from pipeline_lib.retarget.rows import grown
from pipeline_lib.retarget.typesetting import Setting

SAME_GROUND = 40
"""Levels. A ground that is nearer than this to the page's is the same one, in other light."""
OUTLINE = (150, 150, 150)
"""Around a close-up. It shows on any ground."""


@dataclass(frozen=True, slots=True)
class Reflow:
    size: Size
    ground: Colour
    settings: tuple[Setting, ...]
    rim: float
    """How far a block's own ground reaches around it."""
    scale: float
    """The mean of the blocks'."""

    @property
    def pieces(self) -> list[Piece]:
        return [piece for setting in self.settings for piece in setting.pieces]

    def paint(self, pixels: Pixels) -> Pixels:
        result, above = filled(self.size, self.ground), None
        for setting in self.settings:
            block, crop = setting.block, _crop(pixels, setting.block)
            shift, ground = np.subtract(self.ground, block.ground), block.ground
            if np.abs(shift).max() > SAME_GROUND:
                if block.kind is not Kind.FIGURE and block.kind not in ASIDE:
                    result[self._panel(setting, above).window()] = ground
            elif block.rows and shift.any():
                crop, ground = np.asarray(cv2.add(crop, (*shift.tolist(), 0)), np.uint8), self.ground
            above = setting
            _paste(result, _layers(crop, setting, ground), setting)
            if block.close_up and block.size:
                x0, y0, x1, y1 = map(round, setting.pieces[0].target)
                cv2.rectangle(result, (x0, y0), (x1, y1), OUTLINE, max(round(self.rim / 6), 1))
        return result

    def _panel(self, setting: Setting, above: Setting | None) -> Rect:
        """Return where a block's own ground shows. It reaches up to a block that has the same."""
        panel = setting.frame.grown(self.rim, self.rim)
        if above and above.block.rows and above.frame.x0 == setting.frame.x0 and above.frame.y1 < panel.y0:
            same = np.abs(np.subtract(above.block.ground, setting.block.ground)).max() <= SAME_GROUND
            return panel._replace(y0=above.frame.y1) if same else panel
        return panel


def _crop(pixels: Pixels, block: Block) -> Pixels:
    crop = pixels[block.rect.window()]
    if block.foreign is None or not block.foreign.any():
        return crop
    return np.asarray(cv2.copyTo(filled(crop.shape[1::-1], block.ground), block.foreign, crop.copy()), np.uint8)


def _layers(crop: Pixels, setting: Setting, ground: Colour) -> list[Pixels]:
    """Where rows interlock, return the even ones without the odd, and the odd ones without the even."""
    rows = setting.block.rows
    if not setting.rows or all(one.bottom + 2 < other.top for one, other in pairwise(rows)):
        return [crop]
    inks = np.zeros((2, *crop.shape[:2]), np.uint8)
    for at, row in enumerate(rows):
        inks[at % 2, row.top : row.bottom] |= row.ink
    blank = filled(crop.shape[1::-1], ground)
    masks = (grown(other, 2) & ~grown(own, 1) | other for own, other in (inks, inks[::-1]))
    return [np.asarray(cv2.copyTo(blank, mask, crop.copy()), np.uint8) for mask in masks]


def _paste(result: Pixels, layers: list[Pixels], setting: Setting) -> None:
    large, origin = [scaled(layer, setting.scale) for layer in layers], setting.block.rect
    for piece, row in zip(setting.pieces, setting.rows or (0,), strict=True):
        source, scale = piece.source, piece.target.height / piece.source.height
        rect, layer = source.moved(-origin.x0, -origin.y0), row % len(layers)
        if abs(scale - setting.scale) > 1e-6 * scale:  # a word that is wider than the line
            part = scaled(part, scale) if (part := layers[layer][rect.window()]).size else part
        else:
            part = large[layer][rect.times(scale).window()]
        x, y = round(piece.target.x0 - min(rect.x0, 0) * scale), round(piece.target.y0 - min(rect.y0, 0) * scale)
        place = result[y : y + part.shape[0], x : x + part.shape[1]]
        place[:] = part[: place.shape[0], : place.shape[1]]
