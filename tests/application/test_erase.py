"""Erasing: nothing of a file is left, nothing brings it back, and nothing else is touched."""

import shutil
from pathlib import Path

import pytest

from courselens import erase, ingest, reindex, rollback, search, status, verify
from courselens.errors import UsageError
from courselens.jobs.ingest import begin
from courselens.library.folder import FolderStore
from courselens.sample.course import write_course
from pipeline_lib import versions
from tests.application.making import LIBRARY, captions, counts, deck, found, run, stamps

pytestmark = pytest.mark.usefixtures("no_workers")

SECRET = "xqzjvkwhgfq"  # it repeats nothing of itself or of other words, so no compression hides it


def holders(word=SECRET):
    """Return the files of the library and of the cache in which a word can be read."""
    files = (path for folder in (LIBRARY, Path("cache")) for path in folder.rglob("*") if path.is_file())
    return [path for path in files if word.encode() in path.read_bytes()]


def stored_contents():
    return {path.relative_to(LIBRARY).parts[2] for path in stamps(LIBRARY / "content")}


@pytest.fixture
def zoo(source):
    captions(source / "zoo/secret.vtt", f"{SECRET} walrus")
    captions(source / "zoo/open.vtt", "pelican")
    ingest(source)
    return source


def test_no_byte_is_left_in_any_generation_segment_or_cache_and_nothing_brings_it_back(zoo, monkeypatch):
    deck(zoo / "zoo/slides/secret.pdf", f"{SECRET} anatomy")
    ingest(zoo)
    monkeypatch.setattr(versions, "CUES", "next")
    reindex()
    assert len(search(SECRET)) == 2 and {path.parts[0] for path in holders()} == {LIBRARY.name, "cache"}
    assert "zoo/secret.vtt" in run("erase", "zoo/secret.vtt").stdout
    assert erase(zoo / "zoo/slides").files == ("zoo/slides/secret.pdf",)
    assert (holders(), len(stored_contents()), found(SECRET)) == ([], 1, [])
    rollback()
    assert ingest(zoo).withheld == 2
    (zoo / "zoo").rename(zoo / "park")
    assert ingest(zoo).withheld == 2 and begin(zoo)[1] == []
    assert (holders(), len(stored_contents()), found(SECRET), found("pelican")) == ([], 1, [], ["park/open.vtt"])
    assert verify().advice == ()

    erase("zoo/secret.vtt", lift=True)
    assert counts(ingest(zoo)) == (1, 0, 1, 0) and found(SECRET) == ["park/secret.vtt"]


def test_a_duplicate_in_another_course_stays_even_when_renamed_or_not_yet_read(zoo):
    for copy in ("zoo/again.vtt", "biology/talk.vtt", "chemistry/talk.vtt"):
        ingest(zoo)
        captions(zoo / copy, f"{SECRET} walrus")
    begin(zoo)
    report = erase("zoo/secret.vtt")
    assert (report.files, report.copies) == (("zoo/again.vtt", "zoo/secret.vtt"), ("biology/talk.vtt",))
    assert found(SECRET) == ["biology/talk.vtt"]
    (zoo / "biology/talk.vtt").rename(zoo / "biology/renamed.vtt")
    (zoo / "zoo/secret.vtt").rename(zoo / "zoo/renamed.vtt")
    ingest(zoo)
    assert found(SECRET) == ["biology/renamed.vtt", "chemistry/talk.vtt"]
    for folder in ("biology", "chemistry"):
        erase(folder)
    assert holders() == []


def test_a_recording_takes_its_captions_along_and_those_that_come_later(source):
    write_course(source / "ml")
    begin(source)
    ingest(source / "ml/lecture-4.en.vtt", library="other")
    assert erase("ml/lecture-4.mp4").files == ("ml/lecture-4.en.vtt", "ml/lecture-4.mp4")
    captions(source / "ml/lecture-4.de.vtt", "Hausaufgabe")
    (source / "ml/lecture-4.en.vtt").rename(source / "ml/transcript.vtt")
    assert ingest(source).withheld == 3
    assert found("homework") == found("Hausaufgabe") == [] and found("homework", library="other")


