"""A worker's part of ``analyze``: one file, from its media to its pages, cues and chapters, with nothing stored."""

from __future__ import annotations

import hashlib
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from courselens.jobs import hearing
from courselens.jobs.staging import reporting
from courselens.library.catalogue import Entry
from courselens.library.recipes import RECORDINGS
from courselens.settings import Settings
from courselens.sources.captions import attach_captions
from courselens.sources.source import SourceFile, is_clutter
from courselens.workers.link import Link
from pipeline_lib.errors import MediaError, ModelUnavailable
from pipeline_lib.formats import Medium, medium_of
from pipeline_lib.records import Cue, Page, Region, Scene
from pipeline_lib.text.speech import DEFAULT_MODEL

if TYPE_CHECKING:
    from pipeline_lib.reading import Reading
    from pipeline_lib.summary.chapters import Chapter

NAME_CHARACTERS = 50
"""Of a file's name, in its drawings' names. At four bytes each they still fit a file system's 255."""


@dataclass(frozen=True, slots=True)
class AnalyzedPage:
    """A page with its regions, and the paths of the pictures that were asked for."""

    page: int
    start: float | None
    end: float | None
    regions: tuple[Region, ...]
    same_as: int | None = None
    """In a recording, the page that first showed what this one shows again."""
    scene: Scene | None = None
    drawing: str | None = None
    label_map: str | None = None


@dataclass(frozen=True, slots=True)
class Analysis:
    """One file's pages, cues and chapters, or why it could not be read."""

    source: str
    pages: tuple[AnalyzedPage, ...] = ()
    cues: tuple[Cue, ...] = ()
    chapters: tuple[Chapter, ...] = ()
    error: str | None = None
    faults: tuple[str, ...] = ()
    """What is wrong with a recording's sound or captions. The rest of it was read."""
    deferred: str | None = None
    """Why the speech model could not be had."""


@dataclass(frozen=True, slots=True)
class Analyzing:
    """A task."""

    file: SourceFile
    draw: Path | None
    label_maps: bool
    settings: Settings

    def __call__(self, link: Link) -> Analysis:
        path = Path(self.file.path)
        path.stat()
        if not path.is_file():
            raise MediaError("it is a folder, which `ingest` takes" if path.is_dir() else "it is not a regular file")
        if (medium := medium_of(path.name)) is None:
            raise MediaError("Courselens does not read files with this ending")
        if medium is Medium.CAPTIONS:
            return Analysis(self.file.path, cues=tuple(hearing.own_captions(path, medium)[0]))
        found = Analysis(self.file.path, () if medium is Medium.AUDIO else tuple(self._pages(path, medium, link)))
        if medium not in RECORDINGS:
            return found
        from pipeline_lib.summary.chapters import Shown, chapters

        found = self._with_cues(found, path, medium, link)
        shown = [Shown(page.start or 0.0, page.end or 0.0, page.regions) for page in found.pages]
        return replace(found, chapters=chapters(shown, found.cues))

    def _pages(self, path: Path, medium: Medium, link: Link) -> Iterator[AnalyzedPage]:
        from pipeline_lib.models.runtime import limit_threads
        from pipeline_lib.stages import read_pages

        limit_threads(link.threads)
        pages = reporting(read_pages(path, medium), link, 0.0, 1.0)
        if self.draw is None:
            return _read(pages)
        # The hash of its whole path keeps apart files of one name, also from one run to the next.
        stem = f"{path.name[:NAME_CHARACTERS]}-{hashlib.sha256(bytes(path.resolve())).hexdigest()[:8]}"
        return _read_and_draw(pages, self.draw, stem, self.label_maps)

    def _with_cues(self, found: Analysis, path: Path, medium: Medium, link: Link) -> Analysis:
        """Take the captions beside a recording, or else those inside it, or else transcribe it."""
        inside, fault = hearing.own_captions(path, medium)
        for captions in _captions_beside(path):
            try:
                if cues := hearing.own_captions(captions, Medium.CAPTIONS)[0]:
                    return replace(found, cues=tuple(cues))
            except (MediaError, OSError) as error:
                found = replace(found, faults=(*found.faults, f"{captions.name}: {error}"))
        faults = [*found.faults, fault]
        if not inside and self.settings.speech:
            shown, model = ((p.start, p.end, p.regions) for p in found.pages), self.settings.speech_model
            try:
                inside, fault = hearing.transcript(
                    path, shown, model or DEFAULT_MODEL, self.settings.prepared_models, link
                )
            except ModelUnavailable as error:
                found = replace(found, deferred=str(error))
            if fault and medium is Medium.AUDIO and not inside:  # it has nothing else
                raise MediaError(fault)
        return replace(found, cues=tuple(inside), faults=tuple(dict.fromkeys(filter(None, (*faults, fault)))))


def _captions_beside(path: Path) -> list[Path]:
    names = (each.name for each in path.parent.glob("*") if medium_of(each.name) is Medium.CAPTIONS and each.is_file())
    entries = attach_captions({name: Entry(name, 0, "") for name in (path.name, *names) if not is_clutter(name)})
    return [path.with_name(name) for name, entry in sorted(entries.items()) if entry.video == path.name]


def _read(pages: Iterable[Page]) -> Iterator[AnalyzedPage]:
    from pipeline_lib.stages import PageReader

    reader = PageReader()
    read = [_unsettled(reading) for reading in reader.read(pages)]
    return (replace(page, regions=regions) for page, regions in zip(read, reader.settled(), strict=True))


def _unsettled(reading: Reading) -> AnalyzedPage:
    page = reading.page
    return AnalyzedPage(page.number, page.start, page.end, (), page.same_as, reading.scene)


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
            read = replace(_unsettled(reading), label_map=str(cells) if label_maps else None)
            waiting.append((read, spool.write(page.jpeg)))
        spool.seek(0)
        for (read, size), regions in zip(waiting, reader.settled(), strict=True):
            drawing = folder / f"{stem}-{read.page:04}.jpg"
            drawing.write_bytes(draw_regions(Page(read.page, spool.read(size)), regions))
            yield replace(read, regions=regions, drawing=str(drawing))
