"""The commands for a team's own models: training, keeping and activating them."""

import sys
from functools import partial

import click

from courselens.cli import modelling_output as text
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
from courselens.cli.upkeep import run_reindex
from courselens.jobs.comparison import MARGIN, MOST_LOSS

steps_option = click.option("--steps", type=int, metavar="N", help="How long to train.  [default: 1000]")


@click.command()
@click.argument("labels", type=PATH, required=False)
@click.option("--out", type=PATH, required=True, metavar="FOLDER", help="A new or empty folder for the model.")
@click.option(
    "--from", "start", type=PATH, metavar="NAME|FOLDER", help="The model to start from.  [default: the live one]"
)
@steps_option
@click.option("--codebook", is_flag=True, help="Learn the picture search's codebook from the library instead.")
@click.option("--pages", type=int, metavar="N", help="With --codebook, how many pages to learn from.  [default: 500]")
@library_option
@json_option
def train(
    labels: str | None,
    out: str,
    start: str | None,
    steps: int | None,
    codebook: bool,
    pages: int | None,
    library: str | None,
    as_json: bool,
) -> None:
    """Fine-tune the regions on COCO or YOLO labels. Some pages are held out, and scored before and after."""
    if codebook and (labels, start, steps) == (None, None, None):
        from courselens.jobs.codebooks import learn_codebook

        (show_json if as_json else text.show_codebook)(learn_codebook(out, pages=pages, library=library))
    elif labels is not None and not codebook and pages is None:
        from courselens.jobs.train import train

        (show_json if as_json else text.show_training)(train(labels, out, start=start, steps=steps, library=library))
    else:
        raise click.UsageError("Give either LABELS, with --from and --steps if you wish, or --codebook, with --pages.")


@click.command()
@click.argument("evaluation", type=PATH)
@click.option("--labels", type=PATH, metavar="LABELS", help="Labelled pages to train on as well.")
@click.option("--pages", type=int, metavar="N", help="How many pages of the archive to label.  [default: 500]")
@steps_option
@click.option("--seed", type=int, metavar="N", help="Decides the pages.  [default: the live generation's number]")
@click.option("--afresh", is_flag=True, help="Train the regions anew, and not on from the live weights.")
@click.option("--margin", default=MARGIN, show_default=True, help="The mean of the main scores must gain more.")
@click.option("--most-loss", default=MOST_LOSS, show_default=True, help="No main score may lose more.")
@click.option("--no-activate", is_flag=True, help="Only list the new model, even if it is better.")
@queries_option
@library_option
@workers_option
@json_option
def enrich(
    evaluation: str,
    labels: str | None,
    pages: int | None,
    steps: int | None,
    seed: int | None,
    afresh: bool,
    margin: float,
    most_loss: float,
    no_activate: bool,
    queries: str | None,
    library: str | None,
    workers: int | None,
    as_json: bool,
) -> None:
    """Train on the archive's own pages. Reindex only if the new model is better on the labels EVALUATION."""
    from courselens.cli.progress import progress_display
    from courselens.jobs.enrich import PAGES, enrich
    from courselens.jobs.judged import read_queries

    with progress_display() as watcher:
        report = enrich(
            evaluation,
            labels=labels,
            pages=PAGES if pages is None else pages,
            steps=steps,
            seed=seed,
            afresh=afresh,
            margin=margin,
            most_loss=most_loss,
            activate=not no_activate,
            queries=read_queries(queries) if queries else (),
            library=library,
            workers=workers,
            progress=watcher,
        )
    (show_json if as_json else text.show_enrichment)(report)
    if report.reindex:
        note_failures(report.reindex.failed)
        sys.exit(FAILED if report.reindex.failed or not report.reindex.live else 0)


@click.group(invoke_without_command=True)
@library_option
@json_option
@click.pass_context
def models(context: click.Context, library: str | None, as_json: bool) -> None:
    """List, add, activate, remove and fetch models. With no command, list them."""
    if context.invoked_subcommand is None:
        context.forward(list_)
    else:  # the flags may stand before the command too
        context.default_map = {context.invoked_subcommand: {"library": library, "as_json": as_json}}


@models.command("list")
@library_option
@json_option
def list_(library: str | None, as_json: bool) -> None:
    """Show each model, and which is live."""
    from courselens.jobs.models import list_models

    found = list_models(library=library)
    if as_json:
        show_json({"models": found})
    else:
        text.show_models(found)


@models.command()
@click.argument("folder", type=PATH)
@click.option("--name", metavar="NAME", help="What to call it.  [default: the folder's name]")
@click.option("--from", "base", default="bundled", show_default=True, metavar="NAME", help="Lends the files it lacks.")
@library_option
@json_option
def add(folder: str, name: str | None, base: str, library: str | None, as_json: bool) -> None:
    """Try a model, and keep it. FOLDER may be an s3:// prefix. The live model stays."""
    from courselens.jobs.models import add_model

    (show_json if as_json else text.show_added)(add_model(folder, name=name, base=base, library=library))


@models.command()
@click.argument("name")
@library_option
@queries_option
@tolerance_option
@workers_option
@json_option
def activate(
    name: str, library: str | None, queries: str | None, tolerance: float | None, workers: int | None, as_json: bool
) -> None:
    """Reindex with a model, and make it live if the checks pass."""
    from courselens.jobs.models import activate_model

    run_reindex(partial(activate_model, name, library=library, workers=workers), queries, tolerance, as_json)


@models.command()
@click.argument("name")
@library_option
@json_option
def remove(name: str, library: str | None, as_json: bool) -> None:
    """Take a model off the list. A prune can then delete its files."""
    from courselens.jobs.models import remove_model

    (show_json if as_json else text.show_removed)(remove_model(name, library=library))


@models.command()
@speech_model_option
@embedder_option
@click.option("--no-speech", is_flag=True, help="Fetch no speech model.")
@library_option
@json_option
def fetch(speech_model: str | None, embedder: str | None, no_speech: bool, library: str | None, as_json: bool) -> None:
    """Get the speech model and the embedder ahead of time.

    The model cache then needs no network, and can be copied to other machines. No library is needed.
    """
    from courselens.jobs.hub_models import fetch_models

    speech = False if no_speech else None
    fetched = fetch_models(speech_model=speech_model, embedder=embedder, speech=speech, library=library)
    (show_json if as_json else text.show_fetched)(fetched)


COMMANDS = (train, enrich, models)
