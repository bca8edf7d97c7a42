"""What the DAGs share. Airflow needs this while it parses them, so it comes from the environment."""

import os
from datetime import timedelta
from typing import Any

from airflow.sdk import conf

from courselens.settings import Settings
from courselens_airflow.notices import notify_failure

NIGHTLY = "courselens_nightly"


def _variable(name: str) -> str | None:
    return os.environ.get(f"COURSELENS_AIRFLOW_{name}") or None


def _schedule(name: str, default: str) -> str | None:
    written = _variable(name) or default
    return None if written.lower() == "none" else written


NIGHTLY_SCHEDULE = _schedule("SCHEDULE", "0 1 * * *")
MAINTENANCE_SCHEDULE = _schedule("MAINTENANCE_SCHEDULE", "0 9 * * *")
"""After the night's budget has run out, and when somebody is there to read of a missed night."""
ENRICHMENT_SCHEDULE = _schedule("ENRICHMENT_SCHEDULE", "none")
"""It needs labelled pages, so it runs only for a team that asks."""

SLOTS = max(int(_variable("SLOTS") or Settings().workers), 1)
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
        "retry_delay": timedelta(seconds=float(_variable("RETRY_SECONDS") or RETRY_SECONDS)),
        "retry_exponential_backoff": 2.0,
    },
}
"""The arguments of every DAG."""
NOTIFYING: dict[str, Any] = {"on_failure_callback": notify_failure}
"""For the tasks whose failure somebody must hear of."""

EXTRACTION: dict[str, Any] = {name: value for name in ("pool", "queue") if (value := _variable(name.upper()))}
"""Where batches and training run."""
if "pool" not in EXTRACTION:
    # Airflow's default pool would start more batches than one machine has the memory for.
    EXTRACTION["max_active_tis_per_dag"] = SLOTS
