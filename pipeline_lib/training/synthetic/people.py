"""Draws people, and the rooms that they stand in."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from pipeline_lib.raster import Pixels
from pipeline_lib.regions.geometry import Rect
from pipeline_lib.training.synthetic.outlines import Point, around, ellipse, polar
from pipeline_lib.training.synthetic.pictures import clouds, photograph
from pipeline_lib.training.synthetic.sheet import Sheet
from pipeline_lib.training.synthetic.theme import BLACK, Colour, colour, mix

WIDTH, HEIGHT, HEAD_HEIGHT = 320, 460, 76
"""Of the layer that a person is drawn on, and of the head at its top."""
_PALE_SKIN: Colour = (178, 200, 238)
_DARK_SKIN: Colour = (42, 62, 98)
_HAIR: tuple[Colour, ...] = ((18, 18, 22), (22, 26, 34), (30, 48, 76), (42, 70, 112), (98, 152, 190), (165, 165, 168))
_MIDDLE = WIDTH / 2


def person(sheet: Sheet, gesturing: bool) -> Pixels:
    """Return a standing person from the front or the back, with alpha as a fourth channel."""
    rng, layer = sheet.rng, np.zeros((HEIGHT, WIDTH, 4), np.uint8)
    skin, cloth = (
        mix(_PALE_SKIN, _DARK_SKIN, rng.random() ** 1.8),
        colour(rng, (0, 0.7), (0.1, rng.choice([0.4, 0.95]))),
    )
    from_behind, shoulder, waist = gesturing and rng.random() < 0.4, rng.uniform(54, 72), rng.uniform(44, 66)
    real_head = None if from_behind or rng.random() < 0.45 else rng.choice(sheet.assets.heads)
    if real_head is not None:
        skin = mix(_PALE_SKIN, _DARK_SKIN, rng.uniform(0.15, 0.4))
    layer[..., :3] = cloth
    legs = colour(rng, (0, 0.6), (0.08, 0.5))
    for side in (-1, 1):
        _limb(layer, [(_MIDDLE + side * waist / 2, 290), (_MIDDLE + side * rng.uniform(24, 40), HEIGHT)], legs, waist)
    profile = [(15, 82), (shoulder * 0.6, 94), (shoulder - 6, 103), (shoulder, 125), (waist, 210), (waist + 3, 290)]
    _patch(layer, [(_MIDDLE + x, y) for x, y in profile] + [(_MIDDLE - x, y) for x, y in profile[::-1]], cloth)
    _pattern(sheet, layer, cloth, from_behind)
    for side in (-1, 1):
        start, raised = (_MIDDLE + side * (shoulder - 10), 118.0), gesturing and rng.random() < 0.35
        angle = math.pi / 2 - side * (rng.uniform(0.6, 2.2) if raised else rng.uniform(0.05, 0.3))
        elbow = polar(start, 62 if raised else 80, angle)
        hand = polar(elbow, 62, angle - side * rng.uniform(0, 1) if raised else angle + side * rng.uniform(0, 2.2))
        hand, sleeve = (min(max(hand[0], 12), WIDTH - 12), max(hand[1], 14)), mix(cloth, BLACK, rng.uniform(0, 0.22))
        _limb(layer, [elbow, hand], sleeve if shoulder > 61 else skin, 21)
        _limb(layer, [start, elbow], sleeve, 29)
        _patch(layer, ellipse(around(hand, 21, 27)), skin)
    _limb(layer, [(_MIDDLE, 66), (_MIDDLE, 86)], mix(skin, BLACK, 0.18), 27)
    head = around((_MIDDLE + rng.uniform(-5, 5), 6 + HEAD_HEIGHT / 2), rng.uniform(54, 63), HEAD_HEIGHT)
    if real_head is None:
        _drawn_head(sheet, layer, head, skin, from_behind)
    else:
        _pasted_head(sheet, layer, head, real_head)
    folds = cv2.resize(sheet.noise.random((rng.randint(8, 20), rng.randint(20, 50)), np.float32), (WIDTH, HEIGHT))
    roundness = cv2.blur(layer[..., 3], (25, 25)) * np.float32(0.4 / 255)
    light = 0.42 + roundness + clouds(sheet, WIDTH, HEIGHT, 4) * 0.25 + np.asarray(folds) * rng.uniform(0.05, 0.22)
    gain = cv2.merge([light, light, light, np.ones_like(light)])
    return np.asarray(cv2.GaussianBlur(cv2.multiply(layer, gain, dtype=cv2.CV_8U), (3, 3), 0.8), np.uint8)


def room(sheet: Sheet, width: int, height: int) -> Pixels:
    """Return a wall with doors, frames and shelves, or a picture that is out of focus."""
    rng = sheet.rng
    if rng.random() < 0.25:
        return np.asarray(cv2.resize(cv2.blur(photograph(sheet, 160, 100), (9, 9)), (width, height)), np.uint8)
    wall = colour(rng, (0, 0.35), (0.2, 0.95))
    small = np.full((150, 240, 3), wall, np.uint8)
    for _ in range(rng.randint(0, 8)):
        x, y, shade = (
            rng.randint(-20, 230),
            rng.randint(-20, 130),
            mix(wall, colour(rng, (0, 0.6), (0, 1)), rng.random()),
        )
        cv2.rectangle(small, (x, y), (x + rng.randint(4, 80), y + rng.randint(3, 130)), shade, rng.choice([-1, -1, 2]))
        for book in range(rng.choice([0, 0, 0, 14])):
            cv2.line(small, (x + 4 * book, y), (x + 4 * book, y - rng.randint(9, 16)), mix(colour(rng), shade, 0.4), 2)
    lit = (cv2.blur(small, (2, 2)) * (0.75 + 0.3 * clouds(sheet, 240, 150, 3))[..., None]).clip(0, 255)
    return np.asarray(cv2.resize(lit.astype(np.uint8), (width, height)), np.uint8)


def _patch(layer: Pixels, points: Sequence[Point], shade: Colour) -> None:
    cv2.fillPoly(layer, [np.array(points).round().astype(np.int32)], (*shade, 255))


def _limb(layer: Pixels, points: Sequence[Point], shade: Colour, thickness: float) -> None:
    cv2.polylines(layer, [np.array(points).round().astype(np.int32)], False, (*shade, 255), int(thickness))


def _pattern(sheet: Sheet, layer: Pixels, cloth: Colour, from_behind: bool) -> None:
    """Give the torso stripes, checks, a print or an open jacket."""
    rng, chance, other = sheet.rng, sheet.rng.random(), mix(cloth, colour(sheet.rng, (0, 0.4)), 0.6)
    torso, pitch = layer[80:290, :, :3], rng.randint(4, 14)
    if chance < 0.25:
        torso[:, np.arange(WIDTH) % pitch < 2] = other
    if 0.12 < chance < 0.35:
        torso[np.arange(len(torso)) % pitch < 2] = other
    if 0.35 < chance < 0.48:
        torso[:] = cv2.addWeighted(np.ascontiguousarray(torso), 0.65, photograph(sheet, WIDTH, len(torso)), 0.35, 0)
    if chance > 0.68 and not from_behind:
        _patch(
            layer,
            [(_MIDDLE - 20, 87), (_MIDDLE + 20, 87), (_MIDDLE, rng.uniform(130, 290))],
            colour(rng, (0, 0.2), (0.7, 1)),
        )
        _limb(layer, [(_MIDDLE, 102), (_MIDDLE, 200)], colour(rng, value=(0.1, 0.6)), rng.choice([1, 8]))


def _drawn_head(sheet: Sheet, layer: Pixels, head: Rect, skin: Colour, from_behind: bool) -> None:
    rng = sheet.rng
    hair, turn, length = rng.choice(_HAIR), rng.uniform(-0.16, 0.16), rng.choice([0.7, 0.8, 0.8, 1.1, 1.45])
    _patch(layer, ellipse(head.part(-0.06, -0.05, 1.06, length)), hair)
    if from_behind:
        _patch(layer, ellipse(head.part(0.45 + 3 * turn - 0.15, 0.45, 0.45 + 3 * turn + 0.2, 0.92)), skin)
        _patch(layer, ellipse(head.part(0.06, 0, 0.94, max(length, 0.85))), hair)
    else:
        face = head.part(0.05 + turn / 2, rng.choice([0, 0.14, 0.2, 0.26]), 0.95 + turn / 2, 1)
        _patch(layer, ellipse(face), skin)
        if rng.random() < 0.2:
            _patch(layer, ellipse(head.part(0.17 + turn / 2, 0.68, 0.83 + turn / 2, 1.02)), mix(skin, hair, 0.7))
        glasses = rng.random() < 0.35
        for x in (0.32 + turn, 0.68 + turn):
            _patch(layer, ellipse(around(head.at(x, 0.48), 15, 10)), mix(skin, BLACK, 0.2))
            _patch(layer, ellipse(around(head.at(x, 0.49), 8, 3)), mix(skin, BLACK, 0.75))
            _limb(layer, [head.at(x - 0.1, 0.41), head.at(x + 0.1, 0.4)], mix(skin, hair, 0.8), 2)
            if glasses:
                _limb(layer, ellipse(around(head.at(x, 0.49), 19, 13)), (30, 30, 30), 1)
        _patch(
            layer,
            [head.at(0.5 + turn, 0.5), head.at(0.42 + turn, 0.68), head.at(0.58 + turn, 0.68)],
            mix(skin, BLACK, 0.15),
        )
        _patch(layer, ellipse(around(head.at(0.5 + turn, 0.8), 17, rng.uniform(3, 7))), mix(skin, (45, 45, 125), 0.6))
    part = layer[head.grown(4).slices][..., :3]
    part[:] = (part * sheet.noise.normal(1, 0.05, (*part.shape[:2], 1))).clip(0, 255)


def _pasted_head(sheet: Sheet, layer: Pixels, head: Rect, picture: Pixels) -> None:
    part = layer[head.grown(3).slices]
    height, width = part.shape[:2]
    tinted = cv2.resize(picture, (width, height), interpolation=cv2.INTER_AREA) * sheet.noise.normal(1, 0.04, 3)
    face = (tinted[:, :: sheet.rng.choice([1, -1])] * sheet.rng.uniform(0.65, 1.1)).clip(0, 255)
    inside = np.hypot(*np.meshgrid(np.linspace(-1, 1, width), np.linspace(-1, 1, height))) < 1
    part[inside, :3], part[inside, 3] = face[inside], 255
