"""The campus of `campus.py`, with vectors and picture codes, on each engine."""

from dataclasses import replace
from pathlib import Path

import pytest

from courselens.finding import Searcher
from courselens.settings import Settings
from tests.finding import campus
from tests.services.conftest import search_settings

__all__ = ["search_settings"]


@pytest.fixture(scope="module", params=["tantivy", "opensearch"])
def settings(request, search_settings, small_models, tmp_path_factory):
    models, library = Path(small_models["COURSELENS_MODEL_CACHE"]), str(tmp_path_factory.mktemp("library"))
    settings = replace(search_settings(request.param)[0], library=library, model_cache=models)
    campus.build(settings, small_models["COURSELENS_EMBEDDER"])
    return settings


@pytest.fixture(scope="module")
def searcher(settings):
    return Searcher(settings)


@pytest.fixture
def view(searcher):
    return searcher.view()


@pytest.fixture
def plain(tmp_path, monkeypatch):
    """Settings for a library of this test's own, which the command line finds too."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COURSELENS_CACHE", str(tmp_path / "cache"))
    return Settings(str(tmp_path / "courselens-library"), tmp_path / "cache", embedder="none")
