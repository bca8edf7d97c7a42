"""One small archive of three courses, served with sign-in and without."""

import os
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import pytest

from courselens import ingest
from courselens.finding import Searcher
from courselens.sample.course import write_course
from courselens.settings import Settings
from infra.servers import scratch_folder
from tests.application.making import deck, run_here, write
from tests.server.serving import NODE, STAFF_TOKEN, Provider, serving

ML = """
name = "Machine Learning"
term = "Autumn"
groups = ["ml"]

[[restrict]]
paths = ["solutions/"]
groups = ["ml-tutors"]

[[restrict]]
paths = ["next-*"]
release = 2999-01-01
"""
HOSTILE = '<img src=x onerror=alert(1)> & "co" #1'


def ingest_here(source, settings):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("courselens.jobs.work.run_tasks", run_here)
        assert ingest(source, settings=settings).failed == ()


def plain_settings(folder):
    database = f"sqlite:///{folder}/learners.sqlite"
    return Settings(str(folder / "library"), folder / "cache", speech=False, embedder="none", learners_url=database)


@pytest.fixture(scope="session")
def archive(tmp_path_factory, small_models):
    """`source`, `settings`, and `files`: each file's id by its path. No test changes the library."""
    folder = tmp_path_factory.mktemp("archive")
    source = folder / "source"
    write(source / "ml/course.toml", ML)
    write_course(source / "ml")
    deck(source / "ml/solutions/sheet-1.pdf", "The quokka is the answer to it")
    deck(source / "ml/next-week.pdf", "A wombat comes along next week")
    deck(source / "ml/ethics-reader.pdf", "Both courses read about the narwhal")
    write(source / "art/course.toml", 'name = "Art"\ngroups = ["art"]')
    deck(source / "art/reader.pdf", "Both courses read about the narwhal")
    deck(source / f"art/{HOSTILE}.pdf", "Walrus ivory as a white pigment", "<script>alert(2)</script> is not paint")
    deck(source / "unsorted/draft.pdf", "An axolotl that nobody has filed")
    models = {
        "model_cache": Path(small_models["COURSELENS_MODEL_CACHE"]),
        "embedder": small_models["COURSELENS_EMBEDDER"],
    }
    settings = replace(plain_settings(folder), **models)
    ingest_here(source, settings)
    files = {file.source: file.id for file in Searcher(settings).view().files()}
    return SimpleNamespace(source=source, settings=settings, files=files)


@pytest.fixture(scope="session")
def open_site(archive):
    """The address of the archive without sign-in."""
    with serving(archive.settings) as url:
        yield url


@pytest.fixture(scope="session")
def node_modules():
    if not (NODE / "node_modules").exists():
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"run `npm ci --prefix {NODE}`")
    return NODE / "node_modules"


@pytest.fixture(scope="session")
def campus(archive, node_modules):
    """The address of the archive with sign-in. `signed_in(campus, "ada+ml")` is a student in the group ml."""
    with (
        scratch_folder() as folder,
        Provider(folder) as provider,
        serving(
            archive.settings, provider.client_port, staff_token=STAFF_TOKEN, rate_limit=1000, **provider.options
        ) as url,
    ):
        yield url
