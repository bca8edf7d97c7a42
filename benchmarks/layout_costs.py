"""Measures one cost of reading a folder of JPEG pages, and prints it as JSON. `benchmarks.layout` runs it.

It has a process of its own, so that its memory is the reader's alone. The peak is read from Linux's ``/proc``.
"""

import json
import re
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path
from typing import Any
from unittest import mock

from pipeline_lib.models import feeding
from pipeline_lib.models.files import BUNDLED
from pipeline_lib.models.runtime import engine, limit_threads
from pipeline_lib.models.views import page_view, run_tiled
from pipeline_lib.raster import decode
from pipeline_lib.records import Page
from pipeline_lib.stages import PageReader
from pipeline_lib.text import words

MEMORY_PAGES = 100
GPU_BATCHES = 50


def read(files: Sequence[Path]) -> None:
    """Read the pages as those of one file."""
    reader = PageReader()
    for _ in reader.read(Page(number, path.read_bytes()) for number, path in enumerate(files, 1)):
        pass
    reader.settled()


@contextmanager
def timing(owner: object, name: str) -> Iterator[list[float]]:
    """Note the CPU seconds of each call to a method of a class, or that a module makes to one function."""
    function, seconds = getattr(owner, name), []

    def timed(*arguments: Any) -> Any:
        began = time.process_time()
        result = function(*arguments)
        seconds.append(time.process_time() - began)
        return result

    with mock.patch.object(owner, name, timed):
        yield seconds


def cpu_seconds(files: Sequence[Path]) -> tuple[float, float]:
    """A page's mean cost without decoding and recognition, and that of recognition. No page profits by another."""
    limit_threads(1)
    read(files[:1])
    with timing(feeding, "decode") as decoding, timing(words, "recognise_all") as recognition:
        began = time.process_time()
        for path in files:
            read([path])
        whole = time.process_time() - began
    return (whole - sum(decoding) - sum(recognition)) / len(files), sum(recognition) / len(files)


def peak_megabytes(files: Sequence[Path]) -> float:
    """Too few pages are repeated. ``getrusage`` would count the peak of the process that started this one."""
    limit_threads(1)
    read(list(islice(cycle(files), MEMORY_PAGES)))
    (kibibytes,) = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return int(kibibytes) * 1024 / 1e6


def gpu_rates(files: Sequence[Path]) -> tuple[str, float, float]:
    """The card, and pages a second through the detector, field and CRF with their copies, and from file to regions."""
    import torch

    networks = engine(BUNDLED)
    views = [page_view(decode(path.read_bytes())) for path in islice(cycle(files), networks.batch)]
    read(files[: networks.batch])
    run_tiled(networks, "page", views)
    began = time.perf_counter()
    for _ in range(GPU_BATCHES):
        run_tiled(networks, "page", views)
    between = time.perf_counter()
    read(files)
    whole = len(files) / (time.perf_counter() - between)
    return torch.cuda.get_device_name(), GPU_BATCHES * len(views) / (between - began), whole


if __name__ == "__main__":
    part, folder = sys.argv[1:]
    measure = {"time": cpu_seconds, "memory": peak_megabytes, "gpu": gpu_rates}[part]
    print(json.dumps(measure(sorted(Path(folder).glob("*.jpg")))))
