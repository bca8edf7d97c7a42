"""The parts of the gaze-path method, each against a plainer way to the same answer."""

from pathlib import Path

import cv2
import numpy as np
import pytest

from pipeline_lib.records import Kind, Scene
from pipeline_lib.regions.geometry import Rect
from pipeline_lib.retarget.glance import FEATURES, glance
from pipeline_lib.retarget.importance import log_density
from pipeline_lib.retarget.model import shipped
from pipeline_lib.retarget.patches import propose
from pipeline_lib.retarget.scenes import classify, find_scene, is_plain_slide
from pipeline_lib.retarget.selection import locality, misses, select, with_choice
from tests.retarget.drawing import GREEN, RED, landscape, planned, slide


def patches(seed, count=30):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(count, 12)), rng.random((count, 4))


def direct_miss(smooth, features, chosen):
    marks = np.diag(np.bincount(chosen, minlength=len(features)))
    return np.square(features - np.linalg.inv(smooth + marks) @ marks @ features).sum()


@pytest.mark.parametrize("seed", range(5))
def test_the_fast_update_is_the_direct_inverse(seed):
    features, boxes = patches(seed)
    smooth, marks = locality(features, boxes), np.eye(30)[0]
    inverse = np.linalg.inv(smooth + np.diag(marks))
    direct = [direct_miss(smooth, features, [0, patch]) for patch in range(1, 30)]
    np.testing.assert_allclose(misses(inverse, smooth @ features)[1:], direct, rtol=1e-6)
    for patch in (7, 3, 22):
        inverse, marks = with_choice(inverse, patch), marks + np.eye(30)[patch]
        np.testing.assert_allclose(inverse, np.linalg.inv(smooth + np.diag(marks)), atol=1e-7)


@pytest.mark.parametrize("seed", range(3))
def test_selection_is_the_greedy_choice(seed):
    features, boxes = patches(seed)
    smooth, chosen = locality(features, boxes), [4]
    while len(chosen) < 5:
        chosen.append(min({*range(30)} - {*chosen}, key=lambda at: direct_miss(smooth, features, [*chosen, at])))
    assert select(features, boxes, [4], 5) == chosen


def test_the_best_patches_frame_an_object():
    seen = glance(landscape((0.8, RED)))
    boxes, _ = propose(seen.view, shipped()["bing.template"], shipped()["bing.calibration"])
    assert seen.cells.shape[2] == FEATURES
    assert all(x0 < 0.8 < x1 and y0 < 0.575 < y1 for x0, y0, x1, y1 in boxes[:3])


def test_the_path_starts_at_the_centre_or_where_it_is_told_and_visits_what_is_kept():
    pixels, kept = landscape((0.15, RED), (0.8, GREEN)), (0.7, 0.4, 0.9, 0.75)
    plain, told = planned(pixels, (300, 400)).gaze.path, planned(pixels, (300, 400), focus=(0.2, 0.6), keep=[kept])
    assert len(plain) == 5
    np.testing.assert_allclose(plain[0].reshape(2, 2).mean(axis=0), (0.5, 0.5))
    np.testing.assert_allclose(told.gaze.path[0].reshape(2, 2).mean(axis=0), (0.2, 0.6), atol=1e-6)
    np.testing.assert_allclose(told.gaze.path[1], kept)


def test_importance_lies_on_the_object_and_on_regions():
    heat = planned(landscape((0.8, RED)), (300, 400)).importance.cells
    assert heat.max(axis=0).argmax() / heat.shape[1] == pytest.approx(0.8, abs=0.08)
    pixels, regions = slide()
    made = planned(pixels, (300, 400), regions)
    assert made.scene is Scene.SLIDE
    assert made.importance.cells[round(0.29 * len(made.importance.cells)), 3:-6].min() > 0.5


def test_a_plain_slide_is_named_without_a_network():
    pixels, regions = slide()
    assert find_scene(None, pixels, regions) is Scene.SLIDE
    assert not is_plain_slide(pixels, [Kind.TITLE, Kind.HANDWRITING])
    grain = np.random.default_rng(0).integers(6, size=pixels.shape, dtype=np.uint8)
    assert not is_plain_slide(cv2.subtract(pixels, grain), [Kind.TITLE])


