"""Training, scoring and enrichment as a team runs them. The trainings are a step or two long."""

import json
import sys
from io import BytesIO
from pathlib import Path

import pytest
from PIL import Image

from courselens import activate_model, add_model, enrich, erase, evaluate, ingest, list_models, status, train
from courselens.errors import LibraryError, UsageError
from courselens.jobs.archive_sample import Lookalikes, draw_pages
from courselens.jobs.comparison import Bar, compare
from courselens.jobs.enrich import Candidate, judge
from courselens.jobs.label_sets import hold_out
from courselens.library.models import store_weights
from pipeline_lib.models.files import BUNDLED, REGIONS
from pipeline_lib.training.samples import Sample
from tests.application.labelling import ANIMALS, coco, regions_copy, slide, yolo
from tests.application.making import captions, deck, found, misreading, run, snapshot, stamps, write

pytestmark = pytest.mark.usefixtures("no_workers")


@pytest.fixture
def torch(require):
    require("torch")


def compressed(picture, scale=0.6):
    with Image.open(BytesIO(picture)) as image:
        image.resize((int(image.width * scale), int(image.height * scale))).save(
            output := BytesIO(), "JPEG", quality=40
        )
    return output.getvalue()


def test_coco_and_yolo_labels_give_the_same_scores_with_no_library():
    result = run("evaluate", coco("coco", "ada", pages=2), "--json")
    scored = json.loads(result.stdout)
    assert (scored["model"], scored["pages"]) == ("bundled", 2) and "figure_ap50" not in scored["scores"]
    assert scored["scores"]["region_recall"] > 0.5 and "Scoring bundled" in result.stderr
    assert evaluate(yolo("yolo", ["ada"], pages=2), model=regions_copy("copy")).scores == pytest.approx(
        scored["scores"]
    )
    assert not Path("courselens-library").exists()
    with pytest.raises(LibraryError, match="no library"):
        evaluate("yolo", library="mistyped")


def test_a_trained_model_keeps_the_live_words_and_scores_in_a_library_as_it_did_in_training(source, torch):
    ingest(captions(source / "talk.vtt", "walrus"))
    activate_model(add_model(misreading("ocr", "yz")).name)
    before = stamps()
    report = train(yolo("labels", ["ada", "bo"], pages=2), "tuned", steps=2)
    assert (report.start, report.trained, report.held_out, stamps()) == ("ocr", 2, 2, before)
    assert Path("tuned", REGIONS).read_bytes() != BUNDLED.regions.read_bytes()
    added = add_model("tuned")
    assert added.scores == report.after and added.stages["words"] == status().stages["words"]
    held = yolo("held", report.held_authors, pages=2)
    assert (evaluate(held, model="tuned").scores, evaluate(held).scores) == (report.after, report.before)


def test_a_training_that_cannot_go_well_is_refused_before_it_starts(torch):
    labels, kept = yolo("labels", ["ada"], pages=2), write(Path("full", REGIONS), "an earlier model")
    with pytest.raises(UsageError, match="not empty"):
        train(labels, "full")
    with pytest.raises(UsageError, match="at least two"):
        train(yolo("one", ["ada"], pages=1), "out")
    with pytest.raises(UsageError, match="1 or more"):
        train(labels, "out", steps=0)
    write(labels / "classes.txt", "title\nbanana\n")
    with pytest.raises(UsageError, match="'banana' is unknown"):
        train(labels, "out")
    assert kept.read_text() == "an earlier model" and not Path("out").exists()


