"""Lays out a handout sheet slide by slide, and puts each slide's regions back in their place on the sheet."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from pipeline_lib.models.runtime import Engine
from pipeline_lib.models.views import look
from pipeline_lib.raster import Pixels, pixel_box
from pipeline_lib.records import WHOLE_PAGE, Box, Kind, Line, Page, Region
from pipeline_lib.regions.geometry import Rect
from pipeline_lib.regions.layout import find_regions

FRAME = 3
"""Pixels on each side of a slide's edge that belong to its frame."""


def find_handout_regions(
    engine: Engine, page: Page, pixels: Pixels, lines: Sequence[Line], slides: Sequence[Box]
) -> tuple[Region, ...]:
    """Return the regions of each slide in turn, and then those of what is written around them."""
    height, width = pixels.shape[:2]
    margins, crops, places = pixels.copy(), [], []
    paper = np.median(pixels[[0, -1]], axis=(0, 1)).tolist()
    for slide in slides:
        x0, y0, x1, y1 = pixel_box(slide, pixels.shape)
        crops.append(np.ascontiguousarray(pixels[y0:y1, x0:x1]))
        places.append((x0 / width, y0 / height, x1 / width, y1 / height))
        cv2.rectangle(margins, (x0 - FRAME, y0 - FRAME), (x1 + FRAME, y1 + FRAME), paper, cv2.FILLED)
    crops.append(margins)
    places.append(WHOLE_PAGE)

    def home(box: Box) -> int:
        return next((at for at, slide in enumerate(slides) if Rect(*box).mostly_in(Rect(*slide))), len(slides))

    regions: list[Region] = []
    for at, (crop, place, sight) in enumerate(zip(crops, places, look(engine, crops), strict=True)):
        own = [replace(line, box=_into(line.box, place)) for line in lines if home(line.box) == at]
        pictures = [_into(box, place) for box in page.pictures if home(box) == at]
        first = len(regions)
        found = find_regions(engine, crop, sight, own, pictures)
        if at == len(slides):  # beside the slides there are ruled lines for notes, and no titles
            found = tuple(
                replace(r, kind=Kind.TEXT if r.kind is Kind.TITLE else r.kind, caption=None) for r in found if r.text
            )
        regions += [
            replace(r, box=_out_of(r.box, place), caption=None if r.caption is None else first + r.caption)
            for r in found
        ]
    return tuple(regions)


def _into(box: Box, place: Box) -> Box:
    origin, extent = np.tile(place[:2], 2), np.tile(np.subtract(place[2:], place[:2]), 2)
    return tuple(np.clip((box - origin) / extent, 0, 1).tolist())


def _out_of(box: Box, place: Box) -> Box:
    origin, extent = np.tile(place[:2], 2), np.tile(np.subtract(place[2:], place[:2]), 2)
    return tuple(np.clip(origin + box * extent, 0, 1).tolist())
