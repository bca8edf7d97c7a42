"""The stack, from an upload to a search. Its life is one test, because a start takes a minute."""

import io
import json
import random
import socket
import stat
import subprocess
import sys
import time
from dataclasses import asdict, replace
from pathlib import Path

import pytest
from reportlab.pdfgen.canvas import Canvas

from infra.errors import InfraError
from infra.servers import programs, scratch_folder
from infra.servers.loopback import in_use
from infra.servers.server import inherited_environment
from infra.stack.services import PORTS, Stack, exclusively
from infra.stack.settings import Settings, read_settings, write_settings
from infra.wiring import DAGS, NIGHTLY, REINDEX, ROLLBACK
from tests.deployment.processes import listening, processes_in
from tests.server.serving import client as client_of

CHECKOUT = Path(__file__).parents[2]
EVERY_TEN_SECONDS = "* * * * * */10"


@pytest.fixture
def stack(require):
    """It is not running yet. The tests start it in their own process, so that it cannot outlive them."""
    require(programs.MINIO, programs.OPENSEARCH, programs.POSTGRES, programs.REDIS, "airflow", "boto3", "opensearchpy")
    candidates = random.SystemRandom().sample(range(10_000, 19_000), 100)
    port = next(first for first in candidates if not any(map(in_use, range(first, first + len(PORTS)))))
    settings = Settings(
        port, workers=1, environment={"COURSELENS_AIRFLOW_SCHEDULE": EVERY_TEN_SECONDS, "COURSELENS_EMBEDDER": "none"}
    )
    with scratch_folder() as home:
        write_settings(home, settings)
        stack = Stack(home, settings)
        yield stack
        for server in stack.servers:
            server.kill()


def command(home, *arguments):
    line = [sys.executable, "-m", "infra.stack", *arguments, f"--home={home}"]
    return subprocess.run(line, cwd=CHECKOUT, env=inherited_environment(), capture_output=True, text=True)


def courselens(stack, *arguments):
    """Run the command line in a shell that has read the stack's environment file."""
    line = ["sh", "-c", '. "$0" && exec "$@"', stack.environment_file, sys.executable, "-m", "courselens", *arguments]
    environment = inherited_environment() | {"COURSELENS_CACHE": str(stack.home / "client-cache")}
    done = subprocess.run([*line, "--json"], cwd=stack.home, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def found(stack):
    """Ask the command line, and the web server, which must agree."""
    hits, search = courselens(stack, "search", "eigenvalue")["hits"], "/api/search?q=eigenvalue"
    served = client_of(stack.web.url, stack.settings.staff_token).get(search).json()["hits"]
    assert [hit["id"] for hit in served] == [hit["id"] for hit in hits]
    assert client_of(stack.web.url).get(search).status_code == 401
    return [hit["source"] for hit in hits]


def upload(stack):
    file = io.BytesIO()
    page = Canvas(file)
    page.drawString(72, 720, "Every eigenvalue of a symmetric matrix is real")
    page.save()
    stack.wiring.minio.client().put_object(Bucket="media", Key="algebra/week1.pdf", Body=file.getvalue())


def next_scheduled_run(client):
    earlier, deadline = len(client.runs(NIGHTLY, "scheduled")), time.monotonic() + 600
    while len(runs := client.runs(NIGHTLY, "scheduled")) == earlier and time.monotonic() < deadline:
        time.sleep(1)
    return client.wait(NIGHTLY, runs[earlier])


def paused(client):
    return {dag_id for dag_id in DAGS if client.request("GET", f"/api/v2/dags/{dag_id}")["is_paused"]}


def test_from_an_upload_to_a_search_a_reindex_a_rollback_and_a_restart(stack):
    airflow, client = stack.airflow, stack.airflow.client
    stack.up(print, detached=False)
    assert paused(client) == set()
    assert listening(stack.home) == {(stack.settings.port + offset, True) for offset in range(len(PORTS))}
    with pytest.raises(InfraError, match="401"):
        replace(client, password="another").request("GET", "/api/v2/dags")

    upload(stack)
    night = next_scheduled_run(client)
    assert night.state == "success", airflow.task_logs(night)
    client.request("PATCH", f"/api/v2/dags/{NIGHTLY}", {"is_paused": True})
    assert found(stack) == ["algebra/week1.pdf"]

    for dag_id, generation in ((REINDEX, 2), (ROLLBACK, 1)):
        run = client.run(dag_id)
        assert run.state == "success", airflow.task_logs(run)
        assert courselens(stack, "status")["generation"] == generation
        assert found(stack) == ["algebra/week1.pdf"]

    keepers = [(server.folder / "keeper.pid").read_text() for server in stack.servers]
    again = command(stack.home, "up")
    assert again.returncode == 0 and airflow.url in again.stdout, again.stderr
    assert [(server.folder / "keeper.pid").read_text() for server in stack.servers] == keepers
    assert command(stack.home, "status").returncode == 0
    assert "take it down first" in command(stack.home, "up", "--workers=3").stderr

    secrets = [
        value for name, value in asdict(stack.settings).items() if name.endswith(("password", "secret", "token"))
    ]
    shown = [again.stdout, *(log.read_text(errors="replace") for log in stack.home.rglob("*.log"))]
    assert [secret for secret in secrets if any(secret in text for text in shown)] == []
    assert {stat.S_IMODE((stack.home / name).stat().st_mode) for name in ("stack.json", "environment")} == {0o600}

    assert command(stack.home, "down").returncode == 0
    assert processes_in(stack.home) == []
    assert command(stack.home, "status").returncode == 1

    stack.up(print, detached=False)
    assert found(stack) == ["algebra/week1.pdf"]
    assert night.run_id in client.runs(NIGHTLY, "scheduled")
    assert paused(client) == {NIGHTLY}


def test_a_port_in_use_is_named_and_nothing_starts(stack):
    with socket.create_server(("127.0.0.1", stack.redis.port)):
        done = command(stack.home, "up")
    assert done.returncode == 1
    assert f"Redis cannot start: another program listens on port {stack.redis.port}" in done.stderr
    assert "--port" in done.stderr and "Traceback" not in done.stderr
    assert processes_in(stack.home) == []


def test_a_failed_start_stops_only_what_it_has_started(stack):
    stack.wiring.minio.start()
    (stack.postgres.folder / "data").mkdir(parents=True)
    with pytest.raises(InfraError, match="PostgreSQL did not start"):
        stack.up(print, detached=False)
    assert [server for server in stack.servers if server.running] == [stack.wiring.minio]


def test_two_commands_do_not_overlap(tmp_path):
    write_settings(tmp_path, Settings())
    with exclusively(tmp_path):
        assert "another command is starting or stopping" in command(tmp_path, "down").stderr


def test_where_there_is_no_stack_down_succeeds_and_status_fails(tmp_path):
    assert command(tmp_path / "none", "down").returncode == 0
    assert "there is no stack" in command(tmp_path / "none", "status").stderr
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("text", ["{", '{"prot": 1}', "[]"])
def test_damaged_settings_are_not_replaced_by_new_secrets(tmp_path, text):
    (tmp_path / "stack.json").write_text(text)
    with pytest.raises(InfraError, match=r"stack\.json cannot be read"):
        read_settings(tmp_path)
