"""Ingesting again and again as a source changes: the work follows the change, and the hits follow the source."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from courselens import ingest, search, status
from courselens.errors import LibraryError
from courselens.library.manifest import MANIFEST
from tests.application.faults import Overwritten, Toolless
from tests.application.making import LIBRARY, captions, counts, deck, found, stamps, write


def test_a_file_is_added_updated_and_removed(source):
    captions(source / "zoo/kept.vtt", "pelican")
    changing = captions(source / "zoo/talk.vtt", "walrus")
    assert counts(ingest(source)) == (2, 0, 0, 0)
    old = changing.stat()
    captions(changing, "badger")
    os.utime(changing, ns=(old.st_atime_ns, old.st_mtime_ns))  # the same size and date, as `cp -p` may leave
    assert counts(ingest(source)) == (0, 1, 1, 0)
    assert (found("walrus"), found("badger")) == ([], ["zoo/talk.vtt"])
    changing.unlink()
    assert counts(ingest(source)) == (0, 0, 1, 1)
    assert (found("badger"), found("pelican")) == ([], ["zoo/kept.vtt"])


def test_an_unchanged_source_is_not_read_and_its_failures_are_still_listed(source):
    captions(source / "good.vtt", "walrus")
    write(source / "bad.vtt", b"")
    write(source / "course.toml", 'name = "Zoo"')
    assert [failure.source for failure in ingest(source).failed] == ["bad.vtt"]
    before = stamps()
    script = f"""
import sys
def forbid(event, arguments):
    assert event != "subprocess.Popen" and not (event == "open" and str(arguments[0]).startswith({str(source)!r}))
sys.addaudithook(forbid)
from courselens.cli import main
try:
    main()
finally:
    print("loaded", sorted({{"numpy", "pyarrow", "cv2", "av", "tantivy", "rich"}} & sys.modules.keys()))
