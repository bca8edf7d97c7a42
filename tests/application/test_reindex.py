"""Generations: a reindex redoes only what it must, goes live only if it is sound, and can be taken back."""

import json
import re
import shutil
import string
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from courselens import ingest, prune, reindex, rollback, search, status, verify
from courselens.errors import LibraryError, UsageError
from courselens.jobs import ingest as ingesting
from courselens.jobs.judged import JudgedQuery
from courselens.jobs.reindex import begin, finish, work
from courselens.workers.pool import run_tasks
from pipeline_lib import stages, versions
from pipeline_lib.errors import MediaError
from tests.application.faults import Toolless
from tests.application.making import LIBRARY, captions, counts, deck, found, misreading, photo, run, stamps, write

pytestmark = pytest.mark.usefixtures("no_workers")


@pytest.fixture
def model():
    """It reads "lazy" as "layz", and words without those letters as they are."""
    return misreading("model", "yz")


def texts(query):
    return sorted(hit.text for hit in search(query))


def written_since(before):
    return {re.split("[@.]", path.parent.name)[0] for path in stamps(LIBRARY / "content").keys() - before.keys()}


def test_a_model_update_and_its_rollback_from_the_command_line(source, model):
    photo(source / "a.png", "lazy walrus")
    ingest(source)
    shutil.move(source, "away")
    updated = run("reindex", "--model", "model", "--tolerance", "0.5")
    assert updated.returncode == 0 and "Generation 2 is live" in updated.stdout and "image queries" in updated.stdout
    assert texts("walrus") == ["layz walrus"] and "Generation 1 (kept" in run("status").stdout
    assert json.loads(run("rollback", "--json").stdout)["generation"] == 1
    assert texts("walrus") == ["lazy walrus"]
    assert run("models", "remove", "model").returncode == 0
    assert "Generations dropped: 2" in run("prune", "--keep-days", "0", "--grace-hours", "0").stdout
    assert not any((LIBRARY / "models").iterdir()) and run("verify").returncode == 0


def test_ingests_follow_the_live_models_and_a_rollback_keeps_the_catalogue(source, model):
    for name in ("kept", "removed", "excluded"):
        photo(source / f"{name}.png", f"lazy walrus {name}")
    ingest(source)
    before = stamps(LIBRARY / "content")
    assert reindex(model=model, tolerance=0.5).redone == 3
    assert written_since(before) == {f"words-{versions.WORDS}", f"regions-{versions.REGIONS}"}
    shutil.rmtree("model")
    photo(source / "new.png", "lazy walrus new")
    (source / "removed.png").unlink()
    write(source / "course.toml", 'exclude = ["excluded.png"]')
    ingest(source)
    assert texts("walrus") == ["layz walrus kept", "layz walrus new"]

    before = stamps(LIBRARY / "content")
    assert rollback().to_redo == 1 and stamps(LIBRARY / "content") == before
    assert texts("walrus") == ["layz walrus new", "lazy walrus kept"]
    assert counts(ingest(source)) == (0, 1, 1, 0)
    assert texts("walrus") == ["lazy walrus kept", "lazy walrus new"]
    assert rollback(to=1).previous == 1
    rollback(to=2)
    assert reindex().redone == 0 and texts("walrus") == ["layz walrus kept", "layz walrus new"]
    assert reindex(model="bundled", tolerance=0.5).live and "lazy walrus kept" in texts("walrus")


def test_an_upgrade_leaves_results_alone_until_a_reindex_redoes_what_follows_the_change(source, monkeypatch):
    path = deck(source / "deck.pdf", "Walrus anatomy", "Badger habitats")
    ingest(source)
    before = stamps(LIBRARY / "content")
    monkeypatch.setattr(versions, "REGIONS", "next")
    path.rename(source / "renamed.pdf")
    assert (ingest(source).renamed, written_since(before), status().outdated) == (1, set(), 1)
    source.rename("away")
    assert reindex().redone == 1 and written_since(before) == {"regions-next"}
    version = f"next.{versions.REGIONS_MODEL}"
    assert (status().stages["regions"], status().outdated, [hit.page for hit in search("badger")]) == (version, 0, [2])

    monkeypatch.setattr(versions, "REGIONS_MODEL", "retrained")
    assert status().outdated == 1 and reindex().redone == 1 and written_since(before) == {"regions-next"}

    Path("away").rename(source)
    monkeypatch.setattr(versions, "PAGES", "next")
    assert reindex().redone == 1 and "pages-next" in written_since(before)


def test_a_worse_model_is_refused_though_documents_with_text_hide_it(source):
    photo(source / "a.png", "walrus tusks")
    deck(source / "deck.pdf", "Badger habitats differ", "Pelican beaks stretch", "Otters hold hands")
    ingest(source)
    report = reindex(model=misreading("bad", string.ascii_lowercase))
    assert not report.live and [check.name for check in report.checks if not check.passed] == ["image queries"]
    assert texts("walrus") == ["walrus tusks"]
    assert [(each.number, each.state) for each in status().generations] == [(1, "live"), (2, "draft")]


