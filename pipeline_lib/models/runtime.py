"""Opens networks on the chosen device, and says how many threads the numeric libraries may use.

The graphs beside this module are exports of `pipeline_lib.models.networks` without their weights. A CPU runs them on
onnxruntime with a model's weights put in, and a GPU runs the torch code itself.
"""

import logging
import os
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Literal, Protocol

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeline_lib.models.device import CPU, CUDA, device
from pipeline_lib.models.files import ModelFiles
from pipeline_lib.models.weights_file import Weights, read_weights

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # onnxruntime reads this as it is imported

import onnxruntime

Program = Literal["page", "lines", "features", "units"]
Maps = NDArray[np.float32]

GRAPHS = Path(__file__).with_name("graphs")
OPEN_MODELS = 2  # the live one, and the one that a reindex brings
_ERRORS_ONLY = 3
_CUDA_PROVIDER = "CUDAExecutionProvider"
_CUDA_OPTIONS = {
    "cudnn_conv_algo_search": "HEURISTIC",  # the default searches at length for each new shape, and shapes vary
    "arena_extend_strategy": "kSameAsRequested",  # the default doubles, and takes what other workers need
    "use_tf32": "0",  # its 10-bit fractions would make a result depend on the card
}
_threads = 0
log = logging.getLogger(__name__)


class Engine(Protocol):
    """Runs the programs of `pipeline_lib.models.networks.assembly.Networks`."""

    batch: int
    """How many pages are worth gathering for one call."""

    def run(self, program: Program, *inputs: NDArray[Any]) -> Sequence[Maps]: ...


class OnnxEngine:
    """The engine of a CPU, which gains nothing from batches."""

    batch = 1

    def __init__(self, models: ModelFiles) -> None:
        self._models = models
        self._sessions: dict[Program, onnxruntime.InferenceSession] = {}

    def run(self, program: Program, *inputs: NDArray[Any]) -> Sequence[Maps]:
        if program not in self._sessions:
            self._sessions[program] = self._open(program)
        session = self._sessions[program]
        outputs: list[Maps] = session.run(
            None, {at.name: x for at, x in zip(session.get_inputs(), inputs, strict=True)}
        )
        return outputs

    @cached_property
    def _weights(self) -> Weights:
        return read_weights(self._models.detector) | read_weights(self._models.regions)

    def _open(self, program: Program) -> onnxruntime.InferenceSession:
        weights, names = self._weights, (GRAPHS / f"{program}.txt").read_text().split()
        options, values = session_options(), [onnxruntime.OrtValue.ortvalue_from_numpy(weights[n]) for n in names]
        options.add_external_initializers(names, values)
        return onnxruntime.InferenceSession(str(GRAPHS / f"{program}.onnx"), options, ["CPUExecutionProvider"])


def limit_threads(count: int) -> None:
    """Cap OpenCV, and the networks opened from now on. Workers side by side do best with one thread each."""
    global _threads
    cv2.setNumThreads(count)
    _threads = count


@lru_cache(maxsize=OPEN_MODELS)
def engine(models: ModelFiles) -> Engine:
    """Open a model's detector, field, CRF and GCN, once a process."""
    if device() == CPU:
        return OnnxEngine(models)
    from pipeline_lib.models.networks.assembly import Networks
    from pipeline_lib.models.networks.running import TorchEngine

    return TorchEngine(Networks.load(models), device())


@lru_cache(maxsize=OPEN_MODELS)
def network(path: Path) -> onnxruntime.InferenceSession:
    """Open an ONNX file, once a process."""
    return onnxruntime.InferenceSession(str(path), session_options(), providers=["CPUExecutionProvider"])


def has_cuda_provider() -> bool:
    """Whether there is a GPU, and onnxruntime is the build that can use one."""
    return device() == CUDA and _CUDA_PROVIDER in onnxruntime.get_available_providers()


def cuda_network(model: bytes) -> onnxruntime.InferenceSession | None:
    """Open an ONNX model on the GPU. None if the provider cannot start, as when it lacks its CUDA libraries."""
    providers = [(_CUDA_PROVIDER, _CUDA_OPTIONS), "CPUExecutionProvider"]
    with redirect_stdout(sys.stderr):  # onnxruntime prints its complaints where a command's results go
        onnxruntime.preload_dlls()  # finds the CUDA and cuDNN that pip installed for torch
        session = onnxruntime.InferenceSession(model, session_options(), providers)
    if _CUDA_PROVIDER not in session.get_providers():
        log.warning("onnxruntime's CUDA provider did not start, so its networks run on the CPU")
        return None
    session.disable_fallback()  # after an error it would move to the CPU for good, and batches are slow there
    return session


def session_options() -> onnxruntime.SessionOptions:
    options = onnxruntime.SessionOptions()
    options.log_severity_level, options.intra_op_num_threads = _ERRORS_ONLY, _threads
    options.enable_mem_pattern = False  # a plan is kept for each input shape, and no two lines have the same width
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # idle threads would burn CPU
    return options
