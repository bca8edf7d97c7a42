"""What keeps the server safe with no set-up, and its limits."""

import signal
import struct
import subprocess
import zlib

import pytest

from courselens import serve
from courselens.errors import UsageError
from courselens.server.options import Serving
from courselens.server.rules import UPLOAD_BYTES
from courselens.settings import load_settings
from tests.application.making import COMMAND
from tests.server.serving import STAFF_TOKEN, client, serving


@pytest.fixture(scope="module")
def local(open_site):
    return client(open_site)


@pytest.mark.parametrize(("workers", "stop"), [("1", signal.SIGINT), ("2", signal.SIGINT), ("2", signal.SIGKILL)])
def test_the_command_serves_loopback_and_leaves_no_process_behind(workers, stop, archive, tmp_path):
    command = [*COMMAND, "serve", "--library", archive.settings.library, "--port", "0", "--workers", workers]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TMPDIR", str(tmp_path))
        patch.setenv("COURSELENS_CACHE", str(archive.settings.cache))
        patch.setenv("COURSELENS_MODEL_CACHE", str(archive.settings.model_cache))
        process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
    with process:
        try:
            url = process.stderr.readline().split()[1].rstrip(".")
            assert url.startswith("http://127.0.0.1:")
            assert client(url).get("/api/search?q=quokka").json()["hits"][0]["source"] == "ml/solutions/sheet-1.pdf"
            assert 'courselens_answers_total{status="200"} 1.0' in client(url).get("/metrics").text
        finally:
            process.send_signal(stop)
        assert "Traceback" not in process.stderr.read()  # which ends when the last of its processes has


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "lectures.example.edu"])
def test_without_sign_in_no_other_address_is_served(host, archive, monkeypatch):
    monkeypatch.setattr("socket.create_server", lambda *_, **__: pytest.fail("it listened"))
    with pytest.raises(UsageError, match="without sign-in"):
        serve(host=host, settings=archive.settings)


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"host": "localhost:1"}, 200),
        ({"host": "[::1]:1"}, 200),
        ({"host": "example.org"}, 400),
        ({"host": "localhost.example.org"}, 400),
        ({"host": "example.org@localhost"}, 400),
        ({"host": "[oops"}, 400),
        ({"x-forwarded-for": "192.0.2.1"}, 403),
    ],
)
def test_other_host_names_and_proxies_are_refused(headers, status, local):
    assert local.get("/api/courses", headers=headers).status_code == status


@pytest.mark.parametrize(
    "headers",
    [
        {"origin": "https://example.org"},
        {"origin": "null"},
        {"origin": "http://127.0.0.1:1"},
        {"sec-fetch-site": "same-site"},
    ],
)
def test_another_site_cannot_write(headers, local, open_site):
    assert local.put("/api/learner", json={"enabled": False}, headers=headers).status_code == 403
    assert local.get("/api/learner").json()["enabled"]
    assert local.put("/api/learner", json={"enabled": True}, headers={"origin": open_site}).status_code == 200


@pytest.mark.parametrize("path", ["/", "/api/courses", "/nothing", "/static/..%2Fapp.py"])
def test_every_answer_has_the_policy(path, local):
    answer = local.get(path)
    assert "default-src 'none'" in answer.headers["content-security-policy"]
    assert answer.headers["x-content-type-options"] == "nosniff"
    assert "create_app" not in answer.text


def png_header(width, height):
    def chunk(name, data):
        return struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(b"\0" * 100)) + chunk(b"IEND", b"")


def test_input_past_a_limit_is_refused_with_the_limit(local):
    answers = [
        local.get("/api/search", params={"q": "a" * 2001}),
        local.get("/api/search", params={"q": "a", "offset": 995}),
        local.post("/api/search/image", files={"image": png_header(50_000, 50_000)}),
        local.post("/api/search/image", files={"image": bytes(UPLOAD_BYTES)}),
        local.post("/api/events", content=iter([b" " * 9000] * 3)),
    ]
    assert [answer.status_code for answer in answers] == [422, 400, 400, 413, 413]
    for answer, limit in zip(answers, ("2000", "1,000", "120,000,000", "50,000,000", "16,000"), strict=True):
        assert limit in answer.json()["detail"]


def test_bad_input_is_told_its_cause(local):
    assert "some words" in local.get("/api/search?q=+").json()["detail"]
    assert "kind must be" in local.get("/api/search?q=a&kind=poem").json()["detail"]
    assert "cannot search with the image" in local.post("/api/search/image", files={"image": b"no"}).json()["detail"]


def test_guessing_tokens_meets_the_rate_limit_which_spares_others(archive):
    with serving(archive.settings, staff_token=STAFF_TOKEN, rate_limit=1) as url:
        visitor = client(url)
        answers = [visitor.post("/api/session", json={"token": "guess"}) for _ in range(30)]
        assert {answer.status_code for answer in answers} == {401, 429}
        assert all(int(answer.headers["retry-after"]) > 0 for answer in answers if answer.status_code == 429)
        assert client(url, STAFF_TOKEN).get("/api/courses").status_code == 200


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"staff_token": "hunter2"}, "24 or more"),
        ({"oidc_issuer": "https://id.example.edu"}, "needs oidc_client_id and public_url"),
        ({"oidc_client_secret": "hunter2"}, "need oidc_issuer"),
        ({"public_url": "http://lectures.example.edu"}, "https://"),
        ({"public_url": "https://example.edu/lectures"}, "no path"),
        ({"embed_origins": ("https://a.example.edu; script-src *",)}, "no path"),
        ({"player_url": "javascript:{source}"}, "must be like"),
        ({"player_url": "https://{course}/x"}, "must be like"),
        ({"player_url": "https://example.edu/{source.__class__}"}, "the fields"),
    ],
)
def test_unsafe_settings_are_refused_without_quoting_secrets(options, cause):
    with pytest.raises(UsageError, match=cause) as refusal:
        Serving(**options)
    assert "hunter2" not in str(refusal.value)


def test_settings_come_from_variables_and_show_no_secret(monkeypatch):
    monkeypatch.setenv("COURSELENS_STAFF_GROUPS", "media team, it")
    monkeypatch.setenv("COURSELENS_STAFF_TOKEN", STAFF_TOKEN)
    settings = load_settings()
    assert (settings.serving.staff_groups, settings.serving.sign_in) == (("media team", "it"), True)
    assert STAFF_TOKEN not in repr(settings)
