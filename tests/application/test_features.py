"""Vectors and codes: stages that can be lacking, and whose models change without the media."""

import shutil
from pathlib import Path

import pytest

from courselens import erase, ingest, list_models, prune, reindex, rollback, search, status, verify
from courselens.errors import UsageError
from courselens.finding import Question
from courselens.jobs.nightly import plan_night, publish_night, work_batch
from courselens.jobs.nightly_report import report_night
from courselens.jobs.reindex import begin, finish, work
from courselens.jobs.search import ask
from courselens.sample.deck import make_deck
from courselens.sample.filming import photograph, render
from courselens.settings import load_settings
from index.pictures import versions as picture_versions
from pipeline_lib import versions
from pipeline_lib.models.hub import pinned
from tests.application.lectures import held
from tests.application.making import LIBRARY, captions, counts, deck, follow, run, snapshot, stamps, write

pytestmark = pytest.mark.usefixtures("no_workers")
PARAPHRASE, TEXT = "doctor heals sick children", "The physician treats ill kids in the hospital"


def by_meaning():
    return [hit.source for hit in search(PARAPHRASE)]


def new_files(before):
    return {path.name for path in stamps(LIBRARY / "content").keys() - before}


@pytest.fixture
def other_embedder(models, small_models, monkeypatch):
    """The small embedder again, in a folder: another model, so far as a library can tell."""
    from pipeline_lib.text.embedding import embedder

    name, cache = small_models["COURSELENS_EMBEDDER"], Path(small_models["COURSELENS_MODEL_CACHE"])
    embedder(name, cache)
    commit = pinned(name, cache).partition("@")[2]
    return str(shutil.copytree(cache / "hub" / name.replace("/", "--") / commit, Path("other").resolve()))


def night(source):
    settings = load_settings()
    planned = plan_night([str(source)], slots=1, limit=8, settings=settings)
    for batch in planned.batches:
        work_batch(batch, settings=settings)
    publish_night(planned.key, settings=settings)
    return report_night(planned.key, planned.key, ended=len(planned.batches), errors=[], settings=settings)


def test_without_the_embedder_words_work_one_night_fails_and_a_later_one_adds_the_vectors(source, models, monkeypatch):
    deck(source / "deck.pdf", TEXT)
    captions(source / "talk.vtt", "the walrus dives")
    with monkeypatch.context() as patch:
        patch.setenv("COURSELENS_EMBEDDER", "nowhere")
        first, second = night(source), night(source)
    (problem,) = first.problems
    assert "2 of the files" in problem and "nowhere" in problem and (first.counts["added"], first.failed) == (2, ())
    assert second.problems == [] and [each.stage for each in second.deferred] == ["vectors"]
    assert search("physician") and by_meaning() == []
    before, third = stamps(LIBRARY / "content"), night(source)
    assert (third.counts["updated"], third.deferred, by_meaning()) == (2, (), ["deck.pdf"])
    assert new_files(before) == {"vectors.parquet", "summary.json"}


def test_another_embedder_reads_no_media_and_leaves_the_other_indices_as_they_are(source, other_embedder, monkeypatch):
    deck(source / "deck.pdf", TEXT)
    ingest(source)
    before, old = stamps(LIBRARY / "content"), snapshot().manifest.live
    source.rename("away")
    with pytest.raises(UsageError, match="nowhere"):
        reindex(embedder="nowhere")
    report, new = reindex(embedder=other_embedder), snapshot().manifest.live
    assert (report.live, report.redone, new_files(before)) == (True, 1, {"vectors.parquet", "summary.json"})
    assert {
        name: key for name, key in old.text.files.items() if "meaning/" not in name
    }.items() <= new.text.files.items()
    assert new.embedder.startswith(f"{other_embedder}@") and by_meaning() == ["deck.pdf"]

    Path("away").rename(source)
    captions(source / "talk.vtt", TEXT)
    ingest(source)
    assert rollback().to_redo == 1 and by_meaning() == ["deck.pdf"] and len(search("physician")) == 2
    assert counts(ingest(source)) == (0, 1, 1, 0) and sorted(by_meaning()) == ["deck.pdf", "talk.vtt"]
    prune(keep_days=0, grace_hours=0)
    assert len(list(LIBRARY.glob("content/**/vectors.parquet"))) == 2 and verify().problems == ()

    assert reindex(embedder="none").live and counts(ingest(source)) == (0, 0, 2, 0)
    assert (by_meaning(), status().deferred) == ([], ())


