"""One direction of the grid warp: how long each column, or each row, becomes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.float64]

STRIPS = 48
ENDS = 16
"""Places at which a crop may begin or end."""
BENDING = 0.35
"""What it costs to squeeze content, beside the room that it loses."""
CUTTING = 0.04
"""What it costs to crop through content, as a share of the picture's length."""
SHARPNESS = 8
"""The power of a strip's importance that its length follows. The higher, the more strips are left as they are."""
_HALVINGS = 20
_FAINTEST = 0.01


@dataclass(frozen=True, slots=True)
class Strips:
    """The columns or the rows of a picture. A rigid one is scaled exactly as the other direction is."""

    edges: Values
    weights: Values
    """The importance of each."""
    rigid: NDArray[np.bool_]

    @classmethod
    def of(cls, length: int, profile: Values, spans: Sequence[tuple[float, float]]) -> "Strips":
        """Cut a length evenly, and at the ends of the rigid ``spans``. ``profile`` is the importance along it."""
        ends = np.reshape(spans, (-1, 2)).clip(0, length)
        edges = np.unique(np.concatenate([np.linspace(0, length, STRIPS + 1), ends.ravel()]))
        middles = (edges[1:] + edges[:-1]) / 2
        weights = np.interp(middles, (np.arange(len(profile)) + 0.5) * length / len(profile), profile)
        rigid = ((ends[:, :1] < middles) & (middles < ends[:, 1:])).any(axis=0)
        return cls(edges, weights.clip(_FAINTEST), rigid)

    @property
    def lengths(self) -> Values:
        return np.diff(self.edges)

    def shortest(self, floor: float, *, crop: bool) -> float:
        """Return the least length to which the strips can be brought."""
        needed = np.logical_or.accumulate(self.rigid) & np.logical_or.accumulate(self.rigid[::-1])[::-1] | (not crop)
        return float(self.lengths @ (np.where(self.rigid, 1, floor) * needed))

    def squeezed(self, room: float, floor: float, *, crop: bool) -> tuple[Values, float]:
        """Return each strip's factor, 0 if it is cropped, and the share of the importance that is kept.

        A strip's length follows its importance, between ``floor`` and its own. Every crop is tried, all at once.
        """
        inside = self._crops(room, floor) if crop else np.ones((1, len(self.weights)), bool)
        lengths, floors = self.lengths * inside, np.where(self.rigid, 1, floor)
        wishes, reach = self.weights.clip(max=1) ** SHARPNESS, np.full((len(inside), 1), -SHARPNESS * np.log(_FAINTEST))
        low, high = -reach, reach
        for _ in range(_HALVINGS):
            middle = (low + high) / 2
            over = ((wishes * np.exp(middle)).clip(floors, 1) * lengths).sum(axis=1, keepdims=True) > room
            low, high = np.where(over, low, middle), np.where(over, middle, high)
        factors = (wishes * np.exp(high)).clip(floors, 1) * inside
        worth = (factors - BENDING * (inside - factors)) @ (self.weights * self.lengths)
        worth -= CUTTING * self.edges[-1] * ((inside[:, 1:] != inside[:, :-1]) @ self.weights[1:])
        return factors[worth.argmax()], float(worth.max() / (self.weights @ self.lengths))

    def stretched(self, room: float, most: float) -> Values:
        """Return each strip's factor. Only the unimportant ones grow, and they may leave some of the room empty."""
        give = (most - 1) * (1 - self.weights).clip(0) ** 2 * ~self.rigid
        return np.asarray(1 + give * min((room - self.edges[-1]) / max(give @ self.lengths, 1e-9), 1))

    def _crops(self, room: float, floor: float) -> NDArray[np.bool_]:
        """Return the runs of strips that hold all the rigid ones, fill the room and can be squeezed into it."""
        count, fixed = len(self.weights), np.flatnonzero(self.rigid)
        ends = np.unique([*np.linspace(0, count, ENDS + 1).round(), *fixed[:1], *fixed[-1:] + 1])
        first, last = (each.reshape(-1, 1) for each in np.meshgrid(ends, ends))
        inside = (first <= np.arange(count)) & (np.arange(count) < last)
        inside = inside[inside.any(axis=1) & inside[:, self.rigid].all(axis=1)]
        least = inside @ (self.lengths * np.where(self.rigid, 1, floor))
        inside = inside[least <= max(room, least.min()) + 1e-6]
        filling = inside @ self.lengths
        return np.asarray(inside[filling >= min(room, filling.max()) - 1e-6])
