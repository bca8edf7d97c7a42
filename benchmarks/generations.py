"""Times what must stay cheap as a library grows.

    python -m benchmarks.generations embedder LIBRARY   a change of embedder in a copy of it, against embedding alone
    python -m benchmarks.generations publish LIBRARY    one new deck into a copy of it, against the same into none
    python -m benchmarks.generations unchanged FILES    a run that finds nothing new among so many made-up files

`benchmarks.scale` makes a library of any size.
"""

import argparse
import hashlib
import json
import os
import shutil
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from benchmarks.filming.tables import heading, row
from benchmarks.processes import command, ingest, run
from benchmarks.tenfold import write_deck
from courselens.jobs.ingest import begin
from courselens.library.catalogue import Holding
from courselens.library.documents import documents
from courselens.library.publish import publish
from courselens.library.recipes import recipes_for
from courselens.library.results import content_key
from courselens.library.snapshot import Library
from courselens.settings import load_settings
from courselens.sources.opening import open_source
from index.context import texts_to_embed
from pipeline_lib.formats import Medium
from pipeline_lib.models.hub import pinned
from pipeline_lib.text.embedding import DEFAULT_EMBEDDER, embedder

FILES_PER_COURSE = 100

_ALONE = """
import json, sys
from pathlib import Path
from pipeline_lib.models.runtime import limit_threads
from pipeline_lib.text.embedding import embedder
limit_threads(1)
model = embedder(sys.argv[1], Path(sys.argv[2]))
print(sum(len(model.passages(texts)) for texts in json.loads(Path(sys.argv[3]).read_text())))
"""


def linked_copy(original, scratch):
    """A library's objects never change, so links serve as copies."""
    return shutil.copytree(original, scratch / "library", copy_function=os.link)


def time_embedder(options, scratch):
    """Embedding alone is a process that opens the model and is handed each file's texts. Both take one core."""
    settings, name = load_settings(library=linked_copy(options.library, scratch)), options.embedder
    embedder(name, settings.prepared_models)  # fetched and prepared once, for both
    library, texts = Library(settings), []
    if library.snapshot().manifest.live.embedder == pinned(name, settings.prepared_models):
        sys.exit(f"{options.library} has {name} already: name another with --embedder")
    for holding in library.snapshot().holdings.values():
        rows = (row for document in documents(library.store, holding) for row in texts_to_embed(document))
        texts.append(list(dict.fromkeys(text for *_, text in rows)))
    (scratch / "texts.json").write_text(json.dumps(texts))
    alone = run(sys.executable, "-c", _ALONE, name, settings.prepared_models, scratch / "texts.json")
    command("search", settings.library, "warm")  # a machine that ingests has the live index in its cache
    change = command("reindex", settings.library, "--embedder", name, "--workers", "1")
    return {
        "Texts": sum(map(len, texts)),
        "Embedding alone, CPU s": alone.cpu,
        "Reindex with another embedder, CPU s": change.cpu,
        "Times the cost of embedding alone": change.cpu / alone.cpu,
    }


def time_publish(options, scratch):
    """An earlier deck brings the live indices into the cache, where a machine that ingests has them."""
    library, course = linked_copy(options.library, scratch), scratch / "media" / "course"
    course.mkdir(parents=True)
    write_deck(course / "earlier.pdf", 1)
    ingest(course.parent, library)
    write_deck(course / "deck.pdf", 1)
    full, empty = ingest(course.parent, library), ingest(course / "deck.pdf", scratch / "empty")
    return {
        "Into the library, s": full.wall,
        "Into the library, CPU s": full.cpu,
        "Into the library, peak MiB": full.peak_mebibytes,
        "Into an empty one, CPU s": empty.cpu,
    }


def time_unchanged(options, scratch):
    """The files are recorded as read, with no page, and the library makes no vectors."""
    settings, source = load_settings(library=scratch / "library", embedder="none"), scratch / "media"
    for number in range(options.files):
        path = source / f"course-{number // FILES_PER_COURSE}/lecture-{number}.pdf"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    begun, files = begin(source, settings=settings)
    contents = {file.path: content_key(hashlib.sha256(file.path.encode()).hexdigest(), Medium.PDF) for file in files}
    recipe = recipes_for({})[Medium.PDF]

    def mark_as_read(change):
        entries = change.catalogues[begun.origin].entries
        change.set_entries(begun.origin, [replace(entries[path], content=key) for path, key in contents.items()])
        change.update_live({key: Holding(key, recipe, 0, 0, 0) for key in contents.values()})

    publish(Library(settings), mark_as_read)
    began = time.perf_counter()
    open_source(source, settings).list()
    listing = time.perf_counter() - began
    _, again = (command("ingest", settings.library, source, COURSELENS_EMBEDDER="none") for _ in range(2))
    return {"Listing, s": listing, "Unchanged ingest, s": again.wall, "Unchanged ingest, CPU s": again.cpu}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    changing = commands.add_parser("embedder")
    changing.add_argument("library", type=Path)
    changing.add_argument("--embedder", default=DEFAULT_EMBEDDER)
    commands.add_parser("publish").add_argument("library", type=Path)
    commands.add_parser("unchanged").add_argument("files", type=int)
    options = parser.parse_args()
    benchmark = {"embedder": time_embedder, "publish": time_publish, "unchanged": time_unchanged}[options.command]
    # The copy's links must lie on the library's own file system.
    with tempfile.TemporaryDirectory(dir=options.library.parent if "library" in options else None) as scratch:
        rows = benchmark(options, Path(scratch))
    heading("Measure", "Value")
    for name, value in rows.items():
        row(name, f"{value:.2f}")


if __name__ == "__main__":
    main()
