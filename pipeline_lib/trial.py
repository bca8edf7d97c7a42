"""Tries a model on a known slide, so that one that does not fit is refused before any work."""

from pathlib import Path

import cv2
import numpy as np

from pipeline_lib.errors import MediaError
from pipeline_lib.models.files import BUNDLED, ModelFiles
from pipeline_lib.models.weights_file import BACKBONE, read_weights
from pipeline_lib.raster import encode
from pipeline_lib.reading import PageReader
from pipeline_lib.records import Page

LINE = "2048 1975"  # a recogniser for any script reads these digits


def check_models(models: ModelFiles) -> None:
    """Raise `MediaError` unless the weights have the networks' shapes, and the networks read a plain line."""
    _check_tensors(models.detector, BUNDLED.detector)
    _check_tensors(models.regions, BUNDLED.regions)
    picture = np.full((360, 640, 3), 255, np.uint8)
    cv2.putText(picture, LINE, (150, 190), cv2.FONT_HERSHEY_SIMPLEX, 1.5, (0, 0, 0), 2, cv2.LINE_AA)
    try:
        (reading,) = PageReader(models).read([Page(1, encode(picture))])
    except Exception as error:  # onnxruntime's errors share no narrower base
        raise MediaError(f"the networks cannot run, or the recogniser is not one of PP-OCR's: {error!r}") from error
    read = " ".join(line.text for line in reading.lines)
    if sorted(read.replace(" ", "")) != sorted(LINE.replace(" ", "")):
        raise MediaError(f"the networks read the trial line {LINE!r} as {read!r}")


def _check_tensors(path: Path, model: Path) -> None:
    ours, theirs = read_weights(model), read_weights(path)
    if missing := sorted(ours.keys() - theirs.keys()):
        raise MediaError(f"{model.name} lacks {len(missing)} of the networks' tensors, such as {missing[0]}")
    if extra := sorted(theirs.keys() - ours.keys()):
        raise MediaError(f"{model.name} has {len(extra)} tensors that the networks lack, such as {extra[0]!r}")
    for name, values in theirs.items():
        if values.shape != ours[name].shape:
            raise MediaError(f"in {model.name}, {name} has the shape {values.shape} in place of {ours[name].shape}")
        if not np.isfinite(values).all():
            raise MediaError(f"in {model.name}, {name} holds values that are not numbers")
        if name.startswith(BACKBONE) and not np.array_equal(values, ours[name]):
            raise MediaError(f"{model.name} has another backbone than the one that every regions model is trained on")
