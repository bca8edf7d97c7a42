"""A labelled page as it would come from a picture, a recording or a camera: with no text layer to help."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from pipeline_lib.raster import Pixels, decode, encode
from pipeline_lib.records import Box
from pipeline_lib.regions.sides import areas
from pipeline_lib.training.degrade import Homography, degrade, film
from pipeline_lib.training.samples import Sample
from pipeline_lib.training.views import LEAST_SHOWN, move

RECORDED = (1280, 720)


def from_pixels(sample: Sample) -> Sample:
    return replace(sample, lines=None, pictures=())


def filmed(sample: Sample, rng: Generator) -> Sample:
    """On a screen in a room."""
    return _moved(sample, *film(decode(sample.jpeg), rng))


def recorded(sample: Sample, rng: Generator) -> Sample:
    """In a frame of video, with any of the degradations."""
    pixels, homography, _ = degrade(decode(sample.jpeg), rng, RECORDED)
    return _moved(sample, pixels, homography)


def _moved(sample: Sample, pixels: Pixels, homography: Homography) -> Sample:
    def place(boxes: Sequence[Box]) -> tuple[list[Box], list[float]]:
        corners = move(boxes, homography) / pixels.shape[1::-1]
        whole = np.hstack([corners.min(axis=1), corners.max(axis=1)])
        shown = np.clip(whole, 0, 1)
        return list(map(tuple, shown.tolist())), (areas(shown) / np.maximum(areas(whole), 1e-9)).tolist()

    old = sample.labels or ()
    moved = list(zip(old, *place([label.box for label in old]), strict=True))
    labels = tuple(replace(label, box=box) for label, box, share in moved if share >= LEAST_SHOWN)
    ignored = (*place(sample.ignored)[0], *(box for _, box, share in moved if 0 < share < LEAST_SHOWN))
    return Sample(sample.name, sample.author, encode(pixels), labels, ignored=ignored)