def test_the_teams_own_queries_refuse_a_model_that_answers_them_worse(source, model):
    photo(source / "a.png", "fuzzy walrus")
    ingest(source)
    write(Path("judged.csv"), 'query,source\n"""fuzzy""",a.png\n')
    refused = run("reindex", "--model", "model", "--tolerance", "0.5", "--queries", "judged.csv")
    assert refused.returncode == 1 and "FAILED judged queries: nDCG 1.000, now 0.000" in refused.stdout
    report = reindex(model=model, tolerance=0.5, queries=[JudgedQuery("walrus", "a.png", 1)])
    assert (report.live, report.generation) == (True, 2)


def test_what_cannot_be_used_is_refused_before_any_change(source):
    captions(source / "a.vtt", "walrus")
    ingest(source)
    before = stamps()
    write(Path("junk/recogniser.onnx"), "no network")
    for model, cause in (("junk", "cannot be used"), (source, "has none of"), ("nowhere", "there are bundled")):
        with pytest.raises(UsageError, match=cause):
            reindex(model=model)
    with pytest.raises(LibraryError, match="nothing to roll back to"):
        rollback()
    assert stamps() == before


def test_one_bad_file_keeps_its_old_result_and_can_be_retried_alone(source, model, monkeypatch):
    photo(source / "good.png", "lazy walrus good")
    bad = photo(source / "bad.png", "lazy walrus evil")
    ingest(source)
    read = stages.PageReader.read

    def choke(*arguments):
        for reading in read(*arguments):
            if "evil" in reading.lines[0].text:
                raise MediaError("it chokes the model")
            yield reading

    with monkeypatch.context() as patch:
        patch.setattr(stages.PageReader, "read", choke)
        report = reindex(model=model, tolerance=0.5)
    assert report.live and [(failure.source, failure.error) for failure in report.failed] == [
        (bad.name, "it chokes the model")
    ]
    assert ingest(source).failed == report.failed and texts("walrus") == ["layz walrus good", "lazy walrus evil"]
    retried = ingest(source, retry_failed=True)
    assert (counts(retried), retried.failed, texts("evil")) == ((0, 1, 1, 0), (), ["layz walrus evil"])


def test_a_file_that_fails_for_a_passing_cause_is_tried_again(source, monkeypatch):
    captions(source / "a.vtt", "walrus")
    ingest(source)
    monkeypatch.setattr(versions, "CUES", "next")
    started, extractions = begin()
    with monkeypatch.context() as patch:
        patch.setattr("courselens.jobs.work.Extract", Toolless)
        patch.setattr("courselens.jobs.work.run_tasks", run_tasks)
        assert work(extractions).failed
    report = finish(started)
    assert (report.live, report.redone, report.failed) == (True, 1, ())


def test_a_reindex_resumes_and_catches_up_with_ingests_beside_it(source, model):
    for name in ("first", "second", "gone"):
        photo(source / f"{name}.png", f"lazy walrus {name}")
    ingest(source)
    broken_off, extractions = begin(model=model)
    work([each for each in extractions if each.path != "second.png"])
    resumed, remaining = begin(model=model)
    assert resumed == broken_off and [each.path for each in remaining] == ["second.png"]
    (source / "gone.png").unlink()
    photo(source / "third.png", "lazy walrus third")
    ingest(source)
    photo(source / "last.png", "lazy walrus last")
    _, slow = ingesting.begin(source)
    assert {text[:4] for text in texts("walrus")} == {"lazy"}
    assert finish(resumed, tolerance=0.5).redone == 3 and finish(resumed).live
    ingesting.work(slow)
    assert texts("walrus") == [f"layz walrus {name}" for name in ("first", "last", "second", "third")]


def test_a_draft_that_was_given_up_never_goes_live(source, model):
    captions(source / "a.vtt", "walrus")
    ingest(source)
    first, _ = begin(model=model)
    assert reindex().generation == 3
    with pytest.raises(LibraryError, match="no longer being built"):
        finish(first)


def test_searches_never_fail_or_mix_generations_while_they_are_swapped_and_pruned(source, model):
    for name in ("first", "second", "third"):
        photo(source / f"{name}.png", f"lazy walrus {name}")
    ingest(source)
    done = threading.Event()

    def keep_searching():
        seen = set()
        while not done.wait(0.02):
            seen.add(tuple(text[:4] for text in texts("walrus")))
        return seen

    with ThreadPoolExecutor(2) as threads:
        searchers = [threads.submit(keep_searching) for _ in range(2)]
        try:
            for _ in range(2):
                reindex(model=model, tolerance=0.5)
                rollback()
                rollback(to=status().generations[1].number)
                prune(keep_days=0, grace_hours=0)
                reindex(model="bundled", tolerance=0.5)
                prune(keep_days=0, grace_hours=0)
        finally:
            done.set()
    assert set.union(*(each.result() for each in searchers)) == {("lazy",) * 3, ("layz",) * 3}
    assert verify().problems == () and found("second") == ["second.png"]
