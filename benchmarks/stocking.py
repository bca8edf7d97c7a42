"""Puts made-up files into a library as if they had been extracted, so that a search can be tried on any content."""

import hashlib
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from courselens.library import tables
from courselens.library.catalogue import Catalogue, Comparison, Entry, Holding
from courselens.library.documents import documents
from courselens.library.manifest import SourceTables
from courselens.library.publish import Change, publish
from courselens.library.recipes import recipes_for, step_for
from courselens.library.results import Result, Summary, content_key
from courselens.library.snapshot import Library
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
    hashes = {stage: _put(result, stage, packers[stage]()) for stage in result.stages}
    regions = [region for _, each in stock.pages for region in each]
    heard = Holding(stock.content, recipe, 0, 0, len(stock.cues))
    summary = Summary(
        pages=len(pages),
        regions=len(regions),
        cues=len(stock.cues),
        words=sum(len(each.text.split()) for each in (*regions, *stock.cues)),
        documents=sum(bool(each) for _, each in stock.pages) + sum(1 for _ in documents(library.store, heard)),
        showings=tuple((page.number, page.start, page.end) for page in pages if page.start is not None),
        repeats=tuple((page.number, page.same_as) for page in pages if page.same_as),
        tables=hashes,
        pictures=tuple(hashlib.sha256(jpeg).hexdigest() for jpeg in {page.jpeg for page in pages}),
    )
    result.finish(summary)
    holding = result.holding()
    if stock.codes:
        codes = tables.pack_codes(zip((page.number for page in pages), stock.codes, strict=True))
        holding = replace(holding, codes=_feature(result, step_for("pages", {}), "codes", None, codes))
    return replace(stock.entry, content=stock.content, published=time.time()), holding


def with_vectors(library: Library, holding: Holding, vectors: Vectors, embedder: str) -> Holding:
    result, table = Result(library.store, holding.content, holding.recipe), tables.pack_blob(vectors.to_bytes())
    return replace(holding, vectors=_feature(result, holding.recipe, "vectors", embedder, table))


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


def _feature(result: Result, after: str, stage: str, model: str | None, table: bytes) -> str:
    feature = replace(result, recipe=f"{after}/{step_for(stage, {}, model)}")
    feature.finish(Summary(tables={stage: _put(feature, stage, table)}))
    return feature.recipe


def _put(result: Result, stage: str, table: bytes) -> str:
    result.store.put(result.table(stage), table)
    return hashlib.sha256(table).hexdigest()
