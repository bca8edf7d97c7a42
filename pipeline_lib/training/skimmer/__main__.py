"""Trains the skimmer, and writes it as an ONNX file.

    python -m pipeline_lib.training.skimmer DATA FONTS OUT.onnx

DATA is what `pipeline_lib.training.corpus` writes. FONTS has a subfolder for each group of typefaces.
"""

import argparse
import logging
from pathlib import Path
from random import Random

import torch

from pipeline_lib.models.networks.skimmer import Skimmer
from pipeline_lib.training.samples import read_samples
from pipeline_lib.training.skimmer.lines import real_lessons
from pipeline_lib.training.skimmer.teaching import teach, write_skimmer
from pipeline_lib.training.skimmer.typesetting import find_typefaces, typeset_lessons, vocabulary

TRAINING_SETS = ("labelled", "derived", "unlabelled")
VIEWS = 4  # of each real line


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("data", "fonts", "out"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--steps", type=int, default=15_000)
    parser.add_argument("--typeset", type=int, default=115_000, help="lines")
    options = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    samples = [sample for name in TRAINING_SETS for sample in read_samples(options.data / f"{name}.parquet")]
    rng = Random(0)
    lessons = [
        *real_lessons(samples, VIEWS, rng),
        *typeset_lessons(vocabulary(samples), find_typefaces(options.fonts), options.typeset, rng),
    ]
    torch.manual_seed(0)
    skimmer = Skimmer()
    teach(skimmer, lessons, options.steps, rng)
    write_skimmer(skimmer, options.out)


if __name__ == "__main__":
    main()
