"""``serve``: the API and the web page, on uvicorn."""

import logging
import socket
from collections.abc import Callable
from ipaddress import ip_address

import uvicorn

from courselens.errors import CourselensError, UsageError
from courselens.jobs.options import in_force
from courselens.server.app import create_app
from courselens.settings import Location, Settings

DRAIN_SECONDS = 1
"""For answers under way when the server is stopped. A stream of video would hold it for an hour."""


def serve(
    *,
    host: str = "127.0.0.1",
    port: int = 8000,
    ready: Callable[[str], None] | None = None,
    library: Location | None = None,
    settings: Settings | None = None,
) -> None:
    """Answer requests until the process is stopped. `ready` gets the address. The port 0 takes a free one."""
    settings = in_force(settings, library)
    with _listen(host, port, sign_in=settings.serving.sign_in) as listener:
        app = create_app(settings)
        try:
            app.state.site.searcher.edition().prepare()
        except CourselensError as error:  # such as a library that the first night has yet to make
            logging.getLogger(__name__).warning("%s", error)
        if ready:
            ready(f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}")
        # There is no access log, since addresses hold what people searched for, and the codes of sign-ins.
        config = uvicorn.Config(
            app,
            log_config=None,
            access_log=False,
            server_header=False,
            ws="none",
            timeout_graceful_shutdown=DRAIN_SECONDS,
        )
        uvicorn.Server(config).run([listener])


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
