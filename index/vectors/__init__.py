"""Text vectors in FAISS: exact where few are permitted, and IVF-PQ with rescoring where many are."""

from index.vectors.searching import VectorIndex
from index.vectors.stored import Vectors
from index.vectors.updating import purge, update

__all__ = ["VectorIndex", "Vectors", "purge", "update"]
