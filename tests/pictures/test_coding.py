"""Descriptors, sparse codes and codebooks."""

import numpy as np
import pytest
import safetensors.numpy
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import nnls

from index.pictures import Codebook, PageCodes, describe, train_codebook
from index.pictures.arrays import largest, unit
from index.pictures.describing import page_edges
from index.pictures.descriptors import describe_edges, turned
from index.pictures.lasso import learn_atoms, sparse_codes
from index.pictures.pages import codes_of
from tests.pictures.drawing import CODEBOOK, PASSAGES, codes, grey, slide


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.integers(0, 2**32), st.floats(0.2, 1.2))
def test_codes_are_the_solution_of_the_non_negative_lasso(seed: int, penalty: float) -> None:
    rng = np.random.default_rng(seed)
    atoms, vector = (unit(rng.standard_normal((count, 12), np.float32)) for count in (6, 1))
    chosen, weights = sparse_codes(vector, atoms, penalty, 6)
    # Completing the square turns the lasso into least squares.
    exact, _ = nnls(atoms.T, vector[0] - penalty / 2 * np.linalg.pinv(atoms) @ np.ones(6))
    assert np.bincount(chosen[0], weights[0], 6) == pytest.approx(exact, abs=0.01)


def test_learning_finds_the_atoms_that_made_the_vectors() -> None:
    rng = np.random.default_rng(1)
    true = unit(rng.standard_normal((8, 24), np.float32))
    vectors = unit(true[rng.integers(8, size=2000)] + 0.08 * rng.standard_normal((2000, 24), np.float32))
    atoms = learn_atoms(vectors, 32, 0.9, 2, 8)
    assert (true @ unit(atoms).T).max(axis=1).min() > 0.95
    assert np.linalg.norm(atoms, axis=1).max() <= 1.0001


def test_residuals_bring_a_code_nearer_to_its_descriptor() -> None:
    parts, sparse = CODEBOOK.parts(page_edges(grey(slide(1)))[1]), codes_of(codes(1).points)
    without = unit(np.einsum("npa,npal->npl", sparse.weights, CODEBOOK.used(sparse.atoms)))
    errors = [1 - (each * parts).sum(axis=2).mean() for each in (CODEBOOK.decode(sparse), without)]
    assert errors[0] < 0.6 * errors[1]


def test_turning_a_descriptor_is_describing_with_turned_axes() -> None:
    keypoints, descriptors = page_edges(grey(slide(1)))
    assert turned(descriptors, 1) == pytest.approx(describe_edges(keypoints, (1j, -1)), abs=0.02)


def test_codes_survive_storage_and_a_cut_is_noticed() -> None:
    stored = codes(1).to_bytes()
    assert PageCodes.from_bytes(stored).to_bytes() == stored
    with pytest.raises(ValueError, match="size"):
        PageCodes.from_bytes(stored[:-1])


def test_a_hidden_box_has_no_keypoints() -> None:
    box = PASSAGES[2].box
    assert codes(1).within(box).sum() > 50
    assert not describe(grey(slide(1)), CODEBOOK, [box]).within(box).any()
    assert len(codes(1).without([box]).points) == (~codes(1).within(box)).sum()
    assert codes(1).without([]).to_bytes() == codes(1).to_bytes()


@pytest.mark.parametrize("shape", [(1, 1), (1, 5000), (60_000, 2), (720, 1280)])
def test_a_blank_page_of_any_shape_has_no_keypoints(shape: tuple[int, int]) -> None:
    described = describe(np.full(shape, 200, np.uint8), CODEBOOK)
    assert len(PageCodes.from_bytes(described.to_bytes()).points) == 0


@pytest.mark.parametrize(
    "changes", [{"atoms": np.ones((2, 5, 7))}, {"atoms": np.full((2, 5, 32), np.nan)}, {"mean": np.ones(3)}]
)
def test_a_codebook_with_other_arrays_is_refused(changes: dict[str, np.ndarray]) -> None:
    with pytest.raises(ValueError, match="not a codebook"):
        Codebook.from_bytes(safetensors.numpy.save(safetensors.numpy.load(CODEBOOK.to_bytes()) | changes))


@pytest.mark.parametrize("stored", [b"", b"\x80\x04N.", safetensors.numpy.save({"other": np.ones(2)})])
def test_another_file_is_no_codebook(stored: bytes) -> None:
    with pytest.raises(ValueError, match="not a codebook"):
        Codebook.from_bytes(stored)


def test_too_few_pages_train_no_codebook() -> None:
    with pytest.raises(ValueError, match="a codebook needs"):
        train_codebook([grey(slide(1)), np.zeros((90, 160), np.uint8)])


@settings(max_examples=50, deadline=None, derandomize=True)
@given(st.integers(0, 2**32), st.integers(0, 3000), st.integers(0, 20))
def test_largest_agrees_with_sorting(seed: int, length: int, count: int) -> None:
    values = np.random.default_rng(seed).integers(-40, 40, length).clip(0).astype(np.float32)
    assert largest(values, count).tolist() == [at for at in np.argsort(-values, kind="stable")[:count] if values[at]]
