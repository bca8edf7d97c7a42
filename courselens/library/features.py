"""A generation's codes and vectors, and the models that made them. A query must be put to those same models."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from courselens.library.catalogue import Holding
from courselens.library.manifest import Generation
from courselens.library.models import codebook_file
from courselens.library.recipes import digest, model_in, stage_versions, step_for, steps_of
from courselens.library.results import Result
from courselens.library.store import Store
from pipeline_lib.errors import ModelUnavailable

if TYPE_CHECKING:
    from courselens.library.snapshot import Library
    from index.pictures import Codebook, PageCodes
    from index.vectors import Vectors
    from pipeline_lib.text.embedding import Embedder

KEPT_CODEBOOKS = 2
"""The live generation's and a draft's."""


def embedder_of(library: Library, generation: Generation) -> Embedder:
    """Return the embedder that built a generation, whatever the settings name. Raises `ModelUnavailable`."""
    from pipeline_lib.text.embedding import embedder

    if generation.embedder is None:
        raise ModelUnavailable(f"generation {generation.number} has no vectors")
    return embedder(generation.embedder, library.settings.prepared_models)


def codebook_of(library: Library, generation: Generation) -> Codebook:
    """Return the codebook that built a generation. Raises `ModelUnavailable` if this program codes pages otherwise."""
    if generation.stages["codes"] != stage_versions(generation.models)["codes"]:
        raise ModelUnavailable("the pages were coded by another version of Courselens: the next ingest codes them anew")
    return read_codebook(codebook_file(library.store, library.settings.cache, generation.models))


@lru_cache(KEPT_CODEBOOKS)
def read_codebook(path: Path) -> Codebook:
    from index.pictures import Codebook

    return Codebook.from_bytes(path.read_bytes())


def load_vectors(store: Store, holding: Holding) -> Vectors:
    """Return the vectors of a holding that has them."""
    from courselens.library import tables
    from index.vectors import Vectors

    return Vectors.from_bytes(tables.load_blob(Result(store, holding.content, str(holding.vectors))))


def load_codes(store: Store, holding: Holding) -> Iterator[tuple[int, PageCodes]]:
    """Yield each page's number and codes, if the holding has codes."""
    from courselens.library import tables
    from index.pictures import PageCodes

    for page, data in tables.load_codes(Result(store, holding.content, holding.codes)) if holding.codes else ():
        yield page, PageCodes.from_bytes(data)


def comparable_in(generation: Generation, holdings: dict[str, Holding]) -> dict[str, Holding]:
    """Leave out codes and vectors that cannot be compared with a generation's own. The next ingest makes them anew."""
    codes, embedder = step_for("codes", generation.models), generation.embedder and digest(generation.embedder)

    def fitted(holding: Holding) -> Holding:
        if holding.codes and steps_of(holding.codes)["codes"] != codes:
            holding = replace(holding, codes=None)
        if holding.vectors and model_in(steps_of(holding.vectors)["vectors"]) != embedder:
            holding = replace(holding, vectors=None)
        return holding

    return {content: fitted(holding) for content, holding in holdings.items()}
