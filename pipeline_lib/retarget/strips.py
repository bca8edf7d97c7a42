"""One direction of the grid warp: how long each column, or each row, becomes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.float64]

STRIPS = 48
BENDING = 0.35
"""What it costs to squeeze content, beside the room that it loses."""
CUTTING, FACE_CUTTING = 0.06, 0.05
"""What it costs to crop through content, and through a face, as a share of the picture's length."""
SHARPNESS = 8
"""The power of a strip's importance that its length follows. The higher, the more strips are left as they are."""
_HALVINGS = 20
_FAINTEST = 0.01


@dataclass(frozen=True, slots=True)
class Profile:
    """Evenly spaced samples along one direction, each in 0..1."""

    weights: Values
    """The importance."""
    faces: Values
    """The chance that a face lies across."""
    firm: Values
    """From 1 up, what lies there may be cropped, but is never squeezed or stretched."""


@dataclass(frozen=True, slots=True)
class Strips:
    """The columns or the rows of a picture. A firm one is scaled exactly as the other direction is."""

    edges: Values
    weights: Values
    faces: Values
    firm: NDArray[np.bool_]
    rigid: NDArray[np.bool_]
    """Firm, and never cropped."""

    @classmethod
    def of(cls, length: int, profile: Profile, spans: Sequence[tuple[float, float]]) -> "Strips":
        """Cut a length evenly, and at the ends of the rigid ``spans``."""
        ends = np.reshape(spans, (-1, 2)).clip(0, length)
        edges = np.unique(np.concatenate([np.linspace(0, length, STRIPS + 1), ends.ravel()]))
        middles = (edges[1:] + edges[:-1]) / 2
        weights, faces, firm = (
            np.interp(middles, (np.arange(len(each)) + 0.5) * length / len(each), each)
            for each in (profile.weights, profile.faces, profile.firm)
        )
        rigid = ((ends[:, :1] < middles) & (middles < ends[:, 1:])).any(axis=0)
        return cls(edges, weights.clip(_FAINTEST), faces, rigid | (firm >= 1), rigid)

    @property
    def lengths(self) -> Values:
        return np.diff(self.edges)

    def shortest(self, floor: float) -> float:
        """Return the least length to which the strips can be brought, by cropping and squeezing."""
        needed = np.logical_or.accumulate(self.rigid) & np.logical_or.accumulate(self.rigid[::-1])[::-1]
        return float(self.lengths @ (np.where(self.firm, 1, floor) * needed))

    def squeezed(self, room: float, floor: float, *, crop: bool) -> tuple[Values, float]:
        """Return each strip's factor, 0 if it is cropped, and the share of the importance that is kept.

        A strip's length follows its importance, between ``floor`` and its own. Every crop is tried, all at once.
        """
        floors = np.where(self.firm, 1, floor)
        inside = self._crops(room, floors) if crop else np.ones((1, len(self.weights)))
        lengths = self.lengths * inside
        wishes, reach = self.weights.clip(max=1) ** SHARPNESS, np.full((len(inside), 1), -SHARPNESS * np.log(_FAINTEST))
        low, high = -reach, reach
        for _ in range(_HALVINGS):
            middle = (low + high) / 2
            over = ((wishes * np.exp(middle)).clip(floors, 1) * lengths).sum(axis=1, keepdims=True) > room
            low, high = np.where(over, low, middle), np.where(over, middle, high)
        factors = (wishes * np.exp(high)).clip(floors, 1) * inside
        worth = (factors - BENDING * (inside - factors)) @ (self.weights * self.lengths)
        cuts = CUTTING * self.weights + FACE_CUTTING * self.faces
        best = (worth - self.edges[-1] * (np.abs(np.diff(inside)) @ (cuts[1:] + cuts[:-1]) / 2)).argmax()
        return factors[best], float(worth[best] / (self.weights @ self.lengths))

    def stretched(self, room: float, most: float) -> Values:
        """Return each strip's factor. Only the unimportant ones grow, and they may leave some of the room empty."""
        give = (most - 1) * (1 - self.weights).clip(0) ** 2 * ~self.firm
        return np.asarray(1 + give * min((room - self.edges[-1]) / max(give @ self.lengths, 1e-9), 1))

    def _crops(self, room: float, floors: Values) -> Values:
        """Return the runs of strips that hold all the rigid ones, fill the room and can be squeezed into it.

        From each start, they are the shortest run, the longest and the one between. Firm strips cannot give way, so a
        run may be too long by part of one.
        """
        count, fixed = len(floors), np.flatnonzero(self.rigid)
        starts, least = np.arange(fixed[0] + 1 if len(fixed) else count), np.cumsum([0, *self.lengths * floors])
        starts = starts[(self.edges[-1] - self.edges[starts] >= room - 1e-6) | (starts == 0)]
        lasts = [
            np.searchsorted(each, each[starts] + room - 1e-6).clip(starts + 1, count) for each in (self.edges, least)
        ]
        first, last = np.tile(starts, 3), np.concatenate([*lasts, (lasts[0] + lasts[1]) // 2])
        last = last.clip(fixed[-1] + 1 if len(fixed) else 0)
        inside = (first[:, None] <= np.arange(count)) & (np.arange(count) < last[:, None])
        return np.asarray(inside[least[last] - least[first] <= room + self.lengths.max() + 1e-6], float)
