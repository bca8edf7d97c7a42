"""The Compose file, as Compose itself reads it. No container is started: that needs a Docker engine."""

import json
import os
import shutil
import sqlite3
import stat
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from courselens.server.options import Serving
from courselens.settings import NAMES
from infra.servers import Minio, programs

CHECKOUT = Path(__file__).parents[2]


def write_secrets(file):
    subprocess.run([sys.executable, "-S", "-m", "infra.compose", file], cwd=CHECKOUT, check=True)
    return dict(line.split("=", 1) for line in file.read_text().splitlines())


@pytest.fixture
def compose(require, tmp_path):
    """Runs ``config`` on a copy of the file, so that an operator's own secrets play no part."""
    require(programs.COMPOSE)
    shutil.copy(CHECKOUT / "infra/compose/compose.yaml", tmp_path)

    def config(*options, **variables):
        command = [programs.COMPOSE.prefix() / "bin/docker-compose", *options, "config", "--format=json"]
        return subprocess.run(command, cwd=tmp_path, env=variables, capture_output=True, text=True)

    return config


@pytest.fixture
def secrets(tmp_path):
    return write_secrets(tmp_path / ".env")


@pytest.fixture
def services(compose, secrets):
    done = compose("--profile=*")
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)["services"]


def test_secrets_are_private_fresh_and_kept(secrets, tmp_path):
    assert stat.S_IMODE((tmp_path / ".env").stat().st_mode) == 0o600
    assert write_secrets(tmp_path / ".env") == secrets
    assert len({*secrets.values(), *write_secrets(tmp_path / "other").values()}) == 2 * len(secrets)


def test_no_secret_has_a_default(compose, secrets):
    for name in secrets:
        done = compose(**{name: ""})
        assert done.returncode != 0 and name in done.stderr


def test_no_secret_is_on_a_command_line(services, secrets):
    commands = str([service.get(key) for service in services.values() for key in ("command", "healthcheck", "build")])
    assert [name for name, value in secrets.items() if value in commands] == []


def test_ports_are_on_loopback(services):
    assert {port.get("host_ip") for service in services.values() for port in service.get("ports", [])} == {"127.0.0.1"}


def test_whatever_keeps_running_has_a_health_check_and_a_volume(services):
    lacking = {name for name, service in services.items() if not {"healthcheck", "volumes"} <= service.keys()}
    assert lacking == {"initialise", "courselens"}


def test_every_queue_has_a_worker_and_the_gpu_is_opt_in(compose, services):
    queues = {
        name: command[command.index("--queues") + 1]
        for name, service in services.items()
        if "--queues" in (command := service["command"] or [])
    }
    extraction = services["scheduler"]["environment"]["COURSELENS_AIRFLOW_QUEUE"]
    assert queues == {"worker": "default", "extractor": extraction, "gpu-extractor": extraction}
    assert services["gpu-extractor"]["deploy"]["resources"]["reservations"]["devices"][0]["capabilities"] == ["gpu"]
    assert "gpu-extractor" not in json.loads(compose().stdout)["services"]


def test_the_pool_grows_with_the_extractors(compose, secrets):
    services = json.loads(compose(EXTRACTORS="5").stdout)["services"]
    assert services["extractor"]["scale"] == 5
    assert services["initialise"]["environment"]["COURSELENS_AIRFLOW_SLOTS"] == "5"


def test_the_web_server_has_the_command_lines_settings_and_a_staff_token(services, secrets):
    web = services["web"]["environment"]
    assert web == services["courselens"]["environment"] | {"COURSELENS_STAFF_TOKEN": secrets["STAFF_TOKEN"]}
    assert set(web) <= {f"COURSELENS_{name.upper()}" for name in NAMES}
    assert Serving(staff_token=secrets["STAFF_TOKEN"]).sign_in


def test_the_minio_image_is_of_the_tested_build():
    package = f"{programs.MINIO.package}={programs.MINIO.version}"
    assert package in (CHECKOUT / "infra/compose/minio.Dockerfile").read_text().split()


def test_initialising_makes_the_buckets_the_pool_and_the_login(require, services, secrets, start_server, tmp_path):
    require("airflow", "boto3")
    minio = start_server(Minio, secret_key=secrets["MINIO_PASSWORD"])
    written = services["initialise"]["environment"]
    environment = {name: value.replace("http://minio:9000", minio.url) for name, value in written.items()} | {
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.defpath]),
        "AIRFLOW_HOME": str(tmp_path),
        "AIRFLOW__DATABASE__SQL_ALCHEMY_CONN": f"sqlite:///{tmp_path}/airflow.db",
        "AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE": str(tmp_path / "passwords.json"),
    }
    minio.client().create_bucket(Bucket="media")
    subprocess.run([sys.executable, CHECKOUT / "infra/compose/initialise.py"], env=environment, check=True)
    assert {bucket["Name"] for bucket in minio.client().list_buckets()["Buckets"]} == {"media", "library"}
    assert json.loads((tmp_path / "passwords.json").read_text()) == {"admin": secrets["AIRFLOW_PASSWORD"]}
    with closing(sqlite3.connect(tmp_path / "airflow.db")) as database:
        assert (written["COURSELENS_AIRFLOW_POOL"], 2) in database.execute("select pool, slots from slot_pool")