"""
    again = subprocess.run([sys.executable, "-c", script, "ingest", source], capture_output=True, text=True)
    assert again.returncode == 1 and again.stderr.startswith("failed: bad.vtt: ")
    assert "1 unchanged" in again.stdout and "loaded []" in again.stdout
    assert stamps() == before
    seen = []
    ingest(source, retry_failed=True, progress=seen.append)
    assert seen[-1].files == 1


def test_renames_and_copies_cost_no_extraction_and_no_indexing(source):
    for number in range(4):
        captions(source / f"old/{number}.vtt", f"walrus {number}")
    ingest(source, workers=1)
    before, (hit,) = (stamps(LIBRARY / "content"), stamps(LIBRARY / "index")), search("2")
    (source / "old").rename(source / "new")
    shutil.copytree(source / "new", source / "other")
    report = ingest(source)
    assert (counts(report), report.renamed) == ((4, 0, 0, 0), 4)
    assert (stamps(LIBRARY / "content"), stamps(LIBRARY / "index")) == before
    assert [(h.id, h.source, h.copies) for h in search("2")] == [(hit.id, "new/2.vtt", ("other/2.vtt",))]
    assert [(h.source, h.course, h.copies) for h in search("2", course="OTHER")] == [("other/2.vtt", "other", ())]


def test_an_index_of_another_version_is_rebuilt_from_the_library(source, monkeypatch):
    captions(source / "talk.vtt", "walrus")
    ingest(source)
    for module in ("versions", "local"):
        monkeypatch.setattr(f"courselens.engines.{module}.VERSION", "next")
    with pytest.raises(LibraryError, match="rebuilds"):
        search("walrus")
    assert counts(ingest(source)) == (0, 0, 1, 0)
    assert found("walrus") == ["talk.vtt"]


def test_a_library_can_be_moved_and_searched_without_its_cache_or_its_media(source):
    captions(source / "talk.vtt", "walrus")
    ingest(source)
    for folder in ("cache", source):
        shutil.rmtree(folder)
    LIBRARY.rename("elsewhere")
    before = stamps("elsewhere")
    assert found("walrus", library="elsewhere") == ["talk.vtt"]
    assert stamps("elsewhere") == before


def test_bad_files_fail_alone_with_their_causes_and_leave_no_stale_hits(source):
    good = deck(source / "Good.PDF", "Walrus anatomy")
    deck(source / "locked.pdf", "Secret", password="key")
    write(source / "empty.mp4", b"")
    write(source / "cut.pdf", good.read_bytes()[:300])
    causes = {failure.source: failure.error for failure in ingest(source, workers=1).failed}
    assert causes.keys() == {"locked.pdf", "empty.mp4", "cut.pdf"}
    assert "password" in causes["locked.pdf"] and "empty" in causes["empty.mp4"]
    assert found("walrus") == ["Good.PDF"]
    write(good, b"%PDF-1.4 broken")
    assert "Good.PDF" in [failure.source for failure in ingest(source).failed]
    assert found("walrus") == []
    assert len(status().failed) == 4


def test_a_file_replaced_while_it_is_read_records_nothing_and_is_taken_next_time(source, monkeypatch):
    captions(source / "talk.vtt", "walrus")
    with monkeypatch.context() as patch:
        patch.setattr("courselens.jobs.work.Extract", Overwritten)
        (failure,) = ingest(source).failed
    assert "changed while" in failure.error
    assert not (LIBRARY / "content").exists()
    captions(source / "as it was.vtt", "walrus")
    assert counts(ingest(source)) == (2, 0, 0, 0)
    assert (found("walrus"), found("badger")) == (["as it was.vtt"], ["talk.vtt"])


def test_a_file_that_lacked_a_program_is_read_again_though_unchanged(source, monkeypatch):
    captions(source / "talk.vtt", "walrus")
    with monkeypatch.context() as patch:
        patch.setattr("courselens.jobs.work.Extract", Toolless)
        assert [failure.error for failure in ingest(source).failed] == ["install the program"]
    report = ingest(source)
    assert (counts(report), report.failed) == ((1, 0, 0, 0), ())


def test_a_second_source_removes_nothing_of_the_first(source):
    captions(source / "talk.vtt", "walrus")
    single = captions(Path("other/talk.vtt"), "badger")
    captions(Path("other/ignored.vtt"), "pelican")
    ingest(source)
    assert counts(ingest(single)) == (1, 0, 0, 0)
    assert counts(ingest("./other/../source/")) == (0, 0, 1, 0)
    assert [hit.origin for hit in search("badger pelican")] == [str(single.resolve())]
    assert [course.name for course in status().courses] == ["other", "source"]


def test_finished_files_are_published_while_others_wait(source, monkeypatch):
    for number in range(3):
        captions(source / f"{number}.vtt", f"walrus {number}")
    monkeypatch.setattr("courselens.jobs.publishing.PUBLISH_SECONDS", 0)
    seen = set()
    ingest(source, workers=1, progress=lambda _: seen.add((len(search("walrus")), status().waiting)))
    assert seen == {(0, 3), (1, 2), (2, 1), (3, 0)}


def test_publishing_adds_objects_and_changes_only_the_manifest(source):
    captions(source / "a.vtt", "walrus")
    ingest(source)
    before = stamps()
    captions(source / "b.vtt", "badger")
    ingest(source)
    changed = sorted(path.relative_to(LIBRARY).parts[0] for path, _ in before.items() - stamps().items())
    assert changed == [MANIFEST, "spare"] and len(stamps(LIBRARY / "spare")) == 1


def test_a_script_needs_no_main_guard(source):
    captions(source / "talk.vtt", "walrus")
    lines = "from courselens import ingest, search\nprint(ingest('source').added, search('walrus')[0].start)"
    assert subprocess.check_output([sys.executable, write(Path("script.py"), lines)], text=True) == "1 1.0\n"
