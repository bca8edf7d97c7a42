"""Real handwriting from the corpus's whiteboard masks, cut into runs that can be written and rubbed out."""

from dataclasses import dataclass

import cv2
import numpy as np

from benchmarks.filming.boxes import unit_box


@dataclass(frozen=True, eq=False)
class Run:
    """Some words or a sketch: how much ink is in each pixel, and where its top left corner stands."""

    x: int
    y: int
    ink: np.ndarray

    @property
    def window(self):
        return np.s_[self.y : self.y + len(self.ink), self.x : self.x + self.ink.shape[1]]

    def box(self, picture):
        return unit_box(self.x, self.y, *self.ink.shape[::-1], picture)

    def paint(self, picture, colour, first=0, last=None):
        """Draw some of its columns."""
        area, ink = picture[self.window][:, first:last], self.ink[:, first:last, None]
        area[:] = area + ink * (np.float32(colour) - area)


def key_frames(whiteboard):
    """Return the paths of a whiteboard lecture's ink masks in the order of time."""
    return sorted(whiteboard.glob("binary/*.png"), key=lambda path: int(path.stem))


def read_ink(mask, size):
    """Return a mask's ink in 0..1, without the long upright lines that are the board's edges and dividers."""
    ink = (cv2.imread(str(mask), cv2.IMREAD_GRAYSCALE) < 128).astype(np.uint8)
    _, labels, stats, _ = cv2.connectedComponentsWithStats(ink)
    upright = (stats[:, 3] > 0.2 * len(ink)) & (stats[:, 2] < 0.15 * stats[:, 3])
    ink[upright[labels]] = 0
    return cv2.resize(ink.astype(np.float32), size, interpolation=cv2.INTER_AREA)


def runs_of(ink):
    """Cut ink into runs, in the order of writing: by thirds of the board, and from the top down."""
    unit = len(ink) / 720
    joined = cv2.dilate((ink > 0).astype(np.uint8), np.ones((round(3 * unit), round(15 * unit))))
    _, labels, stats, _ = cv2.connectedComponentsWithStats(joined)
    runs = []
    for label, (x, y, width, height, _) in enumerate(stats[1:].tolist(), 1):
        own = ink[y : y + height, x : x + width] * (labels[y : y + height, x : x + width] == label)
        if own.sum() >= 90 * unit**2 and height >= 12 * unit:
            runs.append(Run(x, y, own))
    return sorted(runs, key=lambda run: (3 * run.x // ink.shape[1], run.y // round(30 * unit), run.x))


class Replay:
    """Gives a picture at any time, from changes that each sweep over some columns between two times.

    A change is its start, its end, its number of columns, and a function of a picture and two columns.
    """

    def __init__(self, ground, changes):
        self._ground, self._changes = ground, changes
        self._time = float("inf")

    def __call__(self, time):
        if time < self._time:
            self._picture, self._next, self._column = self._ground, 0, 0
        self._time, picture = time, self._picture
        while self._next < len(self._changes):
            start, end, columns, apply = self._changes[self._next]
            column = columns if time >= end else int(columns * (time - start) / (end - start or 1))
            if column > self._column:
                picture = picture.copy() if picture is self._picture else picture
                apply(picture, self._column, column)
                self._column = column
            if time < end:
                break
            self._next, self._column = self._next + 1, 0
        self._picture = picture
        return picture
