"""The DAGs under a real scheduler, from MinIO to OpenSearch. Each test has buckets of its own."""

import html
import http.client
import json
import os
import signal
import socket
import time
import uuid
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import quote, urlsplit

import pytest

from courselens import ingest, list_models, search, status
from courselens.jobs.nightly_report import last_night
from courselens.services.access import S3Access
from courselens.settings import Settings
from infra.wiring import DAGS, ENRICHMENT, MAINTENANCE, NIGHTLY, REINDEX, ROLLBACK, Wiring
from tests.airflow_platform.listening import Mail, Webhook, listening
from tests.application.labelling import yolo
from tests.application.lectures import voice
from tests.application.making import captions, deck, misreading

HOSTILE = "zoology/<img src=x onerror=alert(1)> {{ 6 * 7 }} <!channel>.pdf"
HOOK_PATH = "hooks/" + uuid.uuid4().hex


@dataclass
class Campus:
    wiring: Wiring
    settings: Settings
    folder: Path

    def put(self, key, data, bucket=None):
        self.wiring.minio.client().put_object(Bucket=bucket or self.wiring.media_bucket, Key=key, Body=data)

    def put_deck(self, key, *pages):
        self.put(key, deck(self.folder / "deck.pdf", *pages).read_bytes())

    def put_captions(self, key, text):
        self.put(key, captions(self.folder / "talk.vtt", text).read_bytes())

    def found(self, text):
        return [hit.source for hit in search(text, settings=self.settings)]


def open_campus(airflow, minio, opensearch, folder):
    name = uuid.uuid4().hex
    wiring = Wiring(minio, opensearch, f"media-{name}", f"library-{name}")
    wiring.make_buckets()
    wiring.set_variables(airflow.client)
    access = S3Access(minio.url, "us-east-1", None, minio.access_key, minio.secret_key)
    settings = Settings(wiring.library, folder / "cache", embedder="none", library_s3=access)
    return Campus(wiring, replace(settings, search_url=opensearch.url, search_client="opensearch"), folder)


def set_webhook(client, port):
    client.set_connection("courselens_webhook", "http", host=f"http://127.0.0.1:{port}/{HOOK_PATH}")


@pytest.fixture(scope="module")
def listeners():
    with listening(Webhook) as webhook, listening(Mail) as mail:
        yield webhook, mail


@pytest.fixture(scope="module")
def airflow(start_airflow, minio, opensearch, listeners, small_models):
    webhook, mail = listeners
    environment = {"COURSELENS_AIRFLOW_RETRY_SECONDS": "1", "COURSELENS_AIRFLOW_MAINTENANCE_SCHEDULE": "none"}
    environment |= small_models | {"COURSELENS_EMBEDDER": "none"}  # until a reindex names one
    with start_airflow(workers=2, environment=environment) as airflow:
        client, place = airflow.client, {"endpoint_url": minio.url, "region_name": "us-east-1"}
        for name in ("courselens_source", "courselens_library"):
            client.set_connection(name, "aws", login=minio.access_key, password=minio.secret_key, extra=place)
        client.set_connection("courselens_search", "opensearch", host=opensearch.url)
        set_webhook(client, webhook.port)
        plain = {"from_email": "courselens@example.org", "disable_ssl": True, "disable_tls": True}
        client.set_connection("courselens_email", "smtp", host="127.0.0.1", port=mail.port, extra=plain)
        client.set_variable("courselens_email", "media@example.org")
        yield airflow


@pytest.fixture(scope="module")
def first_night(airflow, minio, opensearch, tmp_path_factory):
    """The run that the scheduler starts by itself once the DAGs are unpaused."""
    campus = open_campus(airflow, minio, opensearch, tmp_path_factory.mktemp("first-night"))
    campus.put_deck("statistics/week 1.pdf", "Bias and variance", "Gradient descent")
    campus.put_captions("zoology/talk.vtt", "the walrus sleeps")
    campus.put("zoology/podcast.wav", voice())
    for dag_id in DAGS:
        airflow.client.unpause(dag_id)
    return campus, airflow.client.wait(NIGHTLY, eventually(lambda: airflow.client.runs(NIGHTLY, "scheduled"))[0])


@pytest.fixture
def campus(first_night, airflow, minio, opensearch, listeners, tmp_path):
    for listener in listeners:
        listener.received.clear()
    return open_campus(airflow, minio, opensearch, tmp_path)


def eventually(look, seconds=300):
    deadline = time.monotonic() + seconds
    while not (seen := look()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.2)
    return seen


def run_path(dag_id, run_id):
    return f"/api/v2/dags/{dag_id}/dagRuns/{quote(run_id, safe='')}"


def states(run):
    return {task.task_id: task.state for task in run.tasks}


def told(airflow, run):
    """Return all that Airflow has kept of a run's tasks: their logs and their XComs."""
    entries = f"{run_path(run.dag_id, run.run_id)}/taskInstances/{{}}/xcomEntries"
    rows = airflow.client.request("GET", entries.format("~"))["xcom_entries"]
    paths = (f"{entries.format(row['task_id'])}/{row['key']}?map_index={row['map_index']}" for row in rows)
    return airflow.task_logs(run) + json.dumps([airflow.client.request("GET", path) for path in paths])


