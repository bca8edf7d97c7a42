"""The running counts behind each measure. Pages are added one at a time, and none of their pictures is kept."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from pipeline_lib.records import Box, Face, Kind, Line, Region
from pipeline_lib.training.matching import MATCH_IOU, average_precision, deteval, ious, lies_in, match
from pipeline_lib.training.samples import Label, Sample

NOT_SALIENT = Kind.FURNITURE, Kind.PRESENTER

_WORD = re.compile(r"[^\W\d_]{3,}")


def ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def mean(values: Sequence[float | None]) -> float | None:
    """The mean of the values that are known."""
    known = [value for value in values if value is not None]
    return ratio(sum(known), len(known))


@dataclass
class Matches:
    """Boxes that are paired one to one."""

    true: int = 0
    found: int = 0
    overlaps: list[float] = field(default_factory=list)

    def add(self, true: Sequence[Box], found: Sequence[Box], ignored: Sequence[Box]) -> None:
        pairs = match(true, found)
        self.true += len(true)
        self.found += sum(at in pairs or not lies_in(box, ignored) for at, box in enumerate(found))
        self.overlaps += [overlap for _, overlap in pairs.values()]

    @property
    def precision(self) -> float | None:
        return ratio(len(self.overlaps), self.found or self.true)

    @property
    def recall(self) -> float | None:
        return ratio(len(self.overlaps), self.true)

    @property
    def f1(self) -> float | None:
        return ratio(2 * len(self.overlaps), self.true + self.found)


@dataclass
class Detections:
    """Regions of one kind, ranked by confidence. The most confident takes a true box first."""

    true: int = 0
    ranked: list[tuple[float, bool]] = field(default_factory=list)

    def add(self, true: Sequence[Box], found: Sequence[Region], ignored: Sequence[Box]) -> None:
        self.true += len(true)
        free = list(true)
        for region in sorted(found, key=lambda region: -region.confidence):
            overlap = ious(free, [region.box])
            if hit := bool(overlap.max(initial=0) >= MATCH_IOU):
                del free[int(overlap.argmax())]
            if hit or not lies_in(region.box, ignored):
                self.ranked.append((region.confidence, hit))

    @property
    def ap(self) -> float | None:
        return average_precision(self.ranked, self.true, envelope=True)


@dataclass
class Ranking:
    """How well one order of the regions brings up the key content."""

    rank: Callable[[Region], float]
    pages: list[tuple[list[tuple[float, bool]], int]] = field(default_factory=list)
    """For each page, its ranked regions and the number of its key labels."""
    matched: list[tuple[float, bool]] = field(default_factory=list)

    def add(self, labels: Sequence[Label], found: Sequence[Region], ignored: Sequence[Box]) -> None:
        if all(label.key is None for label in labels if label.kind not in NOT_SALIENT):
            return
        pairs, ranked = match([label.box for label in labels], [region.box for region in found]), []
        for at, region in enumerate(found):
            if at not in pairs:
                if not lies_in(region.box, ignored):
                    ranked.append((self.rank(region), False))
            elif (label := labels[pairs[at][0]]).key is not None:
                ranked.append((self.rank(region), label.key))
                if label.kind not in NOT_SALIENT and region.kind not in NOT_SALIENT:
                    self.matched.append(ranked[-1])
        self.pages.append((ranked, sum(bool(label.key) for label in labels)))

    @property
    def pooled_ap(self) -> float | None:
        return average_precision([item for page, _ in self.pages for item in page], sum(key for _, key in self.pages))

    @property
    def page_ap(self) -> float | None:
        return mean([average_precision(*page) for page in self.pages])

    @property
    def matched_ap(self) -> float | None:
        return average_precision(self.matched, sum(hit for _, hit in self.matched))


@dataclass
class Reading:
    """Lines and words, against the text layer. What OCR read is no truth, and neither is its absence from a picture."""

    paired: Matches = field(default_factory=Matches)
    true_credits: list[float] = field(default_factory=list)
    found_credits: list[float] = field(default_factory=list)
    words: int = 0
    words_found: int = 0

    def add(self, sample: Sample, lines: Sequence[Line]) -> None:
        layer = [line for line in sample.lines or () if line.face is not Face.UNKNOWN]
        if not layer:
            return
        unknown = [*sample.pictures, *(line.box for line in sample.lines or () if line.face is Face.UNKNOWN)]
        true, found = [line.box for line in layer], [line.box for line in lines]
        self.paired.add(true, found, unknown)
        true_credit, found_credit = deteval(true, found)
        self.true_credits += true_credit.tolist()
        self.found_credits += [
            c for c, box in zip(found_credit.tolist(), found, strict=True) if c or not lies_in(box, unknown)
        ]
        words = search_words(" ".join(line.text for line in layer))
        self.words += len(words)
        self.words_found += len(words & search_words(" ".join(line.text for line in lines)))

    @property
    def precision(self) -> float | None:
        return ratio(sum(self.found_credits), len(self.found_credits) or len(self.true_credits))


def search_words(text: str) -> set[str]:
    """The distinct words of three letters or more, folded as a search would fold them."""
    return set(_WORD.findall(unicodedata.normalize("NFKC", text).casefold()))
