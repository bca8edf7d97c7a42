"""Retargeting and scenes through the API and the page. `test_access.py` covers who may ask."""

import re

import pytest
from playwright.sync_api import expect

from courselens import erase
from pipeline_lib.raster import decode
from tests.application.making import deck
from tests.server.conftest import ingest_here, plain_settings
from tests.server.serving import client, serving
from tests.server.test_answers import program
from tests.server.test_page import PHONE, browser, visit

__all__ = ["browser", "program", "visit"]


@pytest.fixture(scope="module")
def fit(archive):
    return f"/api/files/{archive.files['ml/lecture-4.pdf']}/pages/2/fit"


def test_a_page_is_fitted_and_tells_where_its_parts_went(program, fit):
    plain = program.get(f"{fit}?size=540x960")
    assert decode(plain.content).shape == (960, 540, 3)
    assert program.get(f"{fit}?size=540x960", headers={"if-none-match": plain.headers["etag"]}).status_code == 304
    pieces = program.get(f"{fit}/pieces?size=540x960").json()["pieces"]
    gains = sorted((p["target"][2] - p["target"][0]) / (p["source"][2] - p["source"][0]) for p in pieces)
    assert gains[len(gains) // 2] > 1.4
    for wish in ("focus=0.3,0.4", "keep=0,0,0.6,0.6"):
        assert decode(told := program.get(f"{fit}?size=540x960&{wish}").content).shape == (960, 540, 3)
        assert told != plain.content


@pytest.mark.parametrize(
    ("query", "cause"), [("size=big", "such as"), ("size=3000x10", "2,560"), ("focus=1,9", "X,Y"), ("keep=1", "X0")]
)
def test_a_wrong_wish_is_refused(program, fit, query, cause):
    answer = program.get(f"{fit}?{query}")
    assert (answer.status_code, cause in answer.json()["detail"]) == (400, True)


def test_thumbnails_have_the_size_of_their_card(program):
    hits = program.get("/api/search?q=variance lasso homework&top=20").json()["hits"]
    hits += program.get("/api/search?q=homework&kind=speech").json()["hits"]
    for path in (f"/api/files/{hits[0]['file']}/cover", *(f"/api/hits/{hit['id']}/crop" for hit in hits)):
        assert decode(program.get(f"{path}?size=300x200").content).shape == (200, 300, 3)
        assert program.get(f"{path}?size=900x200").status_code == 400


def test_the_scene_is_a_filter(program):
    def scenes(scene):
        return {hit["scene"] for hit in program.get(f"/api/search?q=variance&scene={scene}").json()["hits"]}

    assert (scenes("slide"), scenes("illustration")) == ({"slide"}, set())
    assert "one of slide" in program.get("/api/search?q=variance&scene=film").json()["detail"]


def test_an_erased_file_is_not_served_from_the_cache(tmp_path):
    settings = plain_settings(tmp_path)
    for name in ("secret", "other"):
        deck(tmp_path / f"source/art/{name}.pdf", f"The {name} walrus")
    ingest_here(tmp_path / "source", settings)
    with serving(settings) as url:
        local = client(url)
        path = f"/api/files/{local.get('/api/search?q=secret').json()['hits'][0]['file']}/pages/1/fit?size=270x480"
        tag = {"if-none-match": local.get(path).headers["etag"]}
        erase("art/secret.pdf", settings=settings)
        assert [local.get(path, headers=each).status_code for each in ({}, tag)] == [404, 404]


def test_fit_to_phone_and_tap_to_focus(visit, open_site, archive):
    page = visit(f"{open_site}/files/{archive.files['ml/lecture-4.pdf']}?page=2", PHONE)
    page.get_by_label("Fit to phone").check()
    image = page.locator(".fitted img")
    page.wait_for_function("() => document.querySelector('.fitted img').naturalHeight === 1440")
    assert page.evaluate("() => document.documentElement.scrollWidth <= innerWidth")
    image.tap(position={"x": 100, "y": 110})
    expect(image).to_have_attribute("src", re.compile("focus="))
    expect(page.locator(".passage[aria-current=true]")).to_have_count(1)
    page.get_by_role("button", name="Clear the focus").click()
    expect(image).not_to_have_attribute("src", re.compile("focus="))
    page.locator("button.passage").first.press("Enter")
    expect(image).to_have_attribute("src", re.compile("focus="))
    page.get_by_role("button", name="Next").click()
    expect(image).to_have_attribute("src", re.compile(r"/pages/3/fit\?size=\w+$"))
    page.get_by_label("Fit to phone").uncheck()
    expect(page.locator(".region").first).to_be_visible()
