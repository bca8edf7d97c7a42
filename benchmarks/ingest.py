"""Times a library's life from the command line: a first ingest with one worker and with two, and its upkeep.

    python -m benchmarks.ingest SOURCE

Each figure is for a whole process, with the interpreter's start and with its workers, and without speech. The media is
deleted before the reindex, so none can be read.
"""

import argparse
import shutil
import tempfile
from pathlib import Path

from benchmarks.filming.tables import heading, row
from benchmarks.processes import command, ingest


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("source", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        media, library = shutil.copytree(options.source, Path(scratch, "media")), Path(scratch, "library")
        first = ingest(media, Path(scratch, "other"))
        rows = {"First ingest, 1 worker": first, "First ingest, 2 workers": ingest(media, library, workers=2)}
        rows["Unchanged ingest"] = ingest(media, library, workers=2)
        shutil.rmtree(media)
        rows |= {name.capitalize(): command(name, library) for name in ("reindex", "rollback", "verify", "prune")}
    heading("Command", "Wall s", "CPU s", "Times as fast as the first")
    for name, cost in rows.items():
        row(name, f"{cost.wall:.2f}", f"{cost.cpu:.2f}", f"{first.wall / cost.wall:.2f}")


if __name__ == "__main__":
    main()
