"""``evaluate --queries``: nDCG, reciprocal rank and recall of the first page of hits, on a team's judged queries."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from statistics import fmean

from courselens.errors import UsageError
from courselens.finding import File, Hit, Link, Question, View, view_of
from courselens.finding.places import plain_path
from courselens.jobs.judged import JudgedQuery, read_queries
from courselens.jobs.options import in_force
from courselens.library.snapshot import Library
from courselens.settings import Location, Settings

TOP = 10
"""The first page of hits."""
NDCG = f"ndcg@{TOP}"
NEAR_SECONDS = 15.0
"""A time that somebody has noted may be this far from the sentence or the slide that they meant."""


@dataclass(frozen=True, slots=True)
class QueryScore:
    """How one query fared."""

    query: str
    rank: int | None
    """Of its first answer, if that is on the first page."""
    ndcg: float
    recall: float


@dataclass(frozen=True, slots=True)
class QueryEvaluation:
    """The means over all queries, each in 0..1."""

    scores: dict[str, float]
    queries: tuple[QueryScore, ...]
    left_out: tuple[str, ...]
    """Why some rows were not used."""
    notices: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Answer:
    """A judged place, with its file's id."""

    file: str
    page: int | None
    time: float | None

    def is_at(self, place: Hit | Link) -> bool:
        if place.file != self.file:
            return False
        if self.time is None:  # a time says more than a page, since a new model may cut a recording otherwise
            return self.page in (None, place.page)
        start, end = place.start, place.end
        return start is not None and end is not None and start - NEAR_SECONDS <= self.time <= end + NEAR_SECONDS


Key = dict[str, dict[Answer, float]]
"""For each query, its answers with their grades."""


def evaluate_queries(
    queries: Location | Sequence[JudgedQuery], *, library: Location | None = None, settings: Settings | None = None
) -> QueryEvaluation:
    """Score the live generation on judged queries, or on a CSV file of them."""
    judged = queries if isinstance(queries, Sequence) and not isinstance(queries, str) else read_queries(queries)

    def evaluate(view: View) -> QueryEvaluation:
        key, left_out = answer_key(judged, view)
        if not key:
            raise UsageError(f"no query has an answer in the library{f': {left_out[0]}' if left_out else ''}")
        return score(view, key, left_out)

    return Library(in_force(settings, library)).read(lambda now: evaluate(view_of(now, now.manifest.live)))


def answer_key(judged: Iterable[JudgedQuery], view: View) -> tuple[Key, list[str]]:
    """Find each row's file. Return the key, and what is wrong with the rows that it lacks."""
    named: dict[str, list[File]] = {}
    for file in view.files():
        named.setdefault(PurePosixPath(plain_path(file.source)).name, []).append(file)
    key: Key = {}
    left_out = []
    for row in (row for row in judged if row.grade > 0):
        path = plain_path(row.source)
        ids = _ids(path, named.get(PurePosixPath(path).name, ())) or _captioned(view, path)
        if len(ids) == 1:
            answers, answer = key.setdefault(row.query, {}), Answer(ids.pop(), row.page, row.time)
            answers[answer] = max(row.grade, answers.get(answer, 0))
        else:
            left_out.append(f"{len(ids)} files are called {row.source}" if ids else f"there is no file {row.source}")
    return key, list(dict.fromkeys(left_out))


def score(view: View, key: Key, left_out: Sequence[str] = ()) -> QueryEvaluation:
    results = {query: view.search(Question(query, top=TOP)) for query in key}
    each = tuple(score_hits(query, key[query], found.hits) for query, found in results.items())
    scores = {
        NDCG: fmean(one.ndcg for one in each),
        f"mrr@{TOP}": fmean(1 / one.rank if one.rank else 0 for one in each),
        f"recall@{TOP}": fmean(one.recall for one in each),
    }
    notices = dict.fromkeys(notice for found in results.values() for notice in found.notices)
    return QueryEvaluation(scores, each, tuple(left_out), tuple(notices))


def score_hits(query: str, answers: Mapping[Answer, float], hits: Sequence[Hit]) -> QueryScore:
    """An answer counts once. Answers that one hit has, such as a slide and its showing, are one answer."""
    waiting, gains = dict(answers), []
    for hit in hits:
        met = [answer for answer in waiting if answer.is_at(hit) or any(map(answer.is_at, hit.links))]
        gains.append(max([waiting.pop(answer) for answer in met], default=0.0))
    found = [gain for gain in gains if gain]
    ideal = sorted([*found, *waiting.values()], reverse=True)
    rank = next((at for at, gain in enumerate(gains, 1) if gain), None)
    return QueryScore(query, rank, _discounted(gains) / _discounted(ideal), len(found) / len(ideal))


def _discounted(gains: Sequence[float]) -> float:
    return sum(gain / math.log2(rank + 1) for rank, gain in enumerate(gains[:TOP], 1))


def _ids(path: str, files: Collection[File]) -> set[str]:
    """Match the whole path if any file does, or else the end of a file's path, SOURCE included."""
    whole = {file.id for file in files if plain_path(file.source) == path}
    return whole or {file.id for file in files if f"/{plain_path(f'{file.origin}/{file.source}')}".endswith(f"/{path}")}


def _captioned(view: View, path: str) -> set[str]:
    """Find the recording whose captions have a path, or the file that has an id."""
    try:
        return {view.file(path).id}
    except UsageError:
        return set()