def test_without_torch_the_extra_is_named_and_scoring_still_works(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    monkeypatch.delitem(sys.modules, "pipeline_lib.training.tuning", raising=False)
    with pytest.raises(UsageError, match=r"needs torch.*courselens\[training\]"):
        train(yolo("labels", ["ada"], pages=2), "out")
    assert evaluate("labels").pages == 2


@pytest.mark.parametrize(
    ("sizes", "held", "whole"),
    [([10] * 10, 20, True), ([60, 40], 40, True), ([50], 10, False), ([99, 1], 20, False), ([2], 1, False)],
)
def test_whole_authors_are_held_out_where_that_leaves_enough_on_both_sides(sizes, held, whole):
    samples = [Sample(f"{page:03}-{who}", str(who), b"") for who, size in enumerate(sizes) for page in range(size)]
    taught, scored = hold_out(samples)
    assert len(scored) == held and sorted(taught + scored, key=samples.index) == samples
    assert {sample.author for sample in taught}.isdisjoint(sample.author for sample in scored) == whole


@pytest.mark.parametrize(
    ("after", "better", "reason"),
    [
        ({"region_f1": 0.85, "macro_f1": 0.78}, True, "+0.015"),
        ({"region_f1": 0.81, "macro_f1": 0.80, "word_recall": 1.0}, False, "must gain more than 0.01"),
        ({"region_f1": 0.95, "macro_f1": 0.75}, False, "macro_f1 loses 0.050"),
        ({"region_f1": 1.0}, False, "-0.300"),
    ],
)
def test_a_model_is_better_only_by_a_margin_and_with_no_large_loss(after, better, reason):
    verdict = compare({"region_f1": 0.8, "macro_f1": 0.8}, after, Bar())
    assert verdict.better == better and reason in verdict.reason


def test_a_page_is_known_again_after_compression_and_its_neighbour_is_not_taken_for_it():
    fixed = Lookalikes(Sample("", "", slide("ada", number)[0]) for number in range(0, len(ANIMALS), 2))
    known = [Sample("", "", compressed(slide("ada", number)[0])) in fixed for number in range(len(ANIMALS))]
    assert known == [number % 2 == 0 for number in range(len(ANIMALS))]


def test_the_sample_is_bounded_and_seeded_and_has_nothing_erased_or_excluded(source):
    deck(source / "zoo/deck.pdf", *ANIMALS[:4])
    for name in ("erased", "excluded"):
        deck(source / f"zoo/{name}.pdf", name)
    ingest(source)
    write(source / "zoo/course.toml", 'exclude = ["excluded.pdf"]')
    ingest(source)
    erase("zoo/erased.pdf")

    def words(count, seed):
        return [sample.lines[0].text for sample in draw_pages(snapshot().library, count, seed)]

    assert words(100, 0) == list(ANIMALS[:4])
    assert words(2, 0) == words(2, 0) and len(words(2, 0)) == 2
    assert len({tuple(words(2, seed)) for seed in range(8)}) > 1


def test_an_enrichment_leaves_out_the_fixed_set_and_activates_what_clears_the_bar(source, torch):
    fixed = yolo("fixed", ["ada"], pages=10)
    write(source / "copy.jpg", compressed(slide("ada", 3)[0]))
    ingest(source)
    with pytest.raises(UsageError, match="no pages to learn from"):
        enrich(fixed, steps=1)
    with pytest.raises(UsageError, match="at least 10 pages"):
        enrich(yolo("labels", ["ada", "bo"], pages=1), steps=1)
    deck(source / "deck.pdf", "Pelican beaks", "Badger habitats")
    ingest(source)
    report = enrich(fixed, labels="labels", steps=1, margin=-1, most_loss=1)
    assert (report.automatic, report.labelled, report.left_out) == (2, 1, 2)
    assert report.reindex.live and found("pelican") == ["deck.pdf"]
    assert [(model.name, model.scores) for model in list_models() if model.live] == [(report.model, report.after)]


def test_a_model_that_is_no_better_is_listed_once_and_never_displaces_one_that_went_live_meanwhile(source, monkeypatch):
    ingest(captions(source / "talk.vtt", "walrus"))
    monkeypatch.setattr("courselens.jobs.evaluate.scores_of", lambda *_: {"region_f1": 0.9})
    models = store_weights(snapshot().library.store, {REGIONS: BUNDLED.regions.read_bytes()})
    candidate = Candidate.from_json(json.loads(json.dumps(Candidate(models, "bundled", {}, 1, 1, 0, 0).to_json())))
    fixed = yolo("fixed", ["ada"], pages=10)
    report = judge(candidate, fixed, Bar())
    assert not report.better and "must gain more" in report.reason
    activate_model(add_model(misreading("ocr", "yz")).name)
    again = judge(candidate, fixed, Bar(margin=-1))
    assert not again.better and "has gone live since" in again.reason
    assert [model.name for model in list_models()] == ["bundled", report.model, "ocr"]
