"""Reads pictures of lines with a PP-OCR recogniser and greedy CTC decoding: singly on a CPU, batched on a GPU."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeline_lib.models.batches import in_batches
from pipeline_lib.models.runtime import OPEN_MODELS, Maps, cuda_network, has_cuda_provider, network
from pipeline_lib.raster import Pixels

if TYPE_CHECKING:
    from onnxruntime import InferenceSession  # `runtime` imports it, with its telemetry turned off

HEIGHT = 48  # fixed by the network
WIDTHS = (24, 4800)  # the network needs a few columns, and its memory grows with the square of the width
LIKELY_SPACE = 0.2  # a narrow space often loses to the blank, and two words run together are both lost to search
PADDED_WIDTHS = (256, 512, 1024, 2048, WIDTHS[1])  # few, since cuDNN plans each convolution again for a new shape
BATCH_COLUMNS = 16_384  # the lines of a batch, end to end; their probabilities of 18,000 classes take 150 MB
_MID_GREY = 127.5

Text = tuple[str, float]
"""What a line says, and the mean probability of its characters."""


class Steps(NamedTuple):
    """For each step along a line: the best class's probability, that class, and the probability of the space."""

    sureness: Maps
    best: NDArray[np.int64]
    space: Maps


class Runner(Protocol):
    """Runs a recogniser."""

    alphabet: NDArray[np.str_]

    def run(self, lines: Sequence[Pixels]) -> Sequence[Steps]: ...


class SingleRunner:
    """The way of a CPU, where padding costs as much as text and a batch gains nothing."""

    def __init__(self, session: "InferenceSession") -> None:
        self._session, self.alphabet = session, _alphabet(session)

    def run(self, lines: Sequence[Pixels]) -> Sequence[Steps]:
        return [self._steps(line) for line in lines]

    def _steps(self, line: Pixels) -> Steps:
        classes = self._session.run(None, {"x": _blob(line)})[0][0]
        best = classes.argmax(axis=1)
        return Steps(classes[np.arange(len(best)), best], best, classes[:, -1].copy())


class BatchRunner:
    """The way of a GPU. A line's padding follows from its own width, so its reading does not depend on its batch."""

    def __init__(self, session: "InferenceSession") -> None:
        """Take a session of what `pipeline_lib.text.float_graph` makes."""
        self._session, self.alphabet = session, _alphabet(session)
        self.batches = {width: BATCH_COLUMNS // width for width in PADDED_WIDTHS}

    def run(self, lines: Sequence[Pixels]) -> Sequence[Steps]:
        alike: dict[int, list[int]] = defaultdict(list)
        for at, line in enumerate(lines):
            alike[min(width for width in PADDED_WIDTHS if width >= line.shape[1])].append(at)
        found: dict[int, Steps] = {}
        for width, group in alike.items():
            found.update(zip(group, self._steps([lines[at] for at in group], width), strict=True))
        return [found[at] for at in range(len(lines))]

    def _steps(self, lines: Sequence[Pixels], width: int) -> Iterator[Steps]:
        blobs = np.zeros((len(lines), 3, HEIGHT, width), np.float32)  # mid grey, with which PP-OCR pads its own lines
        for blob, line in zip(blobs, lines, strict=True):
            blob[..., : line.shape[1]] = _blob(line)[0]
        outputs, self.batches[width] = in_batches(self._run, blobs, self.batches[width])
        for line, *steps in zip(lines, *outputs, strict=True):
            own = -(-line.shape[1] * len(steps[0]) // width)
            yield Steps(*(values[:own, 0] for values in steps))

    def _run(self, blobs: Maps) -> Sequence[NDArray[Any]]:
        return list(self._session.run(None, {"x": blobs}))


@lru_cache(maxsize=OPEN_MODELS)
def runner(recogniser: Path) -> Runner:
    """Open a recogniser, once a process: on the GPU if onnxruntime can use it, or else on the CPU."""
    if has_cuda_provider():
        from pipeline_lib.text.float_graph import float_graph

        if session := cuda_network(float_graph(recogniser)):
            return BatchRunner(session)
    return SingleRunner(network(recogniser))


def read_crops(recogniser: Path, crops: Sequence[Pixels]) -> list[Text]:
    """Read each crop."""
    if not crops:
        return []
    opened = runner(recogniser)
    return [_decode(steps, opened.alphabet) for steps in opened.run([_scale(crop) for crop in crops])]


def _scale(crop: Pixels) -> Pixels:
    width = int(np.clip(HEIGHT * crop.shape[1] / crop.shape[0], *WIDTHS))
    method = cv2.INTER_AREA if crop.shape[0] > HEIGHT else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(np.ascontiguousarray(crop), (width, HEIGHT), interpolation=method), np.uint8)


def _blob(line: Pixels) -> Maps:
    return np.asarray(cv2.dnn.blobFromImage(line, 1 / _MID_GREY, mean=(_MID_GREY,) * 3), np.float32)


def _decode(steps: Steps, alphabet: NDArray[np.str_]) -> Text:
    space = len(alphabet) - 1
    best = np.where((steps.best == 0) & (steps.space > LIKELY_SPACE), space, steps.best)
    kept = np.flatnonzero((best != 0) & (np.diff(best, prepend=0) != 0))
    text = " ".join("".join(alphabet[best[kept]]).split())
    return text, float(steps.sureness[kept[best[kept] != space]].mean()) if text else 0.0


def _alphabet(session: "InferenceSession") -> NDArray[np.str_]:
    """The network's classes: CTC's blank, the characters in its metadata, and the space."""
    return np.array(["", *session.get_modelmeta().custom_metadata_map["character"].splitlines(), " "])
