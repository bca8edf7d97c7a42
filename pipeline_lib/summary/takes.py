"""Keeps the few frames from which a segment's key frame can be composed, each with the cells that it is good for."""

from dataclasses import dataclass, replace

import numpy as np

from pipeline_lib.summary.cells import Cells
from pipeline_lib.summary.looks import Look
from pipeline_lib.summary.moves import Move, between, moved_cells

MAX_TAKES = 8  # each holds a frame


@dataclass(frozen=True, eq=False)
class Take:
    """A frame, and which of its cells show what the canvas holds."""

    look: Look
    pose: Move
    good: Cells
    people: Cells
    calm: bool
    """The camera stood still, so it is sharp."""

    def seen_from(self, pose: Move) -> Cells:
        """Return its good cells in the place of another look."""
        return moved_cells(self.good, between(self.pose, pose))


Takes = tuple[Take, ...]


def outdated(takes: Takes, cells: Cells, pose: Move) -> Takes:
    """Return the takes after some cells of a look have changed."""
    if not cells.any():
        return takes
    return tuple(replace(take, good=take.good & ~moved_cells(cells, between(pose, take.pose))) for take in takes)


def with_take(takes: Takes, new: Take) -> Takes:
    """Add a take. The earlier ones stay only if they show something that it does not."""
    kept = [take for take in takes if (take.good & ~new.seen_from(take.pose)).any() or (take.calm and not new.calm)]
    if len(kept) >= MAX_TAKES:
        kept.remove(min(kept, key=lambda take: _worth(take, [*kept, new])))
    return (*kept, new)


def _worth(take: Take, takes: list[Take]) -> tuple[int, int, bool]:
    """Measure the ink, and then the ground, that only one take shows."""
    others = np.any([other.seen_from(take.pose) for other in takes if other is not take], axis=0)
    alone = take.good & ~others
    return int(take.look.picture.ink[alone].sum()), int(alone.sum()), take.calm
