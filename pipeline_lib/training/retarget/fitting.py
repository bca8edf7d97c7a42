"""Fits each part in the order in which retargeting uses them."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from scipy.linalg import block_diag
from sklearn.decomposition import PCA
from sklearn.svm import SVC

from pipeline_lib.models.runtime import Engine, Maps
from pipeline_lib.models.weights_file import Weights
from pipeline_lib.raster import decode
from pipeline_lib.records import Scene
from pipeline_lib.retarget.gaze import Gaze, backbone_levels, trace
from pipeline_lib.retarget.glance import Glance, glance, pooled
from pipeline_lib.retarget.patches import propose
from pipeline_lib.retarget.scenes import OBJECT_FEATURES, OUTLINE, PICTURES, scene_features
from pipeline_lib.training.retarget.examples import Example
from pipeline_lib.training.retarget.sharing import ranked_features
from pipeline_lib.training.retarget.subjects import fit_importance
from pipeline_lib.training.retarget.templates import MISSES, best_overlaps, train_template

KEPT_FEATURES = 60
"""As the paper found best."""
LEVEL_CHANNELS, SCENE_CHANNELS = 24, 48
OBJECT_WEIGHT, OUTLINE_WEIGHT = 2.0, 2.5
"""Of a feature of the objects, and of the page's shape, regions or manner, beside one of its looks."""
SVM_C, SVM_GAMMA = 5.0, 0.5


def fit(examples: Sequence[Example], engine: Engine) -> Weights:
    weights, gazes = fit_paths(examples, engine)
    pictures = [(gaze, each) for gaze, each in zip(gazes, examples, strict=True) if each.scene in PICTURES]
    weights |= fit_importance([(gaze, each) for gaze, each in pictures if each.objects])
    features = [scene_features(g, decode(e.jpeg), e.regions) for g, e in zip(gazes, examples, strict=True)]
    return weights | fit_scenes(np.stack(features), [each.scene for each in examples])


def fit_paths(examples: Sequence[Example], engine: Engine) -> tuple[Weights, list[Gaze]]:
    """Return what `trace` needs, and each example's gaze."""
    glances = [glance(decode(each.jpeg)) for each in examples]
    boxed = [(seen, each) for seen, each in zip(glances, examples, strict=True) if each.objects]
    # Courseware has its regions, so the template leans to the pictures that have none.
    taught = [pair for at, pair in enumerate(boxed) if pair[1].scene in PICTURES or at % 4 == 0]
    weights = train_template((seen.view, each.objects) for seen, each in taught)
    weights |= _choose_features(taught, weights)
    levels = [backbone_levels(engine, seen) for seen in glances]
    for at, level in enumerate(zip(*levels, strict=True)):
        cells = np.concatenate([each.reshape(-1, each.shape[2])[:: 1 + each[..., 0].size // 12] for each in level])
        weights |= _layer(f"level{at}", cells, _principal(cells, LEVEL_CHANNELS))
    return weights, [trace(seen, each, weights) for seen, each in zip(glances, levels, strict=True)]


def fit_scenes(features: Maps, scenes: Sequence[Scene]) -> Weights:
    """The kernel sees the leading components of the path's looks and of the objects, and all of the outline."""
    looks, objects, outline = np.split(features, [-OUTLINE - OBJECT_FEATURES, -OUTLINE], axis=1)
    matrix = block_diag(
        _principal(looks, SCENE_CHANNELS, whitening=0.5),
        _principal(objects, SCENE_CHANNELS, whitening=0.5) * OBJECT_WEIGHT,
        np.diag(OUTLINE_WEIGHT / outline.std(axis=0).clip(0.05)),
    )
    centred = features - features.mean(axis=0)
    matrix *= np.sqrt(SVM_GAMMA / (centred @ matrix).var(axis=0).sum())
    classes = [list(Scene).index(scene) for scene in scenes]
    svm = SVC(C=SVM_C, gamma=1.0, class_weight="balanced").fit(centred @ matrix, classes)
    return _layer("scene", features, matrix) | svm_weights(svm)


def svm_weights(svm: SVC) -> Weights:
    """Spread libsvm's packed coefficients to one row for each pair of classes."""
    owners = np.repeat(np.arange(len(svm.classes_)), svm.n_support_)
    duals = [
        svm.dual_coef_[other - 1] * (owners == one) + svm.dual_coef_[one] * (owners == other)
        for one, other in combinations(range(len(svm.classes_)), 2)
    ]
    parts = {"vectors": svm.support_vectors_, "duals": np.array(duals), "intercepts": svm.intercept_}
    return {f"svm.{part}": values.astype(np.float32) for part, values in parts.items()}


def _choose_features(pictures: Sequence[tuple[Glance, Example]], weights: Weights) -> Weights:
    """The tasks are to tell a patch's scene, and whether it holds an object."""
    patches, scenes, objects = [], [], []
    for seen, each in pictures:
        boxes, _ = propose(seen.view, weights["bing.template"], weights["bing.calibration"])
        patches.append(pooled(seen.cells, boxes))
        scenes += [list(Scene).index(each.scene)] * len(boxes)
        objects += (best_overlaps(boxes, each.objects) > MISSES).tolist()
    features = np.concatenate(patches).astype(float)
    spread = features.std(axis=0) + 0.01  # a colour that hardly occurs must not count as much as the others
    tasks = [(features / spread, np.array(classes, np.intp)) for classes in (scenes, objects)]
    kept = np.sort(ranked_features(tasks)[:KEPT_FEATURES])
    return {"features.kept": kept.astype(np.float32), "features.spread": spread[kept].astype(np.float32)}


def _principal(features: Maps, count: int, whitening: float = 1.0) -> Maps:
    """Return the projection on the principal components of standardised features, scaled to a mean variance of 1."""
    spread = features.std(axis=0) + 0.05 * features.std(axis=0).mean()
    found = PCA(count, random_state=0).fit(features / spread)
    matrix = found.components_.T / found.explained_variance_ ** (whitening / 2) / spread[:, None]
    return np.asarray(matrix / np.sqrt((features @ matrix).var(axis=0).mean()), np.float32)


def _layer(name: str, features: Maps, matrix: np.typing.NDArray[np.floating]) -> Weights:
    """Return the layer that centres some features and then projects them."""
    bias = -features.mean(axis=0) @ matrix
    return {f"{name}.weight": matrix.astype(np.float32), f"{name}.bias": bias.astype(np.float32)}
