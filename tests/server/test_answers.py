"""What the API answers with."""

import secrets
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from courselens import search
from courselens.sample.filming import film
from courselens.services.access import S3Access
from pipeline_lib.raster import decode
from tests.application.making import write
from tests.server.conftest import HOSTILE, ingest_here, plain_settings
from tests.server.serving import STAFF_TOKEN, client, serving
from tests.video.films import slide


@pytest.fixture(scope="module")
def program(archive):
    with serving(archive.settings, staff_token=STAFF_TOKEN, rate_limit=10_000) as url:
        yield client(url, STAFF_TOKEN)


def test_a_search_answers_as_the_python_function_does(program, archive):
    hits = program.get("/api/search", params={"q": "bias variance", "top": 3}).json()["hits"]
    expected = search("bias variance", top=3, settings=archive.settings)
    assert [(hit["id"], hit["source"], hit["score"]) for hit in hits] == [(h.id, h.source, h.score) for h in expected]
    assert hits[0].keys() >= {"id", "source", "course", "page", "start", "kind", "box", "text", "score"}
    assert hits[0]["url"].startswith(f"/files/{hits[0]['file']}?")


def test_a_photo_finds_its_slide(program, archive):
    photo = (archive.source / "ml/photo-from-the-hall.jpg").read_bytes()
    best = program.post("/api/search/image?media=pdf", files={"image": photo}).json()["hits"][0]
    assert (best["source"], best["page"]) == ("ml/lecture-4.pdf", 2)


def test_a_crop_is_its_region_of_the_page(program):
    hit = program.get("/api/search?q=quokka").json()["hits"][0]
    page = decode(program.get(f"/api/files/{hit['file']}/pages/1/image?width=4096").content)
    crop = decode(program.get(f"/api/hits/{hit['id']}/crop?width=4096").content)
    assert crop.size < page.size / 4
    assert (crop < 128).sum() == pytest.approx((page < 128).sum(), rel=0.05)
    marked = decode(program.get(f"/api/hits/{hit['id']}/crop?width=4096&whole=true").content)
    assert marked.shape == page.shape
    assert (marked[..., 2] - marked[..., 0].astype(int) > 150).any()
    assert decode(program.get(f"/api/hits/{hit['id']}/crop?width=100").content).shape[1] == 100


def test_a_recording_has_key_frames_chapters_and_a_transcript(program, archive):
    path = f"/api/files/{archive.files['ml/lecture-4.mp4']}"
    summary = program.get(path).json()
    assert [round(page["start"]) for page in summary["pages"]] == [0, 8, 16, 24]
    assert summary["chapters"][0]["start"] == 0
    assert "lasso" in program.get(f"{path}/transcript").json()["cues"][2]["text"]
    assert program.get(f"{path}/exports/captions").text.startswith("WEBVTT")


def test_a_file_name_stays_text_in_a_header_and_a_document_is_not_streamed(program, archive):
    path = f"/api/files/{archive.files[f'art/{HOSTILE}.pdf']}"
    name = program.get(f"{path}/exports/pdf").headers["content-disposition"].removeprefix("attachment; ")
    assert set(name).isdisjoint('<>"; ')
    assert program.get(f"{path}/media").status_code == 404


def test_hits_link_to_a_teams_own_player(archive):
    with serving(archive.settings, player_url="https://video.example.edu/{course}/{stem}?t={start}") as url:
        hit = client(url).get("/api/search?q=homework&kind=speech").json()["hits"][0]
        played = client(url).get(f"/api/files/{hit['file']}/play?t=25.5").headers["location"]
    assert hit["url"] == played == "https://video.example.edu/Machine%20Learning/lecture-4?t=25"


def test_staff_see_arrivals_and_metrics(program):
    arrivals = {each["source"]: each for each in program.get("/api/staff/arrivals").json()["arrivals"]}
    assert arrivals["unsorted/draft.pdf"]["staff_only"]
    assert arrivals["ml/next-week.pdf"]["release"] > arrivals["ml/next-week.pdf"]["published"] > 0
    assert 'courselens_answer_seconds_count{route="/api/staff/arrivals"}' in program.get("/metrics").text


@pytest.fixture(params=["folder", "bucket"])
def place(request, tmp_path):
    """A source, its settings, and a function that puts a recording there."""
    settings = plain_settings(tmp_path)
    if request.param == "folder":
        return tmp_path / "source", settings, lambda data: write(tmp_path / "source/ml/a b#1.mp4", data)
    minio, name = request.getfixturevalue("minio"), f"test-{secrets.token_hex(6)}"
    minio.client().create_bucket(Bucket=name)
    access = S3Access(minio.url, "us-east-1", None, minio.access_key, minio.secret_key)

    def put(data):
        minio.client().put_object(Bucket=name, Key="in/ml/a b#1.mp4", Body=data)

    return f"s3://{name}/in", replace(settings, source_s3=access), put


def test_media_is_streamed_in_ranges_but_not_once_it_has_been_replaced(place):
    source, settings, put = place
    put(data := film([slide("Quokkas", "are small", size=(1280, 720))], 4))
    ingest_here(source, settings)
    with serving(settings) as url:
        browser = client(url)
        path = f"/api/files/{browser.get('/api/files').json()['files'][0]['id']}/media"
        whole, part, end, beyond = (
            browser.get(path, headers={"range": wanted} if wanted else {})
            for wanted in ("", "bytes=10-19", "bytes=-5", f"bytes={len(data)}-")
        )
        assert (whole.content, whole.headers["content-type"]) == (data, "video/mp4")
        assert (part.status_code, part.content) == (206, data[10:20])
        assert part.headers["content-range"] == f"bytes 10-19/{len(data)}"
        assert (end.content, beyond.status_code) == (data[-5:], 416)
        put(b"something that nobody has released")
        assert browser.get(path).status_code == 409


def test_schemathesis_finds_no_server_error(program, archive, tmp_path):
    """Half of its requests name a real file and hit, so that they get past the look-up."""
    hit = program.get("/api/search?q=variance&media=video").json()["hits"][0]
    real = f'[parameters]\n"path.file" = "{hit["file"]}"\n"path.hit" = "{hit["id"]}"\n'
    checks = "not_a_server_error,response_schema_conformance"
    for settings in ("", real):
        write(tmp_path / "schemathesis.toml", settings)
        command = [Path(sys.executable).with_name("schemathesis"), "run", f"{program.base_url}/openapi.json"]
        command += ["--checks", checks, "--phases", "fuzzing", "--max-examples", "12", "--seed", "1"]
        command += ["--header", f"Authorization: Bearer {STAFF_TOKEN}", "--max-redirects", "0"]
        command += ["--exclude-path-regex", "/play$"]  # it redirects, which this client takes for an error
        run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=600)
        assert run.returncode == 0, run.stdout[-6000:]
