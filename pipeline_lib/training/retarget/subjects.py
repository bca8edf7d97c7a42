"""Fits the importance: blends of a cell's features, two Gaussian mixtures over them, and the chance of a face."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.mixture import GaussianMixture
from sklearn.model_selection import GroupKFold, cross_val_predict

from pipeline_lib.models.runtime import Maps
from pipeline_lib.models.weights_file import Weights
from pipeline_lib.raster import decode
from pipeline_lib.records import Box
from pipeline_lib.retarget.gaze import Gaze
from pipeline_lib.retarget.glance import coverage
from pipeline_lib.retarget.importance import CUES, cell_features
from pipeline_lib.retarget.objects import by_cell
from pipeline_lib.training.retarget.examples import Example

COMPONENTS = 2
"""Of each mixture."""
EVERY = 3
"""Neighbouring cells are much alike, so one in this many is used."""
CUE_RIDGE, SUBJECT_RIDGE, FACE_RIDGE = 0.1, 2.0, 0.5
"""For each cell that trains. There are a thousand features and only thirty pictures."""
FOLDS = 3


def fit_importance(pictures: Sequence[tuple[Gaze, Example]]) -> Weights:
    """Fit one mixture to the cells of subjects and one to the others.

    They are over two blends: of the cues, and of the networks' features. A blend flatters the pictures that made it, so
    the mixtures and the faces' calibration see each illustrator through blends that were made from the others.
    """
    described = [cell_features(gaze, by_cell(decode(each.jpeg), gaze.glance))[::EVERY] for gaze, each in pictures]
    cells, authors = np.concatenate(described), np.repeat([e.author for _, e in pictures], list(map(len, described)))
    subjects = np.concatenate([_covered(gaze, each.objects) for gaze, each in pictures])
    faces = np.concatenate([_covered(gaze, each.faces) for gaze, each in pictures])
    mean, spread = cells.mean(axis=0), cells.std(axis=0) + 1e-3
    cells = (cells - mean) / spread
    tasks = (
        (slice(CUES), subjects, CUE_RIDGE),
        (slice(CUES, None), subjects, SUBJECT_RIDGE),
        (slice(None), faces, FACE_RIDGE),
    )
    matrix, unseen = np.zeros((cells.shape[1], len(tasks))), np.zeros((len(cells), len(tasks)))
    for column, (part, truth, ridge) in enumerate(tasks):
        model, centred = Ridge(ridge * len(cells), fit_intercept=False), truth - truth.mean()
        unseen[:, column] = cross_val_predict(model, cells[:, part], centred, groups=authors, cv=GroupKFold(FOLDS))
        matrix[part, column] = model.fit(cells[:, part], centred).coef_ / spread[part]
    scale = unseen.std(axis=0)
    matrix, unseen = matrix / scale, unseen / scale
    calibration = LogisticRegression().fit(unseen[:, 1:], faces > 0.5)
    face = matrix[:, 1:] @ calibration.coef_.T
    weights = {
        "cells.weight": matrix[:, :2],
        "cells.bias": -mean @ matrix[:, :2],
        "faces.weight": face,
        "faces.bias": calibration.intercept_ - mean @ face,
    }
    for name, chosen in (("resting", subjects > 0.5), ("passing", subjects <= 0.5)):
        mixture = GaussianMixture(COMPONENTS, reg_covar=0.1, random_state=0).fit(unseen[chosen, :2])
        weights |= {
            f"{name}.means": mixture.means_,
            f"{name}.roots": mixture.precisions_cholesky_,
            f"{name}.shares": mixture.weights_ * chosen.mean(),
        }
    return {name: values.astype(np.float32) for name, values in weights.items()}


def _covered(gaze: Gaze, boxes: Sequence[Box]) -> Maps:
    shares: NDArray[np.float32] = coverage(np.reshape(boxes, (-1, 4)), gaze.deep.shape).max(axis=0, initial=0)
    return shares.ravel()[::EVERY]
