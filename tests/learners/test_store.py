"""The learners' database, on SQLite and on PostgreSQL alike."""

import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import create_engine

from courselens.errors import UsageError
from courselens.learners import store as storing
from courselens.learners.database import Database, DatabaseError
from courselens.learners.records import Action, Event, Learner
from courselens.learners.schema import METADATA, REVISION, VERSION_TABLE
from courselens.learners.store import LearnerStore
from infra.servers import Postgres, programs, scratch_folder
from infra.servers.loopback import free_port


@pytest.fixture(scope="module")
def postgres(require):
    require(programs.POSTGRES, "psycopg")
    with scratch_folder() as folder, Postgres(folder) as server:
        yield server


@pytest.fixture(params=["sqlite", "postgres"])
def url(request, tmp_path):
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path}/data/learners.sqlite"
    server, name = request.getfixturevalue("postgres"), f"t{uuid.uuid4().hex}"
    engine = create_engine(server.url("postgresql+psycopg"), isolation_level="AUTOCOMMIT")
    with engine.connect() as connection:
        connection.exec_driver_sql(f"CREATE DATABASE {name}")
    engine.dispose()
    return f"{server.url().rpartition('/')[0]}/{name}"


@pytest.fixture
def store(url):
    with closing(Database(url)) as database:
        yield LearnerStore(database)


def event(action=Action.OPENED, days_ago=0.0, page=1, file="0123456789abcdef"):
    return Event(action, time.time() - days_ago * 86400, file, page, (0.1, 0.2, 0.3, 0.4), None)


def test_the_migrations_give_the_schema(store):
    with store.database.transaction(writes=False) as connection:
        context = MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE})
        assert context.get_current_revision() == REVISION
        assert compare_metadata(context, METADATA) == []


def test_events_come_back_whole_and_to_their_learner_alone(store):
    name = "o'Brien; DROP TABLE %s 学生"
    older, newer = event(days_ago=2), Event(Action.WATCHED, time.time(), "f", None, None, 61.5)
    assert store.record(name, [newer, older])
    assert store.read(name) == Learner(name, events=(newer, older))
    assert store.read(name, 1).events == (newer,)
    assert store.read(name.upper()) == Learner(name.upper())


def test_switching_off_stops_events_and_enrolments_and_outlasts_an_erase(store):
    store.record("a", [event()])
    store.enrol({("a", "ml"), ("b", "ml")}, (), replace=False)
    store.switch("a", enabled=False)
    assert not store.record("a", [event()])
    assert store.erase("a") == 2
    assert store.enrol({("a", "ml")}, (), replace=False) == (0, 0)
    assert store.read("a") == Learner("a", enabled=False)
    assert store.read("b").courses == ("ml",)
    store.switch("a", enabled=True)
    assert store.record("a", [event()])


def test_an_import_ends_only_what_it_says(store):
    assert store.enrol({("a", "ml"), ("b", "ml"), ("c", "ml"), ("a", "art")}, (), replace=False) == (4, 0)
    assert store.enrol({("a", "ml")}, {("b", "ml")}, replace=False) == (0, 1)
    assert store.enrol({("d", "ml")}, (), replace=True) == (1, 2)
    assert [store.read(name).courses for name in "abcd"] == [("art",), (), (), ("ml",)]


def test_old_and_surplus_events_go_but_old_saves_stay(store, monkeypatch):
    monkeypatch.setattr(storing, "MOST_EVENTS", 3)
    saved = event(Action.SAVED, days_ago=500)
    store.record("a", [event(days_ago=401), saved])
    assert store.read("a").events == (saved,)
    store.record("b", [event(days_ago=page, page=page) for page in range(5)])
    assert [each.page for each in store.read("b").events] == [0, 1, 2]


def test_many_may_open_a_new_database_and_write_at_once(url):
    def write(page):
        with closing(Database(url)) as database:
            LearnerStore(database).record("a", [event(page=page)])

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(write, range(8)))
    with closing(Database(url)) as database:
        assert sorted(each.page for each in LearnerStore(database).read("a").events) == list(range(8))


def test_a_newer_database_is_refused_untouched(store, url):
    store.record("a", [kept := event()])
    with store.database.transaction(writes=True) as connection:
        connection.exec_driver_sql(f"UPDATE {VERSION_TABLE} SET version_num = '9999'")
    with pytest.raises(DatabaseError, match="newer Courselens"):
        Database(url)
    assert store.read("a").events == (kept,)


def test_the_file_is_private_and_an_erase_leaves_no_byte(tmp_path):
    path = tmp_path / "learners.sqlite"
    with closing(Database(f"sqlite:///{path}")) as database:
        store = LearnerStore(database)
        store.record("marked-learner", [event(file="marked-file", page=page) for page in range(300)])
        store.record("other", [event()])
        assert b"marked" in path.read_bytes()
        store.erase("marked-learner")
        assert not any(b"marked" in each.read_bytes() for each in tmp_path.iterdir())
    assert path.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    "address",
    [
        "hunter2",
        "mysql://u:hunter2@127.0.0.1/d",
        "sqlite://",
        "postgresql://u:a@hunter2@127.0.0.1/d",
        "postgresql://u:hunter2@127.0.0.1:{port}/d",
    ],
)
def test_a_bad_address_is_named_without_its_password(address):
    with pytest.raises((UsageError, DatabaseError), match=r"learners_url|learners' database") as raised:
        Database(address.format(port=free_port()))
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize("name", ["", "  ", "a\0b", "x" * 256])
def test_an_impossible_id_is_refused(tmp_path, name):
    with closing(Database(f"sqlite:///{tmp_path}/x")) as database, pytest.raises(UsageError, match="learner's id"):
        LearnerStore(database).read(name)
