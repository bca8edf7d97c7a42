"""What a stack remembers between starts: its choices and its secrets, in one file that only its owner reads."""

import json
import os
from dataclasses import asdict, dataclass, field
from pathlib import Path

from infra.errors import InfraError
from infra.servers.folders import new_secret, write_private

_USER_STATE = Path(os.environ.get("XDG_STATE_HOME") or "~/.local/state").expanduser()
DEFAULT_HOME = Path("/var/lib" if os.geteuid() == 0 else _USER_STATE, "courselens-stack")
"""Outside the checkout, which may be cleaned, and which the servers that refuse root may be unable to enter."""
FILE = "stack.json"
FIRST_PORT = 8780
"""The servers' own defaults, such as 5432 and 8080, are often taken on a developer's machine."""
WORKERS = 2
"""Each takes a core and up to 2 GB of memory, which a laptop can spare twice."""


@dataclass(frozen=True, slots=True)
class Settings:
    """`environment` goes to Airflow, its workers and the web server, and is for the operator to edit."""

    port: int = FIRST_PORT
    workers: int = WORKERS
    environment: dict[str, str] = field(default_factory=dict, repr=False)
    airflow_password: str = field(default_factory=new_secret, repr=False)
    airflow_secret: str = field(default_factory=new_secret, repr=False)
    minio_password: str = field(default_factory=new_secret, repr=False)
    postgres_password: str = field(default_factory=new_secret, repr=False)
    redis_password: str = field(default_factory=new_secret, repr=False)
    staff_token: str = field(default_factory=new_secret, repr=False)


def read_settings(home: Path) -> Settings | None:
    """Return None where no stack has been made."""
    try:
        return Settings(**json.loads((home / FILE).read_text("utf-8")))
    except FileNotFoundError:
        return None
    except (OSError, TypeError, ValueError) as error:
        raise InfraError(f"{home / FILE} cannot be read: {error}") from error


def write_settings(home: Path, settings: Settings) -> None:
    write_private(home / FILE, json.dumps(asdict(settings), indent=2) + "\n")
