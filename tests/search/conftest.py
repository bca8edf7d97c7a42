"""The engines that the contract of ranking runs on, and the embedder."""

from tests.embedding.conftest import small_embedder
from tests.services.conftest import engine, new_shelf, search_settings

__all__ = ["engine", "new_shelf", "search_settings", "small_embedder"]
