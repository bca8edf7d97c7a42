"""The program: its commands, and how it ends. Each command imports its job when it runs, so the others cost nothing."""

import atexit
import gc
import io
import os
import sys

import click

from courselens.cli import (
    exporting,
    ingesting,
    installing,
    learning,
    modelling,
    output,
    retargeting,
    searching,
    serving,
    upkeep,
)
from courselens.cli.options import FAILED, INTERRUPTED, PROGRAM, WRONG_CALL
from courselens.errors import CourselensError, UsageError

_GROUPS = (ingesting, searching, exporting, retargeting, learning, serving, upkeep, modelling, installing)


@click.group(
    commands=[each for group in _GROUPS for each in group.COMMANDS],
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="Begin with `courselens demo`. The exit status is 0 when done, 1 after a failure, and 2 for a wrong call.",
)
@click.version_option(package_name="courselens")
def app() -> None:
    """Search courseware and lecture recordings by region, page and second."""


def main() -> None:
    """Run the command that the process was started with, and exit."""
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")  # the least: idle BLAS threads spin for 0.1 s on each core
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a terminal that cannot show a word still shows the hit
    output.note_logs()
    atexit.register(gc.freeze)  # or the interpreter walks all objects as it ends, which is a tenth of a search
    try:
        app(prog_name=PROGRAM, standalone_mode=False)
    except click.ClickException as error:
        error.show()
        sys.exit(error.exit_code)
    except (click.Abort, KeyboardInterrupt):
        output.note("Stopped.")
        sys.exit(INTERRUPTED)
    except CourselensError as error:
        output.note(f"{PROGRAM}: {error}")
        sys.exit(WRONG_CALL if isinstance(error, UsageError) else FAILED)
    except OSError as error:
        output.note(f"{PROGRAM}: {f'{error.filename}: ' if error.filename else ''}{error.strerror or error}")
        sys.exit(FAILED)
    except MemoryError:
        output.note(f"{PROGRAM}: there is not enough memory")
        sys.exit(FAILED)
