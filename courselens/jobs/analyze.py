"""``analyze``: the pages and regions of some files, with no library."""

import hashlib
import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from courselens.errors import UsageError
from courselens.jobs.extract import reporting
from courselens.jobs.options import in_force
from courselens.progress import Watcher
from courselens.settings import Location, Settings
from courselens.sources.source import SourceFile
from courselens.workers.link import Failed, Link
from courselens.workers.pool import run_tasks
from pipeline_lib.errors import MediaError
from pipeline_lib.formats import Medium, medium_of
from pipeline_lib.records import Cue, Page, Region

NAME_CHARACTERS = 50
"""Of a file's name, in its drawings' names. At four bytes each they still fit a file system's 255."""


@dataclass(frozen=True, slots=True)
class AnalyzedPage:
    """A page with its regions, and the paths of the pictures that were asked for."""

    page: int
    start: float | None
    end: float | None
    regions: tuple[Region, ...]
    drawing: str | None = None
    label_map: str | None = None


@dataclass(frozen=True, slots=True)
class Analysis:
    """One file's pages, or its cues, or why it could not be read."""

    source: str
    pages: tuple[AnalyzedPage, ...] = ()
    cues: tuple[Cue, ...] = ()
    error: str | None = None


def analyze(
    *files: Location,
    draw: Location | None = None,
    label_maps: bool = False,
    workers: int | None = None,
    progress: Watcher | None = None,
    settings: Settings | None = None,
) -> list[Analysis]:
    """Analyse files. With `draw`, write each page into that folder with its regions outlined.

    With `label_maps`, also write there the kind that the CRF gives each cell of the page.
    """
    return list(
        analyze_each(files, draw=draw, label_maps=label_maps, workers=workers, progress=progress, settings=settings)
    )


def analyze_each(
    files: Iterable[Location],
    *,
    draw: Location | None,
    label_maps: bool,
    workers: int | None,
    progress: Watcher | None,
    settings: Settings | None = None,
) -> Iterator[Analysis]:
    """Yield the files' analyses in the order given, each as soon as it can be."""
    settings = in_force(settings, workers=workers)
    if label_maps and draw is None:
        raise UsageError("label maps need a folder to be drawn into: give --draw too")
    folder = None if draw is None else Path(draw)
    try:
        if folder:
            folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"cannot draw into {folder}: {error.strerror}") from error
    tasks = [_Analyzing(_describe(os.fspath(file)), folder, label_maps) for file in files]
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


@dataclass(frozen=True, slots=True)
class _Analyzing:
    file: SourceFile
    draw: Path | None
    label_maps: bool

    def __call__(self, link: Link) -> Analysis:
        path = Path(self.file.path)
        path.stat()
        if not path.is_file():
            raise MediaError("it is a folder, which `ingest` takes" if path.is_dir() else "it is not a regular file")
        if (medium := medium_of(path.name)) is None:
            raise MediaError("Courselens does not read files with this ending")
        from pipeline_lib.models.runtime import limit_threads
        from pipeline_lib.stages import read_cues, read_pages

        if medium is Medium.CAPTIONS:
            return Analysis(self.file.path, cues=read_cues(path))
        limit_threads(link.threads)
        pages = reporting(read_pages(path, medium), link, 0.0, 1.0)
        if self.draw is None:
            return Analysis(self.file.path, tuple(_read(pages)))
        # The hash of its whole path keeps apart files of one name, also from one run to the next.
        stem = f"{path.name[:NAME_CHARACTERS]}-{hashlib.sha256(bytes(path.resolve())).hexdigest()[:8]}"
        return Analysis(self.file.path, tuple(_read_and_draw(pages, self.draw, stem, self.label_maps)))


def _read(pages: Iterable[Page]) -> Iterator[AnalyzedPage]:
    from pipeline_lib.stages import PageReader

    reader = PageReader()
    times = [(each.page.number, each.page.start, each.page.end) for each in reader.read(pages)]
    return (AnalyzedPage(*when, regions) for when, regions in zip(times, reader.settled(), strict=True))


def _read_and_draw(pages: Iterable[Page], folder: Path, stem: str, label_maps: bool) -> Iterator[AnalyzedPage]:
    """A page's regions are final only at the end of its file. Until then its picture waits on the disk."""
    from pipeline_lib.regions.drawing import draw_label_map, draw_regions
    from pipeline_lib.stages import PageReader

    reader, waiting = PageReader(), []
    with tempfile.TemporaryFile(dir=folder) as spool:
        for reading in reader.read(pages):
            page, cells = reading.page, folder / f"{stem}-{reading.page.number:04}-labels.jpg"
            if label_maps:
                cells.write_bytes(draw_label_map(page, reading.label_map))
            waiting.append(
                (replace(page, jpeg=b"", layer=()), spool.write(page.jpeg), str(cells) if label_maps else None)
            )
        spool.seek(0)
        for (page, size, label_map), regions in zip(waiting, reader.settled(), strict=True):
            drawing = folder / f"{stem}-{page.number:04}.jpg"
            drawing.write_bytes(draw_regions(replace(page, jpeg=spool.read(size)), regions))
            yield AnalyzedPage(page.number, page.start, page.end, regions, str(drawing), label_map)
