"""The command line of the stack."""

import shlex
import sys
from dataclasses import replace
from pathlib import Path

import click

from infra.airflow.client import USER
from infra.errors import InfraError
from infra.servers.folders import make_passable
from infra.servers.loopback import HOST
from infra.stack.services import PORTS, Stack, exclusively
from infra.stack.settings import DEFAULT_HOME, FILE, Settings, read_settings, write_settings

FIRST_PORTS = click.IntRange(1024, 2**16 - len(PORTS))
"""Those that need no privilege, and leave room for the rest."""

home_option = click.option(
    "--home",
    type=click.Path(file_okay=False, resolve_path=True, path_type=Path),
    default=DEFAULT_HOME,
    show_default=True,
    envvar="COURSELENS_STACK_HOME",
    help="The folder for data, logs and secrets.",
)


@click.group()
def main() -> None:
    """MinIO, OpenSearch, PostgreSQL, Redis, Airflow and the web page on this machine's loopback interface."""


@main.command()
@home_option
@click.option("--port", type=FIRST_PORTS, envvar="COURSELENS_STACK_PORT", help=f"The first of {len(PORTS)} ports.")
@click.option("--workers", type=click.IntRange(1), envvar="COURSELENS_STACK_WORKERS", help="Extraction workers.")
@click.option(
    "--schedule", envvar="COURSELENS_AIRFLOW_SCHEDULE", help="When the nightly DAG runs, as for cron, in UTC."
)
def up(home: Path, port: int | None, workers: int | None, schedule: str | None) -> None:
    """Start whatever does not run. The options are remembered."""
    make_passable(home)
    with exclusively(home):
        saved = read_settings(home) or Settings()
        environment = saved.environment | ({"COURSELENS_AIRFLOW_SCHEDULE": schedule} if schedule else {})
        settings = replace(saved, port=port or saved.port, workers=workers or saved.workers, environment=environment)
        if settings != saved and any(server.running for server in Stack(home, saved).servers):
            raise InfraError("the stack is running with other options: take it down first")
        write_settings(home, settings)
        stack = Stack(home, settings)
        stack.up(lambda step: click.echo(step, err=True))
    _describe(stack)


@main.command()
@home_option
def down(home: Path) -> None:
    """Stop the servers, and keep their data."""
    if settings := read_settings(home):
        with exclusively(home):
            Stack(home, settings).down()
    click.echo(f"The stack in {home} is down.")


@main.command()
@home_option
def status(home: Path) -> None:
    """Say which servers answer, and exit 1 unless all do."""
    settings = read_settings(home)
    if settings is None:
        raise InfraError(f"there is no stack in {home}")
    stack = Stack(home, settings)
    states = [("up" if server.ready() else "not ready") if server.running else "down" for server in stack.servers]
    for server, state in zip(stack.servers, states, strict=True):
        click.echo(f"{server.folder.name:15}{state:11}{server.log}")
    if set(states) != {"up"}:
        sys.exit(1)
    click.echo()
    _describe(stack)


def _describe(stack: Stack) -> None:
    wiring = stack.wiring
    rows = {
        "Web page": f"{stack.web.url}  with the staff_token",
        "Airflow": f"{stack.airflow.url}  as {USER}",
        "MinIO console": f"http://{HOST}:{wiring.minio.console_port}  as {wiring.minio.access_key}",
        "MinIO": f"{wiring.minio.url}  with media in {wiring.source} and the library in {wiring.library}",
        "OpenSearch": wiring.search.url,
        "Passwords": stack.home / FILE,
        "To search": f". {shlex.quote(str(stack.environment_file))} && courselens search WORDS",
    }
    for name, value in rows.items():
        click.echo(f"{name:15}{value}")


try:
    main()
except (InfraError, OSError) as error:
    sys.exit(f"Error: {error}")
