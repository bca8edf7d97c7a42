"""Small slides and recordings, drawn with Pillow's own font."""

import re
from fractions import Fraction

import av
import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from benchmarks.filming.script import Showing
from pipeline_lib.raster import decode
from pipeline_lib.stages import PageReader
from pipeline_lib.summary.recording import read_recording

SIZE = (960, 540)
TOPICS = [
    ("Gradient descent", "Follow the slope downhill", "Choose a learning rate", "Stop when progress stalls"),
    ("Decision trees", "Split on the purest feature", "Prune against overfitting", "Leaves hold predictions"),
    ("Kernel methods", "Inner products replace vectors", "Margins bound the error", "Support points matter"),
    ("Markov chains", "Tomorrow depends on today", "Matrices hold transitions", "Stationary laws emerge"),
    ("Fourier series", "Waves add up to signals", "Coefficients are integrals", "Ringing follows jumps"),
]


def slide(title, *bullets, size=SIZE):
    unit = size[1] / 540
    image = Image.new("RGB", size, (250, 250, 245))
    draw = ImageDraw.Draw(image)
    draw.rectangle((0, 0, size[0], 95 * unit), (20, 60, 140))
    draw.text((40 * unit, 22 * unit), title, "white", ImageFont.load_default(44 * unit))
    for row, bullet in enumerate(bullets):
        draw.text((70 * unit, (140 + 70 * row) * unit), bullet, (20, 20, 20), ImageFont.load_default(30 * unit))
    return cv2.cvtColor(np.asarray(image), cv2.COLOR_RGB2BGR)


def showings(*lengths, fade=0.0, size=SIZE):
    """The topics in turn, each for its length."""
    ends = np.cumsum(lengths).tolist()
    times = zip([0.0, *ends], ends, strict=False)
    return [
        Showing(start, end, (slide(*TOPICS[number % len(TOPICS)], size=size),), fade=fade if number else 0.0)
        for number, (start, end) in enumerate(times)
    ]


def write(path, frames, codec="libx264", options=None, muxing=None, pixels="yuv420p", prepare=None, sound=0.0):
    """Write ``(seconds, picture)`` pairs with exactly those timestamps, and silence for ``sound`` seconds."""
    tick = Fraction(1, 1000)
    with av.open(str(path), "w", container_options=muxing or {}) as container:
        stream = None
        audio = container.add_stream("aac", 8000, layout="mono") if sound else None
        for time, picture in frames:
            if stream is None:
                defaults = {"preset": "veryfast"} if codec == "libx264" else {}
                stream = container.add_stream(codec, 10, {**defaults, **(options or {})})
                stream.height, stream.width = picture.shape[:2]
                stream.pix_fmt = pixels
                stream.time_base = stream.codec_context.time_base = tick
                if prepare:
                    prepare(container, stream)
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), format="bgr24")
            frame.pts, frame.time_base = round(time * 1000), tick
            container.mux(stream.encode(frame))
        if stream:
            container.mux(stream.encode())
        if audio:
            silence = av.AudioFrame.from_ndarray(np.zeros((1, round(8000 * sound)), np.float32), "fltp", "mono")
            silence.sample_rate, silence.pts = 8000, 0
            container.mux(audio.encode(silence) + audio.encode())
    return path


def sampled(draw, seconds, rate=10):
    return ((number / rate, draw(number / rate)) for number in range(round(seconds * rate)))


def pages_of(path):
    return list(read_recording(path))


def starts(pages):
    return [page.start for page in pages]


def near(*times, within=0.6):
    return pytest.approx(list(times), abs=within)


def words(page):
    (reading,) = PageReader().read([page])
    return set(re.findall(r"\w+", " ".join(line.text for line in reading.lines)))


def words_in(topic):
    return set(" ".join(topic).split())


def worst_difference(page, picture):
    """The largest difference in grey between a key frame and a picture, ignoring single pixels."""
    greys = (cv2.cvtColor(each, cv2.COLOR_BGR2GRAY) for each in (decode(page.jpeg), picture))
    return cv2.blur(cv2.absdiff(*greys), (5, 5)).max()