def get(airflow, path, **headers):
    with closing(http.client.HTTPConnection("127.0.0.1", airflow.port, timeout=120)) as link:
        link.request("GET", path, headers=headers)
        response = link.getresponse()
        return response.status, response.read().decode()


def test_a_scheduled_night_then_a_reindex_on_a_new_model_then_a_rollback(first_night, airflow, minio, small_models):
    (campus, night), client = first_night, airflow.client
    campus.wiring.set_variables(client)
    assert night.state == "success", airflow.task_logs(night)
    assert [task.queue for task in night.tasks if task.task_id == "extract"] == ["extraction"] * 2
    assert campus.found("variance") == ["statistics/week 1.pdf"]
    assert campus.found("walrus") == ["zoology/talk.vtt"]
    assert campus.found("Monday") == ["zoology/podcast.wav"]
    before = status(settings=campus.settings)
    assert before.generations[0].engine != "tantivy"

    minio.client().create_bucket(Bucket=(models := f"models-{uuid.uuid4().hex}"))
    campus.put("ocr-2/recogniser.onnx", (misreading(campus.folder, "yz") / "recogniser.onnx").read_bytes(), models)
    client.set_variable("courselens_queries", "query,source\nvariance,statistics/week 1.pdf\n")
    (asset,) = client.request("GET", "/api/v2/assets?name_pattern=courselens_models")["assets"]
    embedder = small_models["COURSELENS_EMBEDDER"]
    event = {"asset_id": asset["id"], "extra": {"model": f"s3://{models}/ocr-2", "embedder": embedder}}
    client.request("POST", "/api/v2/assets/events", event)
    reindex = client.wait(REINDEX, eventually(lambda: client.runs(REINDEX, "asset_triggered"))[0])
    client.set_variable("courselens_queries", "")
    assert states(reindex) == dict.fromkeys(("begin", "extract", "swap"), "success"), airflow.task_logs(reindex)
    after = status(settings=campus.settings)
    assert after.generation == 2
    assert after.stages["words"] != before.stages["words"]
    prepared = replace(campus.settings, model_cache=Path(small_models["COURSELENS_MODEL_CACHE"]))
    assert replace(campus, settings=prepared).found("zoo animals lesson")[:1] == ["zoology/podcast.wav"]
    assert replace(campus, settings=prepared).found("variance")[0] == "statistics/week 1.pdf"

    rollback = client.run(ROLLBACK)
    assert rollback.state == "success", airflow.task_logs(rollback)
    assert status(settings=campus.settings).generation == 1
    assert campus.found("variance") == ["statistics/week 1.pdf"]

    maintenance = client.run(MAINTENANCE)
    assert states(maintenance) == dict.fromkeys(("last_night", "prune", "verify"), "success")
    for run in (night, reindex, rollback, maintenance):
        assert minio.secret_key not in told(airflow, run)


def test_an_enrichment_lists_its_model_and_asks_for_the_reindex_only_if_that_is_better(campus, airflow, require):
    require("torch")
    client, labels = airflow.client, yolo(campus.folder / "labels", ["fixed"], pages=10)
    for path in filter(Path.is_file, labels.rglob("*")):
        campus.put(f"fixed/{path.relative_to(labels)}", path.read_bytes())
    client.set_variable("courselens_evaluation_labels", f"s3://{campus.wiring.media_bucket}/fixed")
    ingest(deck(campus.folder / "zoology/deck.pdf", "Walrus anatomy"), settings=campus.settings)
    earlier = set(client.runs(REINDEX, "asset_triggered"))

    run = client.run(ENRICHMENT, {"steps": 1, "margin": -1, "most_loss": 1})
    assert set(states(run).values()) == {"success"}, airflow.task_logs(run)
    (started,) = eventually(lambda: set(client.runs(REINDEX, "asset_triggered")) - earlier)
    reindex = client.wait(REINDEX, started)
    assert reindex.state == "success", airflow.task_logs(reindex)
    (live,) = (model for model in list_models(settings=campus.settings) if model.live)
    assert live.name.startswith("enriched-") and live.own == ("regions",)
    assert campus.found("walrus") == ["deck.pdf"]

    # Judged again, it is no better than what is live now. That shows the other ending without a second training.
    again = {"task_ids": ["compare", "request_reindex"], "only_failed": False, "dry_run": False}
    client.request("POST", f"/api/v2/dags/{ENRICHMENT}/clearTaskInstances", {"dag_run_id": run.run_id, **again})
    run = client.wait(ENRICHMENT, run.run_id)
    assert (run.state, states(run)["request_reindex"]) == ("success", "skipped"), airflow.task_logs(run)
    assert set(client.runs(REINDEX, "asset_triggered")) == earlier | {started}
    assert len(list_models(settings=campus.settings)) == 2
    shown = told(airflow, run)
    assert "has gone live since" in shown and campus.wiring.minio.secret_key not in shown


