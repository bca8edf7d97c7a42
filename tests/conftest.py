"""Real servers and small models. A test whose server is not installed is skipped, but in CI it fails."""

import os
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

import pytest

from infra.airflow import Airflow
from infra.servers import Minio, OpenSearch, Postgres, Redis, programs, scratch_folder

# Only the tests that ask for `small_models` pay for speech and meaning.
os.environ.update(COURSELENS_SPEECH="false", COURSELENS_EMBEDDER="none")
# Tests run side by side, and a pool of threads that waits by spinning crawls when the other cores are busy.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")


@pytest.fixture(scope="session", autouse=True)
def own_data_folder(tmp_path_factory):
    """Keeps learners' databases out of the home folder."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data")))
        yield


@pytest.fixture(scope="session", autouse=True)
def seeded_examples():
    """Hypothesis also draws the constants of our loaded modules, so examples would change with the order of tests."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("hypothesis.internal.conjecture.providers.is_local_module_file", lambda _: False)
        yield


@pytest.fixture(scope="session")
def small_models():
    """Variables that choose the smallest models, prepared once for all tests and kept from run to run."""
    return {
        "COURSELENS_MODEL_CACHE": str(Path(__file__).parents[1] / ".test-models"),
        "COURSELENS_SPEECH": "true",
        "COURSELENS_SPEECH_MODEL": "openai/whisper-tiny",
        "COURSELENS_EMBEDDER": "Xenova/all-MiniLM-L6-v2",
    }


@pytest.fixture(scope="session")
def require():
    """``require(programs.MINIO, "boto3")`` goes on only if these programs and Python modules are installed."""

    def check(*needs):
        for need in needs:
            if isinstance(need, str) and find_spec(need) is None:
                reason = f"{need} is not installed: run `pip install -r requirements-platform.txt`"
            elif isinstance(need, programs.Program) and not need.installed:
                reason = f"{need.name} is not installed: run `python -m infra.servers install`"
            else:
                continue
            if os.environ.get("CI") == "true":
                pytest.fail(reason, pytrace=False)
            pytest.skip(reason)

    return check


@pytest.fixture(scope="session")
def minio(require):
    """An `infra.servers.Minio` that tests share: `url`, `environment`, `client()`. Use buckets of your own."""
    require(programs.MINIO, "boto3")
    with scratch_folder() as folder, Minio(folder) as server:
        yield server


@pytest.fixture(scope="session")
def opensearch(require):
    """A search server that tests share, at `url`: the one that COURSELENS_TEST_SEARCH_URL names, or OpenSearch."""
    if url := os.environ.get("COURSELENS_TEST_SEARCH_URL"):
        yield SimpleNamespace(url=url)
        return
    require(programs.OPENSEARCH, "opensearchpy")
    with scratch_folder() as folder, OpenSearch(folder) as server:
        yield server


@pytest.fixture
def start_server(require):
    """``start_server(Minio, certificates=...)`` gives a server for this test alone, to `kill()` and `start()` again."""
    with ExitStack() as servers:

        def start(kind, **options):
            require(*(program for program in programs.PROGRAMS if program.name == kind.name))
            return servers.enter_context(kind(servers.enter_context(scratch_folder()), **options))

        yield start


@pytest.fixture(scope="session")
def start_airflow(require):
    """``with start_airflow(celery=False, workers=1, environment={...}) as airflow`` gives an `infra.airflow.Airflow`.

    It takes half a minute to start and is never quite idle, so keep it in a fixture of one module.
    """

    @contextmanager
    def start(*, celery=False, **options):
        require("airflow", *((programs.POSTGRES, programs.REDIS) if celery else ()))
        with scratch_folder() as folder, ExitStack() as servers:
            if celery:
                options["database"] = servers.enter_context(Postgres(folder / "postgres"))
                options["broker"] = servers.enter_context(Redis(folder / "redis"))
            yield servers.enter_context(Airflow(folder / "airflow", **options))

    return start
