"""Times what must stay cheap as a library grows.

    python -m benchmarks.generations reindex SOURCE     a reindex and a rollback, against the first ingest
    python -m benchmarks.generations embedder LIBRARY   a change of embedder in a copy of it, against embedding alone
    python -m benchmarks.generations publish            one new file into an index of 1,000,000 regions
    python -m benchmarks.generations unchanged          a run that finds nothing new among 100,000 files

The last two fill the library with made-up results. `publish` uses the search server if ``search_url`` is set.
"""

import argparse
import hashlib
import json
import os
import random
import shutil
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from itertools import accumulate
from pathlib import Path

from benchmarks.ingest import measure, measure_process
from courselens import ingest
from courselens.jobs.ingest import begin
from courselens.library import tables
from courselens.library.catalogue import Holding
from courselens.library.documents import documents
from courselens.library.publish import Change, publish
from courselens.library.recipes import recipes_for
from courselens.library.results import Result, content_key
from courselens.library.snapshot import Library
from courselens.settings import Settings, load_settings
from courselens.sources.opening import open_source
from index.context import texts_to_embed
from pipeline_lib.formats import Medium
from pipeline_lib.models.hub import pinned
from pipeline_lib.records import WHOLE_PAGE, Kind, Page, Region
from pipeline_lib.text.embedding import DEFAULT_EMBEDDER, embedder

PAGES, REGIONS, WORDS = 25, 8, 8
"""Of a made-up deck, of each of its pages, and of each region."""
VOCABULARY = 50_000
REPEATS = 3
RECIPE = recipes_for({})[Medium.PDF]

_ALONE = """
import json, sys
from pathlib import Path
from pipeline_lib.models.runtime import limit_threads
from pipeline_lib.text.embedding import embedder
limit_threads(1)
model = embedder(sys.argv[1], Path(sys.argv[2]))
print(sum(len(model.passages(texts)) for texts in json.loads(Path(sys.argv[3]).read_text())))
"""

Rows = dict[str, float]


def time_reindex(source: Path, scratch: Path) -> Rows:
    """Each figure is for a whole process. The media is deleted after the ingest, so none can be read."""
    media, cache, library = shutil.copytree(source, scratch / "media"), scratch / "cache", scratch / "library"
    first = measure(cache, "ingest", media, "--library", library)
    shutil.rmtree(media)
    again, back = (measure(cache, command, "--library", library) for command in ("reindex", "rollback"))
    return {
        "First ingest, s": first.wall,
        "Reindex, s": again.wall,
        "Reindex, % of the ingest": 100 * again.wall / first.wall,
        "Reindex, % of its CPU time": 100 * again.cpu / first.cpu,
        "Rollback, s": back.wall,
    }


def time_embedder(original: Path, scratch: Path, name: str) -> Rows:
    """Embedding alone is a process that opens the model and is handed each file's texts. Both take one core."""
    settings = replace(load_settings(), library=str(shutil.copytree(original, scratch / "library")), workers=1)
    embedder(name, settings.prepared_models)  # fetched and prepared once, for both
    library, texts = Library(settings), []
    if library.snapshot().manifest.live.embedder == pinned(name, settings.prepared_models):
        sys.exit(f"{original} has {name} already: name another with --embedder")
    for holding in library.snapshot().holdings.values():
        rows = (row for document in documents(library.store, holding) for row in texts_to_embed(document))
        texts.append(list(dict.fromkeys(text for *_, text in rows)))
    (scratch / "texts.json").write_text(json.dumps(texts))
    alone = measure_process([sys.executable, "-c", _ALONE, name, settings.prepared_models, scratch / "texts.json"])
    os.environ["COURSELENS_MODEL_CACHE"] = str(settings.prepared_models)
    common = "--library", settings.library
    measure(scratch / "cache", "search", "warm", *common)  # a machine that ingests has the live index in its cache
    change = measure(scratch / "cache", "reindex", "--embedder", name, "--workers", "1", *common)
    if library.snapshot().manifest.draft:
        sys.exit("the new generation failed a check")
    return {
        "Texts": sum(map(len, texts)),
        "Embedding alone, CPU s": alone.cpu,
        "Reindex with another embedder, CPU s": change.cpu,
        "Times the cost of embedding alone": change.cpu / alone.cpu,
    }


