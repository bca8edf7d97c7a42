"""A generation's three indices, ready for any number of threads to search."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from courselens.engines.features import FeatureIndices
from courselens.engines.shelving import Files
from index.records import TextEngine

if TYPE_CHECKING:
    from index.pictures import PictureIndex
    from index.vectors import VectorIndex


class OpenIndices:
    """Each is fetched and opened on first use, so that a search by words pays nothing for pictures."""

    def __init__(self, open_text: Callable[[], TextEngine], features: FeatureIndices, files: Files) -> None:
        self._open_text, self._features, self._files = open_text, features, files

    @cached_property
    def text(self) -> TextEngine:
        return self._open_text()

    @cached_property
    def meaning(self) -> VectorIndex | None:
        return self._features.open_meaning(self._files)

    @cached_property
    def pictures(self) -> PictureIndex | None:
        return self._features.open_pictures(self._files)
