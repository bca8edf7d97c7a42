"""### Learn from the archive

Trains the regions on the archive's own pages, and has `courselens_reindex` run only if the new model is better. The
variable `courselens_evaluation_labels` names the fixed set of labelled pages that decides this, and
`courselens_training_labels` may name more to train on. The workers need the extra `training`.

| Task | What it does |
|---|---|
| `train` | Draws stored pages, none of the fixed set among them, labels them with the live model, and trains |
| `compare` | Scores both models on the fixed set, and lists the new one in the library with its scores |
| `request_reindex` | Makes an event of the asset `courselens_models` that names the new model, if that is better |

**If `request_reindex` is skipped,** the new model was not better, and the log of `compare` says why. The run is green
and the live model stays. `courselens models` lists what each run has made.
"""

from airflow.sdk import DAG, Param

from courselens.jobs.comparison import MARGIN, MOST_LOSS
from courselens.jobs.enrich import PAGES
from courselens_airflow.enrichment import COMPARE, TRAIN, Compare, RequestReindex, Train
from courselens_airflow.generations import MODELS
from courselens_airflow.wiring import ENRICHMENT_SCHEDULE, EXTRACTION, NOTIFYING, SHARED

with DAG(
    "courselens_enrichment",
    description="Train on the archive, and reindex if the new model is better",
    doc_md=__doc__,
    schedule=ENRICHMENT_SCHEDULE,
    params={
        "pages": Param(PAGES, type="integer", minimum=1, description="How many pages of the archive to label"),
        "steps": Param(None, type=["null", "integer"], minimum=1, description="How long to train. Empty: as usual"),
        "seed": Param(None, type=["null", "integer"], description="Decides the pages. Empty: the generation's number"),
        "afresh": Param(False, type="boolean", description="Train the regions anew, and not on from the live weights"),
        "margin": Param(
            MARGIN, type="number", minimum=-1, maximum=1, description="The mean of the main scores must gain more"
        ),
        "most_loss": Param(MOST_LOSS, type="number", minimum=0, maximum=1, description="No main score may lose more"),
    },
    **SHARED,
):
    train = Train(task_id=TRAIN, **EXTRACTION, **NOTIFYING)
    compare = Compare(task_id=COMPARE, **EXTRACTION, **NOTIFYING)
    train >> compare >> RequestReindex(task_id="request_reindex", outlets=[MODELS], **NOTIFYING)
