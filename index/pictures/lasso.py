"""Non-negative sparse coding: the ``b >= 0`` that minimises ``|a - Z b|^2 + penalty * |b|_1``, and learning ``Z``."""

import numpy as np

from index.pictures.arrays import Floats, Integers, unit

SWEEPS = 12
"""Of coordinate descent on the atoms in use. With two or three, it has converged by then."""
BATCH = 64
"""Vectors at a time, which keeps their products with the atoms in the processor's cache."""


def sparse_codes(vectors: Floats, atoms: Floats, penalty: float, most: int) -> tuple[Integers, Floats]:
    """Return, for each vector, ``most`` atoms' numbers and their coefficients, the largest first.

    This is the active-set method, stopped after ``most`` steps: take in the atom that lowers the cost fastest, then
    solve for those in use. It is the lasso's own solution wherever no further atom would lower the cost.
    """
    chosen = np.zeros((len(vectors), most), np.intp)
    weights = np.zeros((len(vectors), most), np.float32)
    left, columns = vectors.copy(), np.ascontiguousarray(atoms.T)
    used: list[tuple[Floats, Floats]] = []
    for step in range(most):
        for start in range(0, len(vectors), BATCH):
            gains = left[start : start + BATCH] @ columns
            np.put_along_axis(gains, chosen[start : start + BATCH, :step], -np.inf, axis=1)
            chosen[start : start + BATCH, step] = gains.argmax(axis=1)
        taken = atoms[chosen[:, step]]
        used.append((taken, np.maximum(np.einsum("ij,ij->i", taken, taken), 1e-12)))
        for _ in range(SWEEPS if step else 1):
            for slot, (atom, square) in enumerate(used):
                change = (np.einsum("ij,ij->i", left, atom) - penalty / 2) / square
                change = np.maximum(change, -weights[:, slot])
                weights[:, slot] += change
                left -= change[:, None] * atom
    order = np.argsort(-weights, axis=1, kind="stable")
    return np.take_along_axis(chosen, order, axis=1), np.take_along_axis(weights, order, axis=1)


def learn_atoms(vectors: Floats, count: int, penalty: float, most: int, rounds: int, seed: int = 0) -> Floats:
    """Alternate between coding the vectors and fitting each atom to the codes within the unit ball."""
    from scipy import sparse

    rng = np.random.default_rng(seed)
    atoms = unit(vectors[rng.choice(len(vectors), count, replace=False)])
    for _ in range(rounds):
        chosen, weights = sparse_codes(vectors, atoms, penalty, most)
        codes = sparse.csr_array(
            (weights.ravel(), chosen.ravel(), np.arange(len(vectors) + 1) * most), (len(vectors), count)
        )
        together, targets = (codes.T @ codes).toarray(), codes.T @ vectors
        for number in range(count):
            if together[number, number] == 0:
                atoms[number] = unit(vectors[rng.integers(len(vectors))])
                continue
            atom = atoms[number] + (targets[number] - together[number] @ atoms) / together[number, number]
            atoms[number] = atom / max(float(np.linalg.norm(atom)), 1)
    return atoms
