"""What a person at a shell meets: completion, typos, and extras that are not installed."""

import logging
import subprocess
import sys
from pathlib import Path
from uuid import uuid4

import pytest
from click.shell_completion import ShellComplete
from click.testing import CliRunner

from courselens.cli.commands import app
from courselens.errors import UsageError
from courselens.settings import load_settings


def complete(line):
    *before, begun = line.split(" ")
    items = ShellComplete(app, {}, "courselens", "").get_completions(before, begun)
    return [item.value if item.type == "plain" else item.type for item in items]


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("sta", ["status"]),
        ("models f", ["fetch"]),
        ("ingest --no-", ["--no-speech"]),
        ("search --kind f", ["formula", "figure", "furniture"]),
        ("export --format c", ["chapters", "captions", "coco"]),
        ("learners record ada s", ["saved"]),
        ("ingest ", ["file"]),
        ("status --library ", ["file"]),
    ],
)
def test_tab_offers_commands_flags_choices_and_paths(line, offered):
    assert complete(line) == offered


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_each_shell_gets_its_script(shell):
    assert f"_COURSELENS_COMPLETE={shell}_complete" in CliRunner().invoke(app, ["completion", shell]).stdout


@pytest.mark.parametrize(
    ("line", "meant"),
    [
        ("serach", "'search'"),
        ("models ativate", "'activate'"),
        ("status --libary x", "--library"),
        ("search x --kind formulas", "the nearest is 'formula'"),
        ("export x --format mpeg", "the nearest is 'mpeg7'"),
    ],
)
def test_a_mistyped_word_is_a_wrong_call_that_names_the_nearest(line, meant):
    result = CliRunner().invoke(app, line)
    assert (result.exit_code, result.stdout) == (2, "") and meant in result.stderr


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b'speech-model = "x"', "the nearest is 'speech_model'"),
        (b'[search]\nurl = "x"', "the nearest is 'search_url'"),
        (b'search_client = "OpenSearch"', "the nearest is 'opensearch'"),
        ("library = “x”".encode(), "line 1.*straight quotes"),
        ('library = "x"'.encode("utf-16"), "save it as UTF-8"),
        ('library = "Bücher"'.encode("cp1252"), "save it as UTF-8"),
    ],
)
def test_a_wrong_settings_file_says_how_to_mend_it(data, cause):
    Path("courselens.toml").write_bytes(data)
    with pytest.raises(UsageError, match=cause):
        load_settings()


def test_a_mistyped_variable_is_refused_without_its_value(monkeypatch):
    monkeypatch.setenv("COURSELENS_STAF_TOKEN", "hush")
    with pytest.raises(UsageError, match=r"COURSELENS_STAF_TOKEN .* nearest is COURSELENS_STAFF_TOKEN$"):
        load_settings()


def test_a_foreign_variable_is_named_once_and_a_line_end_is_no_part_of_a_value(monkeypatch, caplog):
    foreign = f"{uuid4().hex.upper()}_SERVICE_HOST"  # one that this process cannot have met
    for name, value in {foreign: "x", "AIRFLOW_POOL": "x", "LIBRARY": "shelf\r"}.items():
        monkeypatch.setenv(f"COURSELENS_{name}", value)
    with caplog.at_level(logging.WARNING):
        assert load_settings().library == load_settings().library == "shelf"
    assert caplog.text.count(foreign) == 1 and "POOL" not in caplog.text


@pytest.mark.parametrize(
    ("module", "extra", "line"), [("airflow", "airflow", "airflow"), ("torch", "training", "train labels --out new")]
)
def test_a_missing_extra_is_named(module, extra, line):
    script = f"import sys; sys.modules[{module!r}] = None; from courselens.cli import main; main()"
    result = subprocess.run([sys.executable, "-c", script, *line.split()], capture_output=True, text=True)
    assert result.returncode and f"pip install 'courselens[{extra}]'" in result.stderr
    assert "Traceback" not in result.stderr
