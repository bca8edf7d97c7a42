"""The bundled networks in torch, on each device that there is. Without torch, the tests that ask for them skip."""

import pytest

from pipeline_lib.models.device import CPU, CUDA, device
from pipeline_lib.models.files import BUNDLED


@pytest.fixture(scope="session")
def networks():
    pytest.importorskip("torch")
    from pipeline_lib.models.networks.assembly import Networks

    return Networks.load(BUNDLED)


@pytest.fixture(params=[CPU, CUDA])
def torch_engine(request, networks):
    from pipeline_lib.models.networks.running import TorchEngine

    if request.param == CUDA and device() != CUDA:
        pytest.skip("there is no GPU")
    return TorchEngine(networks, request.param)
