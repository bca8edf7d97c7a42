"""Writes a small library with this version, and packs it for all later versions to be tested on.

    python -m tests.faults.keeping tests/faults/libraries/NAME.tar.xz

Run it for each release, and before a change of the format. Never replace or delete an earlier one.
"""

import json
import os
import shutil
import sys
import tarfile
import tempfile
from contextlib import chdir
from pathlib import Path

import cv2

from courselens import erase, import_enrolments, ingest, prune, record_event, reindex, search
from courselens.sample.filming import render
from courselens.settings import NAMES
from pipeline_lib.models.hub import files_in
from tests.application.making import LIBRARY, captions, deck, write
from tests.embedding.models import write_model
from tests.video import films

OWNER, MODEL, COMMIT = "courselens-tests", "tiny", "0" * 40
VARIABLES = {
    "COURSELENS_CACHE": "cache",
    "COURSELENS_SPEECH": "false",
    "COURSELENS_EMBEDDER": f"{OWNER}/{MODEL}@{COMMIT}",
    "COURSELENS_LEARNERS_URL": "sqlite:///learners.sqlite",
}
KEPT = (LIBRARY.name, "embedder", "learners.sqlite", "slide.png")


def provide_embedder():
    """Put the tiny embedder into the cache as if it had been fetched. A folder's name would tie the library to it."""
    home = Path("cache/hub", f"{OWNER}--{MODEL}")
    shutil.copytree("embedder", home / COMMIT)
    write(home / f"{COMMIT}.json", json.dumps([COMMIT, files_in(Path("embedder"))]))


def write_library():
    """It has two generations, joins, a restriction, an exclusion, a failure, an erasure, and a file that has left."""
    course = Path("source/zoology")
    pages = render(deck(course / "deck.pdf", "Walrus anatomy and diet", "Badger habitats in winter").read_bytes())
    slides = [cv2.resize(page, (640, 360), interpolation=cv2.INTER_AREA) for page in pages]
    cv2.imwrite("slide.png", slides[1])
    films.write(course / "talk.mp4", [(second, slides[second // 5]) for second in range(10)])
    captions(course / "talk.vtt", "the pelican dives for fish")
    for name in ("exam", "solutions", "withdrawn", "gone"):
        captions(course / f"{name}.vtt", f"otter {name}")
    write(course / "broken.pdf", "no PDF")
    rules = 'name = "Zoology"\nterm = "Winter"\nexclude = ["exam.vtt"]\n[[restrict]]\npaths = ["solutions.vtt"]\n'
    write(course / "course.toml", f'{rules}groups = ["tutors"]\n')
    assert [failure.source for failure in ingest("source", workers=1).failed] == ["zoology/broken.pdf"]
    assert reindex().live
    (course / "gone.vtt").unlink()
    ingest("source")
    erase("zoology/withdrawn.vtt")
    prune()
    import_enrolments(write(Path("enrolments.csv"), "learner,course\nada,Zoology\n"))
    assert record_event("ada", search('"badger"')[0].id, "saved")


def _anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


def main():
    archive = Path(sys.argv[1]).resolve()
    for setting in NAMES:
        os.environ.pop(f"COURSELENS_{setting.upper()}", None)
    os.environ.update(VARIABLES)
    sys.path[:] = map(os.path.abspath, sys.path)
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        write_model(Path("embedder"))
        provide_embedder()
        write_library()
        with tarfile.open(archive, "x:xz") as packed:
            for name in KEPT:
                packed.add(name, filter=_anonymous)


if __name__ == "__main__":
    main()
