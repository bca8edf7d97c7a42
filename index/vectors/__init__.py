"""Text vectors: all are compared where few are permitted, and FAISS's IVF-PQ proposes some where many are."""

from index.vectors.searching import VectorIndex
from index.vectors.stored import Vectors
from index.vectors.updating import purge, update

__all__ = ["VectorIndex", "Vectors", "purge", "update"]
