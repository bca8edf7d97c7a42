"""Input past a stated limit is refused with that limit, by processes whose memory and CPU time are capped."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from courselens import ingest
from tests.application.making import COMMAND, captions, found, photo
from tests.faults.oversized import FILES, SIDE, png, sparse

KILOBYTES, CPU_SECONDS = 1_500_000, 60
"""For each process: what a worker is promised, and far less than it would take to read any of these."""


def capped(*arguments):
    script = f'ulimit -d {KILOBYTES} && ulimit -t {CPU_SECONDS} && exec "$@"'
    return subprocess.run(["sh", "-c", script, "sh", *COMMAND, *arguments], capture_output=True, text=True)


def test_each_limit_on_a_file_fails_that_file_alone(source):
    (source / "closed").mkdir()
    files = {name: each for name, each in FILES.items() if name != "pixels.pptx" or shutil.which("soffice")}
    for name, (make, _) in files.items():
        make(source / name)
    captions(source / "sound.vtt", "walrus")
    try:
        done = capped("ingest", source, "--workers", "1", "--json")
    finally:
        shutil.rmtree(source)  # a tool that copies them would fill them in
    causes = {failure["source"]: failure["error"] for failure in json.loads(done.stdout)["failed"]}
    assert {name: causes.get(name) for name, (_, limit) in files.items() if limit not in causes.get(name, "")} == {}
    assert (done.returncode, found("walrus")) == (1, ["sound.vtt"]) and "Traceback" not in done.stderr


@pytest.mark.parametrize(
    ("arguments", "limit"),
    [
        (("search", "walrus " * 300), "2,000"),
        (("search", "walrus", "--top", "1000000000"), "1,000"),
        (("search", "--image", "pixels.png"), "120,000,000"),
        (("search", "--image", "bytes.png"), "1,024 MiB"),
        (("retarget", "small.png", "--size", "100000x100000", "--out", "out.png"), "16,384"),
        (("retarget", "pixels.png", "--size", "100x100", "--out", "out.png"), "120,000,000"),
        (("reindex", "--queries", "bytes.csv"), "200"),
        (("learners", "enrol", "bytes.csv"), "200"),
    ],
    ids=lambda value: value if isinstance(value, str) else value[0],
)
def test_each_limit_on_an_argument_is_named(source, no_workers, arguments, limit):
    ingest(captions(source / "talk.vtt", "walrus"))
    photo(Path("small.png"), "walrus")
    Path("pixels.png").write_bytes(png(SIDE))
    large = [Path(name) for name in arguments if name.startswith("bytes.")]
    for path in large:
        sparse(10**10)(path)
    done = capped(*arguments)
    for path in large:
        path.unlink()
    assert done.returncode in (1, 2) and limit in done.stderr and "Traceback" not in done.stderr
