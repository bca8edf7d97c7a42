"""The commands for learners: recommendations, events, enrolments, and their say over their data."""

import click

from courselens.cli import output
from courselens.cli.options import PATH, OneOf, json_option, library_option
from courselens.cli.searching_output import show_hits

NAMED_COURSES = 5
"""A student system lists thousands that have no media."""


@click.command()
@click.option("--learner", metavar="ID", required=True, help="A new one works too.")
@click.option("--top", default=10, show_default=True, metavar="N", help="How many regions.")
@library_option
@json_option
def recommend(learner: str, top: int, library: str | None, as_json: bool) -> None:
    """Suggest what a learner might look at next, and say why."""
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
    """Look after learners' enrolments, events and data."""


@learners.command()
@click.argument("file", type=PATH)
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


def _actions(context: click.Context, parameter: click.Parameter, begun: str) -> list[str]:
    from courselens.learners import Action  # loads the database's library

    return [str(action) for action in Action if action.startswith(begun)]


@learners.command()
@click.argument("learner")
@click.argument("action", shell_complete=_actions)
@click.argument("hit")
@library_option
def record(learner: str, action: str, hit: str, library: str | None) -> None:
    """Note what a learner did with a hit.

    ACTION is opened, watched, saved or dismissed. HIT is the id that a search shows.
    """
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
@click.argument("state", type=OneOf(("on", "off")))
@library_option
def switch(learner: str, state: str, library: str | None) -> None:
    """Switch a learner's personalisation on or off. While it is off, nothing is recorded or used."""
    from courselens.jobs.learners import switch_learner

    switch_learner(learner, enabled=state == "on", library=library)


COMMANDS = (recommend, learners)
