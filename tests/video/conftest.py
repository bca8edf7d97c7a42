import numpy as np
import pytest

from benchmarks.filming.encoding import record
from tests.video.films import pages_of


@pytest.fixture
def film(tmp_path):
    def run(draw, seconds, encoding="default", rate=10):
        record(tmp_path / "talk.mp4", draw, seconds, encoding, rate)
        return pages_of(tmp_path / "talk.mp4")

    return run


@pytest.fixture
def rng():
    return np.random.default_rng(7)
