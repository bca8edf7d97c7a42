"""Fine-tunes the regions model on a team's own pages. The backbone and the line head stay as they are."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from pipeline_lib.errors import MediaError
from pipeline_lib.models.device import device
from pipeline_lib.models.files import ModelFiles
from pipeline_lib.models.networks.assembly import Networks
from pipeline_lib.models.networks.box_head import BoxHead
from pipeline_lib.models.networks.gcn import Gcn
from pipeline_lib.models.networks.running import TorchEngine
from pipeline_lib.records import Kind
from pipeline_lib.regions.sides import iou, share_in
from pipeline_lib.training import boxes, grouping
from pipeline_lib.training.context import train_context
from pipeline_lib.training.evaluation import predict
from pipeline_lib.training.examples import make_examples
from pipeline_lib.training.samples import Label, Sample
from pipeline_lib.training.synthetic import generate_samples
from pipeline_lib.training.views import Mixture

DEFAULT_STEPS = 1000
SHARES = (0.55, 0.2, 0.25)
"""Of the views: labelled pages, auto-labelled ones, and generated ones, which keep the model from forgetting."""
MOST_GENERATED = 2000
GENTLE = 0.15
"""A trained model goes on at this share of the rate that it started with."""
GRAPH_STEPS, GRAPHS, CONTEXT_VIEWS = 2, 0.6, 0.2
"""For each step of the box head: the GCN's steps, the most graphs from each source, and the CRF's views."""


def fine_tune(
    labelled: Sequence[Sample],
    start: ModelFiles,
    out: Path,
    *,
    steps: int = DEFAULT_STEPS,
    automatic: Sequence[Sample] = (),
    afresh: bool = False,
) -> None:
    """Write a new regions model. ``afresh`` trains it from nothing, as comprehensive enrichment does."""
    if not any(sample.labels for sample in (*labelled, *automatic)):
        raise MediaError("no page has a labelled region")
    torch.manual_seed(0)
    kinds = {label.kind for sample in labelled for label in sample.labels or ()}
    generated = list(generate_samples(min(steps, MOST_GENERATED)))
    sources = ([complete(sample, kinds, start) for sample in labelled], automatic, generated)
    mixture, networks = Mixture(list(zip(sources, SHARES, strict=True)), seed=0), Networks.load(start)
    if afresh:
        networks.detector.boxes, networks.gcn = BoxHead(), Gcn()
    networks.to(device(), memory_format=torch.channels_last)  # type: ignore[call-overload]
    if afresh:
        boxes.calibrate(networks.detector, mixture)
    pace = 1 if afresh else GENTLE
    boxes.train_boxes(networks.detector, mixture, steps, pace * boxes.RATE)
    if afresh:
        train_context(networks, mixture, int(CONTEXT_VIEWS * steps) + 1)

    rng, most = np.random.default_rng(0), int(GRAPHS * steps) + 1
    chosen = [samples[at] for samples in sources for at in rng.permutation(len(samples))[:most]]
    del chosen[2 * (len(chosen) - min(len(generated), most)) :]  # generated pages are at most half
    examples = list(make_examples(TorchEngine(networks, device()), start.recogniser, chosen))
    if examples:
        grouping.train_gcn(networks.gcn, examples, GRAPH_STEPS * steps, pace * grouping.RATE)
    networks.save(out, words=False)


def complete(sample: Sample, kinds: Collection[Kind], models: ModelFiles) -> Sample:
    """Add what a team's labels leave out, as the model sees it: lines, salience, and kinds that they never use.

    Without this, labels of figures alone would teach that text is background.
    """
    found, labels = predict(sample, models, layered=True), list(sample.labels or ())
    seen, true = (np.reshape([region.box for region in regions], (-1, 4)) for regions in (found.regions, labels))
    keys = [region.salience > 0.5 for region in found.regions]
    for at, label in enumerate(labels):
        if label.key is None and keys:
            labels[at] = replace(label, key=keys[iou(seen, true[at]).argmax()])
    taken = share_in(seen[:, None], true).sum(axis=1) > 0.5
    labels += [
        Label(region.kind, region.box, key)
        for region, key, covered in zip(found.regions, keys, taken, strict=True)
        if region.kind not in kinds and not covered
    ]
    return replace(sample, labels=tuple(labels), lines=tuple(found.lines))
