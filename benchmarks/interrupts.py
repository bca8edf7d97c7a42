"""Presses Ctrl-C in each long command, and reports how soon it ended and what it left behind.

    python -m benchmarks.interrupts DECK RECORDING LIBRARY [CASE...]

DECK is an Office file, RECORDING has speech and no captions, and LIBRARY is a large one, which is copied.
"""

import argparse
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from courselens.jobs.status import status
from courselens.scratch import PREFIX

Moment = Callable[[psutil.Process, Path], bool]
"""Tells from the command's process and its folder whether it is time."""

PATIENCE_SECONDS = 120


@dataclass(frozen=True, slots=True)
class Stop:
    """How a command ended. What is left is looked for as soon as it has."""

    seconds: float
    status: int
    said: str
    processes: list[str]
    files: list[str]


def interrupt(arguments: Sequence[str | Path], folder: Path, moment: Moment, delay: float = 0.0) -> Stop:
    """Run a command in a folder, with its cache and its temporary files there, and signal it as a terminal does."""
    (temporary := folder / "temporary").mkdir(exist_ok=True)
    variables = os.environ | {"TMPDIR": str(temporary), "COURSELENS_CACHE": str(folder / "cache")}
    variables["PYTHONPATH"] = os.pathsep.join(map(os.path.abspath, sys.path))
    with tempfile.TemporaryFile("w+") as said:
        job = psutil.Popen(
            [sys.executable, "-m", "courselens", *arguments],
            cwd=folder,
            env=variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=said,
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a shell's background jobs ignore it
        )
        deadline = time.monotonic() + PATIENCE_SECONDS
        while job.poll() is None and time.monotonic() < deadline:
            with suppress(psutil.Error, FileNotFoundError):
                if moment(job, folder):
                    break
            time.sleep(0.01)
        time.sleep(delay)
        family, began = [], time.monotonic()
        if job.poll() is None:
            family = job.children(recursive=True)
            os.killpg(job.pid, signal.SIGINT)
            job.wait()
        seconds, processes = time.monotonic() - began, _running(family)
        said.seek(0)
        return Stop(seconds, job.returncode, said.read(), processes, _litter(folder))


def _running(family: list[psutil.Process]) -> list[str]:
    names = []
    for process in family:
        with suppress(psutil.Error):
            names += [" ".join(process.cmdline())] if process.status() != psutil.STATUS_ZOMBIE else []
    return names


def _litter(folder: Path) -> list[str]:
    patterns = (
        "temporary/*",
        f"cache/*/*/{PREFIX}*",
        "*/.incoming/writing/*",
        "*/*/.incoming/writing/*",
        ".*",
        "out/.*",
    )
    return [str(path.relative_to(folder)) for each in patterns for path in folder.glob(each) if path.name != "lock"]


def runs(program: str) -> Moment:
    return lambda job, _: any(program in child.name() for child in job.children(recursive=True))


def has_loaded(library: str) -> Moment:
    def moment(job: psutil.Process, _: Path) -> bool:
        family = (job, *job.children(recursive=True))
        return any(library in Path(f"/proc/{each.pid}/maps").read_text() for each in family)

    return moment


def has_written(pattern: str) -> Moment:
    return lambda _, folder: any(folder.glob(pattern))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name in ("deck", "recording", "library"):
        parser.add_argument(name, type=lambda path: Path(path).resolve())
    parser.add_argument("cases", nargs="*")
    options = parser.parse_args()
    indexing, large = has_written(f"cache/*/*/{PREFIX}*/index"), ("--library", "large")
    course = max(status(library=options.library).courses, key=lambda each: each.pages).name
    cases = {
        "libreoffice": (("ingest", options.deck), runs("soffice.bin"), (0.1, 1.0)),
        "reading": (("ingest", options.recording), has_written("*/content/**/*.jpg"), (0.0, 1.0)),
        "speech": (("ingest", options.recording), has_loaded("ctranslate2"), (2.0,)),
        "publishing": (("ingest", options.recording, "--no-speech", *large), indexing, (0.0,)),
        "analyze": (("analyze", options.deck, options.recording), has_loaded("onnxruntime"), (0.0, 2.0)),
        "reindex": (("reindex", *large), has_loaded("arrow"), (0.5, 4.0, 10.0)),
        "verify": (("verify", *large), has_loaded("_hashlib"), (2.0,)),
        "export": (("export", "--course", course, "--out", "out", *large), has_loaded("arrow"), (0.3, 2.0)),
        "serve": (("serve", "--port", "0", "--workers", "2", *large), has_loaded("pydantic"), (0.2, 2.0, 8.0)),
        "demo": (("demo",), has_loaded("cv2"), (0.3, 3.0)),
    }
    print("| Case | After s | Stops in s | Status | Traceback | Left behind |\n|---|---|---|---|---|---|")
    for name in options.cases or cases:
        arguments, moment, delays = cases[name]
        for delay in delays:
            with tempfile.TemporaryDirectory() as folder:
                if "large" in arguments:
                    shutil.copytree(options.library, Path(folder, "large"), copy_function=os.link)
                stop = interrupt(arguments, Path(folder), moment, delay)
            left, traceback = ", ".join(stop.processes + stop.files), "yes" * ("Traceback" in stop.said)
            print(f"| {name} | {delay} | {stop.seconds:.2f} | {stop.status} | {traceback} | {left} |", flush=True)


if __name__ == "__main__":
    main()
