"""### Build a new generation beside the live one

Trigger this after a new model or an upgrade of Courselens, or to move to another search server. It also starts on an
event of the asset `courselens_models`, whose extra names the model: `{"model": "s3://models/campus-2"}`. It may
name an `embedder` or a `speech_model` in the same way.

| Task | What it does |
|---|---|
| `begin` | Tries the models, and deals the files that it affects into batches |
| `extract` | Redoes a batch from its stored pages, and only the stages that have changed |
| `swap` | Catches up with new files, checks counts and judged queries, and makes the generation live in one write |

Search goes on from the live generation meanwhile. **If the run is red,** the log of `swap` says why, and whether the
generation went live. A new run with the same model resumes the work. To go back, trigger `courselens_rollback`.
"""

from airflow.sdk import DAG, Param, TriggerRule

from courselens.jobs.checks import TOLERANCE
from courselens_airflow.generations import BEGIN, EXTRACT, MODELS, BeginReindex, FinishReindex
from courselens_airflow.operators import ExtractBatch
from courselens_airflow.wiring import EXTRACTION, NOTIFYING, SHARED

with DAG(
    "courselens_reindex",
    description="Reindex with a new model, and swap if the checks pass",
    doc_md=__doc__,
    schedule=[MODELS],
    params={
        "model": Param(
            None,
            type=["null", "string"],
            description="A listed model, bundled, s3://bucket/prefix or a folder on the workers. Empty: the live one",
        ),
        "embedder": Param(
            None,
            type=["null", "string"],
            description="A name on the hub, a folder on the workers, or none. Empty: the live one",
        ),
        "speech_model": Param(
            None,
            type=["null", "string"],
            description="A name on the hub or a folder on the workers. Empty: the live one",
        ),
        "tolerance": Param(
            TOLERANCE, type="number", minimum=0, maximum=1, description="The share that a check allows to be lost"
        ),
    },
    **SHARED,
):
    begin = BeginReindex(task_id=BEGIN)
    extract = ExtractBatch.partial(task_id=EXTRACT, **EXTRACTION).expand(batch=begin.output)
    # It extracts what has arrived meanwhile, so it runs where the batches do.
    swap = FinishReindex(task_id="swap", trigger_rule=TriggerRule.ALL_DONE, **EXTRACTION, **NOTIFYING)
    extract >> swap
