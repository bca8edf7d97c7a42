"""The commands that look after a library: its generations, its erasures and its health."""

import os
import sys
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

import click

from courselens.cli import upkeep_output as text
from courselens.cli.options import (
    FAILED,
    PATH,
    embedder_option,
    json_option,
    library_option,
    queries_option,
    speech_model_option,
    tolerance_option,
    workers_option,
)
from courselens.cli.output import note_failures, show_json

if TYPE_CHECKING:
    from courselens.jobs.reindex import ReindexReport

BACKGROUND = 15
"""A reindex is this much nicer than others, so that a server on the same machine keeps its cores."""


def run_reindex(
    job: Callable[..., "ReindexReport"], queries: str | None, tolerance: float | None, as_json: bool
) -> None:
    """Run a job that ends in a reindex with the flags of its checks, show its report, and exit."""
    from courselens.cli.progress import progress_display
    from courselens.jobs.checks import TOLERANCE
    from courselens.jobs.judged import read_queries

    known = read_queries(queries) if queries else ()
    with progress_display() as watcher:
        report = job(queries=known, tolerance=TOLERANCE if tolerance is None else tolerance, progress=watcher)
    (show_json if as_json else text.show_reindex)(report)
    note_failures(report.failed)
    sys.exit(FAILED if report.failed or not report.live else 0)


@click.command()
@library_option
@click.option("--model", type=PATH, metavar="NAME|FOLDER", help="Listed, or a folder to add.  [default: the live one]")
@embedder_option
@speech_model_option
@queries_option
@tolerance_option
@workers_option
@json_option
def reindex(
    library: str | None,
    model: str | None,
    embedder: str | None,
    speech_model: str | None,
    queries: str | None,
    tolerance: float | None,
    workers: int | None,
    as_json: bool,
) -> None:
    """Build a new generation, check it, and make it live. Searches and ingests go on meanwhile."""
    from courselens.jobs.reindex import reindex

    os.nice(BACKGROUND)
    job = partial(reindex, library=library, model=model, embedder=embedder, speech_model=speech_model, workers=workers)
    run_reindex(job, queries, tolerance, as_json)


@click.command()
@library_option
@click.option("--to", type=int, metavar="N", help="A kept generation.  [default: the one that the live one replaced]")
@json_option
def rollback(library: str | None, to: int | None, as_json: bool) -> None:
    """Make the previous generation live again. Files ingested since stay findable."""
    from courselens.jobs.rollback import rollback

    (show_json if as_json else text.show_rollback)(rollback(library=library, to=to))


@click.command()
@library_option
@click.option("--keep-days", type=float, metavar="D", help="Keep generations that were live since.  [default: 14]")
@click.option("--grace-hours", type=float, metavar="H", help="Keep what was first seen unused since.  [default: 24]")
@json_option
def prune(library: str | None, keep_days: float | None, grace_hours: float | None, as_json: bool) -> None:
    """Drop old generations and delete unused objects. It is safe beside running jobs."""
    from courselens.jobs.prune import GRACE_HOURS, prune

    report = prune(
        library=library, keep_days=keep_days, grace_hours=GRACE_HOURS if grace_hours is None else grace_hours
    )
    (show_json if as_json else text.show_prune)(report)


@click.command()
@click.argument("source_path", type=PATH)
@library_option
@click.option("--lift", is_flag=True, help="End an erasure, so that the next ingest reads the files again.")
@json_option
def erase(source_path: str, library: str | None, lift: bool, as_json: bool) -> None:
    """Take a file or a folder down for good. Its hits, text and images go; the source is not touched."""
    from courselens.jobs.erase import erase

    (show_json if as_json else text.show_erase)(erase(source_path, library=library, lift=lift))


@click.command()
@library_option
@click.option("--repair", is_flag=True, help="Discard what is damaged, and rebuild indices from the library.")
@json_option
def verify(library: str | None, repair: bool, as_json: bool) -> None:
    """Check every object and index, and say what to run."""
    from courselens.jobs.verify import verify

    report = verify(library=library, repair=repair)
    (show_json if as_json else text.show_verify)(report)
    sys.exit(FAILED if report.advice else 0)


COMMANDS = (reindex, rollback, prune, erase, verify)
