"""The command: where it writes, and what it never overwrites."""

import json
from pathlib import Path
from zipfile import is_zipfile

import pytest
from click.testing import CliRunner

from courselens import export
from courselens.cli import exporting
from courselens.errors import CourselensError, UsageError
from courselens.exports.formats import _stem


@pytest.fixture(autouse=True)
def workplace(lecture, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COURSELENS_LIBRARY", str(lecture.root / "library"))
    monkeypatch.setenv("COURSELENS_CACHE", str(lecture.root / "cache"))


def test_a_file_is_replaced_only_when_asked(lecture):
    (path := Path("week #1.captions.vtt")).write_text("mine")
    with pytest.raises(UsageError, match="exists already"):
        export(lecture.name, format="captions")
    assert path.read_text() == "mine"
    export(lecture.name, format="captions", overwrite=True)
    assert path.read_text().startswith("WEBVTT")
    assert list(Path().iterdir()) == [path]


def test_an_archive_becomes_a_folder_whose_other_files_stay(lecture):
    Path("notes").mkdir()
    Path("notes/mine.txt").write_text("mine")
    Path("notes/summary.md").write_text("mine")
    with pytest.raises(UsageError, match=r"summary\.md exists"):
        export(lecture.name, format="markdown", out="notes")
    assert not Path("notes/images").exists()
    export(lecture.name, format="markdown", out="notes", overwrite=True)
    assert Path("notes/mine.txt").read_text() == "mine"
    assert f"({(lecture.root / 'source' / lecture.name).as_uri()}#t=6)" in Path("notes/summary.md").read_text()
    export(lecture.name, format="markdown", out="notes.zip")
    assert is_zipfile("notes.zip")


def test_the_command_exports_a_course_and_fills_in_links():
    call = [
        "--course",
        "ml",
        "--format",
        "markdown",
        "--out",
        "all",
        "--link",
        "https://x/{source}?t={seconds}",
        "--json",
    ]
    written = json.loads(CliRunner().invoke(exporting.export, call).stdout)["written"]
    paths = {each["source"]: Path(each["path"]) for each in written}
    assert paths.keys() == {"ml/slides.pdf", "ml/week #1.mp4"}
    assert "(https://x/ml/week%20%231.mp4?t=12)" in (paths["ml/week #1.mp4"] / "summary.md").read_text()
    assert CliRunner().invoke(exporting.export, call).exit_code == 1


def test_a_course_passes_over_what_the_format_does_not_suit_but_a_named_file_fails(lecture):
    assert [len(part) for r in [export(course="ml", format="mpeg7")] for part in (r.written, r.failed)] == [1, 0]
    report = export([lecture.name, "ml/slides.pdf"], format="chapters")
    assert ([each.source for each in report.written], report.failed[0].source) == ([lecture.name], "ml/slides.pdf")


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ({}, "name the files"),
        ({"files": "ml/none.mp4"}, "no file"),
        ({"course": "art"}, "no course"),
        ({"course": "ml", "link": "https://x/"}, "{seconds}"),
        ({"files": "ml/slides.pdf", "out": "plain/x.pdf"}, "cannot write"),
    ],
)
def test_a_wrong_call_names_its_cause(call, cause):
    Path("plain").touch()
    with pytest.raises(CourselensError, match=cause):
        export(**call)


def test_a_name_is_safe_for_a_folder_and_a_header():
    assert [_stem(name) for name in ('a/"b"\r\n\\c.mp4', "a/....pdf")] == ["_b____c", "export"]
    assert _stem("讲" * 200 + ".mp4") == "讲" * 60
