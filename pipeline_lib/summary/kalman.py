"""A Kalman filter for a box, with constant velocity as in SORT, and the camera's move as its control input.

The four edges move by the same law and are measured equally well, so they share one 2 x 2 covariance.
"""

import numpy as np

from pipeline_lib.summary.cells import Edges
from pipeline_lib.summary.moves import Move, moved_box

MEASURED = 1.0  # variance of a detected edge, in square pixels of a look
ACCELERATION = 100.0**2  # variance for content that is on the move: a page scrolls by its height in a second or two
DRIFT = 0.25  # variance that each of the camera's moves adds
LONGEST = 2.0  # seconds; a prediction goes no further, since whatever slides soon stops
GATE = 3.0  # standard deviations


class BoxFilter:
    """An estimate of where a box is and how fast it moves."""

    def __init__(self, box: Edges) -> None:
        self.box = box
        self._velocity = np.zeros(4)
        self._covariance = np.diag([MEASURED, 0.0])

    @property
    def reach(self) -> float:
        """How far from the estimate a measurement may lie."""
        return GATE * float(np.sqrt(self._covariance[0, 0] + MEASURED))

    def carry(self, move: Move) -> None:
        """Move with the camera."""
        self.box = moved_box(self.box, move)
        self._covariance[0, 0] += DRIFT

    def predict(self, seconds: float) -> None:
        """Advance by a time during which the box may have moved by itself."""
        seconds = min(seconds, LONGEST)
        law, push = np.array([[1, seconds], [0, 1]]), np.array([seconds**2 / 2, seconds])
        self.box = self.box + seconds * self._velocity
        self._covariance = law @ self._covariance @ law.T + ACCELERATION * np.outer(push, push)

    def correct(self, box: Edges) -> None:
        """Take in a detection."""
        gain = self._covariance[:, 0] / (self._covariance[0, 0] + MEASURED)
        surprise = box - self.box
        self.box, self._velocity = self.box + gain[0] * surprise, self._velocity + gain[1] * surprise
        self._covariance = self._covariance - np.outer(gain, self._covariance[0])
