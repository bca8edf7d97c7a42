"""What is known for a document in one search, and the passage and the score that follow from it."""

from __future__ import annotations

from dataclasses import dataclass, field

from index import weights
from index.query import Query
from index.records import FURNITURE, PICTORIAL, TITLE, Document, Found, Match
from index.wording import Wording


@dataclass(slots=True)
class Evidence:
    """Each source fills in its part. Similarities are in multiples of the embedder's floor."""

    document: Document
    words: float = 0.0
    whole: float = 0.0
    """The similarity of the document as one text."""
    parts: dict[int, float] = field(default_factory=dict)
    """That of each passage, by number."""
    picture: Found | None = None
    said: float = 0.0
    """The score of the best speech over the page."""

    @property
    def meaning(self) -> float:
        return (self.whole + max(self.parts.values(), default=self.whole)) / 2

    @property
    def promise(self) -> float:
        """The score before a passage is chosen."""
        return self.words + self.beyond_words

    @property
    def beyond_words(self) -> float:
        seen = weights.PICTURE * self.picture.score if self.picture else 0.0
        return weights.MEANING * max(self.meaning, 0.0) + seen + weights.SAID * self.said

    def match(self, query: Query, kind: str | None) -> Match | None:
        """Return the passage that answers best, if any does."""
        passages = self.document.passages
        wording = Wording(query, passages)
        worths = [wording.worths(at) for at in range(len(passages))]
        titles = [worth for passage, worth in zip(passages, worths, strict=True) if passage.kind == TITLE]
        context = [weights.TITLE_AS_CONTEXT * max(each) for each in zip([0.0] * len(query.terms), *titles, strict=True)]
        on_page = sum(max(column) for column in zip(*worths, strict=True)) or 1.0
        options = []
        for at, (passage, worth) in enumerate(zip(passages, worths, strict=True)):
            if kind not in (None, passage.kind):
                continue
            own = any(value for value, term in zip(worth, query.terms, strict=True) if term.essential)
            seen = self.picture is not None and self.picture.number == passage.number
            meant = self.parts.get(passage.number, self.whole if passage.kind != FURNITURE else 0.0)
            beside = passage.kind in PICTORIAL and (self.said > 0 if kind is None else self.words + self.said > 0)
            if own or seen or beside or (meant > 0 and max(meant, self.whole) >= 1):
                held = sum(worth if passage.kind == FURNITURE else map(max, worth, context)) / on_page
                weight = (weights.TITLE_PASSAGE if passage.kind == TITLE else 1) * (
                    1 + weights.SALIENCE * passage.salience
                )
                fit = (self.words * held * own + weights.MEANING * max(meant, 0.0) + 1e-3) * weight
                options.append((seen, wording.quotes(at), fit, -at, held, weight))
        if not options:
            return None
        *_, at, held, weight = max(options)
        score = self.words * weight * (weights.SCATTERED + (1 - weights.SCATTERED) * held) + self.beyond_words
        return Match(self.document, passages[-at], round(score, 4), wording.highlights(-at))
