"""Trains the models that come with the program, from the start.

    python -m pipeline_lib.training.recipe DATA_DIR PP-OCRv6_det_small.onnx OUT_DIR

DATA_DIR holds what `pipeline_lib.training.corpus` writes, and ``generated*.parquet`` from
`pipeline_lib.training.synthetic`. OUT_DIR always holds the newest weights.
"""

import argparse
import logging
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np
import torch

from pipeline_lib.models.device import device
from pipeline_lib.models.files import BUNDLED, ModelFiles
from pipeline_lib.models.networks.assembly import Networks
from pipeline_lib.models.networks.detector import Detector
from pipeline_lib.models.networks.running import TorchEngine
from pipeline_lib.training import boxes, variants
from pipeline_lib.training.context import train_context
from pipeline_lib.training.examples import make_examples
from pipeline_lib.training.grouping import train_gcn
from pipeline_lib.training.lines import train_lines
from pipeline_lib.training.pretrained import load_pretrained
from pipeline_lib.training.samples import Sample, read_samples
from pipeline_lib.training.views import Mixture

LINE_STEPS, BOX_STEPS, GCN_STEPS = 1800, 10_000, 4500
CONTEXT_VIEWS = 300
GENERATED_GRAPHS, UNLAYERED_GRAPHS = 2000, (640, 360)
"""Besides every labelled page, the GCN learns from generated ones, and from some of each that OCR has read."""


def load(data: Path, name: str) -> list[Sample]:
    """Read the files of one data set."""
    return [sample for path in sorted(data.glob(f"{name}*.parquet")) for sample in read_samples(path)]


def start_detector(pretrained: Path) -> Detector:
    """A detector with PP-OCR's backbone and pyramid, and a new box head."""
    torch.manual_seed(0)
    detector = Detector()
    load_pretrained(detector, pretrained)
    return detector


def train(data: Path, pretrained: Path, out: Path, share: float = 1.0) -> None:
    """Train every part in turn. A ``share`` below 1 shortens each, for a trial."""

    def scaled(count: int) -> int:
        return max(round(count * share), 1)

    labelled, derived, unlabelled, generated = (
        load(data, name) for name in ("labelled", "derived", "unlabelled", "generated")
    )
    out.mkdir(parents=True, exist_ok=True)
    models = ModelFiles.within(out)
    networks = Networks(start_detector(pretrained)).to(device())
    checkpoint = partial(networks.save, models.regions, words=False)

    real = labelled + derived + unlabelled
    train_lines(networks.detector, Mixture([(real, 0.65), (generated, 0.35)], seed=1), scaled(LINE_STEPS))
    networks.save(models.detector, words=True)

    mixture = Mixture([(labelled, 0.44), (derived, 0.05), (generated, 0.51)], seed=0)
    boxes.calibrate(networks.detector, mixture)
    boxes.train_boxes(networks.detector, mixture, scaled(BOX_STEPS), checkpoint=checkpoint)
    train_context(networks, mixture, scaled(CONTEXT_VIEWS))

    unlayered = [*_some(labelled, scaled(UNLAYERED_GRAPHS[0])), *_some(generated, scaled(UNLAYERED_GRAPHS[1]))]
    layered = [*_some(labelled, scaled(len(labelled))), *_some(generated, scaled(GENERATED_GRAPHS))]
    graphs = chain(layered, _varied(unlayered))
    examples = list(make_examples(TorchEngine(networks, device()), BUNDLED.recogniser, graphs))
    train_gcn(networks.gcn, examples, scaled(GCN_STEPS))
    checkpoint()


def _some(samples: Sequence[Sample], count: int) -> list[Sample]:
    return [samples[at] for at in np.random.default_rng(count).permutation(len(samples))[:count]]


def _varied(samples: Sequence[Sample]) -> Iterator[Sample]:
    rng = np.random.default_rng(0)
    for at, sample in enumerate(samples):
        yield (variants.filmed, variants.recorded)[at // 2 % 2](sample, rng) if at % 2 else variants.from_pixels(sample)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for argument in ("data", "pretrained", "out"):
        parser.add_argument(argument, type=Path)
    parser.add_argument("--share", type=float, default=1.0, help="shorten every part to this share, for a trial")
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    train(**vars(parser.parse_args()))
