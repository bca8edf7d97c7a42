"""The command line: its JSON, its text, its exit status and its settings."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from courselens import analyze, ingest, search
from courselens.cli.output import plain
from courselens.errors import UsageError
from courselens.settings import load_settings
from pipeline_lib.media.pdf import read_pdf
from pipeline_lib.regions.drawing import draw_regions
from tests.application.making import captions, deck, run, write


def test_the_demo_answers_with_region_page_and_second_and_can_be_run_twice():
    first, second = run("demo"), run("demo")
    assert (first.returncode, second.returncode) == (0, 0)
    assert "4 added" in first.stdout and "4 unchanged" in second.stdout
    assert all(
        part in second.stdout for part in ("lecture-4.pdf, page 2", "shown at 0:08 in lecture-4.mp4", "region [")
    )
    library = "courselens-demo/library"
    hits = json.loads(run("search", "bias variance", "--library", library, "--json").stdout)["hits"]
    assert {Path(each["source"]).suffix for hit in hits for each in (hit, *hit["links"])} == {".pdf", ".mp4", ".jpg"}
    assert hits[0].keys() >= {"id", "source", "course", "page", "start", "kind", "box", "text", "score"}

    (said,) = search("homework", library=library)
    assert (said.source, said.kind, said.page, said.start) == ("machine-learning/lecture-4.mp4", "speech", 4, 25)
    Path("courselens-demo/courses/machine-learning/lecture-4.mp4").unlink()
    ingest("courselens-demo/courses", library=library)
    (said,) = search("homework", library=library)
    assert (said.source, said.page, said.start, said.box) == ("machine-learning/lecture-4.en.vtt", None, 25, None)


def test_analyze_prints_a_line_a_file_and_draws_namesakes_apart():
    files = [deck(Path("a/deck.pdf"), "Walrus"), "missing.pdf", deck(Path("b/deck.pdf"), "Badger"), "a"]
    result = run("analyze", *files, captions(Path("c.vtt"), "said"), "--json", "--draw", "drawn", "--no-speech")
    first, missing, second, folder, spoken = map(json.loads, result.stdout.splitlines())
    assert result.returncode == 1 and "missing.pdf: No such file" in result.stderr
    assert "folder" in folder["error"] and missing["pages"] == [] and spoken["cues"][0]["text"] == "said"
    (page,) = first["pages"]
    assert (first["source"], page["page"], page["start"], page["end"]) == ("a/deck.pdf", 1, None, None)
    assert page["regions"][0].keys() == {"kind", "box", "text", "salience", "confidence", "caption", "start", "times"}
    assert second["pages"][0]["regions"][0]["text"] == "Badger"
    assert [Image.open(path).format for path in Path("drawn").iterdir()] == ["JPEG", "JPEG"]
    assert not Path("courselens-library").exists()


def test_analyze_draws_each_page_on_its_own_picture_and_its_label_map_beside_it():
    path = deck(Path("deck.pdf"), "Walrus", "Badgers dig long tunnels in the hill")
    (analysis,) = analyze(path, draw="drawn", label_maps=True)
    named = [name for page in analysis.pages for name in (page.drawing, page.label_map)]
    assert sorted(named) == sorted(map(str, Path("drawn").iterdir())) and len(named) == 4
    for page, read in zip(analysis.pages, read_pdf(path), strict=True):
        assert Path(page.drawing).read_bytes() == draw_regions(read, page.regions)
        assert Image.open(page.label_map).format == "JPEG"


def test_ingest_and_status_report_failures_and_names_stay_text(source):
    captions(source / "\x1b[2J[bold]\udce9.vtt", "walrus [red]tusks[/red]")
    write(source / "bad\x07.vtt", b"")
    result = run("ingest", source, "--json", "--no-speech")
    report = json.loads(result.stdout)
    assert result.returncode == 1 and report.keys() >= {"added", "updated", "unchanged", "removed", "failed"}
    assert [(failure.keys(), failure["source"]) for failure in report["failed"]] == [
        ({"source", "error", "since"}, "bad\x07.vtt")
    ]
    shown = result.stderr + run("search", "walrus", "tusks").stdout + run("status").stdout
    assert all(line.isprintable() for line in shown.split("\n"))
    assert "[bold]" in shown and "[red]tusks[/red]" in shown and "1 failed" in shown


@settings(derandomize=True, deadline=None)
@given(st.text(st.characters(exclude_categories=())))
def test_plain_text_is_printable(text):
    assert plain(text).isprintable() and len(plain(text)) == len(text)


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (("search", " "), 2, "give some words"),
        (("search", "x" * 3000), 2, "limit is 2,000"),
        (("search", "x", "--kind", "presenter"), 2, "must be one of"),
        (("search", "x", "--top", "10001"), 2, "from 1 to 1,000"),
        (("search", "x"), 1, "no library"),
        (("ingest", ".", "--workers", "0"), 2, "1 or more"),
        (("ingest", "ftp://host/folder"), 2, "not a path"),
        (("ingest", "nowhere"), 1, "No such file"),
        (("ingest",), 2, "SOURCE"),
        (("analyze", "a.pdf", "--label-maps"), 2, "--draw"),
        (("models",), 1, "no library"),
    ],
)
def test_a_wrong_call_is_told_why(arguments, status, cause):
    result = run(*arguments)
    assert (result.returncode, result.stdout) == (status, "")
    assert cause in result.stderr and "Traceback" not in result.stderr


def test_reading_commands_load_no_heavy_library(source):
    captions(source / "talk.vtt", "walrus")
    ingest(source)
    for arguments in (["--help"], ["status"], ["models"], ["search", "walrus"]):
        command = [sys.executable, "-X", "importtime", "-m", "courselens", *arguments]
        log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
        loaded = {line.rpartition("|")[2].strip() for line in log.splitlines()}
        assert "click" in loaded and not loaded & {"numpy", "pyarrow", "cv2", "av", "rich"}


def test_settings_come_from_the_file_then_the_environment_then_arguments(monkeypatch):
    file = write(Path("courselens.toml"), '\ufefflibrary = "written"\r\nworkers = 3\r\nstall_seconds = 5\r\n')
    monkeypatch.setenv("COURSELENS_WORKERS", "4")
    monkeypatch.setenv("COURSELENS_LIBRARY", "variable")
    loaded = load_settings(library=Path("argument"))
    assert (loaded.library, loaded.workers, loaded.stall_seconds) == ("argument", 4, 5)
    write(file, 'libary = "typo"')
    with pytest.raises(UsageError, match="libary"):
        load_settings()
