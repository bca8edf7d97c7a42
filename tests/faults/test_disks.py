"""A full disk and a read-only one: the error names the cause and the place, and nothing is lost.

File modes mean nothing to root, so these are real file systems. Where none may be mounted, errors are injected.
"""

import errno
import itertools
import os
import shutil
import subprocess
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pytest

from courselens import erase, export, ingest, prune, reindex, rollback, search, status, verify
from courselens.errors import LibraryError
from tests.application.making import LIBRARY, captions, deck, run, snapshot, stamps
from tests.media.decks import new_deck

BLOCK = 4096


@pytest.fixture
def mount():
    """``mount(folder, size)`` puts a small file system of the test's own there."""
    mounted = []

    def small(folder, size):
        folder.mkdir(exist_ok=True)
        order = ["mount", "-t", "tmpfs", "-o", f"size={size}", "tmpfs", folder]
        if not shutil.which("mount") or subprocess.run(order, capture_output=True).returncode:
            pytest.skip("this user may not mount a file system")
        mounted.append(folder.resolve())
        return folder

    yield small
    for folder in mounted:
        subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def only_free(disk, size):
    ballast = disk / ".DS_Store"  # the one name that may lie in a library's folder
    ballast.write_bytes(bytes(max(shutil.disk_usage(disk).free - size, 0)))
    try:
        yield
    finally:
        ballast.unlink(missing_ok=True)


def stock(source):
    for name in ("kept", "changed", "secret"):
        captions(source / f"{name}.vtt", f"walrus {name}")
    ingest(source)
    reindex()
    captions(source / "changed.vtt", "walrus whiskers")


def texts():
    return {hit.text.removeprefix("walrus ") for hit in search("walrus")}


OLD = {"kept", "changed", "secret"}
JOBS = {
    "ingest": (partial(ingest, "source"), {"kept", "whiskers", "secret"}),
    "reindex": (reindex, OLD),
    "rollback": (partial(rollback, to=1), OLD),
    "erase": (partial(erase, "secret.vtt"), {"kept", "changed"}),
    "prune": (partial(prune, keep_days=0, grace_hours=0), OLD),
}


def refusals(job, shortages):
    """Run a job under each shortage until it succeeds, and return what it said."""
    act, new = JOBS[job]
    said = []
    for shortage in shortages:
        try:
            with shortage:
                act()
            break
        except LibraryError as error:
            said.append(str(error))
        assert verify().problems == () and texts() in (OLD, new)
    assert verify().problems == () and texts() == new
    return said


@pytest.mark.parametrize(("job", "place"), [*((job, LIBRARY) for job in JOBS), ("ingest", Path("cache"))], ids=str)
def test_a_disk_that_fills_at_any_point_loses_nothing(source, mount, no_workers, job, place):
    disk = mount(place, "4m")
    stock(source)
    said = refusals(job, (only_free(disk, blocks * BLOCK) for blocks in itertools.count()))
    assert said and all("No space left" in each and place.name in each for each in said)


@pytest.mark.parametrize("job", ["ingest", "erase"])
def test_a_quota_that_is_met_at_any_write_loses_nothing(source, no_workers, monkeypatch, job):
    stock(source)

    @contextmanager
    def quota(allowed):
        flushes = itertools.count()

        def flush(descriptor):
            if next(flushes) >= allowed:
                raise OSError(errno.EDQUOT, os.strerror(errno.EDQUOT))

        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", flush)
            yield

    said = refusals(job, map(quota, itertools.count(0, 3)))
    assert len(said) > 1 and all(os.strerror(errno.EDQUOT) in each for each in said)


def test_a_worker_that_fills_the_library_stops_the_run_with_one_line_and_blames_no_file(source, mount):
    disk = mount(LIBRARY, "4m")
    deck(source / "deck.pdf", "Walrus anatomy")
    with only_free(disk, 5 * BLOCK):
        refused = run("ingest", source)
    assert refused.returncode == 1 and refused.stderr.endswith("No space left on device\n")
    assert refused.stderr.splitlines()[-1].startswith("courselens: cannot write content/")
    assert (status().waiting, status().failed, verify().problems) == (1, (), ())


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
def test_a_full_temporary_folder_is_named_and_is_not_held_against_the_file(source, mount, temporary):
    new_deck("Walrus anatomy").save(source / "deck.pptx")
    mount(temporary, "1m")
    for size in ("16k", "400k"):  # too little for the copy, and then for LibreOffice, which does not say so
        subprocess.run(["mount", "-o", f"remount,size={size}", temporary], check=True)
        (failure,) = ingest(source, workers=1).failed
        assert "TMPDIR" in failure.error and not any(temporary.iterdir())
        assert [entry.failed_recipe for _, entry in snapshot().entries()] == [None]


def test_a_read_only_library_can_be_used_and_refuses_changes(source, mount, no_workers):
    disk = mount(LIBRARY, "4m")
    stock(source)
    shutil.rmtree("cache")
    subprocess.run(["mount", "-o", "remount,ro", disk], check=True)
    before = stamps()
    for act, _ in JOBS.values():
        with pytest.raises(LibraryError, match=f"{LIBRARY}: Read-only file system"):
            act()
    assert (texts(), status().files, verify().advice) == (OLD, 3, ())
    assert export(["kept.vtt"], format="captions").written and stamps() == before
