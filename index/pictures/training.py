"""Learns a codebook from pages, without labels: each page is also seen through a made-up camera."""

from collections.abc import Iterable
from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from index.pictures.arrays import Floats, Grey
from index.pictures.codebook import MOST_ATOMS, PART_LENGTH, PARTS, Codebook
from index.pictures.describing import CANDIDATES, PENALTY, PIXELS, page_edges
from index.pictures.descriptors import CELLS, LENGTH, describe_edges
from index.pictures.keypoints import find_keypoints, resized
from index.pictures.lasso import learn_atoms
from index.pictures.pages import ATOMS_IN_USE

MOST_EXAMPLES = 300_000
"""Pairs of descriptors, at 1 kB each. More pages than fill this are sampled evenly."""
EXAMPLES_PER_ATOM, FEWEST_ATOMS = 20, 256
ROUNDS = 8
FLATTENING = 0.35
"""Each axis is divided by this power of its variance. At 0.5 all would be as wide, and the noisiest count too much."""
SHRINKAGE = 0.1
"""Of the camera's covariance towards a sphere, because real cameras also err in ways that the made-up one does not."""


def train_codebook(pages: Iterable[Grey], atoms: int = MOST_ATOMS, seed: int = 0) -> Codebook:
    """Learn up to ``atoms`` atoms for each part. Raises `ValueError` if the pages show too little to learn from."""
    rng = np.random.default_rng(seed)
    kept, seen = np.zeros((MOST_EXAMPLES, 2, LENGTH), np.float32), 0
    for page in pages:
        pairs = example_pairs(page, rng)
        turns = seen + np.arange(len(pairs))
        places = np.where(turns < MOST_EXAMPLES, turns, rng.integers(turns + 1))
        kept[places[places < MOST_EXAMPLES]] = pairs[places < MOST_EXAMPLES]
        seen += len(pairs)
    if seen < (needed := FEWEST_ATOMS * EXAMPLES_PER_ATOM):
        raise ValueError(f"these pages give {seen:,} keypoints, and a codebook needs {needed:,}: about 30 full slides")
    return fit_codebook(kept[:seen], min(atoms, MOST_ATOMS, seen // EXAMPLES_PER_ATOM), seed)


def example_pairs(page: Grey, rng: Generator) -> Floats:
    """Return N x 2 descriptors: of each keypoint that the camera finds again, as it was and as it is then."""
    page = resized(page, (PIXELS / page.size) ** 0.5)
    warp = (np.eye(2) + rng.normal(0, 0.06, (2, 2))) * rng.uniform(0.8, 1.2)
    size = (np.array(page.shape[::-1]) * np.diag(warp)).astype(int) + 1
    seen = cv2.warpAffine(page, np.c_[warp, (0, 0)], size.tolist(), borderMode=cv2.BORDER_REPLICATE).astype(np.float32)
    seen = (cv2.GaussianBlur(seen, (0, 0), rng.uniform(0.4, 1.5)) / 255) ** np.exp(rng.uniform(-0.7, 0.7))
    seen = 40 + seen * rng.uniform(50, 200) + rng.standard_normal(seen.shape) * rng.uniform(0.5, 3)
    (clean, descriptors), filmed = page_edges(page), find_keypoints(seen.clip(0, 255).astype(np.uint8), CANDIDATES)
    if not len(clean.sizes) or not len(filmed.sizes):
        return np.empty((0, 2, LENGTH), np.float32)
    sizes = clean.sizes[:, None] * np.sqrt(np.linalg.det(warp))
    apart = np.abs((((clean.places - 0.5) @ warp.T + 0.5) @ (1, 1j))[:, None] - filmed.places @ (1, 1j))
    errors = apart / sizes + 2 * np.abs(np.log(sizes / filmed.sizes))
    again = errors.min(axis=1) < 1.2
    return np.stack([descriptors[again], describe_edges(filmed.take(errors.argmin(axis=1)[again]))], axis=1)


def fit_codebook(pairs: Floats, atoms: int, seed: int = 0) -> Codebook:
    """Find the axes of the patch's left half and of its right half, and learn the atoms of each."""
    projection = np.zeros((LENGTH, PARTS, PART_LENGTH), np.float32)
    for part in range(PARTS):
        bins = np.arange(LENGTH) % CELLS * PARTS // CELLS == part
        projection[bins, part] = _telling_axes(pairs[..., bins])
    book = Codebook(pairs[:, 0].mean(axis=0), projection.reshape(LENGTH, -1), np.empty(0, np.float32))
    parts = book.parts(pairs[np.arange(len(pairs)), np.arange(len(pairs)) % 2])
    learned = [learn_atoms(parts[:, part], atoms, PENALTY, ATOMS_IN_USE, ROUNDS, seed) for part in range(PARTS)]
    return Codebook.from_bytes(replace(book, atoms=np.stack(learned)).to_bytes())


def _telling_axes(pairs: Floats) -> Floats:
    """Return the directions in which patches differ most from each other, for how much a camera changes them."""
    noise, axes = np.linalg.eigh(np.cov((pairs[:, 0] - pairs[:, 1]).T))
    whitening = axes / np.sqrt(noise / noise.mean() + SHRINKAGE)
    spreads, principal = np.linalg.eigh(whitening.T @ np.cov(pairs[:, 0].T) @ whitening)
    scaled = whitening @ principal / np.maximum(spreads, 1e-6) ** FLATTENING
    return np.asarray(scaled[:, ::-1][:, :PART_LENGTH], np.float32)
