"""A small corpus, drawn here, and lectures that are staged from it."""

import cv2
import numpy as np
import pytest
from reportlab.pdfgen.canvas import Canvas

from benchmarks.filming.catalogue import Lecture
from benchmarks.filming.lecture import stage, truth_of
from tests.video.films import TOPICS

ACTS = ("plain", "build", "back", "edits", "pen", "scroll")
LECTURES = {
    "screen": Lecture("screen", "talk", 55, 1, ACTS, 5, 540, pen="board", webcam=False),
    "hall": Lecture("hall", "talk", 20, 2, ("plain",), 8, 540, pen="board", rests=(2, 4)),
    "board": Lecture("board", "board", 40, 3, (0, 1), height=540),
}


@pytest.fixture(scope="session")
def staged(tmp_path_factory):
    """Each style's truth, as it is loaded from its files, and its scene."""
    corpus = tmp_path_factory.mktemp("corpus")
    _draw_talk(corpus / "spoken-queries" / "talk")
    _draw_boards(corpus / "whiteboards" / "board")
    made = {}
    for style, lecture in LECTURES.items():
        shots, scene = stage(lecture, corpus, corpus / f"{style}.pdf")
        made[style] = truth_of(lecture, shots, scene, corpus / style), scene
    return made


def _draw_talk(folder):
    folder.mkdir(parents=True)
    canvas = Canvas(str(folder / "slides.pdf"), (960, 540))
    for topic in TOPICS:
        canvas.setFont("Helvetica", 30)
        for row, line in enumerate(topic):
            canvas.drawString(70, 440 - 90 * row, line)
        canvas.showPage()
    canvas.save()
    rows = [f"0\t1\tPoint {n} is that {' and '.join(TOPICS[n % 5][1:])}\n" for n in range(60)]
    (folder / "sentences.tsv").write_text("".join(["time_s\tslide\tsentence\n", *rows]))


def _draw_boards(folder):
    """The left half stays, and the right half is written anew."""
    for number, right in enumerate((("det A = 0", "rank two"), ("x + 3y = 7", "Cramer"))):
        mask = np.full((540, 960), 255, np.uint8)
        for x, lines in ((60, ("Matrices", "Ax = b")), (600, right)):
            for row, line in enumerate(lines):
                cv2.putText(mask, line, (x, 120 + 130 * row), cv2.FONT_HERSHEY_SIMPLEX, 1.1, 0, 2)
        for name, picture in ((f"binary/{number}.png", mask), (f"keyframes/{number}.jpg", mask // 2 + 60)):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            cv2.imwrite(str(folder / name), picture)
