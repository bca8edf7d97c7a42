"""How often a frame confirms a deck's line that it shows, and how often one in which a single character differs.

    python -m benchmarks.alignment_lines [--seed N]

Lines are set in PDF's standard faces and in those that ReportLab ships. The edits are the hardest to see.
"""

import argparse
import io
import tempfile
from pathlib import Path

import av
import cv2
import numpy as np
import pypdfium2
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas

from pipeline_lib.media.pdf import read_pdf
from pipeline_lib.raster import decode_grey, encode
from pipeline_lib.summary.alignment import Deck
from pipeline_lib.summary.alignment.loans import lay

FACES = ("Helvetica", "Helvetica-Bold", "Times-Roman", "Times-Italic", "Courier", "Vera", "VeraBd")
SIZES = (12, 14, 16, 18, 20, 24, 28, 32)
"""Points, on a slide that is 540 high."""
EDITS = ("68", "86", "38", "83", "56", "65", "08", "80", "89", "98", "17", "71", ".,", ",.", "-=", "+-", ". ", " .")
WORDS = ("mean", "error", "rate", "gain", "Total", "weight", "limit", "sample", "of", "the", "Delay")
CAPTURES = {
    "1080p, CRF 23": (1080, 23, 0),
    "720p, CRF 23": (720, 23, 0),
    "720p, CRF 33": (720, 33, 0),
    "480p, CRF 23": (480, 23, 0),
    "720p, blurred and washed out": (720, 23, 1.2),
}


def slides(face, rng):
    """Return a slide as PDF, and the same with one character of each line changed."""
    files = io.BytesIO(), io.BytesIO()
    canvases = [Canvas(file, (960, 540)) for file in files]
    for left in (30, 500):
        for row, size in enumerate(rng.permutation(SIZES).tolist()):
            before = f"{' '.join(rng.choice(WORDS, 2))} {rng.integers(100)}"
            after, x = f"{rng.integers(100)} {rng.choice(WORDS)}", left + rng.uniform(0, 9)
            edit = str(rng.choice(EDITS))
            for canvas, character in zip(canvases, edit, strict=True):
                canvas.setFont(face, size)
                canvas.drawString(x, 490 - 60 * row, before + character)
                canvas.drawString(x + canvas.stringWidth(before + edit[0]), 490 - 60 * row, after)
    for canvas in canvases:
        canvas.save()
    return [file.getvalue() for file in files]


def captured(pdf, height, crf, blur, rng):
    """Return the first page as a key frame of H.264 that has been stored as a page."""
    picture = pypdfium2.PdfDocument(pdf)[0].render(scale=height / 540).to_numpy()[..., :3]
    picture = cv2.resize(picture, (round(height * 8 / 9) * 2, height), interpolation=cv2.INTER_AREA)
    if blur:
        washed = cv2.GaussianBlur(picture * np.float32(0.55) + 85, (0, 0), blur)
        picture = cv2.convertScaleAbs(washed + rng.normal(0, 2.5, (*picture.shape[:2], 1)))
    coder = av.CodecContext.create("libx264", "w")
    coder.height, coder.width, coder.pix_fmt, coder.thread_count = *picture.shape[:2], "yuv420p", 1
    coder.options = {"preset": "veryfast", "crf": str(crf)}
    packets = coder.encode(av.VideoFrame.from_ndarray(picture, "bgr24").reformat(format="yuv420p")) + coder.encode()
    decoder = av.CodecContext.create("h264", "r")
    (frame,) = decoder.decode(packets[0]) + decoder.decode()
    return decode_grey(encode(frame.to_ndarray(format="bgr24")))


def cases(seed):
    """Yield a deck's page, a way of capturing, the frame that shows the page, and the one that shows the edits."""
    rng = np.random.default_rng(seed)
    for face in FACES:
        if face not in pdfmetrics.standardFonts:
            pdfmetrics.registerFont(TTFont(face, f"{face}.ttf"))
        for name, capture in CAPTURES.items():
            both = slides(face, rng)
            with tempfile.TemporaryDirectory() as folder:
                Path(folder, "deck.pdf").write_bytes(both[0])
                (page,) = read_pdf(Path(folder, "deck.pdf"))
            yield page, name, *(captured(pdf, *capture, rng) for pdf in both)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seed", type=int, default=2, help="The thresholds were chosen on seed 1.")
    counts = {name: np.zeros(3, int) for name in CAPTURES}
    for page, name, *frames in cases(parser.parse_args().seed):
        leaf = Deck("deck", {1: page.layer}, {1: page.jpeg}.get), 1
        counts[name] += len(page.layer), *(len(lay(leaf, decode_grey(page.jpeg), f, np.eye(3)).lines) for f in frames)
    print("| Capture | Lines | Borrowed when shown | Borrowed when one character differs |\n|---|---|---|---|")
    for name, (lines, same, edited) in counts.items():
        print(f"| {name} | {lines} | {same / lines:.2f} | {edited} |")


if __name__ == "__main__":
    cv2.setNumThreads(1)
    main()
