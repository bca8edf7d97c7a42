"""Alembic's scripts. `courselens.learners.database` runs them."""
