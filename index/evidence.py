"""What is known for a document in one search, and the passage and the score that follow from it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial

from index import weights
from index.query import Query
from index.records import FURNITURE, PICTORIAL, SPEECH, TITLE, Document, Found, Match, Passage
from index.wording import Wording


@dataclass(slots=True)
class Evidence:
    """Each source fills in its part. Similarities are in multiples of the embedder's floor."""

    query: Query
    document: Document
    words: float = 0.0
    parts: dict[int, float] = field(default_factory=dict)
    """The similarity of each passage, by number."""
    nearest: float = 0.0
    """The greatest of those and of the whole document's."""
    meaning: float = 0.0
    """What they come to together."""
    chance: float = math.inf
    """The similarity that the nearest of all the permitted vectors may have by chance."""
    picture: Found | None = None
    said: float = 0.0
    """The score of the best speech over the page."""
    file: float = 0.0
    """That of the best pages of its file."""

    @property
    def promise(self) -> float:
        """The score before a passage is chosen."""
        return self.words + self._beyond_words

    def compared(self, whole: float, parts: dict[int, float], chance: float) -> None:
        """Take in the similarities of the whole and of its passages."""
        self.parts, self.nearest, self.chance = parts, max([whole, *parts.values()]), chance
        best = max((self._meant(each) for each in self.document.passages if each.number in parts), default=whole)
        self.meaning = max(weights.AS_A_WHOLE * whole + (1 - weights.AS_A_WHOLE) * best, 0.0)

    def choose(self, kind: str | None) -> "Choice | None":
        """Return the passage that answers best, if any does."""
        query, passages = self.query, self.document.passages
        wording = Wording(query, passages, matched=self.words > 0)
        worths = [wording.worths(at) for at in range(len(passages))]
        titles = (worth for passage, worth in zip(passages, worths, strict=True) if passage.kind == TITLE)
        context = {number: weights.TITLE_AS_CONTEXT * worth for number, worth in _highest(titles).items()}
        found = [wording.sureness(number) for number, term in enumerate(query.terms) if term.essential]
        on_page, options = sum(_highest(worths).values()) or 1, []
        for at, (passage, worth) in enumerate(zip(passages, worths, strict=True)):
            own = bool(worth) and any(query.terms[number].essential for number in worth)
            seen = self.picture is not None and self.picture.number == passage.number
            if kind in (None, passage.kind) and (own or seen or self._implied(passage, kind)):
                in_context = _highest([worth, context]) if context and passage.kind != FURNITURE else worth
                held = sum(in_context.values()) / on_page
                weight = (query.weights.title_passage if passage.kind == TITLE else 1) * _salient(passage)
                by_words_alone = passage.kind == SPEECH and any(found)  # they tell the very cue
                meant = 0.0 if by_words_alone else self._meant(passage)
                fit = self.words * held * own * weight + query.weights.meaning * meant
                options.append((seen, wording.quotes(at), passage.kind == query.sought, fit, weight, -at, held))
        if not options:
            return None
        *_, weight, at, held = max(options)
        coverage = sum(found) / max(len(found), 1)
        weight *= _between(weights.SCATTERED, held) * _between(query.weights.partial, coverage)
        return Choice(self, wording, -at, round(self.words * weight + self._beyond_words, 4), found)

    @property
    def _beyond_words(self) -> float:
        own = self.query.weights
        seen = weights.PICTURE * self.picture.score if self.picture else 0.0
        sought = self.query.sought and any(passage.kind == self.query.sought for passage in self.document.passages)
        context = weights.SAID * self.said + own.file * self.file + (weights.SOUGHT_KIND if sought else 0.0)
        return own.meaning * self.meaning + seen + context

    def _meant(self, passage: Passage) -> float:
        if passage.number not in self.parts:
            return -weights.SALIENT_MEANING
        faint = 1 - passage.salience if self.document.page else 0.0
        return self.parts[passage.number] - weights.SALIENT_MEANING * faint

    def _implied(self, passage: Passage, kind: str | None) -> bool:
        """Tell whether a passage can answer without any of the query's words: by its meaning or by its context."""
        if passage.kind in PICTORIAL and (self.said or (passage.kind in (kind, self.query.sought) and self.words)):
            return True
        if self.document.page is None or kind is None:
            return self.nearest >= self.chance and (passage.number in self.parts or not self.parts)
        return self.parts.get(passage.number, 0.0) >= self.chance


@dataclass(frozen=True, slots=True)
class Choice:
    """A document's best passage."""

    evidence: Evidence
    wording: Wording
    at: int
    score: float
    found: list[float]
    """For each essential term, 1 if the document has it, 0 if not, and something between for a loose match."""

    @property
    def passage(self) -> Passage:
        return self.evidence.document.passages[self.at]

    def match(self) -> Match:
        return Match(self.evidence.document, self.passage, self.score, partial(self.wording.highlights, self.at))


def _highest(worths: Iterable[dict[int, float]]) -> dict[int, float]:
    highest: dict[int, float] = {}
    for each in worths:
        for number, worth in each.items():
            highest[number] = max(worth, highest.get(number, 0.0))
    return highest


def _between(least: float, share: float) -> float:
    return least + (1 - least) * share


def _salient(passage: Passage) -> float:
    return 1 + weights.SALIENCE * passage.salience
