"""Scores predicted regions and lines against labelled pages.

Boxes match at an IoU of 0.5. A prediction that matches nothing is not counted if it lies mostly where the labels do
not say what is true.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from pipeline_lib.records import Kind, Line, Region
from pipeline_lib.training.matching import areas, match
from pipeline_lib.training.samples import Sample
from pipeline_lib.training.tallies import NOT_SALIENT, Detections, Matches, Ranking, Reading, mean, ratio


@dataclass(frozen=True, slots=True)
class Prediction:
    """What a model finds on a page."""

    regions: Sequence[Region]
    lines: Sequence[Line]


@dataclass(frozen=True, slots=True)
class Scores:
    """Each is in 0..1, or None where the labels cannot say."""

    region_precision: float | None
    """Of salient regions, which are all but furniture and presenters, whatever their kind."""
    region_recall: float | None
    region_f1: float | None
    region_iou: float | None
    """The mean over the matches."""
    salience_ap: float | None
    """All pages' regions in one ranking. A hit matches a key label, and a missed label is never retrieved."""
    salience_ap_by_area: float | None
    salience_ap_by_position: float | None
    page_salience_ap: float | None
    """The mean over the pages that have key content, each ranked by itself."""
    page_salience_ap_by_area: float | None
    page_salience_ap_by_position: float | None
    matched_salience_ap: float | None
    """One ranking of the salient regions that match a salient label, which leaves out the errors of detection."""
    matched_salience_ap_by_area: float | None
    matched_salience_ap_by_position: float | None
    line_precision: float | None
    """By DetEval, against the text layer."""
    line_recall: float | None
    line_iou_precision: float | None
    """By one-to-one matches."""
    line_iou_recall: float | None
    word_recall: float | None
    figure_ap50: float | None
    table_ap50: float | None
    mean_ap50: float | None
    title_found: float | None
    """The share of the pages with a title on which the most confident predicted title matches."""
    title_f1: float | None
    text_f1: float | None
    formula_f1: float | None
    code_f1: float | None
    table_f1: float | None
    figure_f1: float | None
    handwriting_f1: float | None
    furniture_f1: float | None
    presenter_f1: float | None
    macro_f1: float | None
    """The mean over the kinds that the labels have."""


def score(pairs: Iterable[tuple[Sample, Prediction]]) -> Scores:
    """Score the pages together. One without labels counts only for its lines, and one without lines for its regions."""
    tally = _Tally()
    for sample, prediction in pairs:
        tally.add(sample, prediction)
    return tally.scores()


class _Tally:
    def __init__(self) -> None:
        self._salient, self._reading = Matches(), Reading()
        self._kinds = {kind: Matches() for kind in Kind if kind is not Kind.SPEECH}
        self._detections = {Kind.FIGURE: Detections(), Kind.TABLE: Detections()}
        self._rankings = {  # by the ending of their scores' names
            "": Ranking(lambda region: region.salience),
            "_by_area": Ranking(lambda region: float(areas([region.box])[0])),
            "_by_position": Ranking(lambda region: -region.box[1]),
        }
        self._titles: list[bool] = []

    def add(self, sample: Sample, prediction: Prediction) -> None:
        self._reading.add(sample, prediction.lines)
        labels, regions, ignored = sample.labels, prediction.regions, sample.ignored
        if labels is None:
            return
        self._salient.add(
            [label.box for label in labels if label.kind not in NOT_SALIENT],
            [region.box for region in regions if region.kind not in NOT_SALIENT],
            ignored,
        )
        for ranking in self._rankings.values():
            ranking.add(labels, regions, ignored)
        for kind, matches in self._kinds.items():
            true = [label.box for label in labels if label.kind is kind]
            found = sorted((region for region in regions if region.kind is kind), key=lambda region: -region.confidence)
            matches.add(true, [region.box for region in found], ignored)
            if kind in self._detections:
                self._detections[kind].add(true, found, ignored)
            if kind is Kind.TITLE and true:
                self._titles.append(bool(match(true, [region.box for region in found[:1]])))

    def scores(self) -> Scores:
        kinds = {f"{kind}_f1": matches.f1 if matches.true else None for kind, matches in self._kinds.items()}
        boxes = {f"{kind}_ap50": detections.ap for kind, detections in self._detections.items()}
        return Scores(
            region_precision=self._salient.precision,
            region_recall=self._salient.recall,
            region_f1=self._salient.f1,
            region_iou=mean(self._salient.overlaps),
            **{f"salience_ap{by}": ranking.pooled_ap for by, ranking in self._rankings.items()},
            **{f"page_salience_ap{by}": ranking.page_ap for by, ranking in self._rankings.items()},
            **{f"matched_salience_ap{by}": ranking.matched_ap for by, ranking in self._rankings.items()},
            line_precision=self._reading.precision,
            line_recall=mean(self._reading.true_credits),
            line_iou_precision=self._reading.paired.precision,
            line_iou_recall=self._reading.paired.recall,
            word_recall=ratio(self._reading.words_found, self._reading.words),
            **boxes,
            mean_ap50=mean(list(boxes.values())),
            title_found=mean(self._titles),
            **kinds,
            macro_f1=mean(list(kinds.values())),
        )
