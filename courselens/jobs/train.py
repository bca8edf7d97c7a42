"""``train``: fine-tune the regions stage on a team's labels, and score it on pages that the training did not see."""

import logging
import os
from dataclasses import dataclass

from courselens.jobs.comparison import Bar, compare
from courselens.jobs.evaluate import scores_of
from courselens.jobs.label_sets import hold_out, read_labels
from courselens.jobs.model_choice import chosen_model
from courselens.jobs.options import in_force
from courselens.jobs.tuner import Tuner
from courselens.jobs.weights import make_empty, unpacked, write_folder
from courselens.library.registry import Offer
from courselens.library.snapshot import Library
from courselens.settings import Location, Settings, local_path
from pipeline_lib.models.runtime import limit_threads

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class TrainReport:
    """The scores are those of the model that it started from, and of the new one, on the pages that were held out."""

    out: str
    start: str
    steps: int
    trained: int
    held_out: int
    held_authors: tuple[str, ...]
    """Empty if the pages that were held out share an author with the others, which flatters the new model."""
    before: dict[str, float]
    after: dict[str, float]
    better: bool
    reason: str


def train(
    labels: Location,
    out: Location,
    *,
    start: Location | None = None,
    steps: int | None = None,
    library: Location | None = None,
    settings: Settings | None = None,
) -> TrainReport:
    """Write a new model into the folder `out`, which must be new or empty. The library is not changed.

    `start` is a version's name or a folder. By default it is the live model, or with no library the bundled one.
    """
    settings, folder, tuner = in_force(settings, library), local_path(out), Tuner(steps)
    limit_threads(settings.workers)
    with chosen_model(start, Library(settings), must_exist=library is not None) as chosen:
        taught, held = hold_out(read_labels(labels, settings))
        make_empty(folder)
        before = scores_of(held, chosen.files, chosen.name)
        log.info("Training on %d pages for %d steps", len(taught), tuner.steps)
        weights = tuner.tune(chosen.files, taught) | chosen.codebook
    with unpacked(weights) as files:
        after = scores_of(held, files, "the new model")
    origin = (
        f"{chosen.name}, trained for {tuner.steps} steps on {len(taught)} pages of {os.fspath(labels)} "
        f"and scored on {len(held)} others"
    )
    write_folder(folder, Offer(weights, folder.name, origin, after))
    unseen = {sample.author for sample in held}
    authors = tuple(sorted(unseen)) if unseen.isdisjoint(sample.author for sample in taught) else ()
    verdict = compare(before, after, Bar())
    counts = tuner.steps, len(taught), len(held)
    return TrainReport(str(folder), chosen.name, *counts, authors, before, after, verdict.better, verdict.reason)