def test_earlier_versions_and_files_that_have_left_the_source_are_erased_too(zoo):
    reindex()
    captions(zoo / "zoo/secret.vtt", "edited")
    ingest(zoo)
    (zoo / "zoo/secret.vtt").unlink()
    ingest(zoo)
    assert len(stored_contents()) == 3 and holders()
    erase("zoo/secret.vtt")
    assert len(stored_contents()) == 1 and holders() == []


def test_what_a_running_ingest_stores_after_the_erase_is_deleted_by_that_ingest(source, monkeypatch):
    from courselens.jobs.work import run_tasks

    def erased_first(*arguments):
        erase("secret.vtt")
        yield from run_tasks(*arguments)

    captions(source / "secret.vtt", SECRET)
    monkeypatch.setattr("courselens.jobs.work.run_tasks", erased_first)
    assert ingest(source).withheld == 1
    assert (found(SECRET), stored_contents(), verify().advice) == ([], set(), ())


def test_a_reindex_that_has_just_redone_a_file_does_not_bring_it_back(zoo, monkeypatch):
    from courselens.jobs.work import run_tasks

    def erased_afterwards(*arguments):
        ended = list(run_tasks(*arguments))
        erase("zoo/secret.vtt")
        yield from ended

    monkeypatch.setattr(versions, "CUES", "next")
    monkeypatch.setattr("courselens.jobs.work.run_tasks", erased_afterwards)
    report = reindex()
    assert (report.live, report.redone, report.failed) == (True, 1, ())
    assert (found(SECRET), holders(), len(stored_contents())) == ([], [], 1)


def test_an_erase_that_stops_at_any_step_is_finished_by_running_it_again(zoo, monkeypatch):
    shutil.copytree(LIBRARY, "whole")
    stops = 0
    for allowed in range(0, 100, 4):
        steps = iter(range(allowed))

        def dying(operation, steps=steps):
            def step(*arguments):
                if next(steps, None) is None:
                    raise KeyboardInterrupt
                return operation(*arguments)

            return step

        with monkeypatch.context() as patch:
            for name in ("_write", "delete"):
                patch.setattr(FolderStore, name, dying(getattr(FolderStore, name)))
            try:
                erase("zoo/secret.vtt")
                break
            except KeyboardInterrupt:
                stops += 1
        assert found("pelican") == ["zoo/open.vtt"]
        assert found(SECRET) or not holders() or not status().erasures[0].finished
        assert verify().advice == () and len(verify().unfinished) == sum(not e.finished for e in status().erasures)
        erase("zoo/secret.vtt")
        assert (holders(), len(stored_contents()), verify().advice) == ([], 1, ())
        shutil.rmtree(LIBRARY)
        shutil.copytree("whole", LIBRARY)
    assert stops > 3


def test_a_path_that_is_ambiguous_unknown_or_a_whole_source_changes_nothing(zoo):
    captions(Path("second/zoo/secret.vtt"), "badger")
    captions(Path("second/cafe\u0301.vtt"), "espresso")
    ingest("second")
    before = stamps()
    causes = {"zoo/secret.vtt": "ambiguous.*second/zoo", "open.vtt": "mean zoo/open.vtt", "zo": "no such", zoo: "whole"}
    for path, cause in causes.items():
        with pytest.raises(UsageError, match=cause):
            erase(path)
    with pytest.raises(UsageError, match="no erasure"):
        erase("zoo/open.vtt", lift=True)
    assert stamps() == before
    erase("second/zoo/secret.vtt")
    erase("café.vtt")
    assert (found("badger"), found("espresso"), found(SECRET)) == ([], [], ["zoo/secret.vtt"])
