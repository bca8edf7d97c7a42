"""A stored result as documents for the indices."""

from collections.abc import Iterator, Sequence

from courselens.library import tables
from courselens.library.catalogue import Holding
from courselens.library.results import Result
from courselens.library.store import Store
from index.records import Document, Passage
from pipeline_lib.records import Kind, Region

STRETCH_SECONDS = 30.0
"""Cues are a few words long. About this much speech is one thought, and has as many words as a slide."""
SPEECH_SALIENCE = 0.0
"""What is written on a slide comes before the same words in passing."""
WORDLESS = frozenset({Kind.FIGURE, Kind.FORMULA, Kind.TABLE, Kind.HANDWRITING})
"""Without a word that can be read, these are still found by their looks and by what surrounds them."""


def documents(store: Store, holding: Holding) -> Iterator[Document]:
    """Yield a document for each page that has words or a figure, and for each stretch of speech."""
    result = Result(store, holding.content, holding.recipe)
    if holding.regions:
        yield from _pages(result)
    if holding.cues:
        yield from _speech(result)


def _pages(result: Result) -> Iterator[Document]:
    pages = zip(tables.load_times(result), tables.load_regions(result), tables.load_scenes(result), strict=True)
    for (page, start, end), regions, scene in pages:
        passages = tuple(
            _passage(number, region, text, region.start or start, end)
            for number, region in enumerate(regions, 1)
            if ((text := _captioned(region, regions)) or region.kind in WORDLESS) and region.kind is not Kind.PRESENTER
        )
        if passages:
            yield Document(result.content, page, passages, scene)


def _passage(number: int, region: Region, text: str, start: float | None, end: float | None) -> Passage:
    caption = len(text.rstrip()) - len(region.text.rstrip())
    times = tuple((caption + offset, time) for offset, time in region.times)
    return Passage(number, region.kind.value, text, region.salience, region.box, start, end, times)


def _captioned(region: Region, regions: Sequence[Region]) -> str:
    """A figure, a table or a listing is found by its caption's words as well as by its own."""
    return region.text if region.caption is None else f"{regions[region.caption].text}\n{region.text}".strip()


def _speech(result: Result) -> Iterator[Document]:
    stretch: list[Passage] = []
    began = 0.0
    for number, cue in enumerate(tables.load_cues(result), 1):
        if stretch and cue.start - began >= STRETCH_SECONDS:
            yield Document(result.content, None, tuple(stretch))
            stretch = []
        if not stretch:
            began = cue.start
        stretch.append(Passage(number, Kind.SPEECH.value, cue.text, SPEECH_SALIENCE, None, cue.start, cue.end))
    if stretch:
        yield Document(result.content, None, tuple(stretch))
