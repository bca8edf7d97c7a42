"""Trains BING: a linear SVM on windows' normed gradients, then a calibration for each shape of window."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from pipeline_lib.models.runtime import Maps
from pipeline_lib.models.weights_file import Weights
from pipeline_lib.raster import Pixels
from pipeline_lib.records import Box
from pipeline_lib.retarget.patches import SIDE, WINDOWS, normed_gradients, window_boxes

FRAMES, MISSES = 0.5, 0.3
"""A window frames an object from this IoU up, and misses every object below that one."""
DRAWN = (3, 6)
"""Windows that frame and that miss, of each shape in each picture."""


def train_template(pictures: Iterable[tuple[Pixels, Sequence[Box]]]) -> Weights:
    rng, windows, labels, shapes = np.random.default_rng(0), [], [], []
    for view, objects in pictures:
        for shape, gradients in enumerate(normed_gradients(view)):
            each = sliding_window_view(gradients, (SIDE, SIDE))
            rows, columns = np.indices(each.shape[:2]).reshape(2, -1)
            fits = best_overlaps(window_boxes(rows, columns, gradients.shape), objects)
            for label, fitting, most in zip((1, 0), (fits >= FRAMES, fits < MISSES), DRAWN, strict=True):
                drawn = rng.permutation(np.flatnonzero(fitting))[:most]
                windows.append(each[rows[drawn], columns[drawn]].reshape(-1, SIDE * SIDE))
                labels += [label] * len(drawn)
                shapes += [shape] * len(drawn)
    features, truth = np.concatenate(windows), np.array(labels)
    template = LinearSVC(C=0.1, class_weight="balanced").fit(features, truth).coef_[0]
    calibration = []
    for shape in range(len(WINDOWS)):
        own = np.equal(shapes, shape)
        fitted = LogisticRegression().fit((features[own] @ template)[:, None], truth[own])
        calibration.append((fitted.coef_[0, 0], fitted.intercept_[0]))
    return {
        "bing.template": template.reshape(SIDE, SIDE).astype(np.float32),
        "bing.calibration": np.array(calibration, np.float32),
    }


def best_overlaps(boxes: Maps, objects: Sequence[Box]) -> Maps:
    """Return each box's highest IoU with an object."""
    one, other = boxes[:, None], np.array(objects)
    shared = (np.minimum(one[..., 2:], other[:, 2:]) - np.maximum(one[..., :2], other[:, :2])).clip(0).prod(axis=2)
    areas = (one[..., 2:] - one[..., :2]).prod(axis=2) + (other[:, 2:] - other[:, :2]).prod(axis=1)
    return np.asarray((shared / (areas - shared)).max(axis=1), np.float32)
