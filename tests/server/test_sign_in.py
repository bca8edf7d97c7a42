"""Sign-in against a real OpenID Connect provider, and by token."""

import logging
import sqlite3
from contextlib import closing

import pytest

from courselens import add_token, list_tokens
from courselens.errors import UsageError
from courselens.server.openid import person_of
from courselens.server.options import Serving
from courselens.server.passes import Passes
from infra.servers.loopback import free_port
from tests.server.serving import STAFF_TOKEN, client, serving, signed_in, through_provider

JSON = {"content-type": "application/json"}


def test_a_student_signs_in_comes_back_to_their_place_and_signs_out(campus, archive, caplog):
    caplog.set_level(logging.DEBUG, "courselens")
    browser = client(campus)
    answer = browser.get(through_provider(browser, "eve+ml", "/auth/login?next=/search%3Fq%3Dlasso"))
    assert answer.headers["location"] == "/search?q=lasso"
    assert "HttpOnly" in answer.headers.get_list("set-cookie")[0]
    assert browser.get("/api/session").json().items() >= {"name": "EVE", "staff": False, "learner": True}.items()
    secret = browser.cookies["courselens"]
    with closing(sqlite3.connect(archive.settings.learners_url.removeprefix("sqlite:///"))) as database:
        assert secret not in "".join(database.iterdump()) + caplog.text
    assert browser.delete("/api/session").status_code == 204
    assert client(campus, secret).get("/api/courses").status_code == 401


@pytest.mark.parametrize("back", ["//example.org", "/\\example.org", "https://example.org", "/\t/example.org", "/\n"])
def test_signing_in_never_ends_on_another_site(back, campus):
    browser = client(campus)
    start = browser.build_request("GET", "/auth/login", params={"next": back}).url
    assert browser.get(through_provider(browser, "eve", start)).headers["location"] == "/"


def test_a_callback_works_once_and_only_in_the_browser_that_began(campus):
    browser, other = client(campus), client(campus)
    callback = through_provider(browser, "eve+ml")
    assert other.get(callback).headers["location"] == "/#failed"
    assert other.get("/api/session").json()["name"] is None
    assert [browser.get(callback).headers["location"] for _ in range(2)] == ["/", "/#failed"]


def test_a_session_ends_by_itself(campus, monkeypatch):
    issue = Passes.issue
    monkeypatch.setattr(Passes, "issue", lambda self, person, seconds: issue(self, person, -1))
    assert signed_in(campus, "eve+ml").get("/api/courses").status_code == 401


def test_the_learner_is_whoever_has_signed_in(campus):
    fay, gus = signed_in(campus, "fay+ml"), signed_in(campus, "gus+ml")
    event = {"hit": fay.get("/api/search?q=lasso").json()["hits"][0]["id"], "action": "saved"}
    assert fay.post("/api/events", json=event | {"learner": "gus"}).status_code == 422
    assert fay.post("/api/events?learner=gus", json=event).json() == {"recorded": True}
    assert gus.get("/api/learner?learner=fay").json()["events"] == []
    assert [each["action"] for each in fay.get("/api/learner").json()["events"]] == ["saved"]
    assert any("which you saved" in hit["reason"] for hit in fay.get("/api/recommendations").json()["hits"])
    fay.put("/api/learner", json={"enabled": False})
    assert fay.post("/api/events", json=event).json() == {"recorded": False}
    assert not any("which you saved" in hit["reason"] for hit in fay.get("/api/recommendations").json()["hits"])
    assert fay.delete("/api/learner").json() == {"erased": 1}


def test_a_browser_signs_in_by_token(campus):
    browser = client(campus)
    for wrong in ("guess", "", "\ud800", signed_in(campus, "eve").cookies["courselens"]):
        answer = browser.post("/api/session", content=f'{{"token": "{ascii(wrong)[1:-1]}"}}', headers=JSON)
        assert answer.status_code in (401, 422)
    assert browser.post("/api/session", json={"token": f" {STAFF_TOKEN}\n"}).json()["staff"]
    assert browser.get("/api/staff/status").status_code == 200


def test_tokens_have_names_of_their_own_and_are_listed_without_secrets(archive):
    secret = add_token("monitor", staff=True, days=2, settings=archive.settings)
    with pytest.raises(UsageError, match="there is a token named"):
        add_token("monitor", settings=archive.settings)
    (token,) = (each for each in list_tokens(settings=archive.settings) if each.name == "monitor")
    assert token.staff
    assert secret not in repr(token)


def test_a_provider_that_is_down_is_an_outage(archive):
    options = {
        "oidc_issuer": f"http://127.0.0.1:{free_port()}",
        "oidc_client_id": "x",
        "public_url": "https://localhost",
    }
    with serving(archive.settings, staff_token=STAFF_TOKEN, **options) as url:
        assert client(url).get("/auth/login").status_code == 503
        cookie = client(url).post("/api/session", json={"token": STAFF_TOKEN}).headers["set-cookie"]
    assert cookie.startswith("__Host-")
    assert "Secure" in cookie


@pytest.mark.parametrize(
    ("name", "claims", "groups"),
    [
        ("groups", {"groups": "ml"}, {"ml"}),
        ("groups", {}, set()),
        ("realm_access.roles", {"realm_access": {"roles": ["ml", 7]}}, {"ml", "7"}),
        ("https://example.edu/groups", {"https://example.edu/groups": ["ml"]}, {"ml"}),
    ],
)
def test_groups_are_read_as_providers_send_them(name, claims, groups):
    assert person_of({"sub": "1", **claims}, Serving(oidc_groups_claim=name)).groups == groups
