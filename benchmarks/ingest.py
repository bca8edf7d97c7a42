"""Times the command line: a first ingest with one and with two workers, the same ingest again, and a cold search.

    python -m benchmarks.ingest SOURCE [--query TEXT]

Each figure is for a whole process, with the interpreter's start and with its workers.
"""

import argparse
import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

REPEATS = 5
"""Of the commands that take a fraction of a second. The median is reported."""


@dataclass(frozen=True, slots=True)
class Timing:
    """Seconds on the clock and on the CPU."""

    wall: float
    cpu: float


def measure(cache: Path, *arguments: str | Path) -> Timing:
    """Run one command. Files that fail are part of the work, but a command that prints no result is an error."""
    return measure_process([sys.executable, "-m", "courselens", *arguments, "--json"], COURSELENS_CACHE=str(cache))


def measure_process(command: list[str | Path], **variables: str) -> Timing:
    before, began = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | variables)
    wall, after = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_CHILDREN)
    if not done.stdout:
        sys.exit(done.stderr)
    return Timing(wall, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)


def typical(cache: Path, *arguments: str | Path, empty_cache: bool = False) -> Timing:
    timings = []
    for _ in range(REPEATS):
        if empty_cache and cache.exists():
            shutil.rmtree(cache)
        timings.append(measure(cache, *arguments))
    return Timing(statistics.median(t.wall for t in timings), statistics.median(t.cpu for t in timings))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("source", type=Path)
    parser.add_argument("--query", default="linear model")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        cache, library = Path(scratch, "cache"), Path(scratch, "library")
        ingest = ("ingest", options.source, "--no-speech", "--library")
        search = ("search", options.query, "--library", library)
        first = measure(cache, *ingest, Path(scratch, "other"), "--workers", "1")
        rows = {
            "First ingest, 1 worker": first,
            "First ingest, 2 workers": measure(cache, *ingest, library, "--workers", "2"),
            "Unchanged ingest": typical(cache, *ingest, library),
            "Search, empty cache": typical(cache, *search, empty_cache=True),
            "Search": typical(cache, *search),
            "Status": typical(cache, "status", "--library", library),
        }
    print("| Command | Wall s | CPU s | Wall, of the first |\n|---|---|---|---|")
    for name, timing in rows.items():
        print(f"| {name} | {timing.wall:.2f} | {timing.cpu:.2f} | {timing.wall / first.wall:.1%} |")


if __name__ == "__main__":
    main()
