"""Search by words, by a picture and by a hit."""

from dataclasses import dataclass
from typing import Annotated

from anyio.to_thread import run_sync
from fastapi import Query, UploadFile

from courselens.finding import Question, Rerank, Results
from courselens.finding.questions import LONGEST_QUERY
from courselens.server.answers import Hit, Hits, hits_out
from courselens.server.parameters import Filtering, HitId, Offset, Top
from courselens.server.rules import HEAVY_COST, UPLOAD_BYTES, Asking, Rule, router_for
from courselens.server.site import Asker

light, heavy = router_for(Rule.MEMBER, "search"), router_for(Rule.MEMBER, "search", HEAVY_COST, UPLOAD_BYTES)
ROUTERS = (light, heavy)

Words = Annotated[str, Query(max_length=LONGEST_QUERY, description='Words in "double quotes" must stand together.')]


@dataclass(frozen=True, slots=True)
class Suggestions:
    """The query with its last word completed."""

    suggestions: list[str]


@light.get("/api/search")
def search(asker: Asking, q: Words, filters: Filtering, top: Top = 10, offset: Offset = 0) -> Hits:
    """Find regions and speech by their words and meaning, in an order that suits whoever has signed in."""
    return _hits(asker, asker.view.search(Question(q, filters=filters, top=top, offset=offset, rerank=_rerank(asker))))


@heavy.post("/api/search/image")
async def search_by_image(
    asker: Asking, image: UploadFile, filters: Filtering, q: Words = "", top: Top = 10, offset: Offset = 0
) -> Hits:
    """Find the page and the region that a photo, a screenshot or a crop shows."""

    def answer() -> Hits:
        return _hits(asker, asker.view.search(Question(q, image.file.read(), filters=filters, top=top, offset=offset)))

    return await run_sync(answer, limiter=asker.site.heavy)


@light.get("/api/suggestions")
def suggestions(asker: Asking, q: Words, filters: Filtering) -> Suggestions:
    """Complete a query in ways that find something."""
    return Suggestions(asker.view.suggest(q, filters))


@light.get("/api/hits/{hit}")
def hit(asker: Asking, hit: HitId) -> Hit:
    """Look up one hit."""
    return hits_out(asker.site.serving, [asker.view.hit(hit)])[0]


@light.get("/api/hits/{hit}/similar")
def similar(asker: Asking, hit: HitId, filters: Filtering, top: Top = 10, offset: Offset = 0) -> Hits:
    """Find what means or looks the same as a hit."""
    return _hits(asker, asker.view.similar(hit, filters, top, offset))


def _rerank(asker: Asker) -> Rerank | None:
    return asker.site.personaliser.reranker(asker.view, asker.learner) if asker.person.learner else None


def _hits(asker: Asker, results: Results) -> Hits:
    return Hits(hits_out(asker.site.serving, results.hits), results.more, results.notices)
