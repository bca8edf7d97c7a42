"""``courselens serve`` as one of the stack's servers."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from http.client import HTTPConnection

from infra.servers.loopback import HOST, answers
from infra.servers.server import Launch, Server


@dataclass(frozen=True)
class Web(Server):
    """Its settings, the secrets among them, are in `environment`."""

    name = "The web server"
    port: int
    environment: Mapping[str, str] = field(repr=False)

    @property
    def ports(self) -> tuple[int, ...]:
        return (self.port,)

    @property
    def url(self) -> str:
        return f"http://{HOST}:{self.port}"

    def prepare(self) -> Launch:
        command = [sys.executable, "-m", "courselens", "serve", "--host", HOST, "--port", str(self.port), "--workers=1"]
        return Launch(command, {"COURSELENS_CACHE": str(self.folder / "cache"), **self.environment})

    def ready(self) -> bool:
        """``/healthz`` fails until the first night has made the library."""
        return answers(HTTPConnection(HOST, self.port), "/api/session")
