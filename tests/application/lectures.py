"""Small recordings, and ways to see what a library has made of them."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from courselens.library.joins import Joins
from courselens.sample.deck import make_deck
from courselens.sample.filming import film, render
from tests.application.making import snapshot, write
from tests.speech.sounds import ffmpeg

SENTENCES = (
    "Today we study the elephant and the giraffe.",
    "Please read the second chapter before Monday.",
    "The examination will be held in the library.",
)


@cache
def screen(pages=(0, 2)):
    """Some pages of the demo's deck, for five seconds each."""
    slides = render(make_deck())
    return film([slides[page] for page in pages], 5)


@cache
def voice():
    """The sentences as a WAV file, of about ten seconds."""
    from benchmarks.filming.voice import speak

    with TemporaryDirectory() as folder:
        return speak(SENTENCES).save(Path(folder, "voice.wav")).read_bytes()


def talk(path, *options, inputs=()):
    """Write the first slide with the voice. `options` are ffmpeg's for the output."""
    path.parent.mkdir(parents=True, exist_ok=True)
    sources = write(Path("slide.mp4"), screen((0, 0))), write(Path("voice.wav"), voice()), *inputs
    return ffmpeg(*(word for each in sources for word in ("-i", each)), "-c:v", "copy", *options, path)


def held(library=None):
    """Return each file's holding, by path."""
    now = snapshot(library)
    return {entry.path: now.holdings[entry.content] for _, entry in now.entries() if entry.content in now.holdings}


def joins(library=None):
    now = snapshot(library)
    return Joins(now, now.manifest.live)
