"""These tests work in a folder of their own too, and have a temporary folder of their own."""

import tempfile

import pytest

from tests.application.conftest import no_workers, source, workplace

__all__ = ["no_workers", "source", "workplace"]


@pytest.fixture(autouse=True)
def temporary(tmp_path, monkeypatch):
    folder = tmp_path / "temporary"
    folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder
