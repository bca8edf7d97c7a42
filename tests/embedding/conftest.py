"""The small embedder that tests share."""

from pathlib import Path

import pytest

from pipeline_lib.text.embedding import embedder


@pytest.fixture(scope="session")
def small_embedder(small_models):
    return embedder(small_models["COURSELENS_EMBEDDER"], Path(small_models["COURSELENS_MODEL_CACHE"]))
