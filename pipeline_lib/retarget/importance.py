"""How much each cell matters: Gaussian mixtures of what the eye rests on and what it passes over."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeline_lib.models.runtime import Maps
from pipeline_lib.models.weights_file import Weights
from pipeline_lib.records import Box, Kind, Region
from pipeline_lib.retarget.gaze import Gaze
from pipeline_lib.retarget.glance import COLOURS, PATTERNS, STRENGTHS, cell_means, coverage, pooled
from pipeline_lib.retarget.model import Layer, chance

CUES = 12
"""How many of a cell's features, at their start, are no network's."""
ASKED = 6.0
"""The importance of what a person chose, where the most that the mixtures give is 1."""
_SPREAD = 1.2  # cells over which a cue and the result are blurred


@dataclass(frozen=True, slots=True)
class Importance:
    """Rows x columns, each."""

    cells: Maps
    faces: Maps
    """The chance that a cell is part of a face: of a person or an animal, drawn or real."""


def importance(
    gaze: Gaze, objects: Maps, weights: Weights, regions: Sequence[Region] = (), asked: Sequence[Box] = ()
) -> Importance:
    """A region raises its cells to its salience, and text or a person to the most."""
    features, shape = cell_features(gaze, objects), gaze.deep.shape[:2]
    blends = Layer(weights, "cells")(features)
    odds = log_density(blends, weights, "resting") - log_density(blends, weights, "passing")
    faces = chance(Layer(weights, "faces")(features)).reshape(shape)
    found = np.maximum(_blurred(chance(odds).reshape(shape)), faces)
    found /= max(float(found.max()), 1e-6)
    boxes = [(r.box, r.salience if r.kind is Kind.FURNITURE else 1.0) for r in regions if r.kind is not Kind.FIGURE]
    # A figure that is most of the page is the picture itself, and would only flatten the map.
    boxes += [(r.box, r.salience * (1 - _area(r.box)) ** 2) for r in regions if r.kind is Kind.FIGURE]
    for box, weight in [*boxes, *((box, ASKED) for box in asked)]:
        found = np.maximum(found, weight * coverage(np.array([box]), shape)[0])
    return Importance(found, faces)


def cell_features(gaze: Gaze, objects: Maps) -> Maps:
    """Return cells x features: how a cell stands out, how the patches and the path cover it, and its deep features."""
    cells, shape = gaze.glance.cells, gaze.deep.shape[:2]
    colours, rim = cells[..., :COLOURS], np.ones(shape, bool)
    rim[1:-1, 1:-1] = False
    lab = cell_means(gaze.glance.lab)
    from_rim = np.sort(np.linalg.norm(lab[:, :, None] - lab[rim], axis=3), axis=2)[..., : rim.sum() // 8].mean(axis=2)
    strengths = cells[..., COLOURS + 3 + PATTERNS :][..., :STRENGTHS] @ np.arange(STRENGTHS, dtype=np.float32)
    on_path = pooled(gaze.deep, gaze.path[1:]).mean(axis=0) - gaze.deep.mean((0, 1))
    cues = [
        from_rim,
        colours @ np.log((colours.mean((0, 1)) + 0.01) / (colours[rim].mean(0) + 0.01)),
        colours @ -np.log(colours.mean((0, 1)) + 0.01),
        colours @ _scatter(colours),
        strengths,
        -lab[..., 0],
        lab[..., 1],
        np.tensordot(gaze.objectness, coverage(gaze.patches, shape), 1),
        coverage(gaze.path, shape).sum(axis=0),
        gaze.deep @ on_path,
    ]
    down, across = np.abs(np.indices(shape) + 0.5 - np.reshape(shape, (2, 1, 1)) / 2) / np.reshape(shape, (2, 1, 1))
    maps = [*(_standard(_blurred(cue)) for cue in cues), across**2 * 12, down**2 * 12]
    deep = _blurred(gaze.deep - gaze.deep.mean((0, 1)))
    return np.concatenate([np.stack(maps, axis=2), deep, objects], axis=2, dtype=np.float32).reshape(rim.size, -1)


def log_density(features: Maps, weights: Weights, name: str) -> Maps:
    """Return a mixture's log density at each row. Its ``roots`` are the Cholesky factors of its precisions."""
    means, roots, shares = (weights[f"{name}.{part}"] for part in ("means", "roots", "shares"))
    scales = (
        np.log(shares) + np.log(np.diagonal(roots, axis1=1, axis2=2)).sum(1) - len(roots[0]) * np.log(2 * np.pi) / 2
    )
    parts = scales[:, None] - np.square((features - means[:, None]) @ roots).sum(axis=2) / 2
    return np.asarray(np.logaddexp.reduce(parts, axis=0), np.float32)


def _scatter(colours: Maps) -> Maps:
    """How far each colour is strewn over the picture. A background's are strewn widely."""
    shares = colours.reshape(-1, COLOURS) / colours.sum((0, 1)).clip(1e-6)
    places = (np.indices(colours.shape[:2]) / np.reshape(colours.shape[:2], (2, 1, 1))).reshape(2, -1)
    return np.asarray(np.sqrt((places**2 @ shares - (places @ shares) ** 2).sum(axis=0).clip(0)), np.float32)


def _blurred(values: NDArray[np.floating]) -> Maps:
    return np.asarray(cv2.GaussianBlur(values.astype(np.float32), (0, 0), _SPREAD), np.float32)


def _standard(values: Maps) -> Maps:
    return np.asarray((values - values.mean()) / (values.std() + 1e-3), np.float32)


def _area(box: Box) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])
