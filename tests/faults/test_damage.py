"""Damage that a user meets before running ``verify``. Its mending of each object is in ``application/test_verify``."""

import shutil
from pathlib import Path

import pytest

from courselens import CourselensError, erase, export, ingest, search, status, verify
from courselens.library.manifest import MANIFEST
from courselens.library.spares import SPARES
from tests.application.making import LIBRARY, captions, follow, found, snapshot, stamps
from tests.embedding.models import write_model

pytestmark = pytest.mark.usefixtures("no_workers")


@pytest.fixture
def archive(source, monkeypatch):
    write_model(Path("embedder"))
    monkeypatch.setenv("COURSELENS_EMBEDDER", "./embedder")
    captions(source / "talk.vtt", "the walrus dives")
    captions(source / "secret.vtt", "walrus answers")
    ingest(source)
    erase("secret.vtt")
    return source


def indexed(folder):
    return lambda: LIBRARY / min(key for name, key in snapshot().manifest.live.text.files.items() if folder in name)


TARGETS = {
    "manifest": lambda: LIBRARY / MANIFEST,
    "spare": lambda: next((LIBRARY / SPARES).iterdir()),
    "holdings": lambda: LIBRARY / snapshot().manifest.live.holdings[0],
    "text index": indexed("meta.json"),
    "vector index": indexed("meaning/"),
    "vectors": lambda: next(LIBRARY.rglob("vectors.parquet")),
    "cues": lambda: next(LIBRARY.rglob("cues.parquet")),
}


@pytest.mark.parametrize("target", TARGETS)
def test_a_command_works_or_points_to_verify_whose_advice_loses_nothing(archive, target):
    path = TARGETS[target]()
    path.write_bytes(path.read_bytes()[:-9])
    shutil.rmtree("cache")
    for command in (status, lambda: search("walrus"), lambda: export("talk.vtt", format="captions")):
        try:
            command()
        except CourselensError as error:
            assert "`courselens verify`" in str(error)
    follow(verify().advice)
    assert verify().problems == () and found("walrus") == ["talk.vtt"]
    assert ingest(archive).withheld == 1 and len(stamps(LIBRARY / SPARES)) == 1


def test_a_manifest_that_is_altered_and_still_reads_well_is_not_acted_on(archive):
    manifest, (holdings,) = LIBRARY / MANIFEST, snapshot().manifest.live.holdings
    manifest.write_text(manifest.read_text().replace(f'"{holdings}"', ""))  # a prune would take every result
    with pytest.raises(CourselensError, match="does not match its hash"):
        status()
    assert [problem.subject for problem in verify(repair=True).repaired] == [MANIFEST] and status().files == 1


def test_a_manifest_with_no_spare_needs_a_backup(archive):
    shutil.rmtree(LIBRARY / SPARES)
    (LIBRARY / MANIFEST).write_bytes(b"")
    with pytest.raises(CourselensError, match="restore a backup"):
        verify(repair=True)


def test_verify_replaces_a_damaged_copy_in_the_cache(archive):
    assert found("walrus") == ["talk.vtt"]
    (copy,) = Path("cache").glob(f"*/*/{indexed('.store')().name}")
    copy.write_bytes(bytes(copy.stat().st_size))
    assert verify().problems == () and found("walrus") == ["talk.vtt"]
