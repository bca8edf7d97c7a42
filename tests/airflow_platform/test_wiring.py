"""How Airflow's connections, variables and environment become settings. No server is reached."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor

import pytest

from courselens.errors import UsageError
from courselens.services.access import S3Access
from infra.wiring import DAGS, ENRICHMENT, NIGHTLY, REINDEX
from tests.airflow_platform import probing


@pytest.fixture(scope="module")
def process(require, tmp_path_factory):
    require("airflow")
    spawn, home = multiprocessing.get_context("spawn"), tmp_path_factory.mktemp("airflow")
    with ProcessPoolExecutor(1, spawn, initializer=probing.enter, initargs=(home,)) as pool:
        yield pool


@pytest.fixture
def read(process):
    def call(function="read_settings", variables=None, environment=None, **connections):
        variables = {"library": "/srv/library"} if variables is None else variables
        return process.submit(probing.read, function, variables, connections, environment or {}).result()

    return call


@pytest.fixture
def parse(process):
    def call(dag_id, **options):
        environment = {f"COURSELENS_AIRFLOW_{name.upper()}": value for name, value in options.items()}
        return process.submit(probing.parse, dag_id, environment).result()

    return call


def test_without_connections_the_workers_own_settings_hold_and_a_batch_takes_one_core(read):
    settings = read()
    assert (settings.library, settings.workers, settings.search_url) == ("/srv/library", 1, None)
    assert settings.source_s3 == settings.library_s3 == S3Access()
    settings = read(environment={"COURSELENS_WORKERS": "3", "COURSELENS_S3_REGION": "campus"})
    assert (settings.workers, settings.source_s3.region) == (3, "campus")


def test_an_aws_connection_serves_its_own_side_only(read):
    extra = {"endpoint_url": "https://127.0.0.1:9000", "region_name": "campus", "verify": "/etc/campus.pem"}
    settings = read(source={"conn_type": "aws", "login": "reader", "password": "hush-hush", "extra": extra})
    assert settings.source_s3 == S3Access(*extra.values(), "reader", "hush-hush")
    assert settings.library_s3 == S3Access()


@pytest.mark.parametrize("extra", [{"role_arn": "arn:aws:iam::1:role/x"}, {"profile_name": "x"}, {"verify": False}])
def test_what_an_aws_connection_asks_for_in_vain_is_refused(read, extra):
    with pytest.raises(UsageError, match=next(iter(extra))):
        read(library={"conn_type": "aws", "extra": extra})


@pytest.mark.parametrize(
    ("fields", "url"),
    [
        ({"host": "127.0.0.1", "port": 9200}, "https://127.0.0.1:9200"),
        ({"host": "127.0.0.1", "port": 9200, "schema": "http"}, "http://127.0.0.1:9200"),
        ({"host": "127.0.0.1", "extra": {"use_ssl": False}}, "http://127.0.0.1"),
        ({"host": "http://127.0.0.1/search", "port": 81}, "http://127.0.0.1:81/search"),
        ({"host": "http://127.0.0.1:81", "port": 81}, "http://127.0.0.1:81"),
    ],
)
def test_the_search_server_is_reached_by_tls_unless_it_is_said_otherwise(read, fields, url):
    settings = read(search={"conn_type": "opensearch", **fields})
    assert (settings.search_url, settings.search_client) == (url, "opensearch")


def test_a_workers_own_password_never_goes_to_the_connections_server(read):
    own = {"COURSELENS_SEARCH_USER": "me", "COURSELENS_SEARCH_PASSWORD": "hush-hush"}
    connection = {"conn_type": "elasticsearch", "host": "127.0.0.1", "extra": {"api_key": "sesame"}}
    settings = read(environment=own, search=connection)
    assert (settings.search_user, settings.search_password, settings.search_api_key) == (None, None, "sesame")


def test_a_search_connection_of_another_type_is_refused(read):
    with pytest.raises(UsageError, match="elasticsearch or opensearch"):
        read(search={"conn_type": "http", "host": "127.0.0.1"})


def test_the_source_is_one_location_or_a_list(read):
    assert read("read_sources", {"source": "s3://media/ws\n"}) == ["s3://media/ws"]
    assert read("read_sources", {"source": '["s3://media", "/srv/a b"]'}) == ["s3://media", "/srv/a b"]


@pytest.mark.parametrize("written", ["", "[]", "[1]", '["s3://media"', "lectures", "https://me:hush@127.0.0.1/media"])
def test_a_wrong_source_names_the_variable_and_does_not_quote_it(read, written):
    with pytest.raises(UsageError, match="courselens_source") as refusal:
        read("read_sources", {"source": written})
    assert "hush" not in str(refusal.value)


def test_there_is_no_default_library(read):
    with pytest.raises(UsageError, match="courselens_library"):
        read(variables={})


def test_the_budget_is_a_number_of_hours(read):
    assert read("read_budget_hours", {"budget_hours": "0.5"}) == 0.5
    for written in ("0", "six", "nan", "21600"):
        with pytest.raises(UsageError, match="courselens_budget_hours"):
            read("read_budget_hours", {"budget_hours": written})


@pytest.mark.parametrize("dag_id", DAGS)
def test_by_default_nothing_waits_for_a_pool_or_a_queue_and_each_page_names_its_tasks(parse, dag_id):
    _, page, tasks = parse(dag_id)
    assert {place[:2] for place in tasks.values()} == {("default_pool", "default")}
    assert len(tasks) == 1 or all(f"`{task_id}`" in page for task_id in tasks)


def test_without_a_pool_the_slots_limit_the_batches(parse):
    assert parse(NIGHTLY, slots="3")[2]["extract"] == ("default_pool", "default", 3)


def test_only_extraction_and_training_go_to_the_pool_and_the_queue(parse):
    for dag_id, heavy in (
        (NIGHTLY, {"extract", "publish"}),
        (REINDEX, {"extract", "swap"}),
        (ENRICHMENT, {"train", "compare"}),
    ):
        tasks = parse(dag_id, pool="gpu", queue="cuda")[2]
        assert {task_id for task_id, place in tasks.items() if place == ("gpu", "cuda", None)} == heavy


def test_enrichment_runs_only_on_a_schedule_that_is_asked_for_and_needs_its_labels(parse, read):
    assert [parse(ENRICHMENT, enrichment_schedule=each)[0] for each in ("", "0 12 1 * *")] == [None, "0 12 1 * *"]
    assert read("read_training_labels") is None
    with pytest.raises(UsageError, match="courselens_evaluation_labels"):
        read("read_evaluation_labels")


def test_the_schedule_can_be_changed_or_taken_away(parse):
    assert [parse(NIGHTLY, schedule=each)[0] for each in ("", "30 22 * * *", "none")] == [
        "0 1 * * *",
        "30 22 * * *",
        None,
    ]
