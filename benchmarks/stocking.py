"""Puts made-up files into a library as if they had been extracted, so that a search can be tried on any content."""

import hashlib
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from courselens.library import tables
from courselens.library.catalogue import Catalogue, Comparison, Entry, Holding
from courselens.library.manifest import SourceTables
from courselens.library.publish import Change, publish
from courselens.library.recipes import recipes_for, step_for
from courselens.library.results import Result, content_key
from courselens.library.snapshot import Library
from courselens.library.summaries import complete
from index.vectors import Vectors
from pipeline_lib.formats import medium_of
from pipeline_lib.records import Cue, Page, Region

SOURCE = "/made-up"


@dataclass(frozen=True)
class Stock:
    """What extraction would have made of one file. Files with the same `seed` have the same content."""

    entry: Entry
    pages: Sequence[tuple[Page, Sequence[Region]]] = ()
    cues: Sequence[Cue] = ()
    codes: Sequence[bytes] = field(default=(), repr=False)
    """Of each page."""
    seed: str | None = None

    @property
    def content(self) -> str:
        digest = hashlib.sha256((self.seed or self.entry.path).encode()).hexdigest()
        return content_key(digest, medium_of(self.entry.path))


def store(library: Library, stock: Stock) -> tuple[Entry, Holding]:
    """Write a file's results, which nothing names yet."""
    recipe = recipes_for({})[medium_of(stock.entry.path)]
    result, pages = Result(library.store, stock.content, recipe), [page for page, _ in stock.pages]
    packers = {
        "pages": lambda: tables.pack_pages(result, pages),
        "words": lambda: tables.pack_words((page.number, ()) for page in pages),
        "regions": lambda: tables.pack_regions((page.number, regions) for page, regions in stock.pages),
        "cues": lambda: tables.pack_cues(stock.cues),
    }
    for stage in result.stages:
        library.store.put(result.table(stage), packers[stage]())
    holding = complete(result).holding()
    if stock.codes:
        codes = tables.pack_codes(zip((page.number for page in pages), stock.codes, strict=True))
        coded = replace(result, recipe=feature_recipe(step_for("pages", {}), "codes"))
        holding = replace(holding, codes=complete(coded, lambda: codes).recipe)
    return replace(stock.entry, content=stock.content, published=time.time()), holding


def with_vectors(library: Library, holding: Holding, vectors: Vectors, embedder: str) -> Holding:
    result = Result(library.store, holding.content, feature_recipe(holding.recipe, "vectors", embedder))
    return replace(holding, vectors=complete(result, lambda: tables.pack_blob(vectors.to_bytes())).recipe)


def shelve(
    library: Library,
    stored: Iterable[tuple[Entry, Holding]],
    embedder: str | None = None,
    joins: Mapping[str, Comparison] | None = None,
) -> None:
    """Index what `store` has written, and make it live beside what the library has."""
    stored = list(stored)

    def edit(change: Change) -> None:
        manifest = change.manifest
        change.manifest = replace(manifest, sources={SOURCE: SourceTables(SOURCE), **manifest.sources})
        entries = change.catalogues.get(SOURCE, Catalogue()).entries
        change.set_catalogue(SOURCE, Catalogue({**entries, **{entry.path: entry for entry, _ in stored}}))
        parts = library.tables.write(joins, Comparison) if joins else manifest.live.joins
        live = replace(manifest.live, embedder=embedder or manifest.live.embedder, joins=parts)
        wanted = change.before.held(live) | {holding.content: holding for _, holding in stored}
        change.set_generation(replace(change.holding(live, wanted), joins=parts))

    publish(library, edit)


def feature_recipe(after: str, stage: str, model: str | None = None) -> str:
    return f"{after}/{step_for(stage, {}, model)}"
