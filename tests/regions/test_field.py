"""The entropy field's terms against references, and the CRF's context."""

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from skimage.filters.rank import entropy

from pipeline_lib.models.classes import BACKGROUND, CLASSES, FIELD_CELL
from pipeline_lib.models.files import BUNDLED
from pipeline_lib.models.networks import crf, field
from pipeline_lib.models.runtime import engine
from pipeline_lib.models.views import look
from pipeline_lib.training.cell_targets import CLASS, CLASS_WEIGHT, KEY
from pipeline_lib.training.context import train_crf
from tests.regions.slides import Slide


def of(term, grey):
    return term(torch.from_numpy(grey).float()[None, None])[0, 0].numpy()


@settings(max_examples=20, deadline=None, derandomize=True, database=None)
@given(st.integers(0, 2**16), st.integers(1, 256))
def test_local_entropy_is_the_rank_entropy_of_the_binned_picture(seed, levels):
    grey = np.random.default_rng(seed).integers(0, levels, (30, 40), np.uint8)
    window = np.pad(np.ones((2 * field.WINDOW,) * 2, bool), ((1, 0), (1, 0)))
    expected = entropy(grey // (256 // field.LEVELS), window)[::2, ::2]
    assert of(field.local_entropy, grey)[2:-2, 2:-2] == pytest.approx(expected[2:-2, 2:-2], abs=1e-4)


def test_anisotropy_comes_from_the_eigenvalues_of_the_structure_tensor():
    grey = np.random.default_rng(0).integers(0, 256, (20, 20)).astype(float)
    gradients = 2 * np.stack(np.gradient(grey))[:, 7:11, 9:13].reshape(2, -1)
    small, large = np.linalg.eigvalsh(gradients @ gradients.T / 16)
    expected = (large - small) / (large + small + field.FAINTEST_EDGE**2)
    assert of(field.anisotropy, grey)[4, 5] == pytest.approx(expected, abs=1e-4)


def test_anisotropy_is_high_on_an_edge_and_low_on_noisy_paper():
    found = of(field.anisotropy, np.random.default_rng(0).normal(np.repeat([40, 220], 30), 1, (60, 60)))
    assert found[:, 14:16].min() > 0.95 and found[:, :10].max() < 0.15


def test_the_fitted_field_is_high_on_the_body_and_low_on_a_footer_and_on_paper():
    slide = Slide(736, 416)
    for row in range(6):
        slide.write("The quick brown fox jumps over the lazy dog", 100, 120 + 30 * row, 16)
    slide.write("Week three", 20, 400, 9)
    (sight,) = look(engine(BUNDLED), [slide.pixels])
    inked, high = slide.pixels[::FIELD_CELL, ::FIELD_CELL, 0] < 128, sight.field > 0
    assert high[:90][inked[:90]].mean() > 0.8
    assert not high[95:].any() and not high[:10].any()


@pytest.mark.parametrize("term", ["fine", "coarse"])
def test_each_context_term_learns_to_mend_noisy_cells(term):
    rng = np.random.default_rng(0)

    def page():
        truth = torch.full((1, 24, 24), BACKGROUND)
        truth[:, : rng.integers(8, 17)] = rng.integers(2)
        target = torch.ones(1, KEY + 1, 24, 24)
        target[:, CLASS], target[:, CLASS_WEIGHT] = truth, 1
        features = torch.zeros(1, crf.FEATURES, 24, 24)
        noise = torch.from_numpy(rng.normal(0, 1, (1, CLASSES, 24, 24)))
        features[:, :CLASSES] = 2 * torch.nn.functional.one_hot(truth, CLASSES).permute(0, 3, 1, 2) + noise
        return features, target

    model, (features, target) = train_crf([page() for _ in range(20)], 100, [term]), page()
    before, after = ((x(features).argmax(1) == target[:, CLASS]).float().mean() for x in (crf.Crf(), model))
    assert after > before + 0.1
