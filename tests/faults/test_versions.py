"""The libraries that earlier versions wrote can be used. One that a newer version wrote is refused untouched."""

import json
import tarfile
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from courselens import erase, export, export_learner, ingest, prune, recommend, rollback, search, status, verify
from courselens.cli.commands import app
from courselens.errors import LibraryError
from courselens.library.manifest import FORMAT, MANIFEST
from courselens.library.store import SEAL, seal_of
from index.pictures.versions import CODES
from pipeline_lib import versions
from tests.application.lectures import joins
from tests.application.making import LIBRARY, captions, deck, follow, found, photo, stamps, write
from tests.faults.keeping import VARIABLES, provide_embedder

pytestmark = pytest.mark.usefixtures("no_workers")

ARCHIVES = sorted(Path(__file__).with_name("libraries").glob("*.tar.xz"))


def unpack(archive, monkeypatch):
    with tarfile.open(archive) as packed:
        packed.extractall(filter="data")
    provide_embedder()
    for name, value in VARIABLES.items():
        monkeypatch.setenv(name, value)


def places(text):
    return [(hit.source, hit.course, hit.page, hit.start) for hit in search(f'"{text}"')]


@pytest.mark.parametrize("upgrade", [False, True], ids=["as it is", "with new stages"])
@pytest.mark.parametrize("archive", ARCHIVES, ids=lambda path: path.name)
def test_an_earlier_library_is_opened_searched_exported_and_added_to(archive, upgrade, source, monkeypatch):
    unpack(archive, monkeypatch)
    for stage in ("PAGES", "WORDS", "REGIONS", "CUES", "VECTORS") if upgrade else ():
        monkeypatch.setattr(versions, stage, "next")
    now = status()
    assert (now.files, len(now.generations), len(now.erasures)) == (4, 2, 1)
    assert [failure.source for failure in now.failed] == ["zoology/broken.pdf"]
    if (report := verify()).problems:  # an index of another version is rebuilt from the library, without the media
        assert {problem.fault for problem in report.problems} == {"is of another version"}
        follow(report.advice)

    assert places("badger habitats") == [("zoology/deck.pdf", "Zoology", 2, None)]
    assert [(path, start) for path, _, _, start in places("pelican")] == [("zoology/talk.mp4", 1.0)]
    assert found('"otter"') == ["zoology/solutions.vtt"] and joins().joined
    assert search("walrus diet")[0].source == "zoology/deck.pdf"
    if now.stages["codes"] == CODES:  # otherwise the pages must first be coded anew
        assert search(image="slide.png")[0].page == 2
    for form in ("pdf", "markdown", "captions", "parquet"):
        (written,) = export("zoology/talk.mp4", format=form).written
        assert Path(written.path).stat().st_size
    assert "saved" in json.dumps(export_learner("ada"), default=str) and recommend("ada")

    deck(source / "new.pdf", "Newt metamorphosis")
    assert ingest(source).added == 1 and found('"newt"') == ["new.pdf"] and places("badger habitats")
    assert erase("zoology/deck.pdf").objects and rollback().generation == 1
    prune(keep_days=0, grace_hours=0)
    assert verify().problems == () and [path for path, *_ in places("badger habitats")] == ["zoology/talk.mp4"]


def test_there_is_a_library_of_the_present_format():
    formats = set()
    for archive in ARCHIVES:
        with tarfile.open(archive) as packed:
            formats.add(json.load(packed.extractfile(f"{LIBRARY}/{MANIFEST}"))["format"])
    assert formats == set(range(1, FORMAT + 1))


ARGUMENTS = {
    "ingest": "source",
    "search": "walrus",
    "export": "talk.vtt",
    "erase": "talk.vtt",
    "verify": "--repair",
    "serve": "--port 0 --workers 1",
    "recommend": "--learner ada",
    "tokens add": "robot",
    "tokens revoke": "robot",
    "learners enrol": "enrolments.csv",
    "learners record": "ada saved 0",
    "learners export": "ada",
    "learners erase": "ada",
    "learners switch": "ada off",
    "evaluate": "--queries judged.csv",
    "train": "--codebook --out model",
    "enrich": "source",
    "models add": "source",
    "models activate": "bundled",
    "models remove": "old",
}


def commands(group=app, above=()):
    """Yield the words of each command that takes a library."""
    for name, command in group.commands.items():
        if any(option.name == "library" for option in command.params):
            yield (*above, name)
        if isinstance(command, click.Group):
            yield from commands(command, (*above, name))


@pytest.mark.parametrize("news", [{"format": FORMAT + 1}, {"shards": 2}], ids=["format", "field"])
def test_every_command_refuses_a_newer_library_untouched(source, monkeypatch, news):
    ingest(captions(source / "talk.vtt", "walrus").parent)
    photo(source / "new.png", "badger")
    write(Path("enrolments.csv"), "learner,course\nada,zoology\n")
    write(Path("judged.csv"), "query,source\nwalrus,talk.vtt\n")
    fields = json.loads((LIBRARY / MANIFEST).read_bytes()) | news
    del fields[SEAL]
    write(LIBRARY / MANIFEST, json.dumps(fields | {SEAL: seal_of(fields)}))
    monkeypatch.setattr("os.nice", int)  # a reindex would slow the other tests of this process
    monkeypatch.setattr("courselens.server.running.run", lambda *_: None)
    before, accepted = (stamps(), sorted(LIBRARY.rglob("*"))), {}
    for words in commands():
        error = CliRunner().invoke(app, [*words, *ARGUMENTS.get(" ".join(words), "").split()]).exception
        if not (isinstance(error, LibraryError) and "upgrade" in str(error)):
            accepted[words] = error
    assert accepted == {} and (stamps(), sorted(LIBRARY.rglob("*"))) == before
