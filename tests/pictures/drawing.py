"""Slides of one template, drawn from a seed, with their regions."""

from functools import cache

import cv2
import numpy as np

from index.pictures import Codebook, PageCodes, describe
from index.records import Document, Passage
from pipeline_lib.raster import Pixels

WIDTH, HEIGHT = 1280, 720
TITLE, TEXT, FIGURE, FOOTER = 1, 2, 3, 4
PASSAGES = (
    Passage(TITLE, "title", "", 0.9, (0.03, 0.04, 0.8, 0.16)),
    Passage(TEXT, "text", "", 0.6, (0.03, 0.22, 0.55, 0.85)),
    Passage(FIGURE, "figure", "", 0.5, (0.6, 0.25, 0.96, 0.8)),
    Passage(FOOTER, "furniture", "", 0.05, (0.03, 0.92, 0.6, 0.99)),
)
CODEBOOK = Codebook.shipped()


def _words(rng: np.random.Generator, count: int) -> str:
    letters = list("eeettaaooiinnsshrdlcumwfgypbvk")
    return " ".join("".join(rng.choice(letters, rng.integers(3, 9))) for _ in range(count))


def slide(seed: int, lines: int = 6, figure: int | None = None) -> Pixels:
    """Fewer ``lines`` give an earlier build of the same slide. ``figure`` borrows that of another seed."""
    page, rng = np.full((HEIGHT, WIDTH, 3), 255, np.uint8), np.random.default_rng(seed)
    cv2.putText(page, _words(rng, 4).title(), (50, 95), cv2.FONT_HERSHEY_SIMPLEX, 1.7, (120, 40, 0), 3, cv2.LINE_AA)
    for line in range(lines):
        cv2.putText(page, _words(rng, 5), (50, 200 + 75 * line), cv2.FONT_HERSHEY_SIMPLEX, 1.1, (0, 0, 0), 1)
    rng = np.random.default_rng([seed if figure is None else figure, 1])
    for _ in range(22):
        corners = rng.integers((820, 230), (1180, 530)) + rng.integers(-45, 45, (3, 2))
        cv2.fillConvexPoly(page, corners.astype(np.int32), rng.uniform(0, 220, 3).tolist(), cv2.LINE_AA)
    cv2.putText(page, "University of Examples, winter term", (50, 700), cv2.FONT_HERSHEY_SIMPLEX, 0.9, (90, 90, 90), 1)
    cv2.circle(page, (1200, 70), 40, (0, 0, 160), 8)
    return page


def grey(page: Pixels) -> Pixels:
    return np.asarray(cv2.cvtColor(page, cv2.COLOR_BGR2GRAY), np.uint8)


@cache
def codes(seed: int, lines: int = 6, figure: int | None = None) -> PageCodes:
    return describe(grey(slide(seed, lines, figure)), CODEBOOK)


def deck(content: str, *pages: PageCodes) -> list[tuple[Document, PageCodes]]:
    return [(Document(content, number, PASSAGES), page) for number, page in enumerate(pages, 1)]
