"""Makes a clean page look as it does in a recording: framed, filmed, compressed, recoloured or partly hidden."""

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from pipeline_lib.raster import Pixels

Homography = NDArray[np.float64]
"""3 x 3, from the source page in 0..1 to output pixels, with (0, 0) at the outer corner of the first pixel."""
Corners = NDArray[np.float64]
"""4 x 2 output pixels, clockwise from the top left."""
Rect = tuple[float, float, float, float]
Size = tuple[int, int]

CLEAN_SHARE = 0.4
# These are shares of the pages that do not stay clean.
FILMED_SHARE, FRAMED_SHARE = 0.27, 0.2
RECOLOURED_SHARE, INVERTED_SHARE, OCCLUDED_SHARE, COARSE_SHARE, COMPRESSED_SHARE = 0.3, 0.12, 0.1, 0.35, 0.5
MAX_TILT_DEGREES = 6.0

_UNIT = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float64)
_GRAIN = np.random.default_rng(0).normal(128, 24, (256, 256, 3)).clip(0, 255).astype(np.uint8)


def degrade(pixels: Pixels, rng: Generator, size: Size) -> tuple[Pixels, Homography, list[Rect]]:
    """Place a colour page in a picture of ``size`` (width, height), and return the rectangles that were hidden too.

    A zoomed page overhangs the picture, so boxes that the homography maps must be clipped.
    """
    clean, staging = rng.random() < CLEAN_SHARE, rng.random()
    if not clean and rng.random() < RECOLOURED_SHARE:
        pixels = np.asarray(cv2.transform(pixels, _hue_mix(rng)), np.uint8)
    if not clean and rng.random() < INVERTED_SHARE:
        pixels = ~pixels
    if not clean and staging < FILMED_SHARE:
        out, homography = _filmed(pixels, rng, size)
    elif not clean and staging < FILMED_SHARE + FRAMED_SHARE:
        corners = _fitted(pixels, rng, size, rng.uniform(0.68, 1.0))
        out, homography = _place(pixels, corners, _window(rng, size, corners))
    else:
        scale = 1.0 if rng.random() < 0.5 else rng.triangular(0.75, 0.95, 1.25)
        out, homography = _place(pixels, _fitted(pixels, rng, size, scale), _flat(size, _border_colour(pixels)))
    if clean:
        return out, homography, []
    hidden = _occlude(out, rng) if rng.random() < OCCLUDED_SHARE else []
    if rng.random() < COARSE_SHARE:
        factor = rng.uniform(0.5, 0.9)
        small = cv2.resize(out, None, fx=factor, fy=factor, interpolation=cv2.INTER_LINEAR)
        out = np.asarray(cv2.resize(small, size, interpolation=cv2.INTER_LINEAR), np.uint8)
    if rng.random() < COMPRESSED_SHARE:
        jpeg = cv2.imencode(".jpg", out, (cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(18, 80))))[1]
        out = np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR), np.uint8)
    return out, homography, hidden


def film(pixels: Pixels, rng: Generator) -> tuple[Pixels, Homography]:
    """Show a colour page as a camera sees it on a screen in a room, at the page's own size."""
    return _filmed(pixels, rng, (pixels.shape[1], pixels.shape[0]))


