"""A stack's servers, and bringing them up and down."""

import fcntl
import shlex
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path

from infra.airflow import Airflow
from infra.errors import InfraError, NotInstalled
from infra.servers import Minio, OpenSearch, Postgres, Redis, Server, programs
from infra.servers.folders import write_private
from infra.stack.settings import Settings
from infra.stack.web import Web
from infra.wiring import DAGS, Wiring

PORTS = ("airflow", "minio", "console", "search", "transport", "postgres", "redis", "web")
"""In the order in which they follow the stack's first port."""
HEAP_MEGABYTES = 1024
"""OpenSearch's. An index lives in the system's page cache, so this bounds only the requests in flight."""


@dataclass(frozen=True)
class Stack:
    """All its data, logs and secrets are below `home`."""

    home: Path
    settings: Settings

    @cached_property
    def wiring(self) -> Wiring:
        port, password = self._port, self.settings.minio_password
        return Wiring(
            Minio(self.home / "minio", port("minio"), secret_key=password, console_port=port("console")),
            OpenSearch(self.home / "opensearch", port("search"), port("transport"), HEAP_MEGABYTES),
        )

    @cached_property
    def postgres(self) -> Postgres:
        return Postgres(self.home / "postgres", self._port("postgres"), self.settings.postgres_password)

    @cached_property
    def redis(self) -> Redis:
        return Redis(self.home / "redis", self._port("redis"), self.settings.redis_password)

    @cached_property
    def airflow(self) -> Airflow:
        return Airflow(
            self.home / "airflow",
            self._port("airflow"),
            self.settings.airflow_password,
            self.settings.airflow_secret,
            database=self.postgres,
            broker=self.redis,
            workers=self.settings.workers,
            environment=self.settings.environment,
        )

    @cached_property
    def web(self) -> Web:
        token = {"COURSELENS_STAFF_TOKEN": self.settings.staff_token}
        return Web(self.home / "web", self._port("web"), self._variables | token | self.settings.environment)

    @property
    def servers(self) -> tuple[Server, ...]:
        """In the order in which they start."""
        return (*self._stores, *self.airflow.components, self.web)

    @property
    def environment_file(self) -> Path:
        return self.home / "environment"

    def up(self, tell: Callable[[str], None], *, detached: bool = True) -> None:
        """Start whatever does not run. If that fails, stop what this call has started."""
        _install(tell)
        missing = [server for server in self.servers if not server.running]
        try:
            for server in missing:
                server.check_ports()
        except InfraError as error:
            raise InfraError(f"{error}. Stop it, or move the stack with --port or COURSELENS_STACK_PORT") from error
        try:
            self._start(tell, detached)
        except BaseException:
            for server in reversed(missing):
                server.stop()
            raise

    def down(self) -> None:
        for server in reversed(self.servers):
            server.stop()

    def _start(self, tell: Callable[[str], None], detached: bool) -> None:
        tell("Starting MinIO, OpenSearch, PostgreSQL and Redis")
        for server in self._stores:
            server.launch(detached=detached)
        self.postgres.wait()
        self.redis.wait()
        tell("Starting Airflow")
        self.airflow.start(detached=detached)
        self.wiring.minio.wait()
        self.wiring.search.wait()
        self.wiring.make_buckets()
        self.web.launch(detached=detached)
        self.wiring.set_connections(self.airflow.client)
        if not self.environment_file.exists():  # later starts keep what the operator has changed or paused since
            self.wiring.set_variables(self.airflow.client)
            for dag_id in DAGS:
                self.airflow.client.unpause(dag_id)
        exports = (f"export {name}={shlex.quote(value)}\n" for name, value in self._variables.items())
        write_private(self.environment_file, "unset AWS_PROFILE AWS_SESSION_TOKEN\n" + "".join(exports))
        self.web.wait()

    @property
    def _variables(self) -> dict[str, str]:
        return self.wiring.environment | {"COURSELENS_LEARNERS_URL": self.postgres.url()}

    @property
    def _stores(self) -> tuple[Server, ...]:
        return self.wiring.search, self.wiring.minio, self.postgres, self.redis

    def _port(self, name: str) -> int:
        return self.settings.port + PORTS.index(name)


@contextmanager
def exclusively(home: Path) -> Iterator[None]:
    """Keep a second ``up`` or ``down`` away from a stack that is being started or stopped."""
    with (home / "lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InfraError(f"another command is starting or stopping the stack in {home}") from None
        yield


def _install(tell: Callable[[str], None]) -> None:
    for module in ("airflow", "boto3", "celery", "opensearchpy", "psycopg"):
        if not find_spec(module):
            raise NotInstalled(f"{module} is not installed: run `pip install -r requirements-platform.txt`")
    for program in (programs.MINIO, programs.OPENSEARCH, programs.POSTGRES, programs.REDIS):
        if not program.installed:
            tell(f"Installing {program.name}")
            program.install()
