"""The learners' tables as the latest migration leaves them. Their prefix lets them share a database."""

from sqlalchemy import JSON, BigInteger, Boolean, Column, Double, ForeignKey, Index, Integer, MetaData, Table, Text

REVISION = "0001"
"""The latest migration."""
VERSION_TABLE = "courselens_version"

METADATA = MetaData()
LEARNERS = Table(
    "courselens_learners",
    METADATA,
    Column("id", Text, primary_key=True),
    Column("enabled", Boolean, nullable=False),
)
ENROLMENTS = Table(
    "courselens_enrolments",
    METADATA,
    Column("learner", Text, ForeignKey(LEARNERS.c.id), primary_key=True),
    Column("course", Text, primary_key=True),
    Index("courselens_enrolments_course", "course"),
)
EVENTS = Table(
    "courselens_events",
    METADATA,
    Column("id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    Column("learner", Text, ForeignKey(LEARNERS.c.id), nullable=False),
    Column("action", Text, nullable=False),
    Column("time", Double, nullable=False),
    Column("file", Text, nullable=False),
    Column("page", Integer),
    Column("box", JSON(none_as_null=True)),
    Column("start", Double),
    Index("courselens_events_learner", "learner", "time"),
    Index("courselens_events_time", "time"),
)
PASSES = Table(
    "courselens_passes",
    METADATA,
    Column("hash", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("groups", JSON, nullable=False),
    Column("staff", Boolean, nullable=False),
    Column("learner", Text),
    Column("expires", Double, nullable=False),
    Index("courselens_passes_expires", "expires"),
)
"""The server's sessions, and its tokens for programs, which have no learner."""
