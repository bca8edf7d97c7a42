"""Films a lecture of the catalogue, with its deck beside it, and keeps its truth apart from both."""

import csv
import subprocess
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from benchmarks.filming import scenes
from benchmarks.filming.board import board
from benchmarks.filming.catalogue import LECTURES, SETS
from benchmarks.filming.encoding import record
from benchmarks.filming.handwriting import key_frames, read_ink, runs_of
from benchmarks.filming.talk import Talk
from benchmarks.filming.truth import Truth
from benchmarks.filming.watching import watch

SENTENCE_WORDS = range(10, 31)


@dataclass(frozen=True)
class Film:
    """Where a lecture's files are in a folder of films. Each set's folder is a course that can be ingested."""

    films: Path
    name: str

    @property
    def video(self):
        name = self.name + (".webm" if LECTURES[self.name].encoding == "vp9" else ".mp4")
        return self.films / next(group for group in SETS if self.name in SETS[group]) / name

    @property
    def deck(self):
        return self.video.with_suffix(".pdf")

    @property
    def records(self):
        return self.films / "truth" / self.name

    @property
    def made(self):
        return (self.records / "truth.json").exists()

    def truth(self):
        return Truth.load(self.records)


def make(film, corpus):
    """Write the video, the deck and, last, the truth."""
    lecture = LECTURES[film.name]
    film.video.parent.mkdir(parents=True, exist_ok=True)
    shots, scene = stage(lecture, corpus, film.deck)
    record(film.video, scene, shots[-1].end, lecture.encoding, lecture.rate)
    cues = _narrate(film.video, shots, _transcript(corpus, lecture)) if lecture.spoken else []
    truth_of(lecture, shots, scene, film.records, cues)


def truth_of(lecture, shots, scene, folder, cues=()):
    """Work out the truth, keep it in a folder, and return it."""
    Truth(folder, lecture.style, *watch(shots, scene), scene.tile, cues).save(shot.picture for shot in shots)
    return Truth.load(folder)


def stage(lecture, corpus, deck):
    """Return a lecture's shots and its scene, and write its deck if it has one."""
    rng, size = np.random.default_rng(lecture.seed), (lecture.height * 16 // 9, lecture.height)
    if lecture.style == "board":
        return board(corpus / "whiteboards" / lecture.source, lecture.acts, size, lecture.seconds, rng, lecture.noise)
    runs = [
        run for mask in key_frames(corpus / "whiteboards" / lecture.pen)[:3] for run in runs_of(read_ink(mask, size))
    ]
    lines = [run for run in runs if 2.5 * len(run.ink) < run.ink.shape[1] < size[0] / 4]
    sentences = [sentence for _, sentence in _transcript(corpus, lecture)]
    slides = corpus / "spoken-queries" / lecture.source / "slides.pdf"
    talk = Talk(slides, size, lecture.slide_seconds, rng, lines, sentences)
    shots = talk.give(lecture.acts, lecture.seconds)
    talk.deck.save(deck)
    if lecture.style == "hall":
        return shots, scenes.hall(shots, size, rng, lecture.noise, rests=lecture.rests)
    return shots, scenes.screen(shots, size, rng, lecture.webcam)


def _transcript(corpus, lecture):
    """Return what the real lecturer said, as pairs of a deck page and a sentence."""
    with (corpus / "spoken-queries" / lecture.source / "sentences.tsv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    return [(int(row["slide"]), row["sentence"]) for row in rows if len(row["sentence"].split()) in SENTENCE_WORDS]


def _narrate(video, shots, transcript):
    """Give a video a sound track with one sentence about each slide, and return the cues."""
    from benchmarks.filming.voice import speak

    first = dict(reversed(transcript))
    said = [shot for shot in shots if shot.deck_page in first and shot.same_as is None and shot.end - shot.start > 15]
    speech = speak([first[shot.deck_page] for shot in said], [shot.start + 2 for shot in said])
    sound, silent = speech.save(video.with_suffix(".wav")), video.rename(video.with_suffix(".silent"))
    padding = ["-af", f"apad=whole_dur={shots[-1].end}", "-ar", "16000", "-b:a", "32k", "-aac_coder", "fast"]
    command = ["ffmpeg", "-nostdin", "-v", "error", "-i", silent, "-i", sound, "-c:v", "copy", *padding, video]
    subprocess.run(command, check=True)
    sound.unlink()
    silent.unlink()
    return [asdict(cue) for cue in speech.cues]
