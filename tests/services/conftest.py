"""Buckets, search servers and proxies for the tests of the services. All of them are on loopback."""

import json
import os
import secrets
from contextlib import ExitStack
from dataclasses import replace
from functools import cache

import pytest

from courselens.services.access import S3Access
from courselens.settings import NAMES, Settings
from tests.services.proxy import Proxy, Request
from tests.services.shelf import Shelf


@pytest.fixture(autouse=True)
def workplace(tmp_path, monkeypatch):
    """Work in a folder of one's own, with none of the machine's settings or credentials."""
    monkeypatch.chdir(tmp_path)
    for name in [*(f"COURSELENS_{name.upper()}" for name in NAMES), *(n for n in os.environ if n.startswith("AWS_"))]:
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("COURSELENS_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("COURSELENS_EMBEDDER", "none")
    monkeypatch.setenv("COURSELENS_SPEECH", "false")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    for name in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE"):
        monkeypatch.setenv(name, os.devnull)


class Bucket:
    """A new bucket, with settings that reach it through a proxy."""

    def __init__(self, server, proxy):
        self.client, self.proxy, self.name = _client(server), proxy, f"test-{secrets.token_hex(6)}"
        self.client.create_bucket(Bucket=self.name)
        self.url = f"s3://{self.name}"
        self.access = S3Access(proxy.url, "us-east-1", None, server.access_key, server.secret_key)
        self.settings = Settings(source_s3=self.access, library_s3=self.access, embedder="none")

    def put(self, key, data=b"data"):
        self.client.put_object(Bucket=self.name, Key=key, Body=data)


@cache
def _client(server):
    return server.client()


@pytest.fixture(scope="session")
def minio_proxy(minio):
    """One for all tests, since each new address costs a new client."""
    with Proxy(minio.url) as proxy:
        yield proxy


@pytest.fixture
def bucket(minio, minio_proxy, monkeypatch):
    monkeypatch.setattr("courselens.services.s3.ATTEMPTS", 2)
    minio_proxy.meddle, minio_proxy.requests = minio_proxy.forward, []
    return Bucket(minio, minio_proxy)


@pytest.fixture(scope="module", params=["tantivy", "opensearch", "elasticsearch"])
def engine(request):
    return request.param


@pytest.fixture(scope="module")
def search_settings(request, require, tmp_path_factory):
    """``search_settings(engine)`` gives settings for an engine, and the proxy through which they reach its server."""
    with ExitStack() as stack:

        def make(engine):
            settings = Settings(cache=tmp_path_factory.mktemp("cache"), embedder="none")
            if engine == "tantivy":
                return settings, None
            require("opensearchpy", "elasticsearch")
            proxy = stack.enter_context(Proxy(request.getfixturevalue("opensearch").url))
            prefix = f"courselens-test-{secrets.token_hex(4)}"
            settings = replace(settings, search_url=proxy.url, search_client=engine, search_prefix=prefix)
            if engine == "elasticsearch" and not _is_elasticsearch(proxy, settings):
                proxy.meddle = proxy.as_elasticsearch
            stack.callback(_delete_indices, proxy, settings)
            return settings, proxy

        yield make


@pytest.fixture(scope="module")
def new_shelf(search_settings, tmp_path_factory):
    def make(engine):
        settings, proxy = search_settings(engine)
        shelf = Shelf(tmp_path_factory.mktemp("library"), settings)
        shelf.proxy = proxy
        shelf.ask = lambda *request: json.loads(_ask(proxy, settings, *request).body)
        return shelf

    return make


def _ask(proxy, settings, method, path, body=None):
    """Send a request as another tool would."""
    from urllib3 import make_headers

    login = settings.search_user and f"{settings.search_user}:{settings.search_password}"
    headers = {"content-type": "application/json"} | make_headers(basic_auth=login)
    return proxy.forward(Request(method, path, headers, json.dumps(body).encode() if body else b""))


def _is_elasticsearch(proxy, settings):
    return "x-elastic-product" in _ask(proxy, settings, "GET", "/").headers


def _delete_indices(proxy, settings):
    for name in json.loads(_ask(proxy, settings, "GET", f"/{settings.search_prefix}-*/_alias").body):
        _ask(proxy, settings, "DELETE", f"/{name}")
