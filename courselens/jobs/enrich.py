"""``enrich``: label the archive with the live model, train on that, and reindex only if the new model is better.

`propose` and `judge` may run on machines that share only the library. What passes between them has `to_json`.
"""

import logging
import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime
from functools import partial
from typing import TYPE_CHECKING, Any

from courselens.errors import UsageError
from courselens.jobs.comparison import MARGIN, MOST_LOSS, Bar, Verdict, compare
from courselens.jobs.judged import JudgedQuery
from courselens.jobs.options import in_force
from courselens.jobs.reindex import ReindexReport, reindex
from courselens.jobs.weights import try_model
from courselens.library.manifest import Models
from courselens.library.models import model_files, own_codebook, own_weights, store_weights
from courselens.library.publish import publish
from courselens.library.registry import Offer, live_name, register
from courselens.library.snapshot import Library
from courselens.progress import Watcher
from courselens.settings import Location, Settings

if TYPE_CHECKING:
    from pipeline_lib.training.samples import Sample

PAGES = 500
"""Drawn from the archive. They are held in memory, and take a few minutes to label."""
LEAST_EVALUATION_PAGES = 10
"""On fewer, one region more or less would decide what goes live."""

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Candidate:
    """A new model whose files are in the library. Until `judge` lists it, a prune's grace is all that keeps them."""

    models: Models
    start: str
    start_models: Models
    steps: int
    automatic: int
    labelled: int
    left_out: int
    """Pages that were not trained on because they are in the evaluation set."""

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, fields: Mapping[str, Any]) -> "Candidate":
        return cls(**fields)


@dataclass(frozen=True, slots=True)
class EnrichReport:
    """The new version, how many pages it was trained on, and its scores beside those of the model that was live."""

    model: str
    start: str
    automatic: int
    labelled: int
    left_out: int
    before: dict[str, float]
    after: dict[str, float]
    better: bool
    reason: str
    reindex: ReindexReport | None = None


def enrich(
    evaluation: Location,
    *,
    labels: Location | None = None,
    pages: int = PAGES,
    steps: int | None = None,
    seed: int | None = None,
    afresh: bool = False,
    margin: float = MARGIN,
    most_loss: float = MOST_LOSS,
    activate: bool = True,
    queries: Sequence[JudgedQuery] = (),
    library: Location | None = None,
    workers: int | None = None,
    progress: Watcher | None = None,
    settings: Settings | None = None,
) -> EnrichReport:
    """Train a version on the archive and on `labels`, and list it. If it is better on `evaluation`, activate it."""
    settings, bar = in_force(settings, library, workers), Bar(margin, most_loss)
    candidate = propose(
        evaluation, labels=labels, pages=pages, steps=steps, seed=seed, afresh=afresh, settings=settings
    )
    report = judge(candidate, evaluation, bar, settings=settings)
    if not (report.better and activate):
        return report
    return replace(report, reindex=reindex(model=report.model, queries=queries, progress=progress, settings=settings))


def propose(
    evaluation: Location,
    *,
    labels: Location | None = None,
    pages: int = PAGES,
    steps: int | None = None,
    seed: int | None = None,
    afresh: bool = False,
    settings: Settings | None = None,
) -> Candidate:
    """Draw and label pages, and train. The seed is by default the live generation's number, so rounds draw anew."""
    from courselens.jobs.archive_sample import Lookalikes, draw_pages
    from courselens.jobs.label_sets import read_labels
    from courselens.jobs.tuner import Tuner
    from pipeline_lib.models.runtime import limit_threads
    from pipeline_lib.training.enrichment import auto_label

    if pages < 1:
        raise UsageError(f"the number of pages must be 1 or more, not {pages}")
    library = Library(settings := in_force(settings))
    manifest, tuner = library.snapshot().manifest, Tuner(steps)
    limit_threads(settings.workers)
    fixed = Lookalikes(_evaluation_set(evaluation, settings))
    given = [] if labels is None else read_labels(labels, settings)
    labelled = [sample for sample in given if sample not in fixed]
    drawn = list(draw_pages(library, pages, manifest.live.number if seed is None else seed))
    unlabelled = [sample for sample in drawn if sample not in fixed]
    if not unlabelled:
        raise UsageError(f"the library {library.store.location} has no pages to learn from, but for the evaluation set")
    left_out = len(given) - len(labelled) + len(drawn) - len(unlabelled)
    log.info("Labelling %d pages of the archive; %d of the evaluation set are left out", len(unlabelled), left_out)
    start = model_files(library.store, settings.cache, manifest.live.models)
    automatic = list(auto_label(unlabelled, start))
    log.info("Training on these and %d labelled pages for %d steps", len(labelled), tuner.steps)
    models = store_weights(library.store, tuner.tune(start, labelled, automatic, afresh))
    counts = tuner.steps, len(automatic), len(labelled), left_out
    return Candidate(models, live_name(manifest), manifest.live.models, *counts)


def judge(candidate: Candidate, evaluation: Location, bar: Bar, *, settings: Settings | None = None) -> EnrichReport:
    """Score a candidate and the model that it came from, and list it whatever the verdict. It is safe to repeat."""
    from courselens.jobs.evaluate import scores_of
    from pipeline_lib.models.runtime import limit_threads

    library = Library(settings := in_force(settings))
    limit_threads(settings.workers)
    samples = _evaluation_set(evaluation, settings)
    old, new = (model_files(library.store, settings.cache, each) for each in (candidate.start_models, candidate.models))
    try_model(new, "that was trained")
    before, after = scores_of(samples, old, candidate.start), scores_of(samples, new, "the new model")
    origin = (
        f"{candidate.start}, enriched for {candidate.steps} steps on {candidate.automatic} pages of the archive and "
        f"{candidate.labelled} labelled ones, and scored on {os.fspath(evaluation)}"
    )
    weights = own_weights(new) | own_codebook(library.store, candidate.start_models)
    offer = Offer(weights, f"enriched-{datetime.now(UTC):%Y-%m-%d}", origin, after)
    version, verdict = publish(library, partial(register, offer, None)), compare(before, after, bar)
    if library.snapshot().manifest.live.models != candidate.start_models:
        verdict = Verdict(False, f"another model than {candidate.start} has gone live since the training began")
    counts = candidate.automatic, candidate.labelled, candidate.left_out
    return EnrichReport(version.name, candidate.start, *counts, before, after, verdict.better, verdict.reason)


def _evaluation_set(place: Location, settings: Settings) -> list["Sample"]:
    from courselens.jobs.label_sets import read_labels

    if len(samples := read_labels(place, settings)) < LEAST_EVALUATION_PAGES:
        raise UsageError(f"the evaluation set needs at least {LEAST_EVALUATION_PAGES} pages, and has {len(samples)}")
    return samples
