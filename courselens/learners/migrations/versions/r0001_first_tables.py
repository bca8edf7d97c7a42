"""Learners, their enrolments and their events, and the server's sessions and tokens."""

from alembic import op
from sqlalchemy import JSON, BigInteger, Boolean, Column, Double, ForeignKey, Integer, Text

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "courselens_learners", Column("id", Text, primary_key=True), Column("enabled", Boolean, nullable=False)
    )
    op.create_table(
        "courselens_enrolments",
        Column("learner", Text, ForeignKey("courselens_learners.id"), primary_key=True),
        Column("course", Text, primary_key=True),
    )
    op.create_index("courselens_enrolments_course", "courselens_enrolments", ["course"])
    op.create_table(
        "courselens_events",
        Column("id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
        Column("learner", Text, ForeignKey("courselens_learners.id"), nullable=False),
        Column("action", Text, nullable=False),
        Column("time", Double, nullable=False),
        Column("file", Text, nullable=False),
        Column("page", Integer),
        Column("box", JSON),
        Column("start", Double),
    )
    op.create_index("courselens_events_learner", "courselens_events", ["learner", "time"])
    op.create_index("courselens_events_time", "courselens_events", ["time"])
    op.create_table(
        "courselens_passes",
        Column("hash", Text, primary_key=True),
        Column("name", Text, nullable=False),
        Column("groups", JSON, nullable=False),
        Column("staff", Boolean, nullable=False),
        Column("learner", Text),
        Column("expires", Double, nullable=False),
    )
    op.create_index("courselens_passes_expires", "courselens_passes", ["expires"])
