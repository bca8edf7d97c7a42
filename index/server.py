"""The text engine on Elasticsearch or OpenSearch: the mapping, the records and the queries, as JSON.

It makes no request itself. Terms arrive finished, so the server's analyser only splits them at spaces.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

from index.clauses import KEPT_FILTERS, compose, unlifted
from index.fields import ADDRESS, FIELDS, PAGE, address, addresses, by_key, field_values, in_order
from index.query import Query, Statistics
from index.records import Document, Key, Passage, Scope

Json = dict[str, Any]

MOST_FILTER_VALUES = 65_536
"""In one terms clause: the servers' default for ``index.max_terms_count``. More are spread over several clauses."""
MOST_REGIONS = 1_000_000
"""Of one page. The servers' default, 10,000, would reject a dense map and hold back all that is published with it."""
MOST_RECORDS = 10_000
"""In one answer: the servers' default for ``index.max_result_window``."""

_CORNERS = ("x0", "y0", "x1", "y1")
# Spelt out, because OpenSearch 3 leaves the factor k1 + 1 out of BM25 and Elasticsearch keeps it, as tantivy does.
_BM25 = {
    "type": "scripted",
    "weight_script": {
        "source": "return query.boost * Math.log(1 + (field.docCount - term.docFreq + 0.5) / (term.docFreq + 0.5));"
    },
    "script": {
        "source": "double length = (double) doc.length * field.docCount / field.sumTotalTermFreq;"
        "return weight * 2.2 * doc.freq / (doc.freq + 1.2 * (0.25 + 0.75 * length));"
    },
}
_TERMS = {"type": "text", "analyzer": "whitespace"}

DEFINITION: Json = {
    "settings": {
        "number_of_shards": 1,  # word frequencies are a shard's own
        "auto_expand_replicas": "0-1",
        "max_terms_count": MOST_FILTER_VALUES,
        "mapping.nested_objects.limit": MOST_REGIONS,
        "merge.policy.expunge_deletes_allowed": 0,  # by default a segment keeps its deleted records if they are few
        "similarity": {"page_bm25": _BM25},
    },
    "mappings": {
        "dynamic": "strict",
        "properties": {
            "holding": {"type": "keyword"},
            "content": {"type": "keyword"},
            ADDRESS: {"type": "keyword"},
            "first": {"type": "integer"},
            "recipe": {"type": "keyword"},
            "written": {"type": "date", "format": "epoch_millis"},
            "page": {"type": "integer"},
            "scene": {"type": "keyword"},
            "regions": {
                "type": "nested",
                "properties": {
                    "number": {"type": "integer"},
                    "kind": {"type": "keyword"},
                    "text": {"type": "text"},
                    "salience": {"type": "float"},
                    "box": {"properties": {corner: {"type": "float"} for corner in _CORNERS}},
                    "start": {"type": "double"},
                    "end": {"type": "double"},
                    "times": {"properties": {"offset": {"type": "integer"}, "start": {"type": "double"}}},
                },
            },
            "terms": {
                "properties": {field: _TERMS | {"norms": False} for field in FIELDS}
                | {PAGE: _TERMS | {"similarity": "page_bm25"}}
            },
        },
    },
}
"""The body of the request that creates an index."""


def encode(document: Document) -> Json:
    """Return a document's record. Its writer adds ``holding``, ``recipe`` and ``written``."""
    regions = [
        {
            "number": passage.number,
            "kind": passage.kind,
            "text": passage.text,
            "salience": passage.salience,
            "box": passage.box and dict(zip(_CORNERS, passage.box, strict=True)),
            "start": passage.start,
            "end": passage.end,
        }
        | ({"times": [{"offset": offset, "start": start} for offset, start in passage.times]} if passage.times else {})
        for passage in document.passages
    ]
    place = {"content": document.content, "page": document.page, "first": document.passages[0].number}
    place["scene"] = document.scene
    return place | {ADDRESS: addresses(document), "regions": regions, "terms": field_values(document)}


def among(field: str, values: Collection[str]) -> Json:
    """Return a clause for the records that have one of any number of values. With no value it matches nothing."""
    ordered = sorted(values)
    starts = range(0, max(len(ordered), 1), MOST_FILTER_VALUES)
    return _Dsl().total((), [{"terms": {field: ordered[start : start + MOST_FILTER_VALUES]}} for start in starts])