def time_publish(regions: int, scratch: Path) -> Rows:
    """Time whole ingests that each find one new caption file, whose reading costs next to nothing."""
    settings, chance = _settings(scratch), random.Random(1)
    library, source = Library(settings), _files(scratch, regions // (PAGES * REGIONS))
    words = ["".join(chance.choices("abcdefghiklmnoprstuvw", k=chance.randint(3, 10))) for _ in range(VOCABULARY)]
    zipf = list(accumulate(1 / rank for rank in range(1, VOCABULARY + 1)))

    def region() -> Region:
        return Region(Kind.TEXT, WHOLE_PAGE, " ".join(chance.choices(words, cum_weights=zipf, k=WORDS)), 0.5)

    def deck(content: str) -> Holding:
        result, numbers = Result(library.store, content, RECIPE), range(1, PAGES + 1)
        library.store.put(result.table("pages"), tables.pack_pages(result, (Page(n, b"") for n in numbers)))
        pages = ((number, [region() for _ in range(REGIONS)]) for number in numbers)
        library.store.put(result.table("regions"), tables.pack_regions(pages))
        return Holding(content, RECIPE, PAGES, PAGES * REGIONS, 0, PAGES * REGIONS * WORDS, PAGES)

    def add_one() -> None:
        (source / f"{time.time_ns()}.vtt").write_text(f"WEBVTT\n\n00:01.000 --> 00:03.000\n{region().text}\n")
        ingest(source, settings=settings)

    try:
        filling = _timed(lambda: _fill(library, source, deck))
        return {"Making the library, s": filling, "Ingest of one new file, s": _typical(add_one)}
    finally:
        for index in library.indices.on_server():
            library.indices.drop(index.name)


def time_unchanged(files: int, scratch: Path) -> Rows:
    settings = replace(_settings(scratch), search_url=None)
    source = _files(scratch, files)
    _fill(Library(settings), source, lambda content: Holding(content, RECIPE, 0, 0, 0))
    listing = _timed(open_source(source, settings).list)
    run = measure(settings.cache, "ingest", source, "--library", settings.library)
    return {"Listing, s": listing, "Unchanged ingest, s": run.wall, "Unchanged ingest, CPU s": run.cpu}


def _settings(scratch: Path) -> Settings:
    return load_settings(library=scratch / "library", cache=scratch / "cache")


def _files(scratch: Path, count: int) -> Path:
    for number in range(count):
        path = scratch / f"media/course-{number // 100}/lecture-{number}.pdf"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
    return scratch / "media"


def _fill(library: Library, source: Path, make: Callable[[str], Holding]) -> None:
    """Record a made-up result for each file of a source, as if it had been read."""
    run, files = begin(source, settings=library.settings)
    made = {f.path: make(content_key(hashlib.sha256(f.path.encode()).hexdigest(), Medium.PDF)) for f in files}

    def edit(change: Change) -> None:
        entries = change.catalogues[run.origin].entries
        change.set_entries(run.origin, [replace(entries[path], content=held.content) for path, held in made.items()])
        change.update_live({held.content: held for held in made.values()})

    publish(library, edit)


def _timed(action: Callable[[], object]) -> float:
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


def _typical(action: Callable[[], object]) -> float:
    return statistics.median(_timed(action) for _ in range(REPEATS))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("reindex").add_argument("subject", metavar="SOURCE", type=Path)
    changing = commands.add_parser("embedder")
    changing.add_argument("subject", metavar="LIBRARY", type=Path)
    changing.add_argument("--embedder", default=DEFAULT_EMBEDDER)
    commands.add_parser("publish").add_argument("--regions", dest="subject", type=int, default=1_000_000)
    commands.add_parser("unchanged").add_argument("--files", dest="subject", type=int, default=100_000)
    options = parser.parse_args()
    benchmarks = {"reindex": time_reindex, "publish": time_publish, "unchanged": time_unchanged}
    benchmarks["embedder"] = lambda library, scratch: time_embedder(library, scratch, options.embedder)
    with tempfile.TemporaryDirectory() as scratch:
        rows = benchmarks[options.command](options.subject, Path(scratch))
    print("| Measure | Value |\n|---|---|")
    for name, value in rows.items():
        print(f"| {name} | {value:.2f} |")


if __name__ == "__main__":
    main()
