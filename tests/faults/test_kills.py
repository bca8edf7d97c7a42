"""A few of the kills of `tests.faults.kills`. It forks, so it has a process of its own."""

import subprocess
import sys
from pathlib import Path

from tests.faults.scenes import SCENES


def test_each_job_survives_a_kill():
    order = [sys.executable, "-m", "tests.faults.kills", "--moments", "10"]
    done = subprocess.run(order, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert [line.partition(":")[0] for line in done.stdout.splitlines()] == list(SCENES)
    assert " 0 cut" not in done.stdout
