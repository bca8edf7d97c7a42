"""Reads and writes what is known of learners. Each method is one transaction."""

import time
from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict

from sqlalchemy import Connection, Integer, Table, bindparam, delete, insert, select, update
from sqlalchemy.dialects import postgresql, sqlite

from courselens.learners.database import Database
from courselens.learners.records import Action, Event, Learner, learner_id
from courselens.learners.schema import ENROLMENTS, EVENTS, LEARNERS

KEEP_SECONDS = 400 * 24 * 3600
"""An event outlasts the year in which a course comes round again. What was saved stays until it is erased."""
MOST_EVENTS = 20_000
"""For one learner: fifty a day. Beyond it the oldest go."""

Enrolment = tuple[str, str]
"""A learner's id and a course's name."""

# Every search reads these, and composing a statement takes longer than running it.
_STANDING = (
    select(LEARNERS.c.enabled, ENROLMENTS.c.course)
    .outerjoin_from(LEARNERS, ENROLMENTS)
    .where(LEARNERS.c.id == bindparam("name"))
)
_LATEST = (
    select(*(EVENTS.c[field] for field in ("action", "time", "file", "page", "box", "start")))
    .where(EVENTS.c.learner == bindparam("name"))
    .order_by(EVENTS.c.time.desc(), EVENTS.c.id.desc())
    .limit(bindparam("most", type_=Integer))
)


class LearnerStore:
    """Threads may share one."""

    def __init__(self, database: Database) -> None:
        self.database = database

    def read(self, learner: str, most_events: int = MOST_EVENTS) -> Learner:
        """Return what is stored of a learner, which for a new one is nothing."""
        name = learner_id(learner)
        with self.database.transaction(writes=False) as connection:
            rows = connection.execute(_STANDING, {"name": name}).all()
            latest = connection.execute(_LATEST, {"name": name, "most": most_events}) if rows else ()
            events = tuple(
                Event(Action(action), when, file, page, box and tuple(box), start)
                for action, when, file, page, box, start in latest
            )
        courses = tuple(sorted(row.course for row in rows if row.course is not None))
        return Learner(name, all(row.enabled for row in rows), courses, events)

    def record(self, learner: str, events: Sequence[Event]) -> bool:
        """Store events, unless the learner has switched that off. Tell whether they were stored."""
        name = learner_id(learner)
        own = EVENTS.c.learner == name
        surplus = select(EVENTS.c.id).where(own).order_by(EVENTS.c.time.desc(), EVENTS.c.id.desc()).offset(MOST_EVENTS)
        with self.database.transaction(writes=True) as connection:
            if enabled := self._lock(connection, name):
                if events:
                    connection.execute(insert(EVENTS), [{"learner": name, **asdict(event)} for event in events])
                connection.execute(delete(EVENTS).where(EVENTS.c.id.in_(surplus)))
            _expire(connection)
        return enabled

    def switch(self, learner: str, *, enabled: bool) -> None:
        name = learner_id(learner)
        with self.database.transaction(writes=True) as connection:
            self._lock(connection, name)
            connection.execute(update(LEARNERS).where(LEARNERS.c.id == name).values(enabled=enabled))

    def erase(self, learner: str) -> int:
        """Delete a learner's events and enrolments, and count them. Only a wish to be left alone is remembered."""
        name = learner_id(learner)
        with self.database.transaction(writes=True) as connection:
            self._lock(connection, name)
            gone = [connection.execute(delete(t).where(t.c.learner == name)).rowcount for t in (EVENTS, ENROLMENTS)]
            connection.execute(delete(LEARNERS).where(LEARNERS.c.id == name, LEARNERS.c.enabled))
        return sum(gone)

    def enrol(self, wanted: Collection[Enrolment], ended: Collection[Enrolment], *, replace: bool) -> tuple[int, int]:
        """Add some enrolments and remove others, or with `replace` all others of their courses. Count both."""
        courses = {course for pairs in (wanted, ended) for _, course in pairs}
        with self.database.transaction(writes=True) as connection:
            off = set(connection.scalars(select(LEARNERS.c.id).where(~LEARNERS.c.enabled)))
            held = {(name, course) for name, course in connection.execute(select(ENROLMENTS)) if course in courses}
            added = sorted(pair for pair in wanted if pair not in held and pair[0] not in off)
            removed = [pair for pair in held if pair not in wanted and (replace or pair in ended)]
            self._add(connection, LEARNERS, ({"id": name, "enabled": True} for name in dict(added)))
            self._add(connection, ENROLMENTS, ({"learner": name, "course": course} for name, course in added))
            if removed:
                one = (ENROLMENTS.c.learner == bindparam("who")) & (ENROLMENTS.c.course == bindparam("what"))
                connection.execute(delete(ENROLMENTS).where(one), [{"who": a, "what": b} for a, b in removed])
            _expire(connection)
        return len(added), len(removed)

    def _lock(self, connection: Connection, name: str) -> bool:
        """Make or hold a learner's row, so that nothing is recorded during an erase. Return its switch."""
        while True:  # an erase may take the row between these two steps
            self._add(connection, LEARNERS, [{"id": name, "enabled": True}])
            enabled = connection.scalar(select(LEARNERS.c.enabled).where(LEARNERS.c.id == name).with_for_update())
            if enabled is not None:
                return bool(enabled)

    def _add(self, connection: Connection, table: Table, rows: Iterable[dict[str, object]]) -> None:
        if values := list(rows):
            statement = sqlite.insert(table) if self.database.is_sqlite else postgresql.insert(table)
            connection.execute(statement.on_conflict_do_nothing(), values)


def _expire(connection: Connection) -> None:
    """Rows that another transaction holds are left to it, so two never wait for each other."""
    old = select(EVENTS.c.id).where(EVENTS.c.time < time.time() - KEEP_SECONDS, EVENTS.c.action != Action.SAVED)
    connection.execute(delete(EVENTS).where(EVENTS.c.id.in_(old.with_for_update(skip_locked=True))))
