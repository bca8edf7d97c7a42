"""The product codebook: a descriptor is whitened and split into parts, and each part is coded by atoms of its own.

The parts are the left and the right half of a patch. A visual word is one atom of each, so four thousand atoms give
four million words at the cost of two small searches.
"""

from __future__ import annotations

from dataclasses import dataclass, fields

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from index.pictures.arrays import Floats, Integers, unit
from index.pictures.lasso import sparse_codes
from index.pictures.versions import SHIPPED_CODEBOOK

PARTS, PART_LENGTH = 2, 32
MOST_ATOMS = 2048
"""Of one part. Words are numbered as if every codebook had this many."""
WORDS = MOST_ATOMS**PARTS
EXPLAINED = 0.8
"""The usual cosine between a part and an atom that codes it."""
RESIDUAL_STEP = 0.08
"""The mean size of a residual's component, which stands in for it when only its sign is known."""

Signs = NDArray[np.uint32]
"""The signs of 32 components of a residual, a bit each."""


@dataclass(frozen=True, slots=True)
class Words:
    """Words of the product codebook. Each belongs to a descriptor or, once they are pooled, to a histogram."""

    owners: Integers
    words: Integers
    heights: Floats
    signs: Signs
    """Of the first half of each part's residual. They say where in the word's cell its descriptors lie."""

    def take(self, chosen: Integers) -> Words:
        return Words(self.owners[chosen], self.words[chosen], self.heights[chosen], self.signs[chosen])


@dataclass(frozen=True, slots=True)
class Codes:
    """Sparse codes of N descriptors. Each array is N x parts x atoms in use, the largest coefficient first."""

    atoms: Integers
    weights: Floats
    residuals: Signs
    """What each atom leaves unexplained of the part."""

    def words(self, faintest: float) -> Words:
        """Combine the parts' atoms. A word's height is the product of their shares.

        Each descriptor gives its first word, and the others that reach ``faintest``.
        """
        shares = unit(self.weights)
        heights = shares[:, 0, :, None] * shares[:, 1, None, :]
        kept = heights >= faintest
        kept[:, 0, 0] = True
        owners, left, right = np.nonzero(kept)
        words = self.atoms[owners, 0, left] * MOST_ATOMS + self.atoms[owners, 1, right]
        signs = self.residuals[owners, 0, left] & 0xFFFF | self.residuals[owners, 1, right] << 16
        return Words(owners, words, heights[owners, left, right], signs)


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
        from index.pictures.descriptors import LENGTH  # loads OpenCV, which indexing does not need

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
        atoms, weights = np.stack([each for each, _ in coded], axis=1), np.stack([each for _, each in coded], axis=1)
        used = self.used(atoms)
        explained = used * np.einsum("npal,npl->npa", used, parts)[..., None]
        return Codes(atoms, weights, packed(parts[:, :, None] - explained))

    def decode(self, codes: Codes) -> Floats:
        """Return nearly the parts that were coded."""
        guesses = self.used(codes.atoms) * np.float32(EXPLAINED) + unpacked(codes.residuals) * np.float32(RESIDUAL_STEP)
        return unit(np.einsum("npa,npal->npl", codes.weights, guesses))

    def used(self, atoms: Integers) -> Floats:
        """Return the atoms that some codes name."""
        rows: Integers = atoms + np.arange(PARTS)[:, None] * self.atoms.shape[1]
        return self.atoms.reshape(-1, PART_LENGTH).take(rows, axis=0)


def packed(residuals: Floats) -> Signs:
    return np.packbits(residuals > 0, bitorder="little").view("<u4").reshape(residuals.shape[:-1])


def unpacked(signs: Signs) -> Floats:
    """Return 1 or -1 for each bit, along a new last axis."""
    bits = np.unpackbits(np.ascontiguousarray(signs).view(np.uint8), bitorder="little")
    return np.asarray(bits * np.float32(2) - 1, np.float32).reshape(*signs.shape, 32)


def joined(parts: Floats) -> Floats:
    """Put each descriptor's parts end to end, so that the product of two is the mean cosine of their parts."""
    return parts.reshape(-1, PARTS * PART_LENGTH) * np.float32(PARTS**-0.5)
