"""The commands that read media, and the one that shows what has been read."""

import sys

import click

from courselens.cli import ingesting_output as text
from courselens.cli import output, serving
from courselens.cli.options import FAILED, PATH, json_option, library_option, no_speech_option, workers_option


@click.command()
def demo() -> None:
    """Make, ingest and search a small course. It is written to ./courselens-demo."""
    from courselens.cli.progress import progress_display
    from courselens.jobs.demo import demo

    output.note("Making a deck, a recording and a photo, and reading them.")
    with progress_display() as watcher:
        result = demo(progress=watcher)
    text.show_demo(result)
    if result.ingested.failed or not result.hits:
        sys.exit(FAILED)
    serving.offer(result.library)


@click.command()
@click.argument("files", type=PATH, metavar="FILE...", nargs=-1, required=True)
@json_option
@click.option("--draw", type=PATH, metavar="DIR", help="Write each page here with its regions outlined.")
@click.option("--label-maps", is_flag=True, help="With --draw, also write the kind of each cell of each page.")
@workers_option
@no_speech_option
def analyze(
    files: tuple[str, ...], as_json: bool, draw: str | None, label_maps: bool, workers: int | None, no_speech: bool
) -> None:
    """Print the pages, regions, speech and chapters of files. No library is needed."""
    from courselens.cli.progress import progress_display
    from courselens.jobs.analyze import analyze_each
    from courselens.settings import load_settings

    failed, settings = False, load_settings(workers=workers, speech=False if no_speech else None)
    with progress_display() as watcher:
        for analysis in analyze_each(files, draw=draw, label_maps=label_maps, progress=watcher, settings=settings):
            watcher.clear()
            (output.show_json if as_json else text.show_analysis)(analysis)
            for cause in analysis.faults if analysis.error is None else (analysis.error,):
                output.note(f"failed: {analysis.source}: {cause}")
                failed = True
            if analysis.deferred:
                output.note(f"no speech: {analysis.source}: {analysis.deferred}")
    sys.exit(FAILED if failed else 0)


@click.command()
@click.argument("source", type=PATH)
@library_option
@workers_option
@no_speech_option
@click.option("--allow-removal", is_flag=True, help="Go on even if many files have gone.")
@click.option("--retry-failed", is_flag=True, help="Read again the files known to be bad.")
@json_option
def ingest(
    source: str,
    library: str | None,
    workers: int | None,
    no_speech: bool,
    allow_removal: bool,
    retry_failed: bool,
    as_json: bool,
) -> None:
    """Make a folder or an s3:// prefix searchable. Only what is new or changed is read."""
    from courselens.cli.progress import progress_display
    from courselens.jobs.ingest import ingest

    with progress_display() as watcher:
        report = ingest(
            source,
            library=library,
            workers=workers,
            speech=False if no_speech else None,
            allow_removal=allow_removal,
            retry_failed=retry_failed,
            progress=watcher,
        )
    (output.show_json if as_json else text.show_ingest)(report)
    text.note_lacks(report)
    sys.exit(FAILED if report.failed else 0)


@click.command()
@library_option
@json_option
def status(library: str | None, as_json: bool) -> None:
    """Show a library's courses, generations and failures."""
    from courselens.jobs.status import status

    (output.show_json if as_json else text.show_status)(status(library=library))


COMMANDS = (demo, analyze, ingest, status)
