"""Every route as a visitor, a student of another course, a student and staff."""

import time

import pytest

from courselens import add_token, erase, reindex, revoke_token, rollback
from courselens.exports import FORMATS
from courselens.server.app import create_app
from courselens.server.routes.page import VIEWS
from courselens.server.rules import Rule
from tests.application.making import deck, write
from tests.server.conftest import ingest_here, plain_settings
from tests.server.serving import STAFF_TOKEN, client, serving, signed_in

LISTS, NAMES_ONE = "answers anyone who has signed in", "names one of the course's files or hits"
ROUTES = {
    "GET /api/search": (Rule.MEMBER, LISTS),
    "POST /api/search/image": (Rule.MEMBER, LISTS),
    "GET /api/suggestions": (Rule.MEMBER, LISTS),
    "GET /api/courses": (Rule.MEMBER, LISTS),
    "GET /api/files": (Rule.MEMBER, LISTS),
    "GET /api/hits/{hit}": (Rule.MEMBER, NAMES_ONE),
    "GET /api/hits/{hit}/similar": (Rule.MEMBER, NAMES_ONE),
    "GET /api/hits/{hit}/crop": (Rule.MEMBER, NAMES_ONE),
    "GET /api/files/{file}": (Rule.MEMBER, NAMES_ONE),
    "GET /api/files/{file}/pages/{page}": (Rule.MEMBER, NAMES_ONE),
    "GET /api/files/{file}/pages/{page}/image": (Rule.MEMBER, NAMES_ONE),
    "GET /api/files/{file}/pages/{page}/fit": (Rule.MEMBER, NAMES_ONE),
    "GET /api/files/{file}/pages/{page}/fit/pieces": (Rule.MEMBER, NAMES_ONE),
    "GET /api/files/{file}/cover": (Rule.MEMBER, NAMES_ONE),
    "GET /api/files/{file}/transcript": (Rule.MEMBER, NAMES_ONE),
    "GET /api/files/{file}/media": (Rule.MEMBER, NAMES_ONE),
    "GET /api/files/{file}/play": (Rule.MEMBER, NAMES_ONE),
    "GET /api/files/{file}/exports/{format}": (Rule.MEMBER, NAMES_ONE),
    "GET /api/recommendations": (Rule.LEARNER, LISTS),
    "POST /api/events": (Rule.LEARNER, NAMES_ONE),
    "GET /api/learner": (Rule.LEARNER, LISTS),
    "PUT /api/learner": (Rule.LEARNER, LISTS),
    "DELETE /api/learner": (Rule.LEARNER, LISTS),
    "GET /metrics": (Rule.STAFF, LISTS),
    "GET /api/staff/status": (Rule.STAFF, LISTS),
    "GET /api/staff/arrivals": (Rule.STAFF, LISTS),
    "GET /healthz": (Rule.ANYONE, None),
    "GET /openapi.json": (Rule.ANYONE, None),
    "GET /api/session": (Rule.ANYONE, None),
    "POST /api/session": (Rule.ANYONE, None),
    "DELETE /api/session": (Rule.ANYONE, None),
    "GET /auth/login": (Rule.ANYONE, None),
    "GET /auth/callback": (Rule.ANYONE, None),
    "GET /static/{name:path}": (Rule.ANYONE, None),
    **{f"GET {view}": (Rule.ANYONE, None) for view in VIEWS},
}
OF_ML = ("machine learning", "lecture-4", "variance", "lasso", "autumn", "ethics", "ml/")
CLOSED = {"quokka": "ml/solutions/sheet-1.pdf", "wombat": "ml/next-week.pdf", "axolotl": "unsorted/draft.pdf"}
OF_STAFF = (*CLOSED, "solutions/", "next-week", "unsorted")


@pytest.fixture(scope="module")
def people(campus):
    logins = {"stranger": "bo+art", "student": "ada+ml", "tutor": "cy+ml+ml-tutors", "staff": "di+media-team"}
    return {"visitor": client(campus), **{role: signed_in(campus, login) for role, login in logins.items()}}


@pytest.fixture(scope="module")
def call(archive, people):
    """Call a route so that it would answer with the lecture of the course ml."""
    file = archive.files["ml/lecture-4.mp4"]
    hit = people["staff"].get("/api/search", params={"q": "variance", "within": file}).json()["hits"][0]["id"]
    extras = {
        "POST /api/search/image": {"files": {"image": (archive.source / "ml/photo-from-the-hall.jpg").read_bytes()}},
        "POST /api/events": {"json": {"hit": hit, "action": "opened"}},
        "PUT /api/learner": {"json": {"enabled": True}},
        "GET /api/search": {"params": {"q": "variance lasso narwhal quokka wombat axolotl", "top": 100}},
        "GET /api/suggestions": {"params": {"q": "varia"}},
    }

    def call(who, route, format="markdown"):
        method, path = route.replace(":path", "").split()
        path = path.format(file=file, hit=hit, page=2, format=format, name="index.html")
        return who.request(method, path, **extras.get(route, {}))

    return call


def sources(who, text, **filters):
    hits = who.get("/api/search", params={"q": text, **filters}).json()["hits"]
    return {path for hit in hits for path in (hit["source"], *hit["copies"])}


def test_every_route_has_the_rule_that_this_file_expects(archive):
    routes = create_app(archive.settings).routes
    found = {f"{method} {route.path}": getattr(route, "rule", None) for route in routes for method in route.methods}
    assert found == {route: rule for route, (rule, _) in ROUTES.items()}