def _filmed(pixels: Pixels, rng: Generator, size: Size) -> tuple[Pixels, Homography]:
    corners = _fitted(pixels, rng, size, rng.uniform(0.65, 1.0))
    centre, extent = corners.mean(axis=0), corners[2] - corners[0]
    keystone = np.array([[1, 1], [-1, -1], [1, 1], [-1, -1]]) * rng.uniform(-0.05, 0.05, 2)
    tilt = np.radians(rng.triangular(-MAX_TILT_DEGREES, 0, MAX_TILT_DEGREES) * rng.uniform(0.3, 1))
    turn = np.array([[np.cos(tilt), np.sin(tilt)], [-np.sin(tilt), np.cos(tilt)]])
    corners = (corners - centre + keystone * extent) @ turn + centre
    room = _room(rng, size)
    if rng.random() < 0.6:
        screen = (corners - centre) * rng.uniform(1.01, 1.14, 2) + centre
        cv2.fillConvexPoly(room, screen.astype(np.int32), (float(rng.uniform(0, 170)),) * 3)
    out, homography = _place(pixels, corners, room)
    black, white = rng.uniform(5, 95) + rng.normal(0, 7, 3), rng.uniform(190, 262) + rng.normal(0, 11, 3)
    saturation = rng.uniform(0.45, 1.0)
    mix = (np.eye(3) * saturation + (1 - saturation) / 3) * ((white - black) / 255)[:, None]
    washed = cv2.transform(out, np.column_stack([mix, black]))
    light = np.repeat(rng.uniform(rng.uniform(160, 235), 255, (3, 3, 1)), 3, axis=2).astype(np.uint8)
    lit = cv2.multiply(washed, cv2.resize(light, size), scale=1 / 245)
    blurred = cv2.GaussianBlur(lit, (3, 3), rng.uniform(0.3, 1.0))
    grain = np.tile(_GRAIN, (size[1] // len(_GRAIN) + 1, size[0] // len(_GRAIN) + 1, 1))[: size[1], : size[0]]
    strength = rng.uniform(-0.25, 0.25)
    return np.asarray(cv2.addWeighted(blurred, 1, grain, strength, -128 * strength), np.uint8), homography


def _fitted(pixels: Pixels, rng: Generator, size: Size, scale: float) -> Corners:
    """Return an upright place for the page, where a ``scale`` of 1 fills the height or the width."""
    page, room = np.array(pixels.shape[1::-1], np.float64), np.array(size, np.float64)
    if scale != 1 or rng.random() < 0.4:
        page[0] *= rng.uniform(0.88, 1.14)
    extent = np.maximum((page * (room / page).min() * scale).round(), 1)
    origin = (room - extent) * (rng.random(2) if rng.random() < 0.7 else rng.choice([0, 0.5]))
    return np.asarray(_UNIT * extent + origin.round(), np.float64)


def _place(pixels: Pixels, corners: Corners, ground: Pixels) -> tuple[Pixels, Homography]:
    """Draw the page over ``ground``, which is changed."""
    homography = np.asarray(cv2.getPerspectiveTransform(_UNIT.astype(np.float32), corners.astype(np.float32)), float)
    width, height = (max(round(float(np.linalg.norm(corners[i] - corners[0]))), 1) for i in (1, 3))
    # Averaging by an arbitrary factor is slow, so halve while the page is large and interpolate the rest.
    while pixels.shape[1] >= 1.8 * width and pixels.shape[0] >= 1.8 * height:
        pixels = np.asarray(cv2.resize(pixels, (pixels.shape[1] // 2, pixels.shape[0] // 2)), np.uint8)
    if corners[0, 1] == corners[1, 1] and corners[0, 0] == corners[3, 0]:
        x, y = corners[0].astype(int)
        page = cv2.resize(pixels, (width, height))[max(-y, 0) : ground.shape[0] - y, max(-x, 0) : ground.shape[1] - x]
        ground[max(y, 0) : y + height, max(x, 0) : x + width] = page
        return ground, homography
    rows, columns = pixels.shape[:2]
    from_centres = np.array([[1 / columns, 0, 0.5 / columns], [0, 1 / rows, 0.5 / rows], [0, 0, 1]])
    to_centres = np.array([[1, 0, -0.5], [0, 1, -0.5], [0, 0, 1]])
    warp = to_centres @ homography @ from_centres
    cv2.warpPerspective(pixels, warp, ground.shape[1::-1], ground, cv2.INTER_LINEAR, cv2.BORDER_TRANSPARENT)
    return ground, homography


def _border_colour(pixels: Pixels) -> NDArray[np.float64]:
    edges = np.concatenate([pixels[0, ::8], pixels[-1, ::8], pixels[::8, 0], pixels[::8, -1]])
    return np.asarray(np.median(edges, axis=0), np.float64)


def _flat(size: Size, colour: NDArray[np.float64]) -> Pixels:
    return np.repeat(np.tile(colour.clip(0, 255).astype(np.uint8), (1, size[0], 1)), size[1], axis=0)


def _window(rng: Generator, size: Size, corners: Corners) -> Pixels:
    """Return black bars, or a desktop with a window around the page's place."""
    if rng.random() < 0.5:
        return _flat(size, np.zeros(3))
    ground = _flat(size, rng.uniform(20, 235) + rng.normal(0, 15, 3))
    (x0, y0), (x1, y1) = corners[[0, 2]].astype(int).tolist()
    bar, edge, shade = int(rng.integers(8, 28)), int(rng.integers(1, 6)), float(rng.choice([35, 60, 205, 235]))
    cv2.rectangle(ground, (x0 - edge, y0 - bar), (x1 + edge, y1 + int(rng.choice([edge, bar]))), (shade,) * 3, -1)
    for step in range(3):
        cv2.circle(ground, (x0 + 8 + 11 * step, y0 - bar // 2), 3, rng.uniform(60, 220, 3).tolist(), -1, cv2.LINE_AA)
    cv2.line(ground, (x0, y1 + edge), (int(rng.uniform(x0, x1)), y1 + edge), rng.uniform(0, 255, 3).tolist(), 2)
    return ground


def _room(rng: Generator, size: Size) -> Pixels:
    """Return a wall with blurred panels and fittings."""
    wall = rng.uniform(10, 180) + rng.normal(0, 12, 3)
    room = _flat((160, 96), wall)
    for _ in range(int(rng.integers(2, 12))):
        x, y, width, height = rng.integers((-30, -20, 1, 1), (160, 96, 90, 70)).tolist()
        colour = wall * rng.uniform(0.3, 1.4) + rng.normal(0, 10, 3)
        cv2.rectangle(room, (x, y), (x + width, y + height), colour.tolist(), -1)
    return np.asarray(cv2.resize(room, size), np.uint8)


def _hue_mix(rng: Generator) -> NDArray[np.float64]:
    """Return a colour matrix that keeps greys grey."""
    share = rng.choice([1.0, rng.random()])
    mix = np.eye(3)[rng.permutation(3)] * share + np.eye(3) * (1 - share)
    return np.asarray(np.full((3, 3), 1 / 3) if rng.random() < 0.15 else mix, np.float64)


def _occlude(out: Pixels, rng: Generator) -> list[Rect]:
    """Draw a listener's head and shoulders at the lower edge, and return where they are."""
    height, width = out.shape[:2]
    radius = int(height * rng.uniform(0.04, 0.1))
    x, y = int(rng.uniform(0, width)), int(height - radius * rng.uniform(0, 2.4))
    colour, hidden = (rng.uniform(8, 50) + rng.normal(0, 4, 3)).tolist(), list[Rect]()
    for top, half_width, half_height in ((y - radius * 1.25, 1, 1.25), (y + radius, 2.3, 1.6)):
        across, down = int(radius * half_width), int(radius * half_height)
        cv2.ellipse(out, (x, int(top + down)), (across, down), 0, 0, 360, colour, -1, cv2.LINE_AA)
        if top < height:
            hidden.append((max(x - across, 0), top, min(x + across, width), min(top + 2 * down, height)))
    return hidden
