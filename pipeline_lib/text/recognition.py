"""Cuts a page's lines out and reads them by a cascade: the recogniser gets only what the skimmer leaves in doubt."""

import filecmp
from collections.abc import Sequence
from itertools import accumulate, islice, pairwise
from pathlib import Path

import cv2
import numpy as np

from pipeline_lib.models.files import BUNDLED
from pipeline_lib.raster import Pixels
from pipeline_lib.text.crops import Text, read_crops
from pipeline_lib.text.skimming import UNREAD, Piece, skim
from pipeline_lib.text.strips import Strip

UPENDED = 1.8  # a strip this much taller than wide may be an axis label that runs up or down the page
TURNS = (0, -1, 1)  # quarter turns at which such a strip is read
LENGTH_WEIGHT = 0.25  # a sideways label is often read as one sure letter, so a longer reading counts for more
LABEL = 4  # letters: so many are not skimmed surely from a label that is upside down


def recognise_all(recogniser: Path, pixels: Pixels, strips: Sequence[Strip]) -> list[Text]:
    """Return each strip's text and the mean probability of its characters. A GPU's recogniser reads in batches."""
    # A team's own recogniser reads everything, since the skimmer would take some of its script for Latin.
    skimming = filecmp.cmp(recogniser, BUNDLED.recogniser)
    crops = {strip: _cut_out(pixels, strip) for strip in strips}
    level = {strip: crop for strip, crop in crops.items() if strip.height <= UPENDED * strip.width}
    upended = {strip: crop for strip, crop in crops.items() if strip not in level}
    texts = dict(zip(level, _read_level(recogniser, list(level.values()), skimming), strict=True))
    texts |= zip(upended, _read_upended(recogniser, list(upended.values()), skimming), strict=True)
    return [texts[strip] for strip in strips]


def _read_level(recogniser: Path, crops: Sequence[Pixels], skimming: bool) -> list[Text]:
    lines = [skim(crop) if skimming else [UNREAD] for crop in crops]
    doubted = [_part(crop, p) for crop, pieces in zip(crops, lines, strict=True) for p in pieces if not p.sure]
    read = iter(read_crops(recogniser, doubted))
    return [_join([(p.text, p.confidence) if p.sure else _spaced(next(read), p) for p in line]) for line in lines]


def _read_upended(recogniser: Path, crops: Sequence[Pixels], skimming: bool) -> list[Text]:
    labels = [_skim_label(crop) if skimming else None for crop in crops]
    turned = [np.rot90(crop, turn) for crop, label in zip(crops, labels, strict=True) if not label for turn in TURNS]
    tries = iter(read_crops(recogniser, turned))
    return [
        label or max(islice(tries, len(TURNS)), key=lambda text: text[1] * len(text[0]) ** LENGTH_WEIGHT)
        for label in labels
    ]


def _skim_label(crop: Pixels) -> Text | None:
    """What an upended strip says, if the skimmer is sure of it at one turn alone."""
    lines = [skim(np.ascontiguousarray(np.rot90(crop, turn))) for turn in TURNS if turn]
    sure = [(p.text, p.confidence) for p, *rest in lines if not rest and p.sure and len(p.text) >= LABEL]
    return sure[0] if len(sure) == 1 else None


def _part(crop: Pixels, piece: Piece) -> Pixels:
    left = int(piece.start * crop.shape[1])
    return crop[:, left : max(round(piece.end * crop.shape[1]), left + 1)]


def _spaced(reading: Text, guess: Piece) -> Text:
    """Add the skimmer's spaces to a reading of the same letters. The recogniser often misses a narrow one."""
    texts = reading[0], guess.text
    letters, others = (text.replace(" ", "") for text in texts)
    if letters != others:
        return reading
    ends = sorted({0, *(end for text in texts for end in accumulate(map(len, text.split())))})
    return " ".join(letters[start:end] for start, end in pairwise(ends)), reading[1]


def _join(parts: Sequence[Text]) -> Text:
    length = sum(len(text) for text, _ in parts)
    confidence = sum(len(text) * confidence for text, confidence in parts) / max(length, 1)
    return " ".join(text for text, _ in parts if text), confidence


def _cut_out(pixels: Pixels, strip: Strip) -> Pixels:
    size = max(round(strip.width), 1), max(round(strip.height), 1)
    move = cv2.getRotationMatrix2D(strip.centre, strip.degrees, 1.0)
    move[:, 2] += np.array(size) / 2 - strip.centre
    if not strip.degrees:
        move = np.rint(move)  # a shift by whole pixels keeps small type sharp
    return np.asarray(cv2.warpAffine(pixels, move, size, borderMode=cv2.BORDER_REPLICATE), np.uint8)