@pytest.mark.parametrize("route", [route for route, (rule, _) in ROUTES.items() if rule is not Rule.ANYONE])
def test_each_person_gets_only_their_own(route, people, call, archive):
    rule, kind = ROUTES[route]
    answers = {role: call(who, route) for role, who in people.items()}
    fine = answers["staff"].status_code
    assert fine in (200, 303)
    others = [403, 403] if rule is Rule.STAFF else [404 if kind == NAMES_ONE else fine, fine]
    assert [answers[role].status_code for role in ("visitor", "stranger", "student")] == [401, *others]
    for role, secrets in (("visitor", OF_ML + OF_STAFF), ("stranger", OF_ML + OF_STAFF), ("student", OF_STAFF)):
        told = (answers[role].text + str(answers[role].headers)).lower()
        assert [secret for secret in (*secrets, str(archive.source)) if secret in told] == []


@pytest.mark.parametrize("route", [route for route, (rule, _) in ROUTES.items() if rule is Rule.ANYONE])
def test_open_routes_tell_a_visitor_nothing_of_the_library(route, campus, call):
    answer = call(client(campus), route)
    assert answer.status_code < 500
    assert [secret for secret in (*OF_STAFF, "machine learning", "lecture-4") if secret in answer.text.lower()] == []


@pytest.mark.parametrize("format", FORMATS)
def test_every_export_is_guarded(format, people, call):
    route = "GET /api/files/{file}/exports/{format}"
    assert [call(people[role], route, format).status_code for role in ("stranger", "student")] == [404, 200]


def test_a_closed_file_looks_like_one_that_does_not_exist(people, archive):
    file = archive.files["ml/lecture-4.pdf"]
    closed, absent = (people["stranger"].get(f"/api/files/{name}") for name in (file, "0" * 16))
    assert (closed.status_code, closed.text.replace(file, "0" * 16)) == (absent.status_code, absent.text)


@pytest.mark.parametrize(
    ("word", "seers"), [("quokka", {"tutor", "staff"}), ("wombat", {"staff"}), ("axolotl", {"staff"})]
)
def test_solutions_embargoes_and_unnamed_courses(word, seers, people):
    members = {role: who for role, who in people.items() if role != "visitor"}
    assert {role for role, who in members.items() if CLOSED[word] in sources(who, word)} == seers
    suggested = {role: who.get("/api/suggestions", params={"q": word[:4]}).text for role, who in members.items()}
    assert {role for role, text in suggested.items() if word in text} == seers


def test_a_shared_file_shows_only_the_permitted_course(people):
    found = {role: sources(people[role], '"narwhal"') for role in ("stranger", "student", "staff")}
    art, ml = "art/reader.pdf", "ml/ethics-reader.pdf"
    assert found == {"stranger": {art}, "student": {ml}, "staff": {art, ml}}
    assert sources(people["stranger"], "narwhal", course="Machine Learning") == set()
    assert people["stranger"].get("/api/search", params={"q": "narwhal", "within": ml}).status_code == 404


def test_a_programs_token_sees_its_groups_until_it_is_revoked(campus, archive):
    program = client(campus, add_token("portal", groups=["art"], settings=archive.settings))
    assert [course["name"] for course in program.get("/api/courses").json()["courses"]] == ["Art"]
    assert [program.get(path).status_code for path in ("/api/learner", "/metrics")] == [403, 403]
    revoke_token("portal", settings=archive.settings)
    assert program.get("/api/courses").status_code == 401
    assert client(campus, STAFF_TOKEN).get("/metrics").status_code == 200


def soon(ask, expected):
    deadline = time.monotonic() + 30
    while (answer := ask()) != expected and time.monotonic() < deadline:
        time.sleep(0.05)
    return answer


def test_changes_of_access_reach_a_running_server_and_outlast_a_rollback(tmp_path):
    source, settings = tmp_path / "source", plain_settings(tmp_path)
    deck(source / "ml/a.pdf", "The quokka is the answer")
    course = write(source / "ml/course.toml", "groups = ['ml']")
    ingest_here(source, settings)
    with serving(settings, staff_token=STAFF_TOKEN) as url:
        student, staff = client(url, add_token("ada", groups=["ml"], settings=settings)), client(url, STAFF_TOKEN)
        crop = f"/api/hits/{student.get('/api/search?q=quokka').json()['hits'][0]['id']}/crop"
        cached = {"if-none-match": student.get(crop).headers["etag"]}

        def seen():
            return sources(student, "quokka"), student.get(crop, headers=cached).status_code

        assert seen() == ({"ml/a.pdf"}, 304)
        reindex(settings=settings)
        write(course, "groups = ['ml-tutors']")
        ingest_here(source, settings)
        assert soon(seen, (set(), 404)) == (set(), 404)
        rollback(settings=settings)
        assert soon(lambda: "courselens_generation 1.0" in staff.get("/metrics").text, True)
        assert seen() == (set(), 404)

        release = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() + 2))
        write(course, f"groups = ['ml']\nrelease = {release}")
        ingest_here(source, settings)
        assert soon(seen, ({"ml/a.pdf"}, 304)) == ({"ml/a.pdf"}, 304)
        assert time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()) >= release

        erase("ml/a.pdf", settings=settings)
        assert soon(lambda: staff.get(crop).status_code, 404) == 404
