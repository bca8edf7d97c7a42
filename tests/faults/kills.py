"""Kills ingest, reindex, rollback, erase and prune at seeded moments, and checks the library after each.

    python -m tests.faults.kills [SCENE...] [--moments 200] [--seed 0]

Four moments in five are a numbered change to a file, spread evenly over a run that does its workers' tasks itself. The
fifth is a time on the clock, in a run with real workers, and then the job, its workers or all of them are killed.
"""

import argparse
import os
import random
import sys
import tempfile
import time
from contextlib import chdir
from functools import partial
from importlib import import_module
from pathlib import Path

from courselens.settings import NAMES
from tests.application.making import photo
from tests.application.watching import all_ended
from tests.faults.forking import command, counted, forked, kill_after
from tests.faults.scenes import SCENES, answers, bring_back, keep, outcome, write_models

BY_THE_CLOCK = 5
"""One moment in so many."""


def warm_up():
    """Load what every fork would. With one thread, nothing is left running that a fork would miss."""
    from courselens.library.features import read_codebook
    from index.pictures.versions import SHIPPED_CODEBOOK
    from pipeline_lib.formats import Medium
    from pipeline_lib.models.runtime import limit_threads
    from pipeline_lib.stages import PageReader, read_pages

    limit_threads(1)
    list(PageReader().read(read_pages(photo(Path("warm.png"), "walrus"), Medium.IMAGE)))
    read_codebook(SHIPPED_CODEBOOK)
    for job in ("ingest", "reindex", "rollback", "erase", "prune", "verify", "search", "status"):
        import_module(f"courselens.jobs.{job}")
    for module in ("courselens.library.documents", "index.embedded", "index.vectors", "faiss", "tokenizers"):
        import_module(module)


def play(name, moments, chance):
    """Kill one scene's command so many times. Return how often it had not ended by then."""
    scene = SCENES[name]
    if not Path("source").exists():  # scenes that begin alike share a folder
        forked(write_models)
        forked(scene.prepare)
        keep("before")
    bring_back("before")
    old = forked(answers)
    changes, whole = forked(counted, scene.arguments), forked(outcome)
    new, hit, timed = whole[0], 0, moments // BY_THE_CLOCK
    assert new and (new != old or name == "prune"), "the scene shows nothing"
    real = partial(command, (*scene.arguments, *(("--workers", "2") if scene.has_workers else ())), workers=True)

    def check(moment):
        now = forked(answers)
        if scene.by_file:
            torn = [path for path in {*now, *old, *new} if now.get(path) not in (old.get(path), new.get(path))]
            assert not torn, f"{name}, {moment}: {torn} show neither the old nor the new: {now}"
        else:
            assert now in (old, new), f"{name}, {moment}: neither the old nor the new generation answers: {now}"
        assert forked(command, scene.arguments) == 0, f"{name}, {moment}: the second run failed"
        differing = [pair for pair in zip(forked(outcome), whole, strict=True) if pair[0] != pair[1]]
        assert not differing, f"{name}, {moment}: not the library of an unbroken run: {str(differing)[:3000]}"

    for number in range(moments - timed):
        fatal = int((number + chance.random()) * changes / (moments - timed))
        bring_back("before")
        hit += forked(counted, scene.arguments, fatal) is None
        check(f"before change {fatal} of {changes}")
    if timed:
        bring_back("before")
        began = time.monotonic()
        assert forked(real) == 0
        seconds = time.monotonic() - began
    for number in range(timed):
        share, victims = (number + chance.random()) / timed, ("job", "all", "workers")[number % (2 + scene.has_workers)]
        family = []
        bring_back("before")
        hit += forked(real, meanwhile=lambda job: family.extend(kill_after(share * seconds, victims, job))) != 0  # noqa: B023
        assert all_ended(each.pid for each in family)
        check(f"{victims} at {share:.0%} of its time")
    return hit


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("scenes", nargs="*", metavar="SCENE", help=", ".join(SCENES))
    parser.add_argument("--moments", type=int, default=200, help="in all the scenes together")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    for setting in NAMES:
        os.environ.pop(f"COURSELENS_{setting.upper()}", None)
    os.environ.update(COURSELENS_CACHE="cache", COURSELENS_SPEECH="false", COURSELENS_EMBEDDER="./embedder")
    sys.path[:] = map(os.path.abspath, sys.path)
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        os.environ["TMPDIR"] = tempfile.tempdir = scratch
        warm_up()
        for name in options.scenes or SCENES:
            moments = max(SCENES[name].moments * options.moments // 200, 1)
            (folder := Path(SCENES[name].prepare.__name__)).mkdir(exist_ok=True)
            with chdir(folder):
                hit = play(name, moments, random.Random(f"{name} {options.seed}"))
            print(f"{name}: sound after {moments} moments, of which {hit} cut the run short")


if __name__ == "__main__":
    main()
