"""What a listing takes, what it passes over, and when it is trusted to remove."""

import os
import shutil
from pathlib import Path

import pytest

from courselens import ingest, status
from courselens.errors import RemovalError, SourceError, UsageError
from courselens.sources.folder import open_folder
from tests.application.making import LIBRARY, captions, counts, found, stamps, write

NAMES = [
    "a b#c?d+e%20f.vtt",
    "cafe\u0301/re\u0301sume\u0301.vtt",
    "LOUD.VTT",
    "-x\n[red].vtt",
    os.fsdecode(b"\xe9.vtt"),
]


def test_awkward_names_work_as_any_other(source):
    for number, name in enumerate(NAMES):
        captions(source / name, f"walrus {number}")
    assert counts(ingest(source, workers=1)) == (5, 0, 0, 0)
    assert found("walrus") == sorted(NAMES)
    assert found("walrus", course="café") == [NAMES[1]]
    assert counts(ingest(source)) == (0, 0, 5, 0)


def test_clutter_is_quiet_and_other_things_are_listed_as_passed_over(source):
    for name in (".DS_Store", "._x.pdf", "~$x.pptx", "week_$folder$", "__MACOSX/x.pdf", ".git/x.pdf", "data/x.csv"):
        write(source / name, b"junk")
    (source / "folder.pdf").mkdir()
    os.mkfifo(source / "pipe.pdf")
    (source / "data/loop").symlink_to(source)
    (source / "data/up").symlink_to(source.parent)
    report = ingest(source)
    assert (counts(report), report.failed) == ((0, 0, 0, 0), ())
    assert report.passed_over == ("data/loop", "data/up", "data/x.csv", "pipe.pdf")


def test_links_are_followed_only_within_the_source_and_broken_ones_named(source):
    secret = write(Path("source-private/a.pdf"), b"").resolve()
    write(source / "shared/b.pdf", b"")
    links = {"out": secret.parent, "out.pdf": secret, "by.pdf": "out.pdf", "in": "shared", "itself.pdf": "itself.pdf"}
    for name, target in links.items():
        (source / name).symlink_to(target)
    listing = open_folder(source).list()
    assert [file.path for file in listing.files] == ["in/b.pdf", "shared/b.pdf"]
    assert (listing.special, list(listing.unreadable)) == (("by.pdf", "out", "out.pdf"), ["itself.pdf"])
    assert [file.path for file in open_folder(source / "out.pdf").list().files] == ["out.pdf"]


def test_a_library_inside_its_source_is_not_ingested(source):
    captions(source / "talk.vtt", "walrus")
    ingest(source, library=source / "library")
    write(source / "library/content/page.jpg", b"a stored page")
    report = ingest(source, library=source / "library")
    assert (counts(report), report.failed, report.passed_over) == ((0, 0, 1, 0), (), ())
    with pytest.raises(UsageError, match="is a library"):
        ingest(source / "library/content")


def test_a_missing_source_makes_no_library():
    with pytest.raises(SourceError, match="nowhere"):
        ingest("nowhere")
    assert not LIBRARY.exists()


@pytest.fixture
def archive(source):
    for path in ("a/1", "a/2", "b/1", "b/2", "c/1", "c/2"):
        captions(source / f"{path}.vtt", f"walrus {path}")
    ingest(source, workers=1)
    return source


def test_a_source_that_looks_empty_or_loses_much_needs_permission(archive):
    before = stamps()
    for folder in "ab":
        shutil.rmtree(archive / folder)
    with pytest.raises(RemovalError, match=r"4 of the 6 files.*--allow-removal"):
        ingest(archive)
    shutil.rmtree(archive / "c")
    with pytest.raises(RemovalError, match="not mounted"):
        ingest(archive)
    assert stamps() == before
    assert counts(ingest(archive, allow_removal=True)) == (0, 0, 0, 6)
    assert (found("walrus"), status().files) == ([], 0)


def test_a_subfolder_that_looks_empty_keeps_its_files_and_its_course(archive):
    write(archive / "a/course.toml", 'exclude = ["1.vtt"]')
    ingest(archive)
    shutil.rmtree(archive / "a")
    (archive / "a").mkdir()
    report = ingest(archive)
    assert (report.removed, [failure.source for failure in report.failed]) == (0, ["a"])
    assert found("walrus", course="a") == ["a/2.vtt"]
    assert ingest(archive, allow_removal=True).removed == 2


def test_a_listing_that_fails_removes_nothing_even_with_permission(archive, monkeypatch):
    refused, iterdir = {archive / "a"}, Path.iterdir

    def refuse(path):
        if path in refused:
            raise OSError(5, "Input/output error")
        return iterdir(path)

    monkeypatch.setattr(Path, "iterdir", refuse)
    (failure,) = ingest(archive, allow_removal=True).failed
    assert failure.source == "a" and "Input/output error" in failure.error
    refused.add(archive)
    with pytest.raises(SourceError, match="Input/output error"):
        ingest(archive, allow_removal=True)
    assert len(found("walrus")) == 6


def test_an_interrupted_rename_is_not_taken_for_a_mass_removal(archive):
    for folder in "abc":
        (archive / folder).rename(archive / f"new-{folder}")

    def interrupt(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        ingest(archive, progress=interrupt)
    assert len(found("walrus")) == 6
    report = ingest(archive)
    assert (counts(report), report.renamed) == ((0, 0, 0, 0), 6)
    assert {path[:4] for path in found("walrus")} == {"new-"}
