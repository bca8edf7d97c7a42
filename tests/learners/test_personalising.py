"""Profiles, the order of hits and recommendations, on a library in which "tree" and "kernel" have two senses."""

import json
import time
from contextlib import closing
from dataclasses import replace
from io import BytesIO
from pathlib import Path

import pytest
from reportlab.pdfgen.canvas import Canvas

from courselens import (
    erase,
    erase_learner,
    export_learner,
    import_enrolments,
    recommend,
    record_event,
    reindex,
    search,
    switch_learner,
)
from courselens.errors import UsageError
from courselens.learners import Action, Event, Personaliser
from tests.application.making import deck, run, write
from tests.server.conftest import ingest_here, plain_settings

DECKS = {
    "botany/plants.pdf": (
        "A tree has roots and leaves",
        "Bark protects the living wood",
        "Flowers attract bees for pollen",
        "The kernel of a nut is a seed",
    ),
    "computing/structures.pdf": (
        "A tree has nodes and edges",
        "Hash tables map keys to values",
        "Sorting an array by quicksort",
        "The kernel of a system runs jobs",
    ),
}


def slides(path, texts):
    output = BytesIO()
    canvas = Canvas(output, pagesize=(720, 405), invariant=True)
    for heading, text in zip(("Basics", "In depth", "Practice", "Outlook"), texts, strict=True):
        for size, y, line in ((36, 340, heading), (18, 220, text)):
            canvas.setFont("Helvetica", size)
            canvas.drawString(50, y, line)
        canvas.showPage()
    canvas.save()
    write(path, output.getvalue())


def build(folder, small_models):
    for path, texts in DECKS.items():
        slides(folder / "source" / path, texts)
    cache, embedder = Path(small_models["COURSELENS_MODEL_CACHE"]), small_models["COURSELENS_EMBEDDER"]
    settings = replace(plain_settings(folder), model_cache=cache, embedder=embedder)
    ingest_here(folder / "source", settings)
    return settings


@pytest.fixture(scope="module")
def settings(tmp_path_factory, small_models):
    return build(tmp_path_factory.mktemp("learners"), small_models)


def use(settings, learner, text, action="saved"):
    hit = search(text, settings=settings)[0]
    record_event(learner, hit.id, action, settings=settings)
    return hit


def senses(settings, learner):
    return {search(word, learner=learner, settings=settings)[0].course for word in ("tree", "kernel")}


def test_what_a_learner_used_picks_the_sense_of_a_word(settings):
    for learner, texts in {"ash": ("bark", "pollen"), "bit": ("hash tables", "quicksort")}.items():
        for text in texts:
            use(settings, learner, text)
    assert (senses(settings, "ash"), senses(settings, "bit")) == ({"botany"}, {"computing"})
    assert search("tree nodes edges", learner="ash", settings=settings)[0].course == "computing"


def test_so_does_an_enrolment_until_it_is_switched_off_or_erased(settings, tmp_path):
    file = write(tmp_path / "enrolments.csv", "Student ID;Course\r\ncat;Botany\r\ndot;Computing\r\ndot;Latin\r\n")
    assert import_enrolments(file, settings=settings).unknown_courses == ("latin",)
    assert (senses(settings, "cat"), senses(settings, "dot")) == ({"botany"}, {"computing"})
    switch_learner("cat", enabled=False, settings=settings)
    assert erase_learner("dot", settings=settings) == 2
    for learner in ("cat", "dot", "new"):
        assert search("tree", learner=learner, settings=settings) == search("tree", settings=settings)


def test_old_interests_fade_beside_new_ones(settings):
    old = [search(text, settings=settings)[0] for text in ("bark", "pollen", "nut seed")]
    with closing(Personaliser(settings)) as personaliser:
        then = time.time() - 200 * 24 * 3600
        personaliser.store.record("eel", [Event(Action.SAVED, then, h.file, h.page, h.box, None) for h in old])
    use(settings, "eel", "quicksort")
    assert senses(settings, "eel") == {"computing"}


def test_recommendations_are_varied_explained_and_unseen(settings):
    fresh = recommend("new", top=4, settings=settings)
    assert {hit.course for hit in fresh} == {"botany", "computing"}
    used = [use(settings, "fox", "bark"), use(settings, "fox", "nut seed", "dismissed")]
    hits = recommend("fox", settings=settings)
    assert (hits[0].text, hits[0].reason) == ("Flowers attract bees for pollen", "Comes next in plants.pdf")
    assert all(hit.reason for hit in fresh + hits)
    assert len({hit.id for hit in hits} - {hit.id for hit in used}) == len(hits)


def test_an_archive_of_headings_still_has_something_to_recommend(tmp_path):
    deck(tmp_path / "source/ml/a.pdf", "Regularisation")
    ingest_here(tmp_path / "source", settings := plain_settings(tmp_path))
    assert [hit.text for hit in recommend("new", settings=settings)] == ["Regularisation"]


def test_wrong_calls_name_their_cause(settings):
    with pytest.raises(UsageError, match="no hit"):
        record_event("gnu", "abc-1-0", "saved", settings=settings)
    with pytest.raises(UsageError, match="one of opened"):
        record_event("gnu", "abc-1-0", "liked", settings=settings)


def test_a_profile_outlasts_a_reindex_and_keeps_nothing_of_an_erased_file(tmp_path, small_models, monkeypatch):
    settings = build(tmp_path, small_models)
    use(settings, "hen", "bark")
    use(settings, "ibis", "quicksort")
    reindex(embedder="none", settings=settings)
    assert (senses(settings, "hen"), senses(settings, "ibis")) == ({"botany"}, {"computing"})
    erase("botany/plants.pdf", settings=settings)
    assert [event.source for event in export_learner("hen", settings=settings).events] == [None]
    monkeypatch.setenv("COURSELENS_LEARNERS_URL", settings.learners_url)
    monkeypatch.setenv("COURSELENS_CACHE", str(settings.cache))
    printed = run("recommend", "--learner", "hen", "--library", settings.library, "--json").stdout
    assert {hit["course"] for hit in json.loads(printed)["hits"]} == {"computing"}
