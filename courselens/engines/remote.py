"""Text indices on Elasticsearch or OpenSearch.

A record is named by its content and recipe, and every query admits only the holdings of a manifest. So an update only
adds records, which show when a manifest names them, and a removal asks nothing of the server.
"""

import hashlib
import os
import secrets
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from courselens.engines import bulk
from courselens.engines.feed import Holdings, read_ahead, read_documents, text_difference
from courselens.engines.versions import VERSION
from courselens.errors import LibraryError
from courselens.library.catalogue import Holding
from courselens.library.manifest import TextIndex
from courselens.library.store import Store
from courselens.services.outage import ServiceError
from courselens.services.search import Json, Refusal, SearchServer
from courselens.settings import Settings
from index.server import DEFINITION, ServerEngine, among, encode

KEY_DIGITS = 20
"""Of the hash that names a holding. A query carries one for each file; 80 bits keep any two apart."""
COUNTED_AT_ONCE = 10_000
"""Holdings. A server returns at most 65,535 groups."""
EXPUNGE_SECONDS, EXPUNGE_PAUSE_SECONDS = 600, 3
"""A server keeps deleted records until its replicas' leases have moved on, which they do every 30 seconds."""


class RemoteIndices:
    """The work of `TextIndices` on the text, for a search server."""

    def __init__(self, store: Store, settings: Settings, library_id: str) -> None:
        self._store, self._server = store, SearchServer(settings)
        # A copy of a library has the same id. With the place in the names, it leaves the original's indices and alias.
        place = hashlib.sha256(os.fsencode(store.location)).hexdigest()[:8]
        self._alias = f"{settings.search_prefix}-{library_id}-{place}"
        self._stem = f"{self._alias}-"

    def update(self, index: TextIndex | None, held: Holdings, wanted: Holdings) -> TextIndex:
        index = index or self._create()
        if added := text_difference(held, wanted).add:
            with self._existing(index):
                bulk.send(self._server, _writing(index.name), read_ahead(added, self._records))
                self._server.call(lambda client: client.indices.refresh(index=index.name))
        return index

    def open(self, index: TextIndex, holdings: Holdings) -> ServerEngine:
        def term_vectors(body: Json) -> Json:
            with self._existing(index):
                return self._server.call(lambda client: client.termvectors(index=index.name, body=body))

        keys = {content: _key(holding) for content, holding in holdings.items()}
        return ServerEngine(partial(self._search, index), term_vectors, keys)

    def count(self, index: TextIndex, holdings: Holdings) -> dict[str, int]:
        keys, counts = [_key(holding) for holding in holdings.values()], {}
        for start in range(0, len(keys), COUNTED_AT_ONCE):
            groups = {"holdings": {"terms": {"field": "holding", "size": COUNTED_AT_ONCE}}}
            body = {"size": 0, "query": among("holding", keys[start : start + COUNTED_AT_ONCE]), "aggs": groups}
            for group in self._search(index, body)["aggregations"]["holdings"]["buckets"]:
                counts[group["key"]] = group["doc_count"]
        return {content: counts.get(key, 0) for content, key in zip(holdings, keys, strict=True)}

    def purge(self, index: TextIndex, contents: Collection[str]) -> TextIndex:
        """Purge all of the library's indices at once: they wait out one lease together, and strays are not missed."""
        names = f"{index.name}*,{self._stem}*"  # a pattern that matches nothing is no error
        self._delete(names, among("content", contents), conflicts="abort")
        deadline = time.monotonic() + EXPUNGE_SECONDS
        while self._expunge(names):
            if time.monotonic() > deadline:
                raise ServiceError(f"{self._server} has deleted the records but still has them on disk: run this again")
            time.sleep(EXPUNGE_PAUSE_SECONDS)
        return index

    def drop_stale(self, index: TextIndex, holdings: Holdings, before: float) -> int:
        if not self._owns(index.name):
            return 0
        kept = among("holding", [_key(holding) for holding in holdings.values()])
        stale = {"bool": {"filter": {"range": {"written": {"lt": int(before * 1000)}}}, "must_not": kept}}
        with self._existing(index):  # a conflict is a record that a publisher has just written again, and it stays
            return self._delete(str(index.name), stale, conflicts="proceed")

    def created(self) -> dict[str, float]:
        """Return the time at which each of the library's indices was made."""
        found = self._server.call(lambda client: client.indices.get_settings(index=f"{self._stem}*"))
        return {name: int(each["settings"]["index"]["creation_date"]) / 1000 for name, each in found.items()}

    def drop(self, name: str) -> None:
        if self._owns(name):
            self._server.call(lambda client: client.indices.delete(index=name, ignore_unavailable=True))

    def point_alias(self, name: str | None) -> None:
        if name and not self._owns(name):
            return
        found = self._server.call(lambda client: client.indices.get_alias(index=f"{self._stem}*"))
        bearers = {each for each, about in found.items() if self._alias in about["aliases"]}
        actions = [{"remove": {"index": each, "alias": self._alias}} for each in sorted(bearers - {name})]
        actions += [{"add": {"index": name, "alias": self._alias}}] if name and name not in bearers else []
        if actions:
            self._server.call(lambda client: client.indices.update_aliases(body={"actions": actions}))

    def _create(self) -> TextIndex:
        name = self._stem + secrets.token_hex(4)
        body: Json = DEFINITION | {"aliases": {_writing(name): {}}}
        try:
            self._server.call(lambda client: client.indices.create(index=name, body=body))
        except Refusal as refusal:
            if refusal.kind != "resource_already_exists_exception":  # otherwise the answer to a first try was lost
                raise
        return TextIndex(self._server.settings.search_client, VERSION, {}, name)

    def _records(self, holding: Holding) -> Iterator[bulk.Record]:
        for document in read_documents(self._store, holding):
            place = f"page-{document.page}" if document.page else f"cue-{document.passages[0].number}"
            fields = {"holding": _key(holding), "recipe": holding.recipe, "written": int(time.time() * 1000)}
            yield bulk.Record(f"{fields['holding']}-{place}", f"{holding.content} {place}", fields | encode(document))

    def _search(self, index: TextIndex, body: Json) -> Json:
        with self._existing(index):
            return self._server.call(
                lambda client: client.search(index=index.name, body=body, allow_partial_search_results=False)
            )

    def _delete(self, names: str, query: Json, conflicts: str) -> int:
        self._server.call(lambda client: client.indices.refresh(index=names))  # a broken-off bulk did not refresh
        answer = self._server.call(
            lambda client: client.delete_by_query(
                index=names, body={"query": query}, conflicts=conflicts, refresh=True
            ),
            patient=True,
        )
        return int(answer["deleted"])

    def _expunge(self, names: str) -> bool:
        """Have the segments that hold deleted records written anew. Tell whether any such segment is left."""
        steps: tuple[Callable[[Any], Any], ...] = (
            lambda client: client.indices.flush(index=names, force=True),
            lambda client: client.indices.forcemerge(index=names, only_expunge_deletes=True),
            lambda client: client.indices.refresh(index=names),
        )
        for step in steps:
            self._server.call(step, patient=True)
        found = self._server.call(lambda client: client.indices.segments(index=names))["indices"]
        copies = [copy for each in found.values() for shard in each["shards"].values() for copy in shard]
        return any(segment["deleted_docs"] for copy in copies for segment in copy["segments"].values())

    def _owns(self, name: str | None) -> bool:
        return name is not None and name.startswith(self._stem)

    @contextmanager
    def _existing(self, index: TextIndex) -> Iterator[None]:
        try:
            yield
        except Refusal as refusal:
            if refusal.kind != bulk.NO_INDEX:
                raise
            raise LibraryError(
                f"{self._server} has no index {index.name}: `courselens reindex` builds one from the library"
            ) from None


def _key(holding: Holding) -> str:
    return hashlib.sha256(f"{holding.content}/{holding.recipe}".encode()).hexdigest()[:KEY_DIGITS]


def _writing(name: str | None) -> str:
    """Name the alias that an index is written through, and that goes when it does."""
    return f"{name}-write"