def test_a_rollback_takes_away_the_embedder_that_a_reindex_brought(source, models, small_models, monkeypatch):
    monkeypatch.setenv("COURSELENS_EMBEDDER", "none")
    deck(source / "deck.pdf", TEXT)
    ingest(source)
    assert reindex(embedder=small_models["COURSELENS_EMBEDDER"]).live and by_meaning() == ["deck.pdf"]
    rollback()
    assert (counts(ingest(source)), by_meaning(), status().generations[0].embedder) == ((0, 0, 1, 0), [], None)


def test_a_reindex_that_loses_its_embedder_does_not_go_live_and_resumes(source, other_embedder):
    deck(source / "deck.pdf", TEXT)
    ingest(source)
    started, extractions = begin(embedder=other_embedder)
    Path(other_embedder).rename("unmounted")
    work(extractions)
    report = finish(started)
    assert not report.live and [check.name for check in report.checks if not check.passed] == ["vectors"]
    assert by_meaning() == ["deck.pdf"]
    Path("unmounted").rename(other_embedder)
    resumed = reindex(embedder=other_embedder)
    assert (resumed.live, resumed.generation, by_meaning()) == (True, 2, ["deck.pdf"])


def test_vectors_are_kept_by_an_upgrade_mended_when_damaged_and_erased_with_their_file(source, models, monkeypatch):
    deck(source / "deck.pdf", TEXT)
    captions(source / "talk.vtt", "the walrus dives")
    ingest(source)
    with monkeypatch.context() as upgrade:
        upgrade.setattr(versions, "VECTORS", "next")
        assert (counts(ingest(source)), status().outdated) == ((0, 0, 2, 0), 2)
    write(next(LIBRARY.glob("content/*/*.pdf/**/vectors.parquet")), "rot")
    follow(verify().advice)
    assert verify().problems == () and by_meaning() == ["deck.pdf"]
    content = held()["deck.pdf"].content
    erase("deck.pdf")
    stored = (path for folder in ("content", "index") for path in stamps(LIBRARY / folder))
    assert by_meaning() == [] and not any(content.encode() in bytes(path) + path.read_bytes() for path in stored)


def test_a_teams_own_codebook_is_trained_and_activated_as_any_model(source, monkeypatch):
    write(source / "deck.pdf", make_deck())
    ingest(source)
    photo = Question("", write(Path("photo.jpg"), photograph(render(make_deck())[1])))
    refused = run("train", "--codebook", "--out", "own", "--pages", "1")
    assert refused.returncode == 2 and "a codebook needs" in refused.stderr

    monkeypatch.setattr("index.pictures.training.FEWEST_ATOMS", 8)
    from courselens.jobs.codebooks import learn_codebook

    assert learn_codebook("own").pages == 4
    before = stamps(LIBRARY / "content")
    source.rename("away")
    assert reindex(model="own").live and new_files(before) == {"codes.parquet", "summary.json"}
    assert [(model.name, model.own) for model in list_models() if model.live] == [("own", ("codes",))]
    assert ask(photo).hits[0].page == 2
    rollback()
    assert ask(photo).hits[0].page == 2
    write(Path("junk/codebook.safetensors"), "no codebook")
    with pytest.raises(UsageError, match=r"codebook\.safetensors"):
        reindex(model="junk")

    Path("away").rename(source)
    monkeypatch.setattr(picture_versions, "CODES", "next")
    assert counts(ingest(source)) == (0, 1, 0, 0) and ask(photo).hits[0].page == 2
