"""What each part of the regions model is worth, from short training runs of equal length.

    python -m benchmarks.ablation DATA_DIR PP-OCRv6_det_small.onnx [--steps N]

DATA_DIR is as for `pipeline_lib.training.recipe`. Every run is scored on the validation and test pages together, whose
authors it never saw: regions with the text layer given, and lines from the pixels. Each run has one seed.
"""

import argparse
import tempfile
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from pipeline_lib.models.classes import KINDS
from pipeline_lib.models.files import BUNDLED
from pipeline_lib.models.networks.assembly import Networks
from pipeline_lib.models.networks.gcn import Gcn
from pipeline_lib.models.networks.running import TorchEngine
from pipeline_lib.models.runtime import OnnxEngine, limit_threads
from pipeline_lib.models.views import look
from pipeline_lib.raster import decode
from pipeline_lib.records import Region
from pipeline_lib.regions import fragments
from pipeline_lib.regions.proposals import propose
from pipeline_lib.training import boxes, context, grouping, recipe
from pipeline_lib.training.enrichment import auto_label
from pipeline_lib.training.evaluation import predict
from pipeline_lib.training.examples import make_examples
from pipeline_lib.training.lines import train_lines
from pipeline_lib.training.metrics import Prediction, score
from pipeline_lib.training.views import Mixture

REGION_SCORES = ("region_f1", "region_iou", "page_salience_ap", "mean_ap50", "macro_f1")
LINE_SCORES = ("line_precision", "line_recall", "word_recall")
GRAPHS, VIEWS = 240, 60
"""Pages for each run's GCN, and views for its field and CRF."""
UNLABELLED = 300
"""Pages that enrichment labels. They are training pages whose labels are withheld."""


class Deformable(nn.Module):
    """Stands in for a dilated 3x3 convolution, and learns to move each of its nine taps."""

    def __init__(self, plain):
        super().__init__()
        self.moves = nn.Conv2d(plain.in_channels, 18, 3, padding=1)
        self.mix = nn.Conv2d(9 * plain.in_channels, plain.out_channels, 1, bias=False)
        self.taps = torch.cartesian_prod(*[torch.tensor([-1.0, 0, 1]) * step for step in plain.dilation])
        for parameter in self.moves.parameters():
            nn.init.zeros_(parameter)

    def forward(self, x):
        count, _, rows, columns = x.shape
        grid = torch.stack(torch.meshgrid(torch.arange(columns), torch.arange(rows), indexing="xy"), -1) + 0.5
        moves = self.moves(x).float().reshape(count, 9, 2, rows, columns).permute(0, 1, 3, 4, 2)
        places = (grid + self.taps[:, None, None] + moves) / torch.tensor([columns, rows]) * 2 - 1
        sampled = functional.grid_sample(x.float(), places.flatten(1, 2), align_corners=False)
        return self.mix(sampled.reshape(count, -1, rows, columns))


