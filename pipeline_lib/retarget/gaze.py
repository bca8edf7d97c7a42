"""The gaze path: the patches that an eye would visit, in order, and their deep features."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from pipeline_lib.models.runtime import Engine, Maps
from pipeline_lib.models.weights_file import Weights
from pipeline_lib.records import Box, Point
from pipeline_lib.retarget.glance import Glance, pooled
from pipeline_lib.retarget.model import Layer, chance
from pipeline_lib.retarget.patches import propose
from pipeline_lib.retarget.selection import select

STEPS = 5
"""Patches on a path, as the paper found best."""
CENTRE: Point = (0.5, 0.5)
FIRST_REACH = 0.14
"""From the point at which the eye starts to the sides of its patch."""


@dataclass(frozen=True, slots=True)
class Gaze:
    """``patches`` are boxes in 0..1: first those that were asked for, then BING's."""

    glance: Glance
    patches: Maps
    objectness: Maps
    """BING's score of each patch, as a probability. It is 0 for one that was asked for."""
    steps: tuple[int, ...]
    """The places among ``patches`` of those on the path."""
    deep: Maps
    """Rows x columns x channels: the backbone's features of each cell."""

    @property
    def path(self) -> Maps:
        return self.patches[list(self.steps)]

    @property
    def description(self) -> Maps:
        """The deep features of the path's patches, pooled by mean, median, maximum and minimum."""
        each = pooled(self.deep, self.path)
        return np.concatenate([each.mean(0), np.median(each, 0), each.max(0), each.min(0)])


def backbone_levels(engine: Engine, seen: Glance) -> list[Maps]:
    """Return rows x columns x channels at each of three scales."""
    return [level[0].transpose(1, 2, 0) for level in engine.run("features", seen.view[None])]


def first_patch(point: Point) -> Box:
    x, y = point
    return max(x - FIRST_REACH, 0), max(y - FIRST_REACH, 0), min(x + FIRST_REACH, 1), min(y + FIRST_REACH, 1)


def trace(
    seen: Glance, levels: Sequence[Maps], weights: Weights, focus: Point | None = None, keep: Sequence[Box] = ()
) -> Gaze:
    """Follow the eye from ``focus``, or the centre, through the boxes to ``keep``, and on."""
    asked = np.array([first_patch(focus or CENTRE), *keep], np.float32)
    proposed, scores = propose(seen.view, weights["bing.template"], weights["bing.calibration"])
    patches = np.concatenate([asked, proposed])
    features = pooled(seen.cells[..., weights["features.kept"].astype(np.intp)], patches) / weights["features.spread"]
    first = range(len(asked))
    steps = select((features - features.mean(0)).astype(float), patches.astype(float), first, STEPS + len(keep))
    reduced = (Layer(weights, f"level{at}")(level) for at, level in enumerate(levels))
    deep = np.concatenate([cv2.resize(level, seen.cells.shape[1::-1]) for level in reduced], axis=2)
    objectness = np.concatenate([np.zeros(len(asked), np.float32), chance(scores)])
    return Gaze(seen, patches, objectness, tuple(steps), deep.astype(np.float32))
