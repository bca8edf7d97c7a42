"""The commands for learners: recommendations, events, enrolments, and their say over their data."""

import click

from courselens.cli import output
from courselens.cli.options import json_option, library_option

NAMED_COURSES = 5
"""A student system lists thousands that have no media."""


@click.command()
@click.option("--learner", metavar="ID", required=True, help="A new one works too.")
@click.option("--top", default=10, show_default=True, metavar="N", help="How many regions.")
@library_option
@json_option
def recommend(learner: str, top: int, library: str | None, as_json: bool) -> None:
    """Suggest what a learner might look at next, and say why."""
    from courselens.cli.searching import show_hits
    from courselens.jobs.learners import recommend

    hits = recommend(learner, top=top, library=library)
    if as_json:
        output.show_json({"hits": hits})
    elif hits:
        show_hits(hits)
    else:
        output.note("There is nothing new to recommend.")


@click.group()
def learners() -> None:
    """Import enrolments, record events, and export, erase or switch off a learner's data."""


@learners.command()
@click.argument("file")
@click.option("--learner-column", metavar="NAME", help="The column of learners' ids, if it is not plain.")
@click.option("--course-column", metavar="NAME", help="The column of courses, if it is not plain.")
@click.option("--course", metavar="C", help="The file lists the learners of this one course.")
@click.option("--replace", is_flag=True, help="End the enrolments in the file's courses that it does not list.")
@library_option
@json_option
def enrol(
    file: str,
    learner_column: str | None,
    course_column: str | None,
    course: str | None,
    replace: bool,
    library: str | None,
    as_json: bool,
) -> None:
    """Import enrolments from a CSV file."""
    from courselens.jobs.learners import import_enrolments

    report = import_enrolments(
        file,
        learner_column=learner_column,
        course_column=course_column,
        course=course,
        replace=replace,
        library=library,
    )
    if as_json:
        output.show_json(report)
    else:
        click.echo(f"{report.added:,} enrolments added and {report.removed:,} ended, for {report.learners:,} learners.")
    if unknown := report.unknown_courses:
        more = f" and {len(unknown) - NAMED_COURSES:,} more" if len(unknown) > NAMED_COURSES else ""
        names = ", ".join(map(repr, unknown[:NAMED_COURSES]))
        output.note(f"The library has no course named {names}{more}. `courselens status` names the courses.")


@learners.command()
@click.argument("learner")
@click.argument("action")
@click.argument("hit")
@library_option
def record(learner: str, action: str, hit: str, library: str | None) -> None:
    """Note that LEARNER opened, watched, saved or dismissed the hit with the id HIT."""
    from courselens.jobs.learners import record_event

    if not record_event(learner, hit, action, library=library):
        output.note("Nothing was recorded: this learner has switched personalisation off.")


@learners.command()
@click.argument("learner")
@library_option
def export(learner: str, library: str | None) -> None:
    """Print all that is stored of a learner, as JSON."""
    from courselens.jobs.learners import export_learner

    output.show_json(export_learner(learner, library=library))


@learners.command()
@click.argument("learner")
@library_option
def erase(learner: str, library: str | None) -> None:
    """Delete a learner's events and enrolments."""
    from courselens.jobs.learners import erase_learner

    click.echo(f"{erase_learner(learner, library=library):,} events and enrolments deleted.")


@learners.command()
@click.argument("learner")
@click.argument("state", type=click.Choice(["on", "off"], case_sensitive=False))
@library_option
def switch(learner: str, state: str, library: str | None) -> None:
    """Switch a learner's personalisation on or off. While it is off, nothing is recorded or used."""
    from courselens.jobs.learners import switch_learner

    switch_learner(learner, enabled=state == "on", library=library)


COMMANDS = (recommend, learners)
