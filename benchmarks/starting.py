"""How long a command takes from a cold command line, beside an interpreter that does nothing.

    python -m benchmarks.starting LIBRARY... [--runs N]

Each is a new process. A first run, which is not counted, fills the caches and the system's page cache.
"""

import argparse
import json
import sys
from functools import partial
from statistics import median

from benchmarks.processes import COURSELENS, run

QUERY = "bias variance trade-off"
COMPLETING = {"_COURSELENS_COMPLETE": "bash_complete", "COMP_WORDS": "courselens search --kind f", "COMP_CWORD": "3"}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("libraries", nargs="+", metavar="LIBRARY")
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    cases = {
        "python -c pass": partial(run, sys.executable, "-c", "pass"),
        "--help": partial(run, *COURSELENS, "--help"),
        "completion": partial(run, *COURSELENS, **COMPLETING),
    }
    for library in options.libraries:
        cases[f"status {library}"] = partial(run, *COURSELENS, "status", "--library", library)
        cases[f"search {library}"] = partial(search, library)
    bare = None
    print(f"{'CPU s':>7}{'wall s':>8}{'x bare':>8}")
    for name, case in cases.items():
        _, *outcomes = (case() for _ in range(options.runs + 1))
        cpu, wall = median(each.cpu for each in outcomes), median(each.wall for each in outcomes)
        bare = bare or cpu
        print(f"{cpu:7.3f}{wall:8.3f}{cpu / bare:8.1f}  {name}", flush=True)


def search(library):
    """A search that goes without its embedder says so in a notice, and would be timed too short."""
    outcome = run(*COURSELENS, "search", QUERY, "--library", library, "--json")
    if notices := json.loads(outcome.output)["notices"]:
        sys.exit(f"{library}: {notices[0]}")
    return outcome


if __name__ == "__main__":
    main()
