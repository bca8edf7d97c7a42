"""The command line that the benchmarks of recordings share: which lectures, and where their films are kept."""

import argparse
import os
import sys
import time
from pathlib import Path

from benchmarks.filming.catalogue import LECTURES, SETS
from benchmarks.filming.lecture import Film, make

NAMES = (*SETS, *LECTURES)


def parser(description):
    made = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    made.add_argument("names", nargs="+", choices=NAMES, metavar="NAME", help=", ".join(NAMES))
    made.add_argument("--films", type=Path, default=Path(".benchmark-cache/films"), help="where films are kept")
    return made


def corpus():
    if "COURSELENS_CORPUS" not in os.environ:
        sys.exit("set COURSELENS_CORPUS to the folder that holds spoken-queries, whiteboards and videos")
    return Path(os.environ["COURSELENS_CORPUS"])


def chosen(names, folder):
    """Return the films of the named lectures and sets, and first make those that are missing."""
    films = [Film(folder, name) for each in names for name in SETS.get(each, [each])]
    for film in films:
        if not film.made:
            began = time.process_time()
            make(film, corpus())
            print(f"filmed {film.name} in {time.process_time() - began:.0f} CPU s", file=sys.stderr, flush=True)
    return films
