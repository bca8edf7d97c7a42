"""The operators that train a model on the archive, compare it with the live one, and ask for the reindex."""

from dataclasses import asdict
from typing import Any

from airflow.sdk import Context
from airflow.sdk.exceptions import AirflowSkipException

from courselens.jobs.comparison import MAIN_SCORES, Bar
from courselens.jobs.enrich import Candidate, judge, propose
from courselens.settings import Settings
from courselens_airflow.connections import read_evaluation_labels, read_training_labels
from courselens_airflow.generations import MODEL, MODELS
from courselens_airflow.operators import CourselensOperator, pull_all

TRAIN, COMPARE = "train", "compare"


class Train(CourselensOperator):
    """Label pages of the archive, train, and leave the weights in the library."""

    def run_job(self, settings: Settings, context: Context) -> dict[str, Any]:
        options = {name: context["params"][name] for name in ("pages", "steps", "seed", "afresh")}
        return propose(read_evaluation_labels(), labels=read_training_labels(), settings=settings, **options).to_json()


class Compare(CourselensOperator):
    """Score the new model and the live one on the fixed set, and list the new one."""

    def run_job(self, settings: Settings, context: Context) -> dict[str, Any]:
        (candidate,), params = pull_all(context, TRAIN), context["params"]
        bar = Bar(params["margin"], params["most_loss"])
        report = judge(Candidate.from_json(candidate), read_evaluation_labels(), bar, settings=settings)
        for name in MAIN_SCORES:
            if name in report.before and name in report.after:
                self.log.info("%s: %.3f before, %.3f after", name, report.before[name], report.after[name])
        self.log.info("%s is %s: %s", report.model, "better" if report.better else "not better", report.reason)
        return asdict(report)


class RequestReindex(CourselensOperator):
    """Name a better model in an event of the asset. A task that is skipped makes no event."""

    def run_job(self, settings: Settings, context: Context) -> None:
        (report,) = pull_all(context, COMPARE)
        if not report["better"]:
            raise AirflowSkipException(f"The live model stays, since {report['reason']}")
        context["outlet_events"][MODELS].extra = {MODEL: report["model"]}
