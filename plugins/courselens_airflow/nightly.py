"""The operators of the nightly DAG. They find each other's XComs by these task ids."""

from dataclasses import replace

from airflow.sdk import Context
from airflow.sdk.exceptions import AirflowFailException

from courselens.jobs.nightly import plan_night, publish_night
from courselens.jobs.nightly_report import printable, report_night
from courselens.settings import Settings
from courselens_airflow.connections import read_budget_hours, read_sources
from courselens_airflow.operators import ERROR, CourselensOperator, map_limit, pull_all
from courselens_airflow.wiring import SLOTS

DISCOVER, EXTRACT, PUBLISH = "discover", "extract", "publish"
NIGHT = "night"
"""The XCom with the key of the night's plan."""


class Discover(CourselensOperator):
    """List the sources, publish what has gone, and return the keys of the night's batches."""

    def run_job(self, settings: Settings, context: Context) -> list[str]:
        task, params = context["ti"], context["params"]
        night = plan_night(
            read_sources(),
            slots=SLOTS,
            limit=map_limit(),
            budget_hours=params["budget_hours"] or read_budget_hours(),
            allow_removal=params["allow_removal"],
            retry_failed=params["retry_failed"],
            last_try=task.try_number > task.max_tries,
            settings=replace(settings, speech=False) if params["no_speech"] else settings,
        )
        self.log.info("%d files are to be read, in %d batches", night.files, len(night.batches))
        task.xcom_push(NIGHT, night.key)
        return list(night.batches)


class Publish(CourselensOperator):
    """Retire the old names of renamed files, join the files of each course, and count what the night has done."""

    def run_job(self, settings: Settings, context: Context) -> None:
        for night in pull_all(context, DISCOVER, NIGHT):
            publish_night(night, settings=settings)


class Report(CourselensOperator):
    """Store the night's report, and fail if a step has failed or a file has newly failed."""

    def run_job(self, settings: Settings, context: Context) -> dict[str, int]:
        report = report_night(
            context["run_id"],
            next(iter(pull_all(context, DISCOVER, NIGHT)), None),
            ended=len(pull_all(context, EXTRACT)),
            errors=[error for step in (DISCOVER, EXTRACT, PUBLISH) for error in pull_all(context, step, ERROR)],
            settings=settings,
        )
        self.log.info("Files: %s", ", ".join(f"{count} {name}" for name, count in report.counts.items()))
        for failure in report.failed:
            if not failure.new:
                self.log.warning("Still failing: %s", printable(f"{failure.source}: {failure.error}"))
        for stage in report.deferred:
            if not stage.new:
                self.log.warning("Still wanting: %s", stage)
        if report.problems:
            raise AirflowFailException("\n".join(report.problems))
        return dict(report.counts)
