"""``evaluate``: a model's scores on labelled pages."""

import logging
from collections.abc import Sequence
from dataclasses import asdict, dataclass

from courselens.jobs.label_sets import read_labels
from courselens.jobs.model_choice import chosen_model
from courselens.jobs.options import in_force
from courselens.library.snapshot import Library
from courselens.settings import Location, Settings
from pipeline_lib.models.files import ModelFiles
from pipeline_lib.models.runtime import limit_threads
from pipeline_lib.training import evaluation
from pipeline_lib.training.samples import Sample

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Evaluation:
    """A model's scores, each in 0..1. Those that the labels cannot give are left out."""

    model: str
    pages: int
    scores: dict[str, float]


def evaluate(
    labels: Location,
    *,
    model: Location | None = None,
    library: Location | None = None,
    settings: Settings | None = None,
) -> Evaluation:
    """Score a version, or the model in a folder. By default that is the live one, or with no library the bundled."""
    settings = in_force(settings, library)
    limit_threads(settings.workers)
    with chosen_model(model, Library(settings), must_exist=library is not None) as chosen:
        samples = read_labels(labels, settings)
        return Evaluation(chosen.name, len(samples), scores_of(samples, chosen.files, chosen.name))


def scores_of(samples: Sequence[Sample], files: ModelFiles, name: str) -> dict[str, float]:
    log.info("Scoring %s on %d pages", name, len(samples))
    scores = asdict(evaluation.evaluate(samples, files))
    return {score: float(value) for score, value in scores.items() if value is not None}
