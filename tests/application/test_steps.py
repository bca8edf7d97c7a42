"""The steps of an ingest, as a scheduler runs them: apart, late, twice, out of order and cut short."""

import json
import shutil

import pytest

from courselens import erase, ingest, search, status
from courselens.errors import SourceError
from courselens.jobs.extraction import Extraction
from courselens.jobs.ingest import Run, begin, finish, work
from courselens.services.outage import ServiceError
from courselens.settings import Settings
from courselens.sources.folder import FolderSource
from courselens.workers.link import Failed
from tests.application.faults import CutOff
from tests.application.making import LIBRARY, captions, counts, essence, found, stamps, write


def test_machines_that_share_only_the_library_and_some_json_do_one_ingest(source, tmp_path):
    for number in range(3):
        captions(source / f"zoo/{number}.vtt", f"walrus {number}")
    machines = [Settings(library="shared", cache=tmp_path / f"cache-{number}", embedder="none") for number in range(4)]
    run, extractions = begin(source, settings=machines[3])
    sent = json.loads(json.dumps([run.to_json(), *(each.to_json() for each in extractions)]))
    for fields, settings in zip(sent[1:], machines, strict=False):
        assert work([Extraction.from_json(fields)], settings=settings).done == 1
    before = stamps("shared")
    assert work(extractions, settings=machines[0]).done == 3 and stamps("shared") == before
    assert counts(finish(Run.from_json(sent[0]), settings=machines[3])) == (3, 0, 0, 0)
    ingest(source)
    assert essence("shared") == essence(LIBRARY)


def test_a_deadline_leaves_files_for_the_next_run_and_a_renamed_one_findable(source):
    talk = captions(source / "old.vtt", "walrus")
    ingest(source)
    talk.rename(source / "new.vtt")
    captions(source / "other.vtt", "a badger")
    run, extractions = begin(source)
    assert work(extractions, deadline=0).left == 2
    assert (finish(run).waiting, found("walrus")) == (2, ["old.vtt"])
    report = ingest(source)
    assert (counts(report), report.renamed, found("walrus")) == ((1, 0, 0, 0), 1, ["new.vtt"])


def test_a_removed_file_of_a_new_ones_size_is_no_rename(source, no_workers):
    captions(source / "old.vtt", "walrus")
    ingest(source)
    captions(source / "new.vtt", "badger")
    (source / "old.vtt").unlink()
    report = ingest(source)
    assert (counts(report), report.renamed, found("walrus")) == ((1, 0, 0, 1), 0, [])


@pytest.mark.parametrize("event", ["replaced", "removed", "excluded", "erased"])
@pytest.mark.parametrize("fails", [False, True])
def test_late_work_never_undoes_what_was_recorded_meanwhile(source, monkeypatch, no_workers, event, fails):
    from courselens.jobs.work import run_tasks

    talk = captions(source / "talk.vtt", "walrus")
    captions(source / "other.vtt", "a pelican")

    def overtaken(*arguments):
        ended = list(run_tasks(*arguments))
        monkeypatch.setattr("courselens.jobs.work.run_tasks", run_tasks)
        {
            "replaced": lambda: captions(talk, "badger"),
            "removed": talk.unlink,
            "excluded": lambda: write(source / "course.toml", 'exclude = ["talk.vtt"]'),
            "erased": lambda: erase("talk.vtt"),
        }[event]()
        ingest(source)
        yield from ((index, Failed("late", lasting=True) if fails else outcome) for index, outcome in ended)

    monkeypatch.setattr("courselens.jobs.work.run_tasks", overtaken)
    assert ingest(source).failed == ()
    assert (found("walrus"), found("pelican")) == ([], ["other.vtt"])
    assert found("badger") == (["talk.vtt"] if event == "replaced" else [])


def test_a_listing_that_was_overtaken_is_taken_again(source, monkeypatch, no_workers):
    captions(source / "talk.vtt", "walrus")
    ingest(source)
    listing = FolderSource.list

    def overtaken(folder):
        stale = listing(folder)
        monkeypatch.setattr(FolderSource, "list", listing)
        write(source / "course.toml", 'exclude = ["talk.vtt"]')
        captions(source / "new.vtt", "a badger")
        ingest(source)
        return stale

    monkeypatch.setattr(FolderSource, "list", overtaken)
    assert ingest(source).removed == 0
    assert (found("walrus"), found("badger")) == ([], ["new.vtt"])


def test_a_failure_is_new_once_and_again_when_its_file_changes(source, no_workers):
    def new_failures(**options):
        run, extractions = begin(source, **options)
        work(extractions)
        return [failure.source for failure in finish(run).failed if failure.since >= run.began]

    write(source / "bad.vtt", b"")
    write(source / "closed/course.toml", "nonsense")
    (source / "loop.pdf").symlink_to("loop.pdf")
    assert new_failures() == ["bad.vtt", "closed/course.toml", "loop.pdf"]
    assert new_failures() == new_failures(retry_failed=True) == []
    write(source / "bad.vtt", "still no captions")
    assert new_failures() == ["bad.vtt"] and len(status().failed) == 3


def test_an_outage_stops_the_step_and_blames_no_file(source, monkeypatch):
    for name, text in {"early.vtt": "walrus, the longest", "late-1.vtt": "walrus 1", "late-2.vtt": "walrus 2"}.items():
        captions(source / name, text)
    with monkeypatch.context() as patch, pytest.raises(ServiceError, match="bucket's server"):
        patch.setattr("courselens.jobs.work.Extract", CutOff)
        ingest(source, workers=1)
    assert (status().failed, status().waiting, found("walrus")) == ((), 2, ["early.vtt"])
    _, extractions = begin(source)
    shutil.move(source, "unmounted")
    with pytest.raises(SourceError, match="source"):
        work(extractions)
    shutil.move("unmounted", source)
    assert ingest(source).failed == () and len(search("walrus")) == 3
