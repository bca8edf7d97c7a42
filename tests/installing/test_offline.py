"""Machines that cannot reach the hub. In its place is a socket on loopback that never answers."""

import json
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from courselens import fetch_models
from tests.application.making import captions, run


@pytest.fixture
def silence(monkeypatch):
    """Gives a function that cuts new processes off from the hub, and one that counts their calls to it."""
    with socket.create_server(("127.0.0.1", 0)) as hub:
        hub.setblocking(False)

        def cut_off():
            monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{hub.getsockname()[1]}")
            monkeypatch.setenv("no_proxy", "127.0.0.1")
            monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)

        def calls():
            count = 0
            with suppress(BlockingIOError):
                while True:
                    hub.accept()[0].close()
                    count += 1
            return count

        yield cut_off, calls


def test_a_fetched_cache_serves_a_machine_without_internet_at_another_path(small_models, silence, monkeypatch):
    cut_off, calls = silence
    for name, value in small_models.items():
        monkeypatch.setenv(name, value)
    fetched = fetch_models()
    assert fetched.speech_model.startswith("openai/whisper-tiny@") and fetched.embedder.startswith("Xenova/")
    Path("copied").symlink_to(fetched.model_cache)
    monkeypatch.setenv("COURSELENS_MODEL_CACHE", "copied")
    cut_off()
    captions(Path("source/talk.vtt"), "The walrus has long tusks")
    assert json.loads(run("ingest", "source", "--json").stdout)["deferred"] == []
    monkeypatch.setenv("COURSELENS_EMBEDDER", "not/this")  # a library's own comes first
    again = json.loads(run("models", "fetch", "--json").stdout)
    assert (again["speech_model"], again["embedder"], calls()) == (fetched.speech_model, fetched.embedder, 0)


def test_a_process_waits_only_once_for_a_silent_hub(silence):
    cut_off, calls = silence
    cut_off()
    script = (
        "from pipeline_lib.models import hub; hub.PATIENCE_SECONDS = 0.5\n"
        "from courselens import CourselensError, fetch_models\n"
        "for _ in range(3):\n"
        "    try: fetch_models(embedder='owner/model')\n"
        "    except CourselensError as error: print(error)"
    )
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert printed.count("owner/model could not be fetched") == 3 and calls() == 1
