"""Sessions and programs' tokens. Both are random secrets, of which the database has only the hash."""

import hashlib
import secrets
import time
from dataclasses import dataclass

from sqlalchemy import ColumnElement, bindparam, delete, insert, select

from courselens.errors import UsageError
from courselens.learners.database import Database
from courselens.learners.schema import PASSES

SESSION_SECONDS = 12 * 3600
"""A day's study. Groups are read at sign-in, so this is also how long a change of groups can take."""

_VALID = select(PASSES).where(PASSES.c.hash == bindparam("hash"), PASSES.c.expires > bindparam("now"))


@dataclass(frozen=True, slots=True)
class Person:
    """Who asks: someone who has signed in, or a program."""

    name: str
    groups: frozenset[str] = frozenset()
    staff: bool = False
    learner: str | None = None
    """A program has none, so nothing is recorded of it or personalised for it."""


@dataclass(frozen=True, slots=True)
class Token:
    """A program's token, without its secret."""

    name: str
    groups: tuple[str, ...]
    staff: bool
    expires: float
    """In seconds since 1970."""


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


class Passes:
    """Threads may share one."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def issue(self, person: Person, seconds: float) -> str:
        """Return a new secret that stands for a person. A program's name must not be in use."""
        secret = f"cl_{secrets.token_urlsafe(32)}"
        row = {"name": person.name, "groups": sorted(person.groups), "staff": person.staff, "learner": person.learner}
        with self._database.transaction(writes=True) as connection:
            connection.execute(delete(PASSES).where(PASSES.c.expires <= time.time()))
            if not person.learner and connection.scalar(select(PASSES.c.hash).where(_named(person.name))):
                raise UsageError(f"there is a token named {person.name!r}: revoke it, or take another name")
            connection.execute(insert(PASSES).values(hash=digest(secret), expires=time.time() + seconds, **row))
        return secret

    def holder(self, secret: str) -> Person | None:
        with self._database.transaction(writes=False) as connection:
            row = connection.execute(_VALID, {"hash": digest(secret), "now": time.time()}).first()
        return Person(row.name, frozenset(row.groups), row.staff, row.learner) if row else None

    def tokens(self) -> list[Token]:
        valid = select(PASSES).where(PASSES.c.learner.is_(None), PASSES.c.expires > time.time()).order_by(PASSES.c.name)
        with self._database.transaction(writes=False) as connection:
            return [Token(row.name, tuple(row.groups), row.staff, row.expires) for row in connection.execute(valid)]

    def sign_out(self, secret: str) -> None:
        """End a session. A token that a browser signed in with stays good for its program."""
        self._delete((PASSES.c.hash == digest(secret)) & PASSES.c.learner.is_not(None))

    def revoke(self, name: str) -> None:
        if not self._delete(_named(name)):
            raise UsageError(f"there is no token named {name!r}")

    def _delete(self, which: ColumnElement[bool]) -> int:
        with self._database.transaction(writes=True) as connection:
            return connection.execute(delete(PASSES).where(which)).rowcount


def _named(name: str) -> ColumnElement[bool]:
    return PASSES.c.learner.is_(None) & (PASSES.c.name == name)
