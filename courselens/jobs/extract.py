"""A worker's part of a job: one file to stored results. A stage whose table is there already does not run.

The heavy libraries are imported where they are needed, so a renamed or copied file costs its hash and nothing else.
"""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from courselens.errors import DamageError
from courselens.library.catalogue import Holding
from courselens.library.manifest import Models
from courselens.library.models import model_files
from courselens.library.results import Result, Summary, content_key
from courselens.library.store import Store
from courselens.settings import Settings
from courselens.sources.opening import open_source
from courselens.sources.source import Source, SourceFile
from courselens.workers.link import Link
from pipeline_lib.formats import Medium

PAGES_DONE = 0.3
"""About how much of a file's work is done once its pages are stored."""
TYPICAL_PAGES = 30
"""Stands in for the number of pages while that is not known."""

_Item = TypeVar("_Item")


@dataclass(frozen=True, slots=True)
class Extract:
    """A task that makes one file's result whole. It changes no result that is whole, so it is safe to run again."""

    settings: Settings
    store: Store
    origin: str
    file: SourceFile
    medium: Medium
    recipe: str
    models: Models
    content: str | None
    """Known if the file is unchanged. Its source is then opened only if the first stage has to run."""
    older: tuple[str, ...] = ()
    """Recipes from before an upgrade. If the file proves to have a result of one, it is a copy, and that will do."""

    def __call__(self, link: Link) -> Holding:
        try:
            return self._run(link)
        except DamageError:  # a prune may have taken what an earlier run left, just as this one began to use it
            return self._run(link)

    def source(self) -> Source:
        return open_source(self.origin, self.settings)

    def _run(self, link: Link) -> Holding:
        result = Result(self.store, self.content, self.recipe) if self.content else None
        if result and _begun(result):
            link.claim(result.content)
        else:
            result = self._read_media(link)
        if not result.is_whole():
            self.store.delete(result.summary_key)
            if self.medium is not Medium.CAPTIONS:
                self._read_pages(result, link)
            result.finish(_summarise(result))
        return result.holding()

    def _read_media(self, link: Link) -> Result:
        with self.source().fetch(self.file) as path:
            result = Result(self.store, content_of(path, self.medium), self.recipe)
            link.claim(result.content)
            for recipe in self.older:
                if (copy := replace(result, recipe=recipe)).is_whole():
                    return copy
            if _begun(result):
                return result
            table = self._first_table(result, path, link)
        # Only now is it known that the bytes that were read are the bytes that were hashed.
        if result.has(result.stages[0]) and not _begun(result):  # it lost pictures that a new reading does not give
            for stage in reversed(result.stages):
                self.store.delete(result.table(stage))
        self.store.put(result.table(result.stages[0]), table)
        return result

    def _first_table(self, result: Result, path: Path, link: Link) -> bytes:
        from courselens.library import tables

        if self.medium is Medium.CAPTIONS:
            from pipeline_lib.media.captions import read_cues

            return tables.pack_cues(read_cues(path))
        from pipeline_lib.models.runtime import limit_threads
        from pipeline_lib.stages import read_pages

        limit_threads(link.threads)
        return tables.pack_pages(result, reporting(read_pages(path, self.medium), link, 0.0, PAGES_DONE))

    def _read_pages(self, result: Result, link: Link) -> None:
        """Make the words and the regions in one pass. Words that are stored already are not recognised again."""
        if (worded := result.has("words")) and result.has("regions"):
            return
        from courselens.library import tables
        from pipeline_lib.models.runtime import limit_threads
        from pipeline_lib.stages import PageReader

        limit_threads(link.threads)
        numbers = [number for number, _, _ in tables.load_times(result)]
        reader = PageReader(model_files(self.store, self.settings.cache, self.models))
        readings = reader.read(tables.load_pages(result), tables.load_words(result) if worded else None)
        passed = reporting(readings, link, PAGES_DONE, 1.0, len(numbers))
        words = tables.pack_words((reading.page.number, reading.lines) for reading in passed)
        if not worded:
            self.store.put(result.table("words"), words)
        self.store.put(result.table("regions"), tables.pack_regions(zip(numbers, reader.settled(), strict=True)))


def content_of(path: Path, medium: Medium) -> str:
    """Return the key of a local file's content."""
    with path.open("rb") as media:
        return content_key(hashlib.file_digest(media, "sha256").hexdigest(), medium)


def reporting(pages: Iterable[_Item], link: Link, start: float, end: float, count: int = 0) -> Iterator[_Item]:
    """Pass pages on, and report shares from `start` towards `end` as they are finished."""
    for done, page in enumerate(pages, 1):
        yield page
        link.advance(start + (end - start) * done / (count or done + TYPICAL_PAGES))


def _begun(result: Result) -> bool:
    """Tell whether the first stage is stored in full, so that the rest needs no media."""
    if not result.has(result.stages[0]):
        return False
    if "pages" not in result.stages or result.is_whole():
        return True
    from courselens.library import tables

    return set(map(result.picture, tables.load_pictures(result))) <= result.stored()


def _summarise(result: Result) -> Summary:
    """Describe what is stored, which may be what a rival worker stored first."""
    from courselens.library import tables
    from courselens.library.documents import documents

    hashes = {stage: hashlib.sha256(result.read(result.table(stage))).hexdigest() for stage in result.stages}
    if "cues" in result.stages:
        summary = Summary(cues=sum(1 for _ in tables.load_cues(result)))
    else:
        times = tables.load_times(result)
        summary = Summary(
            pages=len(times),
            regions=sum(map(len, tables.load_regions(result))),
            showings=tuple((page, start, end) for page, start, end in times if start is not None and end is not None),
            pictures=tuple(sorted(set(tables.load_pictures(result)))),
        )
    found = documents(
        result.store, Holding(result.content, result.recipe, summary.pages, summary.regions, summary.cues)
    )
    words = [sum(len(passage.text.split()) for passage in document.passages) for document in found]
    return replace(summary, words=sum(words), documents=len(words), tables=hashes)
