"""The plain functions behind the nightly DAG, on folders. Captions stand for any medium."""

import os
import time
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from courselens import ingest, search
from courselens.errors import LibraryError, RemovalError, SourceError, UsageError
from courselens.jobs import nightly, nightly_journal
from courselens.jobs.nightly import plan_night, publish_night, work_batch
from courselens.jobs.nightly_batches import DAY_SECONDS
from courselens.jobs.nightly_report import is_missed, last_night, printable, report_night
from courselens.library.stores import open_store
from courselens.settings import Settings
from tests.application.making import captions, write


@pytest.fixture
def settings(tmp_path):
    return Settings(library=str(tmp_path / "library"), cache=tmp_path / "cache", workers=1, embedder="none")


@pytest.fixture
def source(tmp_path):
    captions(tmp_path / "source/zoology/walrus.vtt", "walrus")
    return tmp_path / "source"


def plan(settings, *sources, slots=1, **options):
    return plan_night(list(map(str, sources)), slots=slots, limit=1024, settings=settings, **options)


def close(settings, night, ended=None):
    publish_night(night.key, settings=settings)
    ended = len(night.batches) if ended is None else ended
    return report_night(night.key, night.key, ended=ended, errors=[], settings=settings)


def run_night(settings, *sources, **options):
    night = plan(settings, *sources, **options)
    for batch in night.batches:
        work_batch(batch, settings=settings)
    return close(settings, night)


def found(text, settings):
    return [hit.source for hit in search(text, settings=settings)]


def test_a_night_makes_files_searchable_and_one_with_nothing_new_still_reports(source, settings):
    first, second = run_night(settings, source), run_night(settings, source)
    assert found("walrus", settings) == ["zoology/walrus.vtt"]
    assert (first.counts["added"], first.problems) == (1, [])
    assert (second.counts["added"], second.counts["unchanged"], second.problems) == (0, 1, [])
    assert last_night(settings=settings) == second


def test_the_newest_goes_first_and_what_the_budget_does_not_reach_is_carried_over(source, settings, monkeypatch):
    old = captions(source / "archive/badger.vtt", "badger " * 99)
    os.utime(old, (0, time.time() - 400 * DAY_SECONDS))
    night = plan(settings, source, slots=2, budget_hours=1)
    work_batch(night.batches[0], settings=settings)
    assert found("walrus", settings) == ["zoology/walrus.vtt"]  # before the night has ended
    with monkeypatch.context() as later:
        later.setattr(time, "time", lambda now=time.time: now() + nightly.HOUR_SECONDS)
        assert work_batch(night.batches[1], settings=settings).left == 1
    report = close(settings, night)
    assert (report.counts["added"], report.counts["waiting"], report.problems) == (1, 1, [])
    assert found("badger", settings) == []

    assert run_night(settings, source).counts["added"] == 1
    assert found("badger", settings) == ["archive/badger.vtt"]


def test_every_step_can_be_repeated(source, settings):
    write(source / "zoology/broken.pdf", "not a PDF")
    plan(settings, source)
    night = plan(settings, source)
    for batch in night.batches * 2:
        work_batch(batch, settings=settings)
    first, again = close(settings, night), close(settings, night)
    assert replace(again, ended=first.ended) == first
    assert (first.counts["added"], len(first.problems)) == (1, 1)


def test_a_bad_file_fails_one_night_stays_listed_and_is_tried_again_when_it_changes(source, settings):
    write(source / "zoology/broken.pdf", "not a PDF")
    first = run_night(settings, source)
    assert found("walrus", settings) == ["zoology/walrus.vtt"]
    assert [line.partition(": ")[0] for line in first.problems] == [f"{source}/zoology/broken.pdf"]

    assert plan(settings, source).batches == ()
    second = run_night(settings, source)
    assert ([each.source for each in second.failed], second.problems) == (["zoology/broken.pdf"], [])

    write(source / "zoology/broken.pdf", "still not a PDF")
    assert len(run_night(settings, source).problems) == 1


def test_a_failure_that_no_night_has_reported_is_new(source, settings):
    write(source / "zoology/broken.pdf", "not a PDF")
    ingest(source, settings=settings)
    assert len(run_night(settings, source).problems) == 1


def test_a_night_without_a_plan_does_not_make_old_failures_new(source, settings):
    write(source / "zoology/broken.pdf", "not a PDF")
    run_night(settings, source)
    lost = report_night("lost", None, ended=0, errors=["the bucket is down"], settings=settings)
    assert lost.problems == ["the bucket is down", "the night could not be planned"]
    assert run_night(settings, source).problems == []


def test_a_batch_that_never_ends_fails_the_night_and_its_files_wait(source, settings):
    report = close(settings, plan(settings, source), ended=0)
    assert report.problems == ["1 of 1 batches did not finish; the next night goes on"]
    assert report.counts["waiting"] == 1


def test_a_source_that_is_away_is_waited_for_and_then_left_out(source, settings, tmp_path):
    with pytest.raises(SourceError):
        plan(settings, tmp_path / "away", source, last_try=False)
    report = run_night(settings, tmp_path / "away", source)
    assert found("walrus", settings) == ["zoology/walrus.vtt"]
    assert ["away" in problem for problem in report.problems] == [True]


def test_a_source_that_looks_empty_removes_nothing_without_permission(source, settings):
    run_night(settings, source)
    (source / "zoology/walrus.vtt").unlink()
    with pytest.raises(RemovalError):
        plan(settings, source)
    assert found("walrus", settings) == ["zoology/walrus.vtt"]
    assert run_night(settings, source, allow_removal=True).counts["removed"] == 1


def test_a_place_that_is_not_a_library_gets_no_report(source, settings):
    settings = replace(settings, library=str(source))
    with pytest.raises(LibraryError) as refusal:
        plan(settings, source)
    assert report_night("night", None, ended=0, errors=[str(refusal.value)], settings=settings).problems
    assert [path.name for path in source.iterdir()] == ["zoology"]


@pytest.mark.parametrize("hours", [0, -1, float("nan")])
def test_a_budget_must_be_some_time(source, settings, hours):
    with pytest.raises(UsageError):
        plan(settings, source, budget_hours=hours)


def test_repeating_an_old_nights_report_leaves_the_last_night_last(source, settings):
    old = plan(settings, source)
    last = run_night(settings, source)
    close(settings, old)
    assert last_night(settings=settings) == last


def test_a_night_is_missed_when_the_last_one_is_over_a_day_old(source, settings):
    assert is_missed(last_night(settings=settings))
    report = run_night(settings, source)
    assert not is_missed(report)
    assert is_missed(replace(report, began=(datetime.now(UTC) - timedelta(hours=32)).isoformat()))


def test_old_records_go_but_the_last_report_stays(source, settings, monkeypatch):
    run_night(settings, source)
    last, store = run_night(settings, source), open_store(settings.library, settings)
    assert nightly_journal.forget_old(store) == 0
    monkeypatch.setattr(nightly_journal, "KEEP_SECONDS", -60)
    nightly_journal.forget_old(store)
    assert len(list(store.list(nightly_journal.FOLDER))) == 1
    assert last_night(settings=settings) == last


def test_a_name_is_printed_on_one_line():
    assert printable("Übung\n\x1b[2J\udcff 数学.pdf") == "Übung\\n\\x1b[2J\\udcff 数学.pdf"
