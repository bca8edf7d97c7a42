"""The text engine that needs no server: tantivy, in a local folder."""

import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from pathlib import Path

import tantivy
from tantivy import Occur
from tantivy import Query as Clause

from index.clauses import KEPT_FILTERS, compose, unlifted
from index.fields import ADDRESS, FIELDS, PAGE, address, addresses, by_key, field_values, in_order
from index.query import Query, Statistics
from index.records import Document, Key, Passage, Scope

WRITER_BYTES = 128_000_000
"""The writer's buffer. When it is full a segment is written, so memory does not grow with the batch."""
MOST_IN_UNION = 2048
"""A set of terms is compiled anew for every query, at ten times the cost of a union. A longer union is slow to scan."""


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_text_field("content", tokenizer_name="raw", index_option="basic")
    builder.add_text_field(ADDRESS, tokenizer_name="raw", index_option="basic")
    builder.add_bytes_field("record", stored=True)
    for field in FIELDS:
        builder.add_text_field(field, tokenizer_name="whitespace")
    return builder.build()


_SCHEMA = _schema()


def update(folder: Path, *, remove: Iterable[str], add: Iterable[Document]) -> list[Path]:
    """Drop some contents from the index in a folder, which may be empty, then add documents. Return the index's files.

    No file is changed in place, so the folder may be made of hard links to an index that is being searched.
    """
    writer = tantivy.Index(_SCHEMA, str(folder)).writer(WRITER_BYTES, num_threads=1)
    for content in remove:
        writer.delete_documents_by_term("content", content)
    for document in add:
        writer.add_document(_encode(document))
    writer.commit()
    writer.wait_merging_threads()
    return sorted(path for path in folder.iterdir() if path.suffix != ".lock")


class EmbeddedEngine:
    """A `TextEngine` on the index that `update` left in a folder."""

    def __init__(self, folder: Path) -> None:
        index = tantivy.Index.open(str(folder))
        index.config_reader("manual")
        self._searcher = index.searcher()
        # Its BM25 counts removed documents until their segment is merged, and only this file says how many those are.
        self._slots = sum(each["max_doc"] for each in json.loads((folder / "meta.json").read_bytes())["segments"])
        self._permitted = lru_cache(KEPT_FILTERS)(self._filter)

    def statistics(self, scope: Scope, terms: Collection[str]) -> Statistics:
        whole = Statistics(self._slots, {term: self._searcher.doc_freq(PAGE, term) for term in terms})
        if self._contents <= (visible := frozenset(scope.visible or scope.contents)):
            return whole
        # One aggregation goes over the permitted documents once, where a count for each term would each time.
        asked = [term for term, count in whole.frequencies.items() if count]
        filters = {str(at): {"filter": each} for at, each in enumerate(["*", *map(_written, asked)])}
        answer = self._searcher.aggregate(self._permitted(visible), filters)
        size, *counts = (answer[name]["doc_count"] for name in filters)
        return Statistics(size, dict.fromkeys(terms, 0) | dict(zip(asked, counts, strict=True))).in_place_of(whole)

    def counts(self) -> dict[str, int]:
        """Count the documents of each content."""
        return dict(self._searcher.terms_with_prefix("content", "", filter_query=Clause.all_query()))

    def has_traces(self, content: str) -> bool:
        """Tell whether the files hold any of a content. What is removed stays in them until its segment is merged."""
        return self._searcher.doc_freq("content", content) > 0

    def documents(self) -> Iterator[Document]:
        """Yield every document."""
        return (document for _, document in self._search(Clause.all_query(), self._searcher.num_docs))

    def documents_of(self, content: str) -> list[Document]:
        found = self._search(_among("content", [content]), self._searcher.doc_freq("content", content))
        return in_order(document for _, document in found)

    def fetch(self, keys: Collection[Key]) -> dict[Key, Document]:
        return by_key(keys, (found for _, found in self._search(_among(ADDRESS, set(map(address, keys))), len(keys))))

    def retrieve(
        self, query: Query, scope: Scope, limit: int, also: Collection[Key] = ()
    ) -> list[tuple[float, Document]]:
        named = set(map(address, also))
        clause = compose(_Tantivy(), query, scope, self._permitted(frozenset(scope.contents)), named)
        return [(unlifted(score), document) for score, document in self._search(clause, limit + len(named))]

    def _search(self, clause: Clause, limit: int) -> Iterator[tuple[float, Document]]:
        for score, place in self._searcher.search(clause, max(limit, 1), count=False).hits:
            yield score, _decode(self._searcher.doc(place)["record"][0])

    @cached_property
    def _contents(self) -> frozenset[str]:
        return frozenset(content for content, _ in self._searcher.terms_with_prefix("content", ""))

    def _filter(self, contents: frozenset[str]) -> Clause:
        """Name the fewer of the permitted contents and the others, since each name costs every query some time."""
        others = self._contents - contents
        if len(contents) <= len(others):
            return _among("content", contents)
        return Clause.boolean_query([(Occur.Must, Clause.all_query()), (Occur.MustNot, _among("content", others))])


