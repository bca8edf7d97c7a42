"""Scores a model on labelled pages, each read by itself."""

from collections.abc import Iterable

from pipeline_lib.models.files import ModelFiles
from pipeline_lib.models.runtime import Engine
from pipeline_lib.reading import PageReader
from pipeline_lib.records import Page
from pipeline_lib.training.metrics import Prediction, Scores, score
from pipeline_lib.training.samples import Sample


def evaluate(samples: Iterable[Sample], models: ModelFiles) -> Scores:
    """Score what the model finds from the pixels alone."""
    return score((sample, predict(sample, models)) for sample in samples)


def predict(sample: Sample, models: ModelFiles, *, layered: bool = False, networks: Engine | None = None) -> Prediction:
    """Read a sample. If ``layered``, the model is given its lines and placed pictures, as a PDF gives them."""
    page = Page(1, sample.jpeg, pictures=sample.pictures if layered else ())
    (reading,) = PageReader(models, networks).read([page], [sample.lines if layered else None])
    return Prediction(reading.regions, reading.lines)
