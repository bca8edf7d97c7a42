"""Each test works in a folder of its own, with its own cache and none of the machine's settings."""

import pytest

from courselens.settings import NAMES
from tests.application.making import run_here


@pytest.fixture(autouse=True)
def workplace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COURSELENS_CACHE", str(tmp_path / "cache"))
    for name in NAMES:
        if name != "cache":
            monkeypatch.delenv(f"COURSELENS_{name.upper()}", raising=False)
    monkeypatch.setenv("COURSELENS_SPEECH", "false")
    monkeypatch.setenv("COURSELENS_EMBEDDER", "none")


@pytest.fixture
def models(workplace, monkeypatch, small_models):
    """Speech and vectors, which a test pays for only if it asks."""
    for name, value in small_models.items():
        monkeypatch.setenv(name, value)


@pytest.fixture
def source(tmp_path):
    folder = tmp_path / "source"
    folder.mkdir()
    return folder


@pytest.fixture
def no_workers(monkeypatch):
    """Run tasks in the test's own process, which saves starting an interpreter and loading models for each job."""
    monkeypatch.setattr("courselens.jobs.work.run_tasks", run_here)
    monkeypatch.setattr("courselens.jobs.joining.run_tasks", run_here)
