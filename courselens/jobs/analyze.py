"""``analyze``: the pages, regions, cues and chapters of some files, with no library."""

import os
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path

from courselens.errors import UsageError
from courselens.jobs.analyzing import Analysis, Analyzing
from courselens.jobs.options import in_force
from courselens.progress import Watcher
from courselens.settings import Location, Settings
from courselens.sources.source import SourceFile
from courselens.workers.link import Failed
from courselens.workers.pool import run_tasks


def analyze(
    *files: Location,
    draw: Location | None = None,
    label_maps: bool = False,
    workers: int | None = None,
    speech: bool | None = None,
    progress: Watcher | None = None,
    settings: Settings | None = None,
) -> list[Analysis]:
    """Analyse files. With `draw`, write each page into that folder with its regions outlined.

    With `label_maps`, also write there the kind that the CRF gives each cell of the page.
    """
    settings = in_force(settings, workers=workers, speech=speech)
    return list(analyze_each(files, draw=draw, label_maps=label_maps, progress=progress, settings=settings))


def analyze_each(
    files: Iterable[Location],
    *,
    draw: Location | None,
    label_maps: bool,
    progress: Watcher | None,
    settings: Settings,
) -> Iterator[Analysis]:
    """Yield the files' analyses in the order given, each as soon as it can be."""
    if label_maps and draw is None:
        raise UsageError("label maps need a folder to be drawn into: give --draw too")
    folder = None if draw is None else Path(draw)
    try:
        if folder:
            folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"cannot draw into {folder}: {error.strerror}") from error
    tasks = [Analyzing(_describe(os.fspath(file)), folder, label_maps, settings) for file in files]
    ready: dict[int, Analysis] = {}
    due = 0
    with closing(run_tasks(tasks, settings, progress)) as ended:
        for index, outcome in ended:
            name = tasks[index].file.path
            ready[index] = Analysis(name, error=outcome.error) if isinstance(outcome, Failed) else outcome
            while due in ready:
                yield ready.pop(due)
                due += 1


def _describe(name: str) -> SourceFile:
    try:
        return SourceFile(name, Path(name).stat().st_size, token="")
    except OSError:  # its task meets the same error, and reports it
        return SourceFile(name, 0, token="")
