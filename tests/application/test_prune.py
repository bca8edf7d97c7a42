"""Pruning: what goes and when, and that a job beside it loses nothing."""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import pytest

from courselens import ingest, prune, reindex, rollback, status, verify
from courselens.errors import LibraryError
from courselens.library import publish
from courselens.library.folder import FolderStore
from courselens.library.spares import SPARES
from courselens.library.sweeping import in_use, stored_units
from tests.application.making import LIBRARY, captions, deck, found, snapshot, stamps, write
from tests.application.watching import wait_until

pytestmark = pytest.mark.usefixtures("no_workers")


@pytest.fixture
def days_pass(monkeypatch):
    passed = []
    monkeypatch.setattr("courselens.jobs.prune.time", SimpleNamespace(time=lambda: time.time() + sum(passed) * 86_400))
    return passed.append


@pytest.fixture
def returning(source):
    """A file whose result is stored and unused, and which is in the source again."""
    captions(source / "kept.vtt", "pelican")
    path = deck(source / "deck.pdf", "Walrus anatomy")
    ingest(source)
    path.rename("aside")
    ingest(source)
    Path("aside").rename(path)
    return source


def test_time_counts_from_the_last_use_and_not_from_the_writing(source, days_pass):
    captions(source / "kept.vtt", "pelican")
    gone = captions(source / "gone.vtt", "walrus")
    ingest(source)
    reindex()
    gone.unlink()
    ingest(source)
    notes = write(LIBRARY / "notes.txt", "not ours")
    for path in stamps():
        os.utime(path, (0, 0))
    assert prune().objects == 0
    days_pass(13)
    assert prune().generations == () and len(stamps(LIBRARY / "content")) == 4
    days_pass(2)
    assert prune().generations == (1,) and len(stamps(LIBRARY / "content")) == 4
    with pytest.raises(LibraryError, match="generation 1 is not kept"):
        rollback()
    days_pass(2)
    assert prune().bytes > 0 and len(stamps(LIBRARY / "content")) == 2
    prune(grace_hours=0)
    prune(grace_hours=0)
    now = snapshot()
    assert stored_units(now.library, ["catalogue/", "content/", "index/"]).keys() == in_use(now)
    assert notes.exists() and verify().advice == () and found("pelican") == ["kept.vtt"]


def test_a_result_that_is_pruned_between_its_reuse_and_its_publication_is_made_again(returning, monkeypatch):
    from courselens.jobs.work import run_tasks

    def pruned_meanwhile(*arguments):
        ended = list(run_tasks(*arguments))
        monkeypatch.setattr("courselens.jobs.work.run_tasks", run_tasks)
        assert prune(grace_hours=0).objects > 0
        yield from ended

    monkeypatch.setattr("courselens.jobs.work.run_tasks", pruned_meanwhile)
    assert ingest(returning).added == 1
    assert found("walrus") == ["deck.pdf"] and verify().advice == ()


def test_a_job_that_needs_what_is_being_deleted_waits_and_stores_it_again(returning, monkeypatch):
    delete, await_sweep, waits = FolderStore.delete, publish._await_sweep, []
    monkeypatch.setattr(publish, "_await_sweep", lambda seen: (waits.append(seen), await_sweep(seen)))
    with ThreadPoolExecutor(2) as threads:
        held_up = []

        def slowly(store, key):
            if not key.startswith(SPARES):
                held_up.append(key)
                assert wait_until(lambda: waits)
            delete(store, key)

        monkeypatch.setattr(FolderStore, "delete", slowly)
        pruning = threads.submit(prune, grace_hours=0)
        assert wait_until(lambda: held_up)
        assert ingest(returning).added == 1 and pruning.result().objects > 0
    assert found("walrus") == ["deck.pdf"] and verify().advice == ()


def test_what_comes_into_use_after_the_prune_has_looked_is_spared(returning, monkeypatch):
    from courselens.jobs.prune import sweep

    monkeypatch.setattr("courselens.jobs.prune.sweep", lambda *arguments: (ingest(returning), sweep(*arguments))[1])
    prune(grace_hours=0)
    assert status().files == 2 and verify().advice == ()


@pytest.mark.parametrize("told", [True, False])
def test_a_prune_that_died_halfway_holds_nobody_up_for_good(returning, monkeypatch, told):
    with monkeypatch.context() as patch:
        delete, swap, dead = FolderStore.delete, FolderStore.swap, []

        def only_pictures(store, key):
            dead.extend([] if key.startswith(SPARES) else [key])
            if key.endswith(".jpg"):
                delete(store, key)

        patch.setattr(FolderStore, "delete", only_pictures)
        patch.setattr(FolderStore, "swap", lambda *arguments: bool(dead) or swap(*arguments))
        if not told:  # as on S3, where only time tells
            patch.setattr("courselens.library.sweeping.ANNOUNCED_SECONDS", 0.5)
            monkeypatch.setattr(FolderStore, "has_sweeper", lambda store: True)
        prune(grace_hours=0)
    assert snapshot().manifest.sweeps and not any(LIBRARY.rglob("*.jpg"))
    assert ingest(returning).added == 1
    assert verify().advice == () and not snapshot().manifest.sweeps