class ServerEngine:
    """A `TextEngine` on one index. `search` and `term_vectors` send a body to the endpoints of those names.

    `holdings` has, for each content, the value of ``holding`` in those of its records that count. No other is found.
    """

    def __init__(
        self, search: Callable[[Json], Json], term_vectors: Callable[[Json], Json], holdings: Mapping[str, str]
    ) -> None:
        self.search, self.term_vectors, self.holdings = search, term_vectors, holdings
        self._permitted = lru_cache(KEPT_FILTERS)(self._filter)

    def statistics(self, scope: Scope, terms: Collection[str]) -> Statistics:
        whole = self._whole(terms)
        if self.holdings.keys() <= (visible := frozenset(scope.visible or scope.contents)):
            return whole
        # Named filters would put the user's words among the keys. These are answered in their order.
        asked = [{"match_all": {}}, *(_Dsl().term(PAGE, term) for term in whole.frequencies)]
        body = {"size": 0, "query": {"bool": {"filter": self._permitted(visible)}}, "track_total_hits": False}
        answer = self.search(body | {"aggs": {"counts": {"filters": {"filters": asked}}}})
        size, *counts = (each["doc_count"] for each in answer["aggregations"]["counts"]["buckets"])
        return Statistics(size, dict(zip(whole.frequencies, counts, strict=True))).in_place_of(whole)

    def _whole(self, terms: Collection[str]) -> Statistics:
        """Ask about a made-up record that has the terms, which reads their counts without visiting any document."""
        field = f"terms.{PAGE}"
        body = {"doc": {"terms": {PAGE: " ".join(terms)}}, "fields": [field], "term_statistics": True}
        vectors = self.term_vectors(body | {"positions": False, "offsets": False}).get("term_vectors", {})
        size = vectors.get(field, {}).get("field_statistics", {}).get("doc_count", 0)
        found = vectors.get(field, {}).get("terms", {})
        return Statistics(size, {term: found.get(term, {}).get("doc_freq", 0) for term in terms})

    def retrieve(
        self, query: Query, scope: Scope, limit: int, also: Collection[Key] = ()
    ) -> list[tuple[float, Document]]:
        named = set(map(address, also))
        clause = compose(_Dsl(), query, scope, self._permitted(frozenset(scope.contents)), named)
        hits = self._hits(clause, min(limit + len(named), MOST_RECORDS))
        return [(unlifted(hit["_score"]), _decode(hit["_source"])) for hit in hits]

    def fetch(self, keys: Collection[Key]) -> dict[Key, Document]:
        if not keys:
            return {}
        filters = [self._filter({content for content, _, _ in keys}), among(ADDRESS, set(map(address, keys)))]
        return by_key(keys, self._all(filters))

    def documents_of(self, content: str) -> list[Document]:
        return in_order(self._all([self._filter([content])]))

    def _all(self, filters: Sequence[Json]) -> Iterator[Document]:
        order: Json = {"sort": ["content", {"page": {"missing": 0}}, "first"]}
        while True:
            hits = self._hits({"bool": {"filter": filters}}, MOST_RECORDS, **order)
            yield from (_decode(hit["_source"]) for hit in hits)
            if len(hits) < MOST_RECORDS:
                return
            order["search_after"] = hits[-1]["sort"]

    def _hits(self, clause: Json, size: int, **order: Any) -> list[Json]:
        body = {
            "query": clause,
            "size": size,
            "_source": ["content", "page", "scene", "regions"],
            "track_total_hits": False,
        }
        return list(self.search(body | order)["hits"]["hits"])

    def _filter(self, contents: Collection[str]) -> Json:
        return among("holding", [self.holdings[content] for content in contents if content in self.holdings])


class _Dsl:
    """The `Dialect` of the Query DSL."""

    def term(self, field: str, text: str) -> Json:
        return {"term": {f"terms.{field}": text}}

    def prefix(self, field: str, text: str) -> Json:
        return {"prefix": {f"terms.{field}": text}}

    def near(self, field: str, text: str, slips: int) -> Json:
        # Any other rewrite takes only the first 50 terms, or makes a clause of each.
        return {"fuzzy": {f"terms.{field}": {"value": text, "fuzziness": slips, "rewrite": "constant_score"}}}

    def phrase(self, field: str, texts: Sequence[str]) -> Json:
        return {"match_phrase": {f"terms.{field}": " ".join(texts)}}

    among = staticmethod(among)

    def constant(self, clause: Json, score: float) -> Json:
        return {"constant_score": {"filter": clause, "boost": score}}

    def scaled(self, clause: Json, factor: float) -> Json:
        return {"bool": {"must": clause, "boost": factor}}

    def best(self, clauses: Sequence[Json]) -> Json:
        return {"dis_max": {"queries": clauses}}

    def total(self, required: Sequence[Json], optional: Sequence[Json]) -> Json:
        return {"bool": {"must": required, "should": optional}}


def _decode(record: Json) -> Document:
    passages = []
    for region in record["regions"]:
        box = (corners := region.get("box")) and tuple(corners[corner] for corner in _CORNERS)
        times = tuple((each["offset"], each["start"]) for each in region.get("times", ()))
        passages.append(Passage(**{**region, "box": box, "times": times}))
    return Document(record["content"], record.get("page"), tuple(passages), record.get("scene"))
