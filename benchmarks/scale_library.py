"""Fills a library with made-up files. It is indexed and published as any other, so a build can be resumed."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from unittest import mock

from benchmarks.scale_files import FILE_REGIONS, PAGES, MadeUp, is_recording
from benchmarks.stocking import Stock, feature_recipe, shelve, store, with_vectors
from courselens.library.catalogue import Comparison, Entry, Holding
from courselens.library.recipes import recipes_for, step_for
from courselens.library.results import Result, Summary, medium_in
from courselens.library.roll import course_of
from courselens.library.snapshot import Library
from courselens.settings import Settings
from index.records import SPEECH, Document, Passage

BATCH_FILES = 819
"""Are published at once, and fill one segment of the picture index."""


def build(settings: Settings, regions: int, *, bare: bool = False) -> Iterator[int]:
    """Fill the settings' library up to some number of regions, and yield how many it has after each publication.

    A `bare` library has indices but no stored pages. It is built in half the time, and can only be searched.
    """
    library, made = Library(settings), MadeUp(settings)
    library.ensure()
    files = -(-regions // FILE_REGIONS)
    for start in range(len(library.snapshot().holdings), files, BATCH_FILES):
        numbers = range(start, min(start + BATCH_FILES, files))
        stored = [(_named if bare else _stored)(library, made, file) for file in numbers]
        joins = library.tables.read(library.snapshot().manifest.live.joins, Comparison)
        for file in filter(is_recording, numbers):
            name = f"{Stock(made.entry(file)).content} {course_of(made.entry(file))}"
            slides = {Stock(made.entry(file - 1)).content: [[page, page] for page in range(1, PAGES + 1)]}
            joins[name] = Comparison(name, "", "", slides)
        with ExitStack() as patches:
            if bare:
                _feed(
                    patches, made, {holding.content: file for (_, holding), file in zip(stored, numbers, strict=True)}
                )
            shelve(library, stored, made.model, joins)
        yield numbers.stop * FILE_REGIONS


def _stored(library: Library, made: MadeUp, file: int) -> tuple[Entry, Holding]:
    entry, holding = store(library, replace(made.stock(file), codes=[each.to_bytes() for each in made.codes(file)]))
    return entry, with_vectors(library, holding, made.vectors(file), made.model)


def _named(library: Library, made: MadeUp, file: int) -> tuple[Entry, Holding]:
    """Store only what a search reads, which is the times of a recording's pages."""
    content = Stock(entry := made.entry(file)).content
    recipe = recipes_for({})[medium_in(content)]
    if is_recording(file):
        showings = tuple((page.number, page.start, page.end) for page, _ in made.stock(file).pages)
        Result(library.store, content, recipe).finish(Summary(showings=showings))
    codes, vectors = feature_recipe(step_for("pages", {}), "codes"), feature_recipe(recipe, "vectors", made.model)
    return replace(entry, content=content), Holding(
        content, recipe, PAGES, FILE_REGIONS, 0, codes=codes, vectors=vectors
    )


def _feed(patches: ExitStack, made: MadeUp, files: dict[str, int]) -> None:
    def documents(_: object, holding: Holding) -> Iterator[Document]:
        stock = made.stock(files[holding.content])
        for page, regions in stock.pages:
            times, numbered = (page.start, page.end), enumerate(regions, 1)
            passages = (Passage(n, each.kind.value, each.text, each.salience, each.box, *times) for n, each in numbered)
            yield Document(holding.content, page.number, tuple(passages))
        said = [Passage(n, SPEECH, cue.text, 0.0, None, cue.start, cue.end) for n, cue in enumerate(stock.cues, 1)]
        yield from (Document(holding.content, None, tuple(said[at : at + 3])) for at in range(0, len(said), 3))

    for name, load in {
        "library.documents.documents": documents,
        "library.features.load_vectors": lambda _, holding: made.vectors(files[holding.content]),
        "library.features.load_codes": lambda _, holding: enumerate(made.codes(files[holding.content]), 1),
        "engines.features.read_presenters": lambda *_: {},
    }.items():
        patches.enter_context(mock.patch(f"courselens.{name}", load))
