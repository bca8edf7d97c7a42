"""The product codebook: a descriptor is whitened and split into parts, and each part is coded by atoms of its own.

A visual word is one atom of each part. Two thousand atoms thus give a million words, at the cost of two small searches.
"""

from __future__ import annotations

from dataclasses import dataclass, fields

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from index.pictures.arrays import Floats, Integers, unit
from index.pictures.descriptors import LENGTH
from index.pictures.lasso import sparse_codes
from index.pictures.versions import SHIPPED_CODEBOOK

PARTS, PART_LENGTH = 2, 32
MOST_ATOMS = 2048
"""Of one part. Words are numbered as if every codebook had this many."""
WORDS = MOST_ATOMS**PARTS
EXPLAINED = 0.8
"""The usual cosine between a part and its atoms' sum. The lasso shrinks that sum, so it is scaled back to this."""
RESIDUAL_STEP = 0.085
"""The mean size of a residual's component, which stands in for it when only its sign is known."""


@dataclass(frozen=True, slots=True)
class Codes:
    """Sparse codes of N descriptors. Both arrays are N x parts x atoms in use, the largest coefficient first."""

    atoms: Integers
    weights: Floats

    def words(self) -> tuple[Integers, Floats]:
        """Return each descriptor's words in the product codebook, with the products of their atoms' shares."""
        shares = unit(self.weights)
        words = self.atoms[:, 0, :, None] * MOST_ATOMS + self.atoms[:, 1, None, :]
        shape = len(words), self.atoms.shape[2] ** PARTS
        return words.reshape(shape), (shares[:, 0, :, None] * shares[:, 1, None, :]).reshape(shape)


@dataclass(frozen=True, slots=True, eq=False)
class Codebook:
    """All that picture search learns."""

    mean: Floats
    projection: Floats
    """From a descriptor to its parts. It shrinks the directions in which a camera changes descriptors."""
    atoms: Floats
    """Parts x atoms x the length of a part."""

    @staticmethod
    def shipped() -> Codebook:
        return Codebook.from_bytes(SHIPPED_CODEBOOK.read_bytes())

    @staticmethod
    def from_bytes(stored: bytes) -> Codebook:
        """Read what `to_bytes` gave. Raises `ValueError` for anything else."""
        try:
            arrays = safetensors.numpy.load(stored)
            book = Codebook(*(arrays[field.name].astype(np.float32) for field in fields(Codebook)))
        except (safetensors.SafetensorError, KeyError) as error:
            raise ValueError(f"not a codebook ({error})") from error
        count = book.atoms.size // (PARTS * PART_LENGTH)
        shapes = (LENGTH,), (LENGTH, PARTS * PART_LENGTH), (PARTS, count, PART_LENGTH)
        if (book.mean.shape, book.projection.shape, book.atoms.shape) != shapes or not 0 < count <= MOST_ATOMS:
            raise ValueError("not a codebook of this version: its arrays have other shapes")
        if not all(np.isfinite(array).all() for array in (book.mean, book.projection, book.atoms)):
            raise ValueError("not a codebook: some of its values are not numbers")
        return book

    def to_bytes(self) -> bytes:
        arrays = {field.name: np.ascontiguousarray(getattr(self, field.name), np.float16) for field in fields(self)}
        return safetensors.numpy.save(arrays)

    def parts(self, descriptors: Floats) -> Floats:
        """Return N x parts x their length. Each part is a unit vector."""
        return unit(((descriptors - self.mean) @ self.projection).reshape(-1, PARTS, PART_LENGTH))

    def encode(self, parts: Floats, penalty: float, most: int) -> Codes:
        coded = [sparse_codes(parts[:, part], self.atoms[part], penalty, most) for part in range(PARTS)]
        return Codes(np.stack([atoms for atoms, _ in coded], axis=1), np.stack([each for _, each in coded], axis=1))

    def residuals(self, parts: Floats, codes: Codes) -> NDArray[np.uint8]:
        """Return the signs of what the codes leave unexplained, a bit to a component."""
        return np.packbits((parts > self._sums(codes)).reshape(-1, PARTS * PART_LENGTH), axis=1)

    def decode(self, codes: Codes, residuals: NDArray[np.uint8]) -> Floats:
        """Return nearly the parts that were coded, joined into vectors of nearly unit length."""
        bits = np.unpackbits(residuals, axis=1).astype(np.float32)
        return joined(self._sums(codes) + (2 * bits - 1).reshape(-1, PARTS, PART_LENGTH) * np.float32(RESIDUAL_STEP))

    def _sums(self, codes: Codes) -> Floats:
        numbers = codes.atoms + np.arange(PARTS)[:, None] * self.atoms.shape[1]
        used = self.atoms.reshape(-1, PART_LENGTH).take(numbers, axis=0)
        return unit(np.einsum("npa,npal->npl", codes.weights, used)) * np.float32(EXPLAINED)


def joined(parts: Floats) -> Floats:
    """Put each descriptor's parts end to end, so that the product of two is the mean cosine of their parts."""
    return parts.reshape(-1, PARTS * PART_LENGTH) * np.float32(PARTS**-0.5)
