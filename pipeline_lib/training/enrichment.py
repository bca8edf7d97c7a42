"""Labels pages with a model, so that they can join its training data."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from pipeline_lib.models.files import ModelFiles
from pipeline_lib.training.evaluation import predict
from pipeline_lib.training.samples import Label, Sample

SURE = 0.5
"""The confidence from which a region becomes a label."""


def auto_label(samples: Iterable[Sample], models: ModelFiles) -> Iterator[Sample]:
    """Yield each page with the regions that the model is sure of. The others are ignored, not taken for background."""
    for sample in samples:
        found = predict(sample, models, layered=True)
        labels = tuple(Label(region.kind, region.box) for region in found.regions if region.confidence >= SURE)
        ignored = tuple(region.box for region in found.regions if region.confidence < SURE)
        yield replace(sample, labels=labels, ignored=ignored, lines=tuple(found.lines))
