"""Names a picture's category from its gaze path: one-against-one SVMs with a Gaussian kernel."""

from collections.abc import Collection, Sequence
from itertools import combinations
from math import log

import cv2
import numpy as np

from pipeline_lib.models.runtime import Engine, Maps
from pipeline_lib.models.weights_file import Weights
from pipeline_lib.raster import Pixels
from pipeline_lib.records import Box, Kind, Region, Scene
from pipeline_lib.retarget.gaze import Gaze, backbone_levels, trace
from pipeline_lib.retarget.glance import glance
from pipeline_lib.retarget.model import Layer, shipped
from pipeline_lib.retarget.objects import overall

PICTURES = (Scene.PHOTOGRAPH, Scene.ILLUSTRATION)
"""The other scenes are pages."""
_GROUPS = (
    (Kind.TITLE,),
    (Kind.TEXT, Kind.FORMULA, Kind.CODE, Kind.TABLE),
    (Kind.FURNITURE,),
    (Kind.HANDWRITING,),
    (Kind.FIGURE,),
    (Kind.PRESENTER,),
)
OUTLINE, OBJECT_FEATURES = 2 * len(_GROUPS) + 9, 2 * 112 + 960
"""How many of the features, at their end, come from the page's shape, regions and manner, and before those from
`pipeline_lib.retarget.objects`."""
WIDE, FLAT = 1.25, 0.4
"""The least aspect of a plain slide, and the share of it that its ground has. No camera gives one so even."""
_STEP = 16
_TRACE = 0.01  # of the page: a group that covers this much is surely there


def find_scene(engine: Engine, pixels: Pixels, regions: Sequence[Region]) -> Scene:
    if is_plain_slide(pixels, [region.kind for region in regions]):
        return Scene.SLIDE
    seen = glance(pixels)
    return scene_of(trace(seen, backbone_levels(engine, seen), shipped()), pixels, regions, shipped())


def is_plain_slide(pixels: Pixels, kinds: Collection[Kind]) -> bool:
    """Most pages are wide, with a printed title on a ground of exactly one colour. They are spared the networks."""
    if pixels.shape[1] < WIDE * pixels.shape[0] or Kind.TITLE not in kinds or Kind.HANDWRITING in kinds:
        return False
    light = pixels[::_STEP, ::_STEP].sum(axis=2).ravel()
    return bool(np.bincount(light.astype(np.intp)).max() > FLAT * len(light))


def scene_of(gaze: Gaze, pixels: Pixels, regions: Sequence[Region], weights: Weights) -> Scene:
    features = scene_features(gaze, pixels, [(region.kind, region.box) for region in regions])
    return list(Scene)[classify(Layer(weights, "scene")(features), weights)]


def scene_features(gaze: Gaze, pixels: Pixels, regions: Sequence[tuple[Kind, Box]]) -> Maps:
    """The path's description, then the whole picture's, then the share of the page that each sort of region covers."""
    areas = np.array([sum((b[2] - b[0]) * (b[3] - b[1]) for kind, b in regions if kind in each) for each in _GROUPS])
    upright = min(max(log(pixels.shape[0] / pixels.shape[1]), -0.4), 0.4)
    outline = (
        np.sqrt(areas.clip(0, 1)),
        (areas / _TRACE).clip(0, 1),
        [upright, max(upright, 0)],
        np.array([areas[3], areas[:2].sum()]) / (areas[:2].sum() + areas[3] + _TRACE),  # of the writing: pen, and print
        _manner(gaze.glance.lab),
    )
    whole = gaze.deep.mean((0, 1)), gaze.deep.std((0, 1)), np.sqrt(gaze.glance.cells.mean((0, 1)))
    return np.concatenate([gaze.description, *whole, overall(pixels, gaze.glance), *outline], dtype=np.float32)


def _manner(lab: Pixels) -> list[float]:
    """What tells paint from a camera: strong colours, edges of hue, flat fills, white paper and dark outlines."""
    light, chroma = np.ascontiguousarray(lab[..., 0]), np.abs(lab[..., 1:] - np.float32(128))
    steps = cv2.absdiff(lab[1:, 1:], lab[:-1, :-1])
    brightness, red, yellow, _ = cv2.mean(steps)
    square = np.ones((3, 3), np.uint8)
    dark, bright = (cv2.morphologyEx(light, way, square).mean() for way in (cv2.MORPH_BLACKHAT, cv2.MORPH_TOPHAT))
    flat, white = (steps[..., 0] <= 1).mean(), (light > 245).mean()
    return [
        log(chroma.mean() + 4),
        log((red + yellow + 0.3) / (brightness + 1)),
        flat,
        white,
        log((dark + 1) / (bright + 1)),
    ]


def classify(features: Maps, weights: Weights) -> int:
    """Return the class with the most votes. The features are scaled so that the kernel's gamma is 1."""
    kernel = np.exp(-np.square(weights["svm.vectors"] - features).sum(axis=1))
    margins = weights["svm.duals"] @ kernel + weights["svm.intercepts"]
    pairs = combinations(range(len(Scene)), 2)
    return int(np.bincount([pair[int(margin <= 0)] for pair, margin in zip(pairs, margins, strict=True)]).argmax())
