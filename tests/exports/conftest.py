"""A library with a recording, its captions and its deck, ingested once for all of these tests."""

import os
from types import SimpleNamespace

import av
import pytest

from courselens import ingest
from courselens.finding import Searcher
from courselens.settings import load_settings
from tests.alignment.lessons import SIZE, pdf, screen
from tests.application.making import write

SLIDES = (
    ("Linear regression", "Minimise the squared error", "The mean of the sample is 4.68"),
    ("Markup <b>stays</b> text", "a_b * [c](d) & e --> f", "# not a heading"),
)
SAID = "We minimise the &lt;script&gt; error --&gt; zero.", "Привет, 世界 𠀀.", "Back to regression."
CAPTIONS = "WEBVTT\n" + "".join(f"\n00:{1 + 6 * n:02}.000 --> 00:{4 + 6 * n:02}.500\n{t}\n" for n, t in enumerate(SAID))


@pytest.fixture(scope="package")
def lecture(tmp_path_factory):
    """The recording shows the first slide, the second from 6 s, and the first again from 12 s to 18 s."""
    root = tmp_path_factory.mktemp("exports")
    write(root / "source/ml/slides.pdf", pdf(SLIDES))
    write(root / "source/ml/week #1.vtt", CAPTIONS)
    write(root / "source/radio/talk.vtt", CAPTIONS.replace("zero", "nought"))
    with av.open(os.fspath(root / "source/ml/week #1.mp4"), "w") as film:
        stream = film.add_stream("libx264", 2, {"preset": "ultrafast", "crf": "18"})
        stream.width, stream.height = SIZE
        for picture in map(screen, (*SLIDES, SLIDES[0])):
            for _ in range(12):
                film.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "bgr24")))
        film.mux(stream.encode())
    settings = load_settings(library=root / "library", cache=root / "cache", workers=1)
    assert not ingest(root / "source", settings=settings).failed
    return SimpleNamespace(settings=settings, searcher=Searcher(settings), root=root, name="ml/week #1.mp4")
