"""Cuts a page's lines out and reads them: narrowed first, then at full width if unsure, and upright ones both ways."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from pipeline_lib.raster import Pixels
from pipeline_lib.text.crops import Text, read_crops
from pipeline_lib.text.strips import Strip

SQUEEZE = 0.8  # the cost follows the width, and the network reads narrowed type nearly as well
SURE = 0.95  # a narrowed line that is read less surely than this is read again at its true width
UPENDED = 1.8  # a strip this much taller than wide may be an axis label that runs up or down the page
TURNS = (0, -1, 1)  # quarter turns at which such a strip is read
LENGTH_WEIGHT = 0.25  # a sideways label is often read as one sure letter, so a longer reading counts for more


def recognise_all(recogniser: Path, pixels: Pixels, strips: Sequence[Strip]) -> list[Text]:
    """Return each strip's text and the mean probability of its characters. A GPU reads them in batches."""
    crops = [_cut_out(pixels, strip) for strip in strips]
    level = [at for at, strip in enumerate(strips) if strip.height <= UPENDED * strip.width]
    narrowed = dict(zip(level, read_crops(recogniser, [crops[at] for at in level], SQUEEZE), strict=True))
    again = [(at, 0) for at in level if narrowed[at][1] < SURE]
    again += [(at, turn) for at in range(len(strips)) if at not in narrowed for turn in TURNS]
    tries = [[narrowed[at]] if at in narrowed else [] for at in range(len(strips))]
    for (at, _), text in zip(again, read_crops(recogniser, [np.rot90(crops[a], t) for a, t in again]), strict=True):
        tries[at].append(text)
    return [_best(texts, 0.0 if at in narrowed else LENGTH_WEIGHT) for at, texts in enumerate(tries)]


def _best(texts: Sequence[Text], length_weight: float) -> Text:
    return max(texts, key=lambda text: text[1] * len(text[0]) ** length_weight)


def _cut_out(pixels: Pixels, strip: Strip) -> Pixels:
    size = max(round(strip.width), 1), max(round(strip.height), 1)
    move = cv2.getRotationMatrix2D(strip.centre, strip.degrees, 1.0)
    move[:, 2] += np.array(size) / 2 - strip.centre
    if not strip.degrees:
        move = np.rint(move)  # a shift by whole pixels keeps small type sharp
    return np.asarray(cv2.warpAffine(pixels, move, size, borderMode=cv2.BORDER_REPLICATE), np.uint8)
