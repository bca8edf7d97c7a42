"""What the DAGs share. Airflow needs this while it parses them, so it comes from the environment."""

import os
from datetime import timedelta
from typing import Any

from airflow.sdk import conf

from courselens.errors import UsageError
from courselens.settings import Settings
from courselens.typos import check_variables
from courselens_airflow.notices import notify_failure

NIGHTLY = "courselens_nightly"

_PREFIX = "COURSELENS_AIRFLOW_"
_NAMES = ("schedule", "maintenance_schedule", "enrichment_schedule", "pool", "queue", "slots", "retry_seconds")
check_variables(_PREFIX, _NAMES)


def _variable(name: str) -> str | None:
    return os.environ.get(_PREFIX + name.upper(), "").strip() or None


def _count(name: str, default: int) -> int:
    written = _variable(name) or str(default)
    if not written.isdecimal():
        raise UsageError(f"{_PREFIX}{name.upper()} must be a whole number, not {written!r}")
    return int(written)


def _schedule(name: str, default: str) -> str | None:
    written = _variable(name) or default
    return None if written.lower() == "none" else written


NIGHTLY_SCHEDULE = _schedule("schedule", "0 1 * * *")
MAINTENANCE_SCHEDULE = _schedule("maintenance_schedule", "0 9 * * *")
"""After the night's budget has run out, and when somebody is there to read of a missed night."""
ENRICHMENT_SCHEDULE = _schedule("enrichment_schedule", "none")
"""It needs labelled pages, so it runs only for a team that asks."""

SLOTS = max(_count("slots", Settings().workers), 1)
"""How many batches are expected to run at once."""
RETRIES, RETRY_SECONDS = 2, 60
"""With pauses that double, this outlasts the restart of a server."""

SHARED: dict[str, Any] = {
    "tags": ["courselens"],
    "catchup": False,
    "max_active_runs": 1,
    "max_active_tasks": conf.getint("core", "max_map_length"),  # the pool sets the limit, and not Airflow's 16
    "default_args": {
        "owner": "courselens",
        "retries": RETRIES,
        "retry_delay": timedelta(seconds=_count("retry_seconds", RETRY_SECONDS)),
        "retry_exponential_backoff": 2.0,
    },
}
"""The arguments of every DAG."""
NOTIFYING: dict[str, Any] = {"on_failure_callback": notify_failure}
"""For the tasks whose failure somebody must hear of."""

EXTRACTION: dict[str, Any] = {name: value for name in ("pool", "queue") if (value := _variable(name))}
"""Where batches and training run."""
if "pool" not in EXTRACTION:
    # Airflow's default pool would start more batches than one machine has the memory for.
    EXTRACTION["max_active_tis_per_dag"] = SLOTS
