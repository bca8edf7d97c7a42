"""Real servers on loopback: Courselens in a thread, and an identity provider on Node."""

import re
import secrets
import socket
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from http.client import HTTPConnection
from pathlib import Path

import httpx2
import uvicorn

from courselens.server.app import create_app
from courselens.server.options import Serving
from infra.servers.loopback import HOST, answers, free_port
from infra.servers.server import Launch, Server

NODE = Path(__file__).with_name("node")
STAFF_TOKEN = "staff-" + "x7" * 12


@contextmanager
def serving(settings, port=0, **options):
    """Yield a server's address. The options are those of `Serving`."""
    app = create_app(replace(settings, serving=Serving(**options)))
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, access_log=False, ws="none"))
    with socket.create_server((HOST, port)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        url = f"http://{HOST}:{listener.getsockname()[1]}"
        thread.start()
        try:
            yield url
        finally:
            server.should_exit = True
            thread.join()


def client(url, token=None):
    headers = {"authorization": f"Bearer {token}"} if token else {}
    return httpx2.Client(base_url=url, headers=headers, timeout=120, trust_env=False, verify=False)


@dataclass(frozen=True)
class Provider(Server):
    """npm's oidc-provider, for one client that is to listen on `client_port`."""

    name = "oidc-provider"
    port: int = field(default_factory=free_port)
    client_port: int = field(default_factory=free_port)
    secret: str = field(default_factory=secrets.token_hex)

    @property
    def ports(self):
        return (self.port,)

    @property
    def options(self):
        return {
            "public_url": f"http://{HOST}:{self.client_port}",
            "oidc_issuer": f"http://{HOST}:{self.port}",
            "oidc_client_id": "courselens",
            "oidc_client_secret": self.secret,
            "oidc_learner_claim": "login",
            "staff_groups": ("media-team",),
        }

    def prepare(self):
        callback = f"http://{HOST}:{self.client_port}/auth/callback"
        return Launch(["node", NODE / "provider.js", str(self.port), callback, self.secret])

    def ready(self):
        return answers(HTTPConnection(HOST, self.port), "/.well-known/openid-configuration")


def through_provider(browser, login, start="/auth/login"):
    """Fill in the provider's forms, and return the address to which it sends the browser back."""
    answer = browser.get(start)
    while "/auth/callback" not in answer.headers.get("location", "").partition("?")[0]:
        if answer.is_redirect:
            answer = browser.send(answer.next_request)
        else:
            action, prompt = re.search(r'action="(.+?)".*?name="prompt" value="(\w+)"', answer.text, re.S).groups()
            answer = browser.post(answer.url.join(action), data={"prompt": prompt, "login": login, "password": "any"})
    return answer.headers["location"]


def signed_in(url, login):
    browser = client(url)
    assert browser.get(through_provider(browser, login)).status_code == 303
    return browser
