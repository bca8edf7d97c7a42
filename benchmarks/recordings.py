"""Measures recordings beside FFmpeg's scene filter and PySceneDetect: summaries, cuts and memory.

    COURSELENS_CORPUS=/path/to/corpus python -m benchmarks.recordings held [--memory hour-screen] [--clips]

The lectures that are filmed for their CPU time are left to `benchmarks.recording_costs`.
"""

import json
import sys
import tempfile
from pathlib import Path

from benchmarks import summaries
from benchmarks.filming import scoring
from benchmarks.filming.catalogue import LECTURES
from benchmarks.filming.choosing import NAMES, chosen, corpus, parser
from benchmarks.filming.tables import cell, heading, row
from benchmarks.filming.truth import Segment
from benchmarks.processes import FFMPEG, ingest, run
from benchmarks.recording_peers import scene_detect, scene_filter
from pipeline_lib.models.runtime import limit_threads
from pipeline_lib.summary.recording import read_recording

CUTTERS = ("Courselens", "FFmpeg", "PySceneDetect", "PySceneDetect, tuned")
SHORT_SECONDS = 300
"""How much of a lecture stands for a short recording."""


def peer_cuts(video, segments, picks):
    found = [page.start for page in picks.pages[1:]], *scene_detect(video)
    return [scoring.score_cuts(segments, times) for times in found]


def measure(films):
    ours, compared = {}, {}
    for film in films:
        truth, picks = film.truth(), scene_filter(film.video)
        ours[film.name] = summaries.summarise(film, read=True).score
        filtered, *detected = peer_cuts(film.video, truth.segments, picks)
        filtered += scoring.score_content(truth, picks.pages, scoring.examine(truth, picks.pages))
        compared[film.name] = ours[film.name], filtered, *detected
        print(f"measured {film.name}", file=sys.stderr, flush=True)
    summaries.report(ours, summaries.SHOWN)
    summaries.report(ours, summaries.READ)
    report_peers(compared)


def report_peers(compared):
    """Each lecture has a score for each of `CUTTERS`. The first two have key frames too."""
    columns = [summaries.by_style({name: each[n] for name, each in compared.items()}) for n in range(len(CUTTERS))]
    heading("Lecture", *(f"Cut F1, {name}" for name in CUTTERS), *(f"Content F1, {name}" for name in CUTTERS[:2]))
    for name in columns[0]:
        scores = [column[name] for column in columns]
        row(name, *(cell(score, "cuts") for score in scores), *(cell(score, "content") for score in scores[:2]))


def measure_clips():
    heading("Real clip", *(f"Cut F1, {name}" for name in CUTTERS))
    for listing in sorted(corpus().glob("videos/*/segment_end_times.json")):
        for name, ends in json.loads(listing.read_text()).items():
            video, segments = listing.parent / name, list(map(Segment, [0.0, *ends], ends))
            ours = scoring.score_cuts(segments, [page.start for page in read_recording(video)][1:])
            row(name, *(cell(each, "cuts") for each in (ours, *peer_cuts(video, segments, scene_filter(video)))))


def measure_memory(films):
    heading("Peak memory of an ingest", f"The first {SHORT_SECONDS} s", "The whole")
    for film in films:
        with tempfile.TemporaryDirectory() as folder:
            short = Path(folder, "short.mp4")
            run(*FFMPEG, "-i", film.video, "-t", str(SHORT_SECONDS), "-c", "copy", short)
            costs = [ingest(video, Path(folder, video.stem)) for video in (short, film.video)]
        cells = (f"{each.peak_mebibytes:.0f} MiB ({each.cpu:.1f} CPU s)" for each in costs)
        row(f"{film.name}, {film.truth().seconds:.0f} s", *cells)


def main():
    arguments = parser(__doc__)
    arguments.add_argument("--memory", nargs="+", default=[], choices=NAMES, metavar="NAME", help="long lectures")
    arguments.add_argument("--clips", action="store_true", help="score the cuts of the corpus's real clips too")
    options = arguments.parse_args()
    limit_threads(1)
    measure([film for film in chosen(options.names, options.films) if not LECTURES[film.name].timed])
    if options.clips:
        measure_clips()
    if options.memory:
        measure_memory(chosen(options.memory, options.films))


if __name__ == "__main__":
    main()
