"""Progress on standard error: a bar on a terminal, and a line now and then in a log."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from courselens.cli.output import note
from courselens.clock import clock
from courselens.progress import Progress

if TYPE_CHECKING:
    import rich.progress

LOG_SECONDS = 15
"""Between lines, when standard error is not a terminal."""


class ProgressDisplay:
    """A `Watcher` that shows nothing, and loads nothing, until there is work to show."""

    def __init__(self) -> None:
        self._bar: rich.progress.Progress | None = None
        self._logged = 0.0

    def __call__(self, progress: Progress) -> None:
        left = "" if progress.seconds_left is None else f", about {clock(progress.seconds_left)} left"
        text = f"{progress.share:.0%}, {progress.files_done:,} of {progress.files:,} files{left}"
        text = f"Transcribing: {text}" if progress.transcribing else text
        self._logged = min(self._logged, progress.elapsed)  # each pass has its own clock
        if sys.stderr.isatty():
            self._bar = self._bar or _start_bar()
            self._bar.update(self._bar.task_ids[0], completed=progress.share, description=text)
        elif progress.elapsed - self._logged >= LOG_SECONDS:
            self._logged = progress.elapsed
            note(text)

    def clear(self) -> None:
        """Take the bar off the screen, so that results can be printed. The next report brings it back."""
        if self._bar:
            self._bar.stop()
            self._bar = None


@contextmanager
def progress_display() -> Iterator[ProgressDisplay]:
    display = ProgressDisplay()
    try:
        yield display
    finally:
        display.clear()


def _start_bar() -> "rich.progress.Progress":
    from rich import console, progress

    columns = (progress.SpinnerColumn(), progress.BarColumn(), "{task.description}")
    bar = progress.Progress(*columns, console=console.Console(stderr=True), transient=True, redirect_stdout=False)
    bar.add_task("", total=1.0)
    bar.start()
    return bar
