"""Draws a page's regions, or its label map, on its picture, for people to check."""

from collections.abc import Sequence

import cv2
import numpy as np

from pipeline_lib.models.classes import BACKGROUND, KINDS
from pipeline_lib.raster import Pixels, decode, encode, pixel_box
from pipeline_lib.records import Kind, Page, Region

COLOURS = {
    Kind.TITLE: (40, 40, 220),
    Kind.TEXT: (210, 110, 20),
    Kind.FORMULA: (190, 40, 180),
    Kind.CODE: (140, 140, 0),
    Kind.TABLE: (0, 120, 240),
    Kind.FIGURE: (40, 160, 30),
    Kind.HANDWRITING: (30, 130, 150),
    Kind.FURNITURE: (130, 130, 130),
    Kind.PRESENTER: (130, 60, 90),
}
"""Blue, green, red. Each shows on both white and black, and carries white lettering."""
TINT = 0.45
_FONT = cv2.FONT_HERSHEY_SIMPLEX


def draw_regions(page: Page, regions: Sequence[Region]) -> bytes:
    """Return a JPEG of the page with each region outlined, and tagged with its number, kind and salience."""
    pixels = decode(page.jpeg)
    unit = min(pixels.shape[:2])
    pen, scale = max(round(unit / 300), 1), max(unit / 1500, 0.35)
    for number, region in enumerate(regions, 1):
        x0, y0, x1, y1 = pixel_box(region.box, pixels.shape)
        colour, tag = COLOURS[region.kind], f"{number} {region.kind} {region.salience:.2f}"
        cv2.rectangle(pixels, (x0 - pen, y0 - pen), (x1 + pen, y1 + pen), colour, pen)
        (width, height), descent = cv2.getTextSize(tag, _FONT, scale, 1)
        # Text is ragged on the right, so a tag at that corner hides the least.
        left, bottom = max(min(x1 + pen, pixels.shape[1] - width), 0), max(y0 + height, height + descent)
        cv2.rectangle(pixels, (left, bottom - height - descent), (left + width, bottom), colour, cv2.FILLED)
        cv2.putText(pixels, tag, (left, bottom - descent), _FONT, scale, (255, 255, 255), 1, cv2.LINE_AA)
    return encode(pixels)


def draw_label_map(page: Page, label_map: Pixels) -> bytes:
    """Return a JPEG of the page with each cell tinted in the colour of the kind that the CRF gives it."""
    pixels = decode(page.jpeg)
    classes = np.asarray(cv2.resize(label_map, pixels.shape[1::-1], interpolation=cv2.INTER_NEAREST), np.uint8)
    tint = np.array([*(COLOURS[kind] for kind in KINDS), (0, 0, 0)], np.uint8)[classes]
    tinted = cv2.addWeighted(pixels, 1 - TINT, tint, TINT, 0)
    return encode(np.where((classes == BACKGROUND)[..., None], pixels, tinted).astype(np.uint8))
