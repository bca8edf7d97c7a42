"""The operators that make a generation live: the steps of a reindex, and a rollback."""

from airflow.sdk import Asset, Context, Variable
from airflow.sdk.exceptions import AirflowFailException

from courselens.errors import UsageError
from courselens.jobs import reindex
from courselens.jobs.judged import JudgedQuery, parse_queries
from courselens.jobs.nightly import plan_batches
from courselens.jobs.nightly_report import printable
from courselens.jobs.rollback import rollback
from courselens.settings import Settings
from courselens_airflow.operators import ERROR, CourselensOperator, map_limit, pull_all
from courselens_airflow.wiring import SLOTS

MODELS = Asset("courselens_models")
"""An event's extra names a listed model or a folder, such as ``{"model": "s3://models/campus-2"}``."""
MODEL = "model"
QUERIES = "courselens_queries"
BEGIN, EXTRACT = "begin", "extract"
DRAFT = "draft"
"""The XCom with the generation that is being built, and its number of batches."""


class BeginReindex(CourselensOperator):
    """Try the new model, open or resume a draft, and return the keys of the batches that it needs."""

    def run_job(self, settings: Settings, context: Context) -> list[str]:
        _judged_queries()  # a slip in them should not show only after hours of work
        run, extractions = reindex.begin(
            model=_chosen(context, MODEL),
            embedder=_chosen(context, "embedder"),
            speech_model=_chosen(context, "speech_model"),
            settings=settings,
        )
        batches = plan_batches(extractions, slots=SLOTS, limit=map_limit(), settings=settings)
        self.log.info("Generation %d needs %d files redone", run.generation, len(extractions))
        context["ti"].xcom_push(DRAFT, {"run": run.to_json(), "batches": len(batches)})
        return list(batches)


class FinishReindex(CourselensOperator):
    """Check the draft and make it live. Fail if an earlier step, a check or a file has failed."""

    def run_job(self, settings: Settings, context: Context) -> dict[str, int]:
        drafts = pull_all(context, BEGIN, DRAFT)
        if not drafts or len(pull_all(context, EXTRACT)) < drafts[0]["batches"]:
            errors = dict.fromkeys(error for step in (BEGIN, EXTRACT) for error in pull_all(context, step, ERROR))
            raise AirflowFailException("\n".join(("The reindex stopped, and search is as it was.", *errors)))
        run, tolerance = reindex.Reindex.from_json(drafts[0]["run"]), context["params"]["tolerance"]
        report = reindex.finish(run, queries=_judged_queries(), tolerance=tolerance, settings=settings)
        for check in report.checks:
            self.log.info("%s %s: %s", "Passed" if check.passed else "FAILED", check.name, printable(check.detail))
        problems = [f"check of {check.name}: {check.detail}" for check in report.checks if not check.passed]
        problems += [f"{failure.source}: {failure.error}" for failure in report.failed]
        if problems:
            verdict = "is live, but these files keep their old results" if report.live else "has not gone live"
            lines = (f"Generation {report.generation} {verdict}:", *problems)
            raise AirflowFailException("\n".join(map(printable, lines)))
        return {"live": report.generation, "previous": report.previous, "redone": report.redone, "kept": report.kept}


class Rollback(CourselensOperator):
    """Make a kept generation live again."""

    def run_job(self, settings: Settings, context: Context) -> dict[str, int]:
        report = rollback(to=context["params"]["generation"], settings=settings)
        return {"live": report.generation, "previous": report.previous, "to_redo": report.to_redo}


def _chosen(context: Context, name: str) -> str | None:
    """Take a model from the run's parameters, or else from the latest of the asset's events to name one."""
    events = sorted(context["triggering_asset_events"].get(MODELS, ()), key=lambda event: event.timestamp)
    given = [*(event.extra or {} for event in events), context["params"]]
    return next((str(each[name]) for each in reversed(given) if each.get(name)), None)


def _judged_queries() -> list[JudgedQuery]:
    try:
        return parse_queries(text) if (text := Variable.get(QUERIES, default="")) else []
    except UsageError as error:
        raise UsageError(f"the Airflow variable {QUERIES} must hold the text of a CSV file: {error}") from error
