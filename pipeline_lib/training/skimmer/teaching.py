"""Teaches the skimmer by CTC, in batches of lines of like width."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from pipeline_lib.models.classes import LETTERS, SKIM_HEIGHT
from pipeline_lib.models.networks.skimmer import Skimmer
from pipeline_lib.training.descent import descend
from pipeline_lib.training.export import OPSET
from pipeline_lib.training.skimmer.lines import Lesson

BATCH_COLUMNS = 4096
WIDTH_STEP = 32  # few shapes, since the convolutions are planned again for each
RATE, DECAY = 5e-3, 0.05
_CLASS = {letter: at for at, letter in enumerate(LETTERS)}


def teach(skimmer: Skimmer, lessons: Sequence[Lesson], steps: int, rng: Random) -> None:
    """Train the network in place, and leave it ready to run."""
    batches = _batches(lessons, rng)
    skimmer.to(memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    descend(
        "skimmer",
        skimmer.parameters(),
        lambda: {"letters": letter_loss(skimmer, next(batches))},
        steps=steps,
        rate=RATE,
        decay=DECAY,
    )
    skimmer.eval()


def write_skimmer(skimmer: Skimmer, path: Path) -> None:
    """Write the network as ONNX with its weights. It gives the probability of each letter at each step."""
    torch.onnx.export(
        nn.Sequential(skimmer, nn.Softmax(2)).eval(),
        (torch.zeros(1, SKIM_HEIGHT, WIDTH_STEP, dtype=torch.uint8),),
        path,
        input_names=["lines"],
        dynamic_axes={"lines": {2: "width"}},
        opset_version=OPSET,
        dynamo=False,
    )


def _width(lesson: Lesson) -> int:
    return -(-len(lesson.picture[0]) // WIDTH_STEP) * WIDTH_STEP


def _batches(lessons: Sequence[Lesson], rng: Random) -> Iterator[list[Lesson]]:
    waiting: dict[int, list[Lesson]] = {}
    while True:
        for lesson in rng.sample(lessons, len(lessons)):
            width = _width(lesson)
            waiting.setdefault(width, []).append(lesson)
            if len(waiting[width]) * width >= BATCH_COLUMNS:
                yield waiting.pop(width)


def letter_loss(skimmer: Skimmer, batch: Sequence[Lesson]) -> Tensor:
    """The negative log likelihood for each letter."""
    pictures = np.zeros((len(batch), SKIM_HEIGHT, _width(batch[0])), np.uint8)
    for picture, lesson in zip(pictures, batch, strict=True):
        picture[:, : lesson.picture.shape[1]] = lesson.picture
    guesses = skimmer(torch.from_numpy(pictures)).log_softmax(2).transpose(0, 1)
    letters = torch.tensor([_CLASS[letter] for lesson in batch for letter in lesson.text])
    steps, lengths = torch.full((len(batch),), len(guesses)), torch.tensor([len(lesson.text) for lesson in batch])
    return functional.ctc_loss(guesses, letters, steps, lengths, reduction="sum", zero_infinity=True) / len(letters)
