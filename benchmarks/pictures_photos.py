"""Makes the queries of a search by picture from a clean page: a phone's photo of it, or a crop of one region."""

import cv2
import numpy as np
from numpy.random import Generator

from pipeline_lib.raster import Pixels, pixel_box, shrink
from pipeline_lib.records import Box
from pipeline_lib.training.degrade import film

WIDTH = 1280


def photo_of(page: Pixels, rng: Generator, degrees: float = 0.0) -> Pixels:
    """Film a colour page from a seat off the axis, washed out, with glare, at times overexposed or behind a person."""
    size = WIDTH, round(WIDTH * page.shape[0] / page.shape[1])
    grey = cv2.cvtColor(film(shrink(page, *size), rng)[0], cv2.COLOR_BGR2GRAY)
    if rng.random() < 0.3:
        grey = cv2.convertScaleAbs(cv2.GaussianBlur(grey, (0, 0), 1.2), alpha=rng.uniform(1.1, 1.5))
    if rng.random() < 0.4:
        x, y, radius = int(rng.uniform(0, size[0])), int(size[1] * rng.uniform(0.55, 0.9)), size[1] // 14
        cv2.ellipse(grey, (x, y), (radius, radius * 5 // 4), 0, 0, 360, (rng.uniform(40, 150),), -1)
        cv2.ellipse(grey, (x, y + 5 * radius), (2 * radius, 4 * radius), 0, 0, 360, (rng.uniform(10, 90),), -1)
    frame = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * size
    slant = cv2.getPerspectiveTransform(
        frame.astype(np.float32), (frame + rng.uniform(-0.07, 0.07, (4, 2)) * size).astype(np.float32)
    )
    out = size if degrees == 0 else (max(size), max(size))
    turn = np.vstack([cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), degrees, 1), (0, 0, 1)])
    turn[:2, 2] += np.subtract(out, size) / 2
    seen = cv2.warpPerspective(grey, turn @ slant, out, borderValue=(90,)).astype(np.float32)
    across, down = (np.exp(-(((np.arange(side) / side - rng.random()) / 0.2) ** 2)) for side in out)
    veil = 1 - rng.uniform(0.3, 1) * (1 - rng.uniform(0, 0.9) * np.outer(down, across).astype(np.float32))
    seen = cv2.GaussianBlur(seen + veil * (225 - seen), (0, 0), rng.uniform(0.5, 1.6))
    seen += rng.standard_normal(seen.shape, np.float32) * rng.uniform(0.5, 3)
    return _compressed(seen.clip(0, 255).astype(np.uint8), rng)


def crop_of(page: Pixels, box: Box, rng: Generator) -> Pixels:
    """Cut a region out loosely, as a screenshot tool does, from a display 640 to 2,560 pixels wide."""
    margins = rng.uniform(-0.03, 0.08, 4) * np.tile(np.subtract(box[2:], box[:2]), 2) * (-1, -1, 1, 1)
    x0, y0, x1, y1 = pixel_box(tuple(np.add(box, margins).tolist()), page.shape)
    scale = 640 * 4 ** rng.random() / page.shape[1]
    size = max(round((x1 - x0) * scale), 1), max(round((y1 - y0) * scale), 1)
    crop = cv2.resize(cv2.cvtColor(page[y0:y1, x0:x1], cv2.COLOR_BGR2GRAY), size, interpolation=cv2.INTER_AREA)
    return _compressed(np.asarray(crop, np.uint8), rng)


def _compressed(grey: Pixels, rng: Generator) -> Pixels:
    jpeg = cv2.imencode(".jpg", grey, (cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(60, 92))))[1]
    return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE), np.uint8)