class Study:
    def __init__(self, data, pretrained, steps, scratch):
        self.pretrained, self.steps = pretrained, steps
        self.models = replace(BUNDLED, regions=scratch / "regions.safetensors")
        labelled = recipe.load(data, "labelled")
        self.labelled = [labelled[at] for at in np.random.default_rng(0).permutation(len(labelled))]
        self.generated = recipe.load(data, "generated")[::4]
        self.unseen = recipe.load(data, "validation") + recipe.load(data, "test")

    def mixture(self, pages):
        return Mixture([(pages, 0.55), (self.generated, 0.45)], seed=0)

    def head(self, pages, deformable=False):
        networks = Networks(recipe.start_detector(self.pretrained))
        networks.detector.lines = Networks.load(BUNDLED).detector.lines
        if deformable:
            block = networks.detector.boxes.up_middle[2]
            block.spatial = Deformable(block.spatial)
        mixture = self.mixture(pages)
        boxes.calibrate(networks.detector, mixture)
        boxes.train_boxes(networks.detector, mixture, self.steps)
        return networks

    def go_on(self, networks, pages):
        networks = deepcopy(networks)
        boxes.train_boxes(networks.detector, self.mixture(pages), self.steps // 2, boxes.RATE / 2)
        return networks

    def finish(self, name, networks, pages, terms=context.TERMS, field=True):
        """Train what follows the box head, and print the scores."""
        networks, mixture = deepcopy(networks), self.mixture(pages)
        views = [mixture.draw() for _ in range(VIEWS)]
        context.fit_field(networks.field, views)
        networks.field.weights *= field
        networks.crf = context.train_crf(context.observe(networks, views), context.CRF_PASSES * VIEWS, terms)
        real = pages[: GRAPHS * 3 // 4]
        graphs = real + self.generated[: GRAPHS - len(real)]
        torch.manual_seed(0)
        networks.gcn = Gcn()
        examples = list(make_examples(self.engine(networks), BUNDLED.recogniser, graphs))
        grouping.train_gcn(networks.gcn, examples, 3 * self.steps)
        engine = self.engine(networks)
        self.report(name, REGION_SCORES, lambda sample: predict(sample, BUNDLED, layered=True, networks=engine))
        return networks

    def engine(self, networks):
        if any(isinstance(module, Deformable) for module in networks.modules()):
            return TorchEngine(networks, "cpu")
        networks.save(self.models.regions, words=False)
        return OnnxEngine(self.models)

    def report(self, name, columns, find):
        scores = score((sample, find(sample)) for sample in self.unseen)
        print(f"| {name} | {' | '.join(f'{getattr(scores, column):.3f}' for column in columns)} |", flush=True)

    def regions(self):
        print(f"| Run | {' | '.join(REGION_SCORES)} |\n|{'---|' * (len(REGION_SCORES) + 1)}")
        every = self.labelled
        head = self.head(every)
        engine = self.engine(self.finish(f"Every part, {len(every)} labelled pages", head, every))
        self.report("No GCN: the box head's own boxes", REGION_SCORES, lambda sample: boxes_alone(sample, engine))
        self.finish("No entropy field", head, every, field=False)
        with patch.object(fragments, "find_scales", lambda parts: np.zeros(len(parts.ink), np.intp)):
            self.finish("No density peaks", head, every)
        self.finish("No fine CRF term", head, every, terms=("unary", "coarse"))
        self.finish("No coarse CRF term", head, every, terms=("unary", "fine"))
        self.finish("With a deformable convolution", self.head(every, deformable=True), every)
        self.finish("50 labelled pages", self.head(every[:50]), every[:50])
        few = every[:200]
        head = self.head(few)
        self.engine(self.finish("200 labelled pages", head, few))
        enriched = few + list(auto_label(every[-UNLABELLED:], self.models))
        mixed = [enriched[at] for at in np.random.default_rng(0).permutation(len(enriched))]
        self.finish("200, comprehensive enrichment", self.head(mixed), mixed)
        self.finish("200, progressive enrichment (half as many steps again)", self.go_on(head, mixed), mixed)
        self.finish("200, those further steps without enrichment", self.go_on(head, few), few)

    def lines(self):
        print(f"\n| Line head | {' | '.join(LINE_SCORES)} |\n|{'---|' * (len(LINE_SCORES) + 1)}")
        self.unseen = self.unseen[::2]
        for name, steps, cbam in (
            ("Pretrained", 0, False),
            ("Trained", self.steps, True),
            ("No CBAM", self.steps, False),
        ):
            networks = Networks.load(BUNDLED)
            head = networks.detector.lines = recipe.start_detector(self.pretrained).lines
            for attention in (head.first, head.last):
                attention.requires_grad_(cbam)  # untrained, it is the identity
            if steps:
                train_lines(networks.detector, self.mixture(self.labelled), steps)
            models = replace(BUNDLED, detector=self.models.regions.with_name(f"{name}.safetensors"))
            networks.save(models.detector, words=True)
            self.report(name, LINE_SCORES, lambda sample, models=models: predict(sample, models))


def boxes_alone(sample, engine):
    """Each confident proposal as a region, with the salience that its cells give it."""
    (sight,) = look(engine, [decode(sample.jpeg)])
    regions = []
    for found in propose(sight, KINDS):
        x, y = (np.reshape(found.box, (2, 2)).mean(axis=0) * sight.quality.shape[::-1]).astype(int)
        regions.append(Region(found.kind, found.box, "", float(sight.cells[-1, y, x]), found.confidence))
    return Prediction([region for region in regions if region.confidence >= 0.3], ())


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("pretrained", type=Path)
    parser.add_argument("--steps", type=int, default=400)
    parser.add_argument("--only", choices=["regions", "lines"])
    options = parser.parse_args()
    torch.set_num_threads(1)
    limit_threads(1)
    with tempfile.TemporaryDirectory() as scratch:
        study = Study(options.data, options.pretrained, options.steps, Path(scratch))
        for part in [options.only] if options.only else ["regions", "lines"]:
            getattr(study, part)()


if __name__ == "__main__":
    main()
