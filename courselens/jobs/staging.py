"""Running each stage on what the library holds. A stage's libraries are imported when it runs."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from courselens.errors import DamageError
from courselens.jobs import hearing
from courselens.library.catalogue import Holding
from courselens.library.manifest import Models
from courselens.library.models import codebook_file, model_files
from courselens.library.recipes import extended, lineage, steps_of
from courselens.library.results import Result, content_folder
from courselens.library.store import Store
from courselens.workers.link import Link
from pipeline_lib.errors import MediaError
from pipeline_lib.formats import Medium

PAGES_DONE, REGIONS_DONE, CODES_DONE = 0.25, 0.8, 0.9
"""About how much of a file's work is done after these stages."""
TYPICAL_PAGES = 30
"""Stands in for the number of pages while that is not known."""
TEXTS_AT_ONCE = 2048
"""Between two signs of life: under a minute's work."""

_Item = TypeVar("_Item")


def reporting(pages: Iterable[_Item], link: Link, start: float, end: float, count: int = 0) -> Iterator[_Item]:
    """Pass pages on, and report shares from `start` towards `end` as they are finished."""
    for done, page in enumerate(pages, 1):
        yield page
        link.advance(start + (end - start) * done / (count or done + TYPICAL_PAGES))


def _pages(result: Result, path: Path, medium: Medium, link: Link) -> bytes:
    from courselens.library import tables
    from pipeline_lib.models.runtime import limit_threads
    from pipeline_lib.stages import read_pages

    limit_threads(link.threads)
    return tables.pack_pages(result, reporting(read_pages(path, medium), link, 0.0, PAGES_DONE))


def _cues(result: Result, path: Path, medium: Medium, link: Link) -> bytes:
    from courselens.library import tables

    return tables.pack_cues(*hearing.own_captions(path, medium))


def _sound(result: Result, path: Path, medium: Medium, link: Link) -> bytes:
    from courselens.library import tables
    from pipeline_lib.media.sound_prints import sound_print

    try:
        steps = sound_print(path)
    except MediaError as error:
        if medium is Medium.AUDIO:  # it has nothing else
            raise
        return tables.pack_blob(b"", hearing.fault_in(error))
    return tables.pack_blob(steps if any(steps) else b"")


FROM_MEDIA: dict[str, Callable[[Result, Path, Medium, Link], bytes]] = {"pages": _pages, "cues": _cues, "sound": _sound}
"""Each gives its stage's table, for the caller to store once it trusts the file."""


def is_there(result: Result, stage: str) -> bool:
    """Tell whether a stage that reads the media is stored in full."""
    if not result.has(stage):
        return False
    if stage != "pages" or result.is_whole():
        return True
    from courselens.library import tables

    return set(map(result.picture, tables.load_pictures(result))) <= result.stored()


def store_first(result: Result, stage: str, table: bytes) -> None:
    """Store a table that was made from the media."""
    if result.has(stage) and not is_there(result, stage):  # it lost pictures that a new reading does not give
        following = result.store.list(f"{content_folder(result.content)}{lineage(result.recipe, stage)}/")
        for key in sorted((key for key in following if not key.endswith(".jpg")), key=len, reverse=True):
            result.store.delete(key)
    result.store.put(result.table(stage), table)


def read_pages(
    plain: Result, lenders: tuple[str, ...] | None, decks: Sequence[Holding], cache: Path, models: Models, link: Link
) -> tuple[str, ...]:
    """Store the words and the regions, made in one pass. Words that are stored already are not recognised again.

    With no `lenders` given, they are those of the decks that lend a line or prove to be shown. Returns them.
    """
    result = replace(plain, recipe=extended(plain.recipe, lenders or ()))
    if (worded := result.has("words")) and result.has("regions"):
        return lenders or ()
    from courselens.library import tables
    from courselens.library.decks import load_deck
    from pipeline_lib.models.runtime import limit_threads
    from pipeline_lib.stages import PageReader
    from pipeline_lib.summary.alignment import align

    limit_threads(link.threads)
    offered = []
    for deck in () if worded else sorted(decks, key=lambda deck: deck.content):
        with suppress(DamageError):  # it may have been erased meanwhile, and is only a help
            alike = steps_of(deck.recipe)["regions"] == steps_of(plain.recipe)["regions"]
            offered.append(load_deck(Result(plain.store, deck.content, deck.recipe), regions=alike))
    numbers = [number for number, _, _ in tables.load_times(plain)]
    reader = PageReader(model_files(plain.store, cache, models), decks=offered)
    readings = reader.read(tables.load_pages(plain), tables.load_words(result) if worded else None)
    passed = reporting(readings, link, PAGES_DONE, REGIONS_DONE, len(numbers))
    words, scenes = {}, {}
    for reading in passed:
        words[reading.page.number], scenes[reading.page.number] = reading.lines, reading.scene
    if lenders is None:
        shown = align(load_deck(plain, words), offered) if offered else ()
        lenders = tuple(sorted(reader.lenders | {match.deck for match in shown}))
        result = replace(plain, recipe=extended(plain.recipe, lenders))
    plain.store.put(result.table("words"), tables.pack_words(words.items()))
    plain.store.put(result.table("regions"), tables.pack_regions(zip(numbers, reader.settled(), strict=True), scenes))
    return lenders


def speech_table(seen: Result, path: Path, model: str, cache: Path, link: Link) -> bytes:
    """Transcribe a recording whose pages, if it has any, have been read."""
    from courselens.library import tables

    pages = zip(tables.load_times(seen), tables.load_regions(seen), strict=True) if "pages" in seen.stages else ()
    shown = ((start, end, regions) for (_, start, end), regions in pages)
    return tables.pack_cues(*hearing.transcript(path, shown, model, cache, link))


def code_pages(result: Result, cache: Path, models: Models, link: Link) -> bytes:
    """Return the table of each page's sparse codes."""
    from courselens.library import tables
    from courselens.library.features import read_codebook
    from index.pictures import describe
    from pipeline_lib.raster import decode_grey

    codebook = read_codebook(codebook_file(result.store, cache, models))
    pages = reporting(tables.load_pages(result), link, REGIONS_DONE, CODES_DONE)
    return tables.pack_codes(
        (page.number, describe(decode_grey(page.jpeg), codebook, page.moving).to_bytes()) for page in pages
    )


def embed(store: Store, holding: Holding, model: str, cache: Path, link: Link) -> bytes:
    """Return the table of a holding's vectors. Raises `ModelUnavailable`."""
    import numpy as np

    from courselens.library import tables
    from courselens.library.documents import documents
    from index import context
    from index.vectors.stored import Floats
    from pipeline_lib.models.runtime import limit_threads
    from pipeline_lib.text.embedding import embedder

    limit_threads(link.threads)
    opened = embedder(model, cache)

    def passages(texts: Sequence[str]) -> Floats:
        starts = range(0, len(texts) or 1, TEXTS_AT_ONCE)
        parts = (opened.passages(texts[start : start + TEXTS_AT_ONCE]) for start in starts)
        return np.concatenate(list(reporting(parts, link, CODES_DONE, 1.0, len(starts))))

    return tables.pack_blob(context.embed(documents(store, holding), passages).to_bytes())
