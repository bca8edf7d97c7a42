"""PostgreSQL, for Airflow's records and the learners': on loopback, behind a password, with no Unix socket."""

import shutil
import signal
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from infra.errors import InfraError
from infra.servers.folders import PRIVATE_FOLDER, STAND_IN, hand_over, new_secret, write_private
from infra.servers.loopback import HOST, free_port
from infra.servers.programs import POSTGRES
from infra.servers.server import Launch, Server, inherited_environment

ROLE = "airflow"
DATABASE = "postgres"
"""The one that every new cluster has. This cluster serves nothing else."""


@dataclass(frozen=True)
class Postgres(Server):
    """As root, `folder` must be one that others can reach, such as one below a `scratch_folder`."""

    name = POSTGRES.name
    port: int = field(default_factory=free_port)
    password: str = field(default_factory=new_secret, repr=False)

    @property
    def ports(self) -> tuple[int, ...]:
        return (self.port,)

    def url(self, scheme: str = "postgresql") -> str:
        """Return the address, with the password in it."""
        return f"{scheme}://{ROLE}:{self.password}@{HOST}:{self.port}/{DATABASE}"

    def prepare(self) -> Launch:
        programs, data = POSTGRES.prefix() / "bin", self.folder / "data"
        if not data.exists():
            self._initialise(programs, data)
        listen = ["-h", HOST, "-p", str(self.port), "-c", "unix_socket_directories="]
        # SIGTERM would wait until the last client has left.
        return Launch([programs / "postgres", "-D", data, *listen], user=STAND_IN, stop_signal=signal.SIGINT)

    def ready(self) -> bool:
        probe = [str(POSTGRES.prefix() / "bin/pg_isready"), "-q", "-h", HOST, "-p", str(self.port), "-U", ROLE]
        return subprocess.run([*probe, "-d", DATABASE], env=inherited_environment()).returncode == 0

    def _initialise(self, programs: Path, data: Path) -> None:
        """Make the cluster beside `data`, so that an interrupted attempt is not taken for one."""
        draft = self.folder / "draft"
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(PRIVATE_FOLDER)
        write_private(draft / "password", self.password)
        hand_over(draft)
        options = [f"--username={ROLE}", "--pwfile=password", "--auth=scram-sha-256", "--encoding=UTF8", "--locale=C"]
        done = subprocess.run(
            [programs / "initdb", *options, "data"],
            cwd=draft,
            user=STAND_IN,
            env=inherited_environment(),
            capture_output=True,
            text=True,
        )
        if done.returncode:
            raise InfraError(f"{self.name} could not make its data folder:\n{done.stderr.strip()}")
        (draft / "data").rename(data)
        shutil.rmtree(draft)
