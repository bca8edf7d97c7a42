"""``serve``: the API and the web page, on uvicorn."""

import socket
from collections.abc import Callable
from ipaddress import ip_address

from courselens.errors import CourselensError, UsageError
from courselens.jobs.options import in_force
from courselens.learners.database import open_database
from courselens.server.running import run
from courselens.settings import Location, Settings


def serve(
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    workers: int = 1,
    ready: Callable[[str], None] | None = None,
    library: Location | None = None,
    settings: Settings | None = None,
) -> None:
    """Answer requests until the process is stopped. `ready` gets the address. The port 0 takes a free one.

    Several `workers` are spawned processes, so a script then needs an ``if __name__ == "__main__"`` guard.
    """
    settings = in_force(settings, library, workers)
    with _listen(host, port, sign_in=settings.serving.sign_in) as listener:
        open_database(settings).close()  # what is wrong with it, or with the library that names it, is told at once
        if ready:
            ready(f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}")
        run(settings, listener, workers)


def _listen(host: str, port: int, *, sign_in: bool) -> socket.socket:
    if not 0 <= port < 2**16:
        raise UsageError(f"the port must be from 0 to 65535, not {port}")
    if not (sign_in or _is_loopback(host)):
        raise UsageError(
            f"without sign-in anyone could read the whole library, so only this machine is served, not {host!r}: "
            "set oidc_issuer or staff_token"
        )
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise CourselensError(f"cannot listen on {host}, port {port}: {error.strerror}") from error


def _is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False