def test_a_bad_file_fails_one_night_and_its_name_is_only_ever_text(campus, airflow, listeners):
    webhook, mail = listeners
    campus.put(HOSTILE, b"not a PDF")
    campus.put_captions("zoology/talk.vtt", "the walrus sleeps")
    run = airflow.client.run(NIGHTLY)
    assert states(run) == {"discover": "success", "extract": "success", "publish": "success", "report": "failed"}
    assert run.state == "failed"
    assert campus.found("walrus") == ["zoology/talk.vtt"]

    (hook,), (message,) = eventually(lambda: webhook.received), mail.received
    assert HOSTILE in hook["lines"][0]
    assert HOSTILE in airflow.task_logs(run)
    assert "<" not in hook["text"]
    assert message["To"] == "media@example.org"
    assert html.escape(HOSTILE) in message.get_body().get_content()

    code, page = get(airflow, "/courselens/", Cookie=f"_token={airflow.client.token}")
    assert code == 200
    assert html.escape(HOSTILE) in page
    assert "<img" not in page
    assert "generation 1 is live" in page

    quiet = airflow.client.run(NIGHTLY)
    assert (quiet.state, states(quiet)["extract"]) == ("success", "skipped")
    report = last_night(settings=campus.settings)
    assert (report.run, [each.source for each in report.failed]) == (quiet.run_id, [HOSTILE])
    assert len(webhook.received) == len(mail.received) == 1


def test_the_status_page_is_in_the_menu_and_behind_the_login(campus, airflow):
    (plugin,) = [p for p in airflow.client.request("GET", "/api/v2/plugins")["plugins"] if p["name"] == "courselens"]
    path = "/" + plugin["external_views"][0]["href"]
    assert get(airflow, path)[0] == 401
    assert get(airflow, path, Authorization="Bearer forged")[0] == 403
    code, page = get(airflow, path, Authorization=f"Bearer {airflow.client.token}")
    assert (code, "there is no library" in page) == (503, True)


def test_a_killed_batch_is_retried_to_the_same_result(campus, airflow):
    client = airflow.client
    campus.put_deck("statistics/long.pdf", *(f"Regression part {number}" for number in range(8)))
    run_id = client.trigger(NIGHTLY)

    def running():
        tasks = client.request("GET", f"{run_path(NIGHTLY, run_id)}/taskInstances?state=running")["task_instances"]
        return [task["pid"] for task in tasks if task["task_id"] == "extract" and task["pid"]]

    os.kill(eventually(running)[0], signal.SIGKILL)
    run = client.wait(NIGHTLY, run_id)
    assert run.state == "success", airflow.task_logs(run)
    assert [task.tries for task in run.tasks if task.task_id == "extract"] == [2]
    assert last_night(settings=campus.settings).counts["added"] == 1
    assert campus.found("regression") == ["statistics/long.pdf"] * 8


def test_a_refused_password_is_retried_and_named_and_no_secret_is_shown(campus, airflow, minio, listeners):
    client, wrong = airflow.client, uuid.uuid4().hex
    connection = {"login": minio.access_key, "extra": {"endpoint_url": minio.url, "region_name": "us-east-1"}}
    webhook, mail = listeners
    client.set_connection("courselens_source", "aws", password=wrong, **connection)
    try:
        with socket.socket() as deaf:
            deaf.bind(("127.0.0.1", 0))
            set_webhook(client, deaf.getsockname()[1])
            run = client.run(NIGHTLY)
            eventually(lambda: "A notice could not be sent" in airflow.task_logs(run))
    finally:
        set_webhook(client, webhook.port)
        client.set_connection("courselens_source", "aws", password=minio.secret_key, **connection)
    assert run.state == "failed"
    assert [task.tries for task in run.tasks if task.task_id == "discover"] == [3]
    (notice,) = (message.get_body().get_content() for message in mail.received)
    assert urlsplit(minio.url).netloc in notice
    shown = told(airflow, run) + notice
    assert [secret for secret in (wrong, minio.secret_key, HOOK_PATH) if secret in shown] == []


def test_a_failed_check_leaves_the_live_generation_and_a_missed_night_and_damage_are_told(campus, airflow, listeners):
    client, webhook = airflow.client, listeners[0]
    ingest(captions(campus.folder / "zoology/talk.vtt", "the walrus sleeps").parent, settings=campus.settings)
    client.set_variable("courselens_queries", "query,source\nbadger,gone.vtt\n")
    reindex = client.run(REINDEX)
    client.set_variable("courselens_queries", "")
    assert states(reindex) == {"begin": "success", "extract": "skipped", "swap": "failed"}
    assert status(settings=campus.settings).generation == 1

    s3, bucket = campus.wiring.minio.client(), campus.wiring.library_bucket
    campus.put(s3.list_objects_v2(Bucket=bucket, Prefix="content/")["Contents"][0]["Key"], b"rot", bucket)
    assert states(client.run(MAINTENANCE)) == {"last_night": "failed", "prune": "success", "verify": "failed"}
    eventually(lambda: len(webhook.received) == 3)
    assert sorted(notice["lines"][0] for notice in webhook.received) == [
        "A night has been missed. None has ever ended.",
        "Generation 2 has not gone live:",
        "The library is not sound. Run:",
    ]
