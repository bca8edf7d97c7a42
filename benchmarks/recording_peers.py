"""The peers of the benchmarks of recordings: FFmpeg's scene filter, Tesseract and PySceneDetect."""

import json
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

from benchmarks.environments import python_with
from benchmarks.processes import FFMPEG, run
from pipeline_lib.records import Page

SCENE_FILTER = r"select=eq(n\,0)+gt(scene\,0.025),showinfo"
"""Opencast's default threshold. The first frame is always picked."""
LEAST_CHANGES = ("15", "1")
"""For PySceneDetect's adaptive detector: its default, and the best from 0.25 to 4 on dev-dark and dev-hall."""


@dataclass(frozen=True)
class Picks:
    """The frames that the filter picks, and what Tesseract reads in them."""

    pages: list
    texts: list
    filter_cpu: float
    tesseract_cpu: float


def scene_filter(video, read=False):
    with tempfile.TemporaryDirectory() as folder:
        # Uncompressed grey frames cost the filter next to nothing to write.
        arguments = ["-i", video, "-an", "-vf", SCENE_FILTER, "-fps_mode", "vfr", f"{folder}/%05d.pgm"]
        picking = run(*FFMPEG, *arguments, stream="stderr")
        frames = sorted(Path(folder).iterdir())
        readings = [run("tesseract", frame, "stdout") for frame in frames] if read else []
        starts = [float(time) for time in re.findall(r"pts_time:([\d.]+)", picking.output)]
        spans = zip(frames, starts, [*starts[1:], float("inf")], strict=True)
        pages = [Page(number, frame.read_bytes(), *span) for number, (frame, *span) in enumerate(spans, 1)]
    return Picks(pages, [each.output for each in readings], picking.cpu, sum(each.cpu for each in readings))


def scene_detect(video, least_changes=LEAST_CHANGES):
    """Return the times of the cuts, for each setting."""
    python = python_with("scenedetect-headless", "0.7.2")
    return json.loads(run(python, "-I", Path(__file__).with_name("scene_cuts.py"), video, *least_changes).output)
