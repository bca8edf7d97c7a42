"""A small library before each job that changes one, with vectors, codes and joins, and what a user can see of it."""

import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from courselens import search, status, verify
from courselens.library.catalogue import Comparison
from courselens.library.manifest import MANIFEST
from courselens.library.spares import SPARES
from tests.application.lectures import screen
from tests.application.making import LIBRARY, captions, deck, essence, misreading, photo, snapshot, write
from tests.embedding.models import write_model
from tests.faults.forking import command

SOURCE = Path("source")
REINDEX = ("reindex", "--model", "./model", "--embedder", "./other-embedder", "--tolerance", "1")
"""The new model reads "lazy" as "layz", so a hit shows which generation it is from."""


@dataclass(frozen=True)
class Scene:
    """How to set a library up, and the command that is killed in it."""

    prepare: Callable[[], None]
    arguments: tuple[str, ...]
    moments: int
    """Its share of 200 kills."""
    by_file: bool = False
    """An ingest publishes file by file. Any other job shows all that it has done, or nothing."""
    has_workers: bool = False


def write_models():
    misreading("model", "yz")
    for seed, name in enumerate(("embedder", "other-embedder")):
        write_model(Path(name), seed=seed)


def _run(*arguments):
    assert command(arguments) == 0


def _lecture():
    deck(SOURCE / "zoo/deck.pdf", "Walrus anatomy", "Walrus habitats")
    write(SOURCE / "zoo/talk.mp4", screen((0,)))
    captions(SOURCE / "zoo/talk.vtt", "the walrus dives")


def _ingested():
    photo(SOURCE / "zoo/photo.png", "lazy walrus")
    photo(SOURCE / "zoo/secret.png", "a lazy walrus exam")
    for name in ("changed", "gone", "renamed"):
        captions(SOURCE / f"zoo/{name}.vtt", f"walrus {name}")
    _run("ingest", str(SOURCE))


def _changed():
    _ingested()
    photo(SOURCE / "zoo/photo.png", "walrus tusks")
    captions(SOURCE / "zoo/changed.vtt", "walrus whiskers")
    captions(SOURCE / "zoo/new.vtt", "a walrus calf is born")
    (SOURCE / "zoo/gone.vtt").unlink()
    (SOURCE / "zoo/renamed.vtt").rename(SOURCE / "zoo/named anew.vtt")


def _reindexed():
    _ingested()
    _run(*REINDEX)
    captions(SOURCE / "zoo/later.vtt", "a later walrus")
    (SOURCE / "zoo/gone.vtt").unlink()
    _run("ingest", str(SOURCE))


SCENES = {
    "first-ingest": Scene(_lecture, ("ingest", str(SOURCE)), 25, by_file=True, has_workers=True),
    "ingest": Scene(_changed, ("ingest", str(SOURCE)), 40, by_file=True, has_workers=True),
    "reindex": Scene(_ingested, REINDEX, 45, has_workers=True),
    "rollback": Scene(_reindexed, ("rollback", "--to", "1"), 20),
    "erase": Scene(_reindexed, ("erase", "zoo/secret.png"), 40),
    "prune": Scene(_reindexed, ("prune", "--keep-days", "0", "--grace-hours", "0"), 30),
}


def keep(name):
    """Set the library and its cache aside. Their files never change, so links will do."""
    for folder in (LIBRARY, Path("cache")):
        if folder.exists():
            shutil.copytree(folder, Path(name, folder), copy_function=_link)


def bring_back(name):
    for folder in (LIBRARY, Path("cache")):
        shutil.rmtree(folder, ignore_errors=True)
        if Path(name, folder).exists():
            shutil.copytree(Path(name, folder), folder, copy_function=_link)


def _link(original, copy):
    Path(copy).hardlink_to(original)


def answers():
    """Check the library, and return by file what a search by words and meaning finds, and one by a picture."""
    if not (LIBRARY / MANIFEST).exists():
        assert not (LIBRARY / SPARES).exists()
        return {}
    report = verify()
    assert (report.problems, report.advice) == ((), ())
    picture = photo(Path("query.png"), "lazy walrus")
    found = {}
    for way, hits in (("words", search('"walrus"', top=50)), ("picture", search(image=picture, top=50))):
        for hit in hits:
            for path in (hit.source, *hit.copies):  # captions lack their recording and its page until that is read
                found.setdefault(path.rpartition(".")[0], set()).add((way, hit.box and hit.page, hit.text))
    return found


def outcome():
    """Return all that a library must share with that of an unbroken run."""
    now = snapshot()
    live, joins = now.manifest.live, now.library.tables.read(now.manifest.live.joins, Comparison)
    left = now.manifest.draft, now.manifest.sweeps, [each.finished for each in status().erasures]
    meant = [(hit.source, hit.text) for hit in search("walrus swimming", top=50)]
    return answers(), sorted(meant), *essence(None), joins, live.stages, live.embedder, left
