"""Opens the learners' database, SQLite or PostgreSQL, and brings its tables up to date."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

from sqlalchemy import URL, Connection, column, create_engine, event, func, inspect, make_url, select, table
from sqlalchemy.exc import ArgumentError, DBAPIError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError

from courselens.errors import CourselensError, UsageError
from courselens.learners.schema import REVISION, VERSION_TABLE
from courselens.library.snapshot import Library
from courselens.settings import Settings

WAIT_SECONDS = 30
"""For SQLite's one writer, which an import of enrolments can be for some seconds."""
CONNECT_SECONDS = 5
MIGRATION_LOCK = 0x636F75727365
"""Any number that no other program takes PostgreSQL's advisory lock by."""


class DatabaseError(CourselensError):
    """The learners' database is out of reach, damaged or too new."""


def open_database(settings: Settings) -> "Database":
    return Database(settings.learners_url or _default_url(Library(settings).snapshot().manifest.id))


def _default_url(library_id: str) -> str:
    """A file of this user's. It is not in the library, which many may read, nor in the cache, which may be deleted."""
    folder = Path(os.environ.get("XDG_DATA_HOME") or "~/.local/share", "courselens").expanduser()
    return URL.create("sqlite", database=str(folder / f"learners-{library_id}.sqlite")).render_as_string()


class Database:
    """A pool of connections that threads may share."""

    def __init__(self, address: str) -> None:
        url = _parse(address)
        self.is_sqlite = url.get_backend_name() == "sqlite"
        self.name = url.database if self.is_sqlite else f"{url.database} at {url.host or 'this machine'}"
        patience = {"timeout": WAIT_SECONDS} if self.is_sqlite else {"connect_timeout": CONNECT_SECONDS}
        self._engine = create_engine(url, connect_args=patience, pool_pre_ping=not self.is_sqlite, hide_parameters=True)
        if self.is_sqlite:
            _make_private(Path(str(url.database)))
            event.listen(self._engine, "connect", _prepare_sqlite)
        with self.transaction(writes=False) as connection:
            current = _revision(connection) == REVISION
        if not current:
            self._migrate()

    @contextmanager
    def transaction(self, *, writes: bool) -> Iterator[Connection]:
        try:
            with self._engine.begin() as connection:
                if self.is_sqlite:  # a reader that turns writer does not wait for the lock, but fails
                    connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")
                yield connection
        except (DBAPIError, PoolTimeoutError) as error:
            cause = str(error.orig if isinstance(error, DBAPIError) else error).strip().partition("\n")[0]
            raise DatabaseError(f"cannot use the learners' database {self.name}: {cause}") from None

    def close(self) -> None:
        self._engine.dispose()

    def _migrate(self) -> None:
        from alembic import command
        from alembic.config import Config
        from alembic.script import ScriptDirectory

        config = Config()
        config.set_main_option("script_location", "courselens.learners:migrations")
        known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
        with self.transaction(writes=True) as connection:
            if not self.is_sqlite:
                connection.execute(select(func.pg_advisory_xact_lock(MIGRATION_LOCK)))
            if _revision(connection) not in (None, *known):
                raise DatabaseError(f"the learners' database {self.name} is of a newer Courselens: upgrade this one")
            config.attributes["connection"] = connection
            command.upgrade(config, "head")


def _parse(address: str) -> URL:
    """The errors do not quote the address, which may hold a password."""
    forms = "learners_url must be like postgresql://user:password@host/database or sqlite:////path/file.sqlite"
    try:
        url = make_url(address)
    except (ArgumentError, ValueError):
        raise UsageError(forms) from None
    if url.get_backend_name() == "sqlite" and url.database not in (None, "", ":memory:"):
        return URL.create("sqlite", database=str(Path(str(url.database)).expanduser().absolute()))
    if url.get_backend_name() not in ("postgresql", "postgres"):
        raise UsageError(forms)
    if "@" in f"{url.host}{url.database}":
        raise UsageError("write an @ in the password of learners_url as %40")
    if find_spec("psycopg") is None:
        raise UsageError("a PostgreSQL learners_url needs an extra: pip install 'courselens[postgres]'")
    return url.set(drivername="postgresql+psycopg")


def _make_private(path: Path) -> None:
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if not path.exists():  # closing a file that SQLite has open would drop this process's locks on it
            path.touch(mode=0o600)
    except OSError as error:
        raise DatabaseError(f"cannot make the learners' database {path}: {error.strerror}") from error


def _prepare_sqlite(connection: sqlite3.Connection, _: object) -> None:
    """Transactions are begun by hand. The journal stays the default one, which keeps no deleted row, unlike WAL."""
    connection.isolation_level = None
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA secure_delete = ON")


def _revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table(VERSION_TABLE):
        return None
    found = connection.scalar(select(column("version_num")).select_from(table(VERSION_TABLE)))
    return None if found is None else str(found)
