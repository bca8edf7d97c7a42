"""A team's labelled pages: fetching them from a folder or from S3, and setting some aside."""

import os
import random
import shutil
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from courselens.errors import UsageError
from courselens.library.store import TRANSFERS
from courselens.scratch import scratch_folder
from courselens.services.access import S3_SCHEME
from courselens.settings import Location, Settings, local_path
from courselens.sources.opening import open_source
from courselens.sources.source import Source, SourceFile, is_course_file
from pipeline_lib.errors import MediaError
from pipeline_lib.training.label_files import read_labelled
from pipeline_lib.training.samples import Sample

HELD_SHARE = 0.2
"""Of the pages, to score a fine-tuned model on."""
LEAST_HELD_SHARE, MOST_HELD_SHARE = 0.1, 0.5
"""Whole authors are held out if their pages can come to a share between these."""


def read_labels(place: Location, settings: Settings) -> list[Sample]:
    """Read COCO, YOLO or Parquet labels. Raises `UsageError`, with the file and the cause, if any is unsound."""
    if not os.fspath(place).startswith(S3_SCHEME):
        try:
            return read_labelled(local_path(place))
        except MediaError as error:
            raise UsageError(f"the labels cannot be used: {error}") from error
    source = open_source(place, settings)
    files = [file for file in source.list().files if not is_course_file(file.path)]  # it may lie above
    if not files:
        raise UsageError(f"there are no labels at {source.name}")
    with scratch_folder() as scratch, ThreadPoolExecutor(TRANSFERS) as threads:
        folder = scratch.resolve()
        try:
            first, *others = threads.map(partial(_download, source, folder), files)
            if others:
                return read_labelled(folder)
            if first.suffix.lower() != ".parquet":
                raise UsageError(f"{source.name} has no pictures: name the prefix that holds the whole export")
            return read_labelled(first)
        except (MediaError, OSError) as error:
            cause = str(error).replace(str(folder), S3_SCHEME + source.base.removeprefix("/"))
            raise UsageError(f"the labels at {source.name} cannot be used: {cause}") from error


def hold_out(samples: Sequence[Sample]) -> tuple[list[Sample], list[Sample]]:
    """Return the pages to train on and those to score on. The same pages always give the same answer."""
    if len(samples) < 2:
        raise UsageError("training needs at least two labelled pages, since some are held out to score it")
    sizes, authors, share = Counter(sample.author for sample in samples), set(), 0.0
    for author in random.Random(0).sample(sorted(sizes), len(sizes)):
        if share < HELD_SHARE and (grown := share + sizes[author] / len(samples)) <= MOST_HELD_SHARE:
            authors.add(author)
            share = grown
    if share >= LEAST_HELD_SHARE:
        return [s for s in samples if s.author not in authors], [s for s in samples if s.author in authors]
    # Neighbouring pages are the likeliest to be near copies, so one run of them is held out.
    ordered, held = sorted(samples, key=lambda sample: sample.name), max(1, round(HELD_SHARE * len(samples)))
    return ordered[:-held], ordered[-held:]


def _download(source: Source, folder: Path, file: SourceFile) -> Path:
    copy = folder / file.path
    copy.parent.mkdir(parents=True, exist_ok=True)
    with source.fetch(file) as path:
        return Path(shutil.copyfile(path, copy))