def test_a_real_face_is_found_and_keeps_its_shape():
    path = Path(pytest.importorskip("matplotlib").get_data_path(), "sample_data", "grace_hopper.jpg")
    pixels = np.pad(cv2.imread(str(path)), ((0, 0), (700, 0), (0, 0)), constant_values=150)
    made, face = planned(pixels, (400, 600), scene=Scene.PHOTOGRAPH), Rect(880, 130, 1050, 330)
    shown = [piece for piece in made.layout.pieces if piece.source.gap(face) < 0]
    assert sum(face.share_in(piece.source) for piece in shown) == pytest.approx(1)
    for piece in shown:
        assert piece.target.width / piece.source.width == pytest.approx(piece.target.height / piece.source.height)


def test_numpy_judges_as_scikit_learn_does():
    svm, mixture = pytest.importorskip("sklearn.svm"), pytest.importorskip("sklearn.mixture")
    pytest.importorskip("skimage")
    from pipeline_lib.training.retarget.fitting import svm_weights

    rng = np.random.default_rng(0)
    classes = rng.integers(len(Scene), size=300)
    features = (rng.normal(size=(len(Scene), 6))[classes] + rng.normal(size=(300, 6))) * 0.4
    trained = svm.SVC(gamma=1.0).fit(features[:200], classes[:200])
    weights = svm_weights(trained)
    assert [classify(each, weights) for each in features[200:]] == trained.predict(features[200:]).tolist()
    mixed = mixture.GaussianMixture(3, random_state=0).fit(features)
    weights = {"m.means": mixed.means_, "m.roots": mixed.precisions_cholesky_, "m.shares": mixed.weights_}
    np.testing.assert_allclose(log_density(features, weights, "m"), mixed.score_samples(features), rtol=1e-4)


def test_feature_selection_keeps_what_each_task_needs():
    from pipeline_lib.training.retarget.sharing import ranked_features

    rng = np.random.default_rng(0)
    features, one, other = rng.normal(size=(600, 20)), rng.integers(2, size=600), rng.integers(2, size=600)
    features[:, 3] += 2 * one
    features[:, 11] += 2 * other
    assert set(ranked_features([(features, one), (features, other)])[:2]) == {3, 11}


def test_training_on_a_few_generated_pages_gives_weights_that_tell_them_apart():
    pytest.importorskip("sklearn")
    pytest.importorskip("skimage")
    from pipeline_lib.models.files import BUNDLED
    from pipeline_lib.models.runtime import engine
    from pipeline_lib.raster import encode
    from pipeline_lib.retarget.gaze import backbone_levels, trace
    from pipeline_lib.retarget.scenes import scene_of
    from pipeline_lib.training.retarget.examples import Example
    from pipeline_lib.training.retarget.fitting import fit

    rng, examples = np.random.default_rng(0), []
    grounds = dict(zip(Scene, [(255, 255, 255), (0, 0, 0), RED, GREEN, (220, 60, 20)], strict=True))

    def picture(scene):
        pixels = np.full((96, 128, 3), grounds[scene], np.uint8)
        (x0, x1), (y0, y1) = (np.cumsum(rng.uniform((0, 0.14), (0.3, 0.7))) for _ in range(2))
        part = pixels[int(y0 * 96) : int(y1 * 96), int(x0 * 128) : int(x1 * 128)]
        part[:] = rng.integers(256, size=part.shape)
        return pixels, (x0, y0, x1, y1)

    for at, scene in enumerate(list(Scene) * 30):
        pixels, box = picture(scene)
        examples.append(Example(scene, f"author {at % 3}", encode(pixels), (), (box,), (box,)))
    weights = fit(examples, engine(BUNDLED))
    assert weights.keys() == shipped().keys()
    for scene in Scene:
        seen = glance(pixels := picture(scene)[0])
        assert scene_of(trace(seen, backbone_levels(engine(BUNDLED), seen), weights), pixels, (), weights) is scene
