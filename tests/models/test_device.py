"""Which device is picked, and what a CPU is spared."""

import os
import subprocess
import sys
from types import SimpleNamespace

import pytest

from pipeline_lib.models import device as choice

READ_A_PAGE = """
import sys
from pipeline_lib.stages import PageReader
from pipeline_lib.raster import encode
from pipeline_lib.records import Page
from tests.video.films import slide

(reading,) = PageReader().read([Page(1, encode(slide("Entropy", size=(320, 180))))])
print([region.text for region in reading.regions if region.text], sys.modules.keys() & {"torch", "onnx"})
"""


def test_reading_a_page_on_a_cpu_imports_neither_torch_nor_onnx(pytestconfig):
    environment = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    said = subprocess.check_output([sys.executable, "-c", READ_A_PAGE], cwd=pytestconfig.rootpath, env=environment)
    assert said.decode().strip() == "['Entropy'] set()"


@pytest.mark.parametrize("lacking", [None, "driver", "torch", "card", "visibility"])
def test_the_gpu_is_picked_only_if_nothing_is_lacking(monkeypatch, lacking):
    def load(name):
        if lacking == "driver":
            raise OSError(name)

    cuda = SimpleNamespace(is_available=lambda: lacking != "card")
    monkeypatch.setattr(choice, "ctypes", SimpleNamespace(CDLL=load))
    monkeypatch.setattr(choice, "find_spec", lambda name: None if lacking == "torch" else name)
    monkeypatch.setitem(sys.modules, "torch", SimpleNamespace(cuda=cuda))
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "" if lacking == "visibility" else "0")
    assert choice.device.__wrapped__() == (choice.CPU if lacking else choice.CUDA)