def _among(field: str, values: Collection[str]) -> Clause:
    if len(values) > MOST_IN_UNION:
        return Clause.term_set_query(_SCHEMA, field, list(values))
    return _Tantivy().total((), [Clause.term_query(_SCHEMA, field, value, index_option="basic") for value in values])


def _written(term: str) -> str:
    """Return a term of the page in tantivy's query language, which alone an aggregation's filter takes."""
    escaped = term.replace("\\", "\\\\").replace('"', '\\"')
    return f'{PAGE}:"{escaped}"'


class _Tantivy:
    """The `Dialect` of tantivy."""

    def term(self, field: str, text: str) -> Clause:
        return Clause.term_query(_SCHEMA, field, text, index_option="freq")

    def prefix(self, field: str, text: str) -> Clause:
        return Clause.fuzzy_term_query(_SCHEMA, field, text, distance=0, prefix=True)

    def near(self, field: str, text: str, slips: int) -> Clause:
        return Clause.fuzzy_term_query(_SCHEMA, field, text, distance=slips)

    def phrase(self, field: str, texts: Sequence[str]) -> Clause:
        return Clause.phrase_query(_SCHEMA, field, list(texts))

    among = staticmethod(_among)

    def constant(self, clause: Clause, score: float) -> Clause:
        return Clause.const_score_query(clause, score)

    def scaled(self, clause: Clause, factor: float) -> Clause:
        return Clause.boost_query(clause, factor)

    def best(self, clauses: Sequence[Clause]) -> Clause:
        return Clause.disjunction_max_query(list(clauses))

    def total(self, required: Sequence[Clause], optional: Sequence[Clause]) -> Clause:
        return Clause.boolean_query([*((Occur.Must, c) for c in required), *((Occur.Should, c) for c in optional)])


def _encode(document: Document) -> tantivy.Document:
    encoded = tantivy.Document()
    encoded.add_text("content", document.content)
    rows = [(p.number, p.kind, p.text, p.salience, p.box, p.start, p.end, *p.times) for p in document.passages]
    record = [document.content, document.page, rows, *filter(None, [document.scene])]
    encoded.add_bytes("record", json.dumps(record, separators=(",", ":")).encode())
    for field, values in (field_values(document) | {ADDRESS: addresses(document)}).items():
        for value in values:
            encoded.add_text(field, value)
    return encoded


def _decode(record: bytes) -> Document:
    content, page, rows, *scene = json.loads(record.decode())
    passages = [
        Passage(n, kind, text, salience, box and tuple(box), start, end, tuple(map(tuple, times)) if times else ())
        for n, kind, text, salience, box, start, end, *times in rows
    ]
    return Document(content, page, tuple(passages), *scene)
