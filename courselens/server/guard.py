"""What holds for every request: its host, where a write comes from, and the headers of its answer."""

from collections.abc import Mapping
from http import HTTPStatus
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from courselens.server.options import LOOPBACK_NAMES, Serving
from courselens.server.problems import problem

READS = ("GET", "HEAD")
PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip")


class Guard:
    """ASGI middleware."""

    def __init__(self, app: ASGIApp, serving: Serving) -> None:
        self._app, self._serving, self._headers = app, serving, _headers(serving)
        self._hosts = {*LOOPBACK_NAMES, urlsplit(serving.public_url or "//localhost").hostname}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in self._headers.items():
                    headers.setdefault(name, value)
            await send(message)

        answer = self._app
        if scope["type"] == "http" and (refusal := self._refusal(scope["method"], Headers(scope=scope))):
            answer = problem(*refusal)
        await answer(scope, receive, guarded)

    def _refusal(self, method: str, headers: Headers) -> tuple[HTTPStatus, str] | None:
        serving, host = self._serving, headers.get("host", "")
        # Without sign-in, another name is a site that has pointed its own name at this machine.
        if (serving.public_url or not serving.sign_in) and _hostname(host) not in self._hosts:
            return HTTPStatus.BAD_REQUEST, "this server does not answer to that host name: see the setting public_url"
        if not serving.sign_in and any(name in headers for name in PROXY_HEADERS):
            return HTTPStatus.FORBIDDEN, "this request came through a proxy, and that needs sign-in to be set up"
        if method not in READS and not self._same_origin(headers, host):
            return HTTPStatus.FORBIDDEN, "another site may not write here"
        return None

    def _same_origin(self, headers: Headers, host: str) -> bool:
        """Browsers send one of these two headers with every write, and other programs send neither."""
        if "sec-fetch-site" in headers:
            return headers["sec-fetch-site"] in ("same-origin", "none")
        return headers.get("origin") in (None, self._serving.public_url, f"http://{host}", f"https://{host}")


def _hostname(host: str) -> str | None:
    try:
        return None if "@" in host else urlsplit(f"//{host}").hostname
    except ValueError:
        return None


def _headers(serving: Serving) -> Mapping[str, str]:
    policy = (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self' blob:; "
        "media-src 'self'; font-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors "
    )
    headers = {
        "content-security-policy": policy + " ".join(("'self'", *serving.embed_origins)),
        "cache-control": "no-store",
        "cross-origin-resource-policy": "same-origin",
        "referrer-policy": "same-origin",
        "x-content-type-options": "nosniff",
    }
    return headers | {"strict-transport-security": "max-age=31536000"} if serving.https else headers
