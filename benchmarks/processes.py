"""Measures whole processes, start-up included, on one thread."""

import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass

from courselens.settings import load_settings

COURSELENS = [sys.executable, "-m", "courselens"]
FFMPEG = ["ffmpeg", "-nostdin", "-nostats", "-threads", "1", "-filter_threads", "1"]
# A process inherits the peak memory of the one that starts it, so a small one stands in between.
_METER = """
import resource, subprocess, sys, time
began = time.perf_counter()
status = subprocess.call(sys.argv[2:])
used = resource.getrusage(resource.RUSAGE_CHILDREN)
with open(sys.argv[1], "w") as file:
    print(used.ru_utime + used.ru_stime, time.perf_counter() - began, used.ru_maxrss, file=file)
sys.exit(status)
"""


@dataclass(frozen=True)
class Outcome:
    output: str
    cpu: float
    wall: float
    peak_mebibytes: float


def run(*command, stream="stdout", **variables):
    """Run a command, and count the CPU time and the largest peak of it and the processes that it waited for."""
    threads = dict.fromkeys(["OMP_THREAD_LIMIT", "OPENBLAS_NUM_THREADS"], "1")
    with tempfile.NamedTemporaryFile("r") as meter:
        metered = [sys.executable, "-I", "-c", _METER, meter.name, *command]
        environment = os.environ | threads | variables
        done = subprocess.run(metered, env=environment, capture_output=True, text=True, errors="replace")
        if done.returncode:
            raise RuntimeError(f"{command} failed: {done.stderr}")
        cpu, wall, peak = map(float, meter.read().split())
    return Outcome(getattr(done, stream), cpu, wall, peak / (2**20 if sys.platform == "darwin" else 2**10))


def command(name, library, *arguments, **variables):
    """Run a command of ours on a library. Its cache lies beside it, so that only the models come from other runs."""
    caches = {"COURSELENS_CACHE": f"{library}.cache", "COURSELENS_MODEL_CACHE": str(load_settings().prepared_models)}
    return run(*COURSELENS, name, *arguments, "--library", library, **caches, **variables)


def ingest(source, library, workers=1):
    return command("ingest", library, source, "--workers", str(workers), "--no-speech")
