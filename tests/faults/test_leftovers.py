"""What is left after Ctrl-C: nothing. After a kill: nothing, once the next run has begun."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.interrupts import has_loaded, has_written, interrupt
from courselens import ingest, verify
from courselens.library.folder import FolderStore
from courselens.scratch import scratch_folder
from tests.application.making import LIBRARY, captions, deck, stamps, write
from tests.media.decks import new_deck

BUSY_OFFICE = '#!/bin/sh\nwhile :; do mkdir -p "$TMPDIR/$$/a"; : > "$TMPDIR/$$/a/busy"; sleep 0.01; done\n'
"""It never ends, and makes its folder again if that is deleted under it."""


@pytest.mark.parametrize("command", ["ingest", "analyze"])
def test_ctrl_c_has_ended_libreoffice_and_removed_its_files_when_the_command_returns(tmp_path, monkeypatch, command):
    write(tmp_path / "programs/soffice", BUSY_OFFICE).chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path / 'programs'}{os.pathsep}{os.environ['PATH']}")
    new_deck("Walrus").save("deck.pptx")
    stop = interrupt((command, "deck.pptx"), tmp_path, has_written("temporary/*/*/*/a/busy"))
    assert (stop.status, stop.said.strip(), stop.files) == (128 + signal.SIGINT, "Stopped.", [])
    assert [process for process in stop.processes if "soffice" in process] == []


@pytest.mark.parametrize("moment", [has_written("*/content/**/*.jpg"), has_loaded("onnxruntime")])
def test_ctrl_c_in_a_worker_s_write_or_import_leaves_nothing(source, tmp_path, moment):
    deck(source / "deck.pdf", *(f"Walrus {number}" for number in range(500)))
    stop = interrupt(("ingest", source), tmp_path, moment)
    assert (stop.status, stop.said.strip(), stop.processes, stop.files) == (128 + signal.SIGINT, "Stopped.", [], [])
    assert verify().problems == ()


def test_a_killed_process_s_folder_is_swept_and_a_living_one_s_is_not(temporary):
    script = "import os\nfrom courselens.scratch import scratch_folder\nwith scratch_folder(): os.kill(os.getpid(), 9)"
    foreign = write(temporary / "courselens-demo/notes.txt", "not ours").parent
    with scratch_folder() as living:
        subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parents[2])
        assert len(list(temporary.iterdir())) == 3
        with scratch_folder() as new:
            assert set(temporary.iterdir()) == {foreign, living, new}
    assert list(temporary.iterdir()) == [foreign]


def test_a_killed_writer_s_draft_is_swept_and_a_living_one_s_is_not(source, no_workers, monkeypatch):
    ingest(captions(source / "a.vtt", "walrus"))
    store, flush = FolderStore(LIBRARY), os.fsync
    abandoned = write(LIBRARY / ".incoming/writing/abandoned", "half")
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", lambda descriptor: (store.tidy(), flush(descriptor)))
        store.put("models/first", b"whole")
    assert store.get("models/first") == b"whole"
    write(abandoned, "half")
    ingest(captions(source / "a.vtt", "badger"))
    assert stamps(LIBRARY / ".incoming") == {}
