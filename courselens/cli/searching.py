"""The commands that search, and that score a search or a model."""

from __future__ import annotations

from datetime import datetime
from pathlib import Path

import click

from courselens.cli import output
from courselens.cli.options import PATH, OneOf, json_option, library_option
from courselens.cli.searching_output import show_hits, show_query_evaluation
from pipeline_lib.formats import Medium
from pipeline_lib.records import Kind, Scene

SHEETS = (".csv", ".tsv", ".xlsx", ".xls")
"""Labels never end so. A workbook is refused with advice by the reader of queries."""

_KINDS = [kind for kind in Kind if kind is not Kind.PRESENTER]
_DAY = click.DateTime(["%Y-%m-%d"])


@click.command()
@click.argument("text", nargs=-1)
@click.option("--image", type=PATH, metavar="FILE", help="A photo, a screenshot or a crop of what to find.")
@click.option("--like", metavar="ID", help="Find more like the hit with this id.")
@click.option("--learner", metavar="ID", help="Order the hits for this learner.")
@click.option("--course", "courses", multiple=True, metavar="C", help="Only this course. Repeat it for several.")
@click.option("--term", metavar="T", help="Only this term, as course.toml gives it.")
@click.option("--kind", type=OneOf(_KINDS), metavar="K", help=f"Only this kind: {', '.join(_KINDS)}.")
@click.option("--scene", type=OneOf(Scene), metavar="S", help=f"Only pages of this sort: {', '.join(Scene)}.")
@click.option("--media", type=OneOf(Medium), metavar="M", help=f"Only this medium: {', '.join(Medium)}.")
@click.option("--since", type=_DAY, metavar="YYYY-MM-DD", help="Only files modified on or after this day.")
@click.option("--until", type=_DAY, metavar="YYYY-MM-DD", help="Only files modified on or before this day.")
@click.option("--file", metavar="PATH", help="Only this file or lecture, by its path below SOURCE.")
@click.option("--top", default=10, show_default=True, metavar="N", help="How many hits.")
@click.option("--offset", default=0, metavar="N", help="Pass over this many hits, for a later page.")
@library_option
@json_option
def search(
    text: tuple[str, ...],
    image: str | None,
    like: str | None,
    learner: str | None,
    courses: tuple[str, ...],
    term: str | None,
    kind: str | None,
    scene: str | None,
    media: str | None,
    since: datetime | None,
    until: datetime | None,
    file: str | None,
    top: int,
    offset: int,
    library: str | None,
    as_json: bool,
) -> None:
    """Find regions by words, by meaning or by a picture. Words in "double quotes" must stand together."""
    from courselens.finding import Filters, Question
    from courselens.jobs.search import ask

    first, last = (day.date() if day else None for day in (since, until))
    filters = Filters(courses, term, kind, media, first, last, file, scene)
    question = Question(" ".join(text), None if image is None else Path(image), like, filters, top, offset)
    results = ask(question, learner=learner, library=library)
    for notice in results.notices:
        output.note(notice)
    if as_json:
        output.show_json(results)
    elif results.hits:
        show_hits(results.hits, offset + 1)
        if results.more:
            output.note(f"There are more: add --offset {offset + top}.")
    elif offset:
        output.note("No more hits.")
    elif courses or term:
        output.note(f"No hits in that {'course' if courses else 'term'}. `courselens status` names the courses.")
    else:
        output.note("No hits.")


@click.command()
@click.argument("labels", type=PATH, required=False)
@click.option("--queries", type=PATH, metavar="FILE", help="Score the search instead, on a CSV file of judged queries.")
@click.option(
    "--model", type=PATH, metavar="NAME|FOLDER", help="The model to score on labels.  [default: the live one]"
)
@library_option
@json_option
def evaluate(labels: str | None, queries: str | None, model: str | None, library: str | None, as_json: bool) -> None:
    """Score a model on labels, or the search on judged queries.

    LABELS is a COCO, YOLO or Parquet file or folder, or an s3:// prefix.
    """
    if labels and not queries and labels.lower().endswith(SHEETS):
        labels, queries = None, labels
    if queries and not (labels or model):
        from courselens.jobs.evaluate_queries import evaluate_queries

        scored = evaluate_queries(queries, library=library)
        for line in (*scored.notices, *(f"left out: {cause}" for cause in scored.left_out)):
            output.note(line)
        (output.show_json if as_json else show_query_evaluation)(scored)
    elif labels and not queries:
        from courselens.cli.modelling_output import show_evaluation
        from courselens.jobs.evaluate import evaluate

        (output.show_json if as_json else show_evaluation)(evaluate(labels, model=model, library=library))
    else:
        raise click.UsageError("Give either LABELS, with or without --model, or --queries.")


COMMANDS = (search, evaluate)
