"""What retargeting has learned. The README in ``weights`` is its model card."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from pipeline_lib.models.runtime import Maps
from pipeline_lib.models.weights_file import Weights, read_weights

SHIPPED = Path(__file__).with_name("weights") / "gaze.safetensors"
OBJECTS = SHIPPED.with_name("objects.onnx")


@cache
def shipped() -> Weights:
    return read_weights(SHIPPED)


@dataclass(frozen=True, slots=True)
class Layer:
    """A fully connected layer, stored as ``NAME.weight`` and ``NAME.bias``."""

    weights: Weights
    name: str

    def __call__(self, values: Maps) -> Maps:
        return np.asarray(values @ self.weights[f"{self.name}.weight"] + self.weights[f"{self.name}.bias"], np.float32)


def chance(odds: Maps) -> Maps:
    """Turn log odds into a probability, without overflow."""
    return np.asarray(0.5 + np.tanh(odds / 2) / 2, np.float32)
