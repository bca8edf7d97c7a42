"""### Make what is new searchable

Lists the sources in the variable `courselens_source`, and brings the library and the search index into line with them.

| Task | What it does |
|---|---|
| `discover` | Lists the sources, takes removed files out of search, and deals the rest into batches, the newest first |
| `extract` | Publishes a batch's pages, words, codes and vectors, and then its speech. None starts after the budget |
| `publish` | Retires the old names of renamed files, joins decks, twins and recordings across batches, and counts |
| `report` | Stores the report for **Browse > Courselens**. Fails, and sends a notice, if anything has newly failed |

**If the run is red,** the log of `report` names each cause. A file that cannot be read fails one night, stays on the
status page, and is tried again when it or its stage changes. So does a speech model or an embedder that cannot be had,
which each night tries again. What was not reached is carried over to the next night. To go on sooner, trigger the DAG:
that is safe at any time.
"""

from datetime import datetime

from airflow.sdk import DAG, Param, TriggerRule

from courselens_airflow.nightly import DISCOVER, EXTRACT, PUBLISH, Discover, Publish, Report
from courselens_airflow.operators import ExtractBatch
from courselens_airflow.wiring import EXTRACTION, NIGHTLY, NIGHTLY_SCHEDULE, NOTIFYING, SHARED

BEFORE_A_REINDEX = 10
"""Where both wait for a slot, yesterday's lecture goes first."""

with DAG(
    NIGHTLY,
    description="Make new and changed files searchable",
    doc_md=__doc__,
    schedule=NIGHTLY_SCHEDULE,
    # In the past, so that the first night starts on unpausing. It has no time zone, so Airflow's own holds.
    start_date=datetime(2025, 1, 1),
    params={
        "budget_hours": Param(
            None,
            type=["null", "number"],
            exclusiveMinimum=0,
            description="No file starts later than this. Empty: the variable courselens_budget_hours, or else 6",
        ),
        "allow_removal": Param(False, type="boolean", description="Go on even if much of a source has gone"),
        "retry_failed": Param(False, type="boolean", description="Read again the files that could not be read"),
        "no_speech": Param(False, type="boolean", description="Transcribe nothing. A later night makes up for it"),
    },
    **SHARED,
):
    discover = Discover(task_id=DISCOVER)
    extract = ExtractBatch.partial(task_id=EXTRACT, priority_weight=BEFORE_A_REINDEX, **EXTRACTION).expand(
        batch=discover.output
    )
    # It reads again a recording whose deck came after it, so it runs where the batches do.
    publish = Publish(
        task_id=PUBLISH, trigger_rule=TriggerRule.ALL_DONE, priority_weight=BEFORE_A_REINDEX, **EXTRACTION
    )
    report = Report(task_id="report", trigger_rule=TriggerRule.ALL_DONE, **NOTIFYING)
    extract >> publish >> report
