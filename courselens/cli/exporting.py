"""The command that exports summaries, chapters, captions and regions."""

import click

from courselens.cli import output
from courselens.cli.options import PATH, OneOf, json_option, library_option
from courselens.exports import FORMATS


@click.command()
@click.argument("files", nargs=-1, metavar="[FILE]...")
@click.option("--format", "form", type=OneOf(FORMATS), default="pdf", show_default=True, help="What to write.")
@click.option("--out", type=PATH, metavar="PATH", help="The file or folder.  [default: named after FILE, here]")
@click.option("--course", metavar="C", help="Export every file of a course that the format suits.")
@click.option("--link", metavar="URL", help="The address of a moment, with {seconds}, and {source} or {file}.")
@click.option("--as-filmed", is_flag=True, help="Do not straighten a filmed screen or board.")
@click.option("--overwrite", is_flag=True, help="Replace what is in the way.")
@library_option
@json_option
def export(
    files: tuple[str, ...],
    form: str,
    out: str | None,
    course: str | None,
    link: str | None,
    as_filmed: bool,
    overwrite: bool,
    library: str | None,
    as_json: bool,
) -> None:
    """Write a file's summary, chapters, captions or regions.

    FILE is its path below SOURCE, or its id.
    """
    from courselens.jobs.export import export

    report = export(
        files,
        format=form,
        out=out,
        course=course,
        link=link,
        straighten=not as_filmed,
        overwrite=overwrite,
        library=library,
    )
    output.end_with_written(report, as_json)


COMMANDS = (export,)
