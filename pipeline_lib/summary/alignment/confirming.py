"""Decides whether a frame shows a page's line exactly, down to one digit or a decimal point.

The page's picture is fitted to the frame's by least squares: shifted letter by letter, blurred, and scaled in contrast.
What is left over must everywhere be well under what the smallest change to a character would leave after that same
blur. So a line that is too small, blurred or noisy to tell is never confirmed.
"""

from math import erf, hypot, sqrt

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeline_lib.raster import Pixels

Patch = NDArray[np.float32]

WORKING_EM, SMALLEST_EM = 22.0, 9.0  # pixels: larger type is reduced to the first, and smaller than the second refused
BESIDE, AROUND = 0.7, 0.15  # ems beside and around a line that must agree too, so that "1" is not found in "-12"
SMOOTH = 0.8  # pixels of blur that take out a codec's ringing and a sensor's noise
BLURS = (1.0, 2.0)  # further blurs, whose mixtures stand for those of any lens or scaler
STROKE, STROKE_LENGTH = 0.07, 0.16  # ems of the piece that tells a 6 from an 8 in light type
ALLOWED = 0.26, 0.34  # shares of that piece's trace that may be left over: anywhere, and where noise leaves as much
STANDING_OUT = 1.5  # times the line's usual misfit, beyond which one is not noise
FAINTEST = 14  # grey levels of the faintest ink on a page
LEAST_GAIN = 0.15  # share of the page's contrast that a washed-out projection still has
STRETCHES = 0.5, 4.0  # ems of a line that move together, across and down
DAMPING = 0.05  # keeps blank stretches still
LARGEST_STEP = 0.7  # half of the pixels by which another renderer may set a letter aside
BOLDER = 0.15  # pixels by which it may move the edge of a stroke


def confirms(page: Pixels, frame: Pixels, em: float) -> bool:
    """Compare two grey cuttings of one line with its margins, in type of ``em`` pixels."""
    if em < SMALLEST_EM or min(page.shape) < 3:
        return False
    scale = min(WORKING_EM / em, 1.0)
    drawn, seen = (_blur(_reduced(cutting, scale), SMOOTH) for cutting in (page, frame))
    contrast = np.asarray(
        cv2.resize(_contrast(page, em), (seen.shape[1], 1), None, 0, 0, cv2.INTER_NEAREST), np.float32
    )
    em *= scale
    fitted, weights = _fit(drawn, seen)
    if weights.sum() < LEAST_GAIN or not contrast.any():
        return False
    if _agree(fitted, weights, seen, contrast, em):
        return True
    return _agree(*_fit(_shifted(drawn, fitted, seen, em), seen), seen, contrast, em)


def _agree(fitted: Patch, weights: Patch, seen: Patch, contrast: Patch, em: float) -> bool:
    """Judge the misfit in each em of the line, as a share of what the smallest change would leave there."""
    trace = sum(weight * _trace(em, hypot(SMOOTH, blur)) for weight, blur in zip(weights, (0, *BLURS), strict=True))
    if trace <= 0 or weights.sum() < LEAST_GAIN:
        return False
    leeway = BOLDER * cv2.magnitude(_slope(fitted, 1, 0), _slope(fitted, 0, 1))
    columns = (abs(seen - fitted) - leeway).max(axis=0) / contrast[0] / trace
    misfits = np.sort(np.maximum.reduceat(columns, np.arange(0, len(columns), round(em))))
    usual = misfits[(len(misfits) - 1) * 3 // 4]
    return bool(misfits[-1] <= min(max(STANDING_OUT * usual, ALLOWED[0]), ALLOWED[1]))


def _contrast(page: Pixels, em: float) -> Patch:
    """For each column, that of the ink about it, so that a faint word is held to its own standard."""
    spans = np.ptp(page, axis=0).astype(np.float32)[None]
    near, margin = cv2.dilate(spans, np.ones((1, round(em) | 1), np.uint8)), round(BESIDE * em / 2)
    near[:, :margin] = near[:, -margin:] = 0  # what shows there is the edge of something else
    return np.where(near >= FAINTEST, near, spans.max() * (spans.max() >= FAINTEST)).astype(np.float32)


def _fit(drawn: Patch, seen: Patch) -> tuple[Patch, Patch]:
    """Return the best mixture of the page's blurs over a sloping ground, and the weight of each blur."""
    ramp = np.broadcast_to(np.linspace(-100, 100, drawn.shape[1], dtype=np.float32), drawn.shape)
    basis = np.stack([drawn, *(_blur(drawn, blur) for blur in BLURS), ramp, ramp**2 / 100]).reshape(len(BLURS) + 3, -1)
    basis -= basis.mean(axis=1, keepdims=True)
    products = (basis @ basis.T).astype(np.float64)
    weights = np.linalg.solve(products + 1e-5 * np.diag(products.diagonal() + 1), basis @ (seen - seen.mean()).ravel())
    weights = weights.astype(np.float32)
    return (weights @ basis).reshape(seen.shape) + seen.mean(), weights[: len(BLURS) + 1]


def _shifted(drawn: Patch, fitted: Patch, seen: Patch, em: float) -> Patch:
    """Move each stretch of the line to where the frame has it, by two steps of Lucas-Kanade on each axis."""
    rows, columns = np.meshgrid(*(np.arange(side, dtype=np.float32) for side in drawn.shape), indexing="ij")
    moved = fitted
    for source in (fitted, drawn):
        for along, axis, reach in zip((columns, rows), ((1, 0), (0, 1)), STRETCHES, strict=True):
            slope = _slope(moved, *axis)
            sums = np.stack([(slope * (seen - moved)).sum(axis=0), (slope**2).sum(axis=0)])
            pull, stiffness = cv2.blur(sums, (round(reach * em) | 1, 1))
            along += np.clip(pull / (stiffness + DAMPING * stiffness.mean() + 1e-3), -LARGEST_STEP, LARGEST_STEP)
        moved = np.asarray(cv2.remap(source, columns, rows, cv2.INTER_CUBIC, None, cv2.BORDER_REPLICATE), np.float32)
    return moved


def _slope(patch: Patch, dx: int, dy: int) -> Patch:
    return np.asarray(cv2.Sobel(patch, cv2.CV_32F, dx, dy, ksize=1, scale=0.5), np.float32)


def _trace(em: float, blur: float) -> float:
    """The peak that a short stroke of contrast one keeps under a Gaussian blur."""
    return erf(STROKE * em / (2 * sqrt(2) * blur)) * erf(STROKE_LENGTH * em / (2 * sqrt(2) * blur))


def _reduced(cutting: Pixels, scale: float) -> Patch:
    size = max(round(cutting.shape[1] * scale), 1), max(round(cutting.shape[0] * scale), 1)
    return np.asarray(cv2.resize(cutting, size, interpolation=cv2.INTER_AREA), np.float32)


def _blur(patch: Patch, sigma: float) -> Patch:
    return np.asarray(cv2.GaussianBlur(patch, (0, 0), sigma, borderType=cv2.BORDER_REPLICATE), np.float32)
