"""Scores on cases that are worked out by hand, and their properties on random pages."""

import random
from dataclasses import asdict, replace

import numpy as np
import pytest

from pipeline_lib.records import Face, Kind, Line, Region
from pipeline_lib.training.matching import average_precision, deteval, lies_in
from pipeline_lib.training.metrics import Prediction, score
from pipeline_lib.training.samples import Label, Sample


def row(number, x0=0.0, x1=1.0):
    return x0, number / 10, x1, (number + 1) / 10


def region(kind, box, salience=0.5, confidence=1.0):
    return Region(kind, box, "", salience, confidence=confidence)


def page(labels=None, regions=(), lines=(), found_lines=(), **fields):
    return Sample("page", "author", b"", labels, lines, **fields), Prediction(regions, found_lines)


def test_no_pages_say_nothing():
    assert set(asdict(score([])).values()) == {None}


def test_salient_regions_match_once_whatever_their_kind():
    labels = (
        Label(Kind.TITLE, row(0)),
        Label(Kind.TEXT, row(1)),
        Label(Kind.TEXT, row(2)),
        Label(Kind.FURNITURE, row(9)),
    )
    regions = [
        region(Kind.TEXT, row(0)),
        region(Kind.TEXT, row(1, x1=0.6)),
        region(Kind.TEXT, row(1, x1=0.8)),
        region(Kind.TEXT, row(2, x1=0.4)),
        region(Kind.TEXT, row(5)),
        region(Kind.PRESENTER, row(7)),
    ]
    scores = score([page(labels, regions, ignored=(row(5, x1=0.3), row(5, 0.3, 0.6)))])
    assert (scores.region_precision, scores.region_recall) == pytest.approx((2 / 4, 2 / 3))
    assert (scores.region_f1, scores.region_iou) == pytest.approx((4 / 7, 0.9))
    assert (scores.title_f1, scores.text_f1, scores.furniture_f1) == pytest.approx((0, 2 / 6, 0))
    assert scores.macro_f1 == pytest.approx(1 / 9)
    assert (scores.presenter_f1, scores.salience_ap, scores.title_found) == (None, None, 0)


def test_overlapping_ignored_areas_count_once():
    assert not lies_in(row(0), [row(0, x1=0.4)] * 2)


def test_salience_pooled_by_page_and_on_matches():
    first = page(
        (Label(Kind.TEXT, row(0), False), Label(Kind.TEXT, row(1, x1=0.5), True), Label(Kind.TEXT, row(2), True)),
        [region(Kind.TEXT, row(0), 0.6), region(Kind.TEXT, row(1, x1=0.5), 0.8), region(Kind.FURNITURE, row(9), 0.9)],
    )
    second = page((Label(Kind.TEXT, row(3, x1=0.2), True),), [region(Kind.TEXT, row(3, x1=0.2), 0.1)])
    unjudged = page((Label(Kind.TEXT, row(0)), Label(Kind.FURNITURE, row(9), False)), [region(Kind.TEXT, row(5), 1)])
    scores = score([first, second, unjudged])
    assert scores.salience_ap == pytest.approx((1 / 2 + 2 / 4) / 3)
    assert scores.salience_ap_by_area == pytest.approx((1 / 3 + 2 / 4) / 3)
    assert scores.salience_ap_by_position == pytest.approx((1 / 2 + 2 / 3) / 3)
    assert scores.page_salience_ap == pytest.approx((1 / 4 + 1) / 2)
    assert scores.matched_salience_ap == pytest.approx((1 + 2 / 3) / 2)


def test_equal_ranks_earn_the_share_of_hits():
    assert average_precision([(1, True), (1, False), (1, False), (1, False)], 1) == 0.25


def test_ap50_ranks_by_confidence_under_the_envelope():
    labels = tuple(Label(Kind.FIGURE, row(number)) for number in range(4))
    regions = [region(Kind.FIGURE, row(at), confidence=c) for at, c in ((0, 0.9), (0, 0.8), (1, 0.7), (2, 0.6))]
    scores = score([page(labels, regions)])
    assert scores.figure_ap50 == scores.mean_ap50 == pytest.approx((1 + 3 / 4 + 3 / 4) / 4)
    assert scores.table_ap50 is None


def test_only_the_most_confident_title_counts():
    title, right = (Label(Kind.TITLE, row(0)),), region(Kind.TITLE, row(0), confidence=0.5)
    pages = page(title, [right]), page(title, [right, region(Kind.TITLE, row(4))]), page((), [right])
    assert score(pages).title_found == 0.5


@pytest.mark.parametrize(
    ("true", "found", "credits"),
    [
        ([row(0, x1=0.45)], [row(0)], ([1], [1])),
        ([row(0, x1=0.35)], [row(0)], ([0], [0])),
        ([row(0)], [row(0, x1=0.7)], ([0], [0])),
        ([row(0)], [row(0, x1=0.45), row(0, 0.55)], ([0.8], [1, 1])),
        ([row(0, x1=0.45), row(0, 0.55)], [row(0)], ([1, 1], [0.8])),
        ([row(0)], [], ([0], [])),
    ],
)
def test_deteval(true, found, credits):
    assert tuple(credit.tolist() for credit in deteval(true, found)) == credits


def test_lines_are_scored_against_the_text_layer_only():
    lines = Line(row(0), "The ﬁrst law of it", face=Face.PROSE), Line(row(1), "entropy", face=Face.MATH)
    found = [Line(row(0, x1=0.45), "THE first"), Line(row(0, 0.55), "low"), *(Line(row(at), "") for at in (1, 3, 5, 7))]
    scan = page(lines=(Line(row(0), "scanned"),), found_lines=found)
    scores = score([page(lines=(*lines, Line(row(3), "read")), found_lines=found, pictures=(row(5),)), scan])
    assert (scores.line_precision, scores.line_recall) == pytest.approx((3 / 4, 1.8 / 2))
    assert (scores.line_iou_precision, scores.line_iou_recall, scores.word_recall) == (1 / 4, 1 / 2, 2 / 4)
    assert scores.region_f1 is None


def random_page(chance, noise):
    kinds = Kind.TITLE, Kind.TEXT, Kind.FIGURE, Kind.TABLE
    labels = tuple(Label(chance.choice(kinds), row(at, x1=chance.uniform(0.3, 1)), at % 2 == 0) for at in range(8))
    regions = [
        region(label.kind, tuple(np.add(label.box, chance.uniform(0, noise))), label.key, chance.random())
        for label in labels
    ]
    lines = tuple(Line(label.box, "some words", face=Face.PROSE) for label in labels)
    return page(labels, regions, lines, [Line(found.box, "some words") for found in regions])


@pytest.mark.parametrize("seed", range(5))
def test_the_truth_scores_one_and_silence_zero(seed):
    chance = random.Random(seed)
    pages = [random_page(chance, 0) for _ in range(4)]
    perfect = {name: value for name, value in asdict(score(pages)).items() if value is not None and "_by_" not in name}
    assert perfect == pytest.approx(dict.fromkeys(perfect, 1))
    assert set(asdict(score((sample, Prediction((), ())) for sample, _ in pages)).values()) == {0, None}


@pytest.mark.parametrize("seed", range(5))
def test_scores_are_shares_that_no_order_changes(seed):
    chance = random.Random(seed)
    pages = [random_page(chance, 0.06) for _ in range(6)]
    scores = asdict(score(pages))
    assert all(value is None or 0 <= value <= 1 for value in scores.values())
    turned = [(replace(s, labels=s.labels[::-1]), Prediction(p.regions[::-1], p.lines[::-1])) for s, p in pages[::-1]]
    assert asdict(score(turned)) == pytest.approx(scores)
