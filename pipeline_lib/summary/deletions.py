"""Deletions are the ends of lifelines. They add up until they end a segment."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from pipeline_lib.summary.cells import Times
from pipeline_lib.summary.evidence import is_enough
from pipeline_lib.summary.looks import Picture

TRANSITION = 3.0  # seconds that a fade or a wipe between slides lasts at most
REMEMBERED = 30.0  # seconds over which deletions add up
RUBBING = 1.5  # seconds from when somebody covers ink to when it is rubbed out, as a rule
WIPE_WEIGHT = 0.5  # ink that is rubbed out by hand counts for less, so that a corrected slip makes no page


class Cause(Enum):
    """Why content went."""

    NEW_SHOT = auto()
    NEW_SLIDE = auto()
    WIPE = auto()
    EDIT = auto()
    OUT_OF_VIEW = auto()


@dataclass(frozen=True, slots=True)
class Deletion:
    """Content that went at one time."""

    cause: Cause
    cells: int
    leaves: float
    """When it began to go."""
    ends: float
    starts: float
    """When what follows it begins."""
    noticed: float = np.inf
    """The time of the look at which the canvas first lost some of it, if that was before the latest."""

    @staticmethod
    def at(cause: Cause, time: float) -> "Deletion":
        """Make one that is sudden, and ends a segment whatever its size."""
        return Deletion(cause, 0, time, time, time)

    @staticmethod
    def of(cause: Cause, left: Times, arrived: Times) -> "Deletion":
        """Make one from the times at which its cells began to change and came to rest.

        It lies in the middle of a transition, or on either side of footage that came between two slides.
        """
        # Whoever passed in front made some cells leave early and others arrive late.
        first, last = np.percentile(left, (10, 75)).tolist()
        leaves, rested = max(first, last - TRANSITION / 2), float(np.percentile(arrived.clip(last), 25))
        if cause is Cause.WIPE:  # the hand comes first, and the body uncovers the place only later
            rubbed = max(min((first + rested) / 2, first + RUBBING), rested - 2 * TRANSITION)
            return Deletion(cause, len(left), leaves, rubbed, rubbed)
        if rested - last <= TRANSITION:
            return Deletion(cause, len(left), leaves, (last + rested) / 2, (last + rested) / 2)
        return Deletion(cause, len(left), leaves, last, rested if cause is Cause.NEW_SHOT else last)


class Deletions:
    """Those of one segment."""

    def __init__(self) -> None:
        self._recent: list[Deletion] = []

    def add(self, deletion: Deletion, before: Picture) -> Deletion | None:
        """Take in a deletion from a picture. If it is one too many, return the first of its burst."""
        if deletion.cause not in (Cause.NEW_SLIDE, Cause.WIPE):
            return deletion
        self._recent = [each for each in self._recent if each.ends > deletion.ends - REMEMBERED] + [deletion]
        total = sum(each.cells * (WIPE_WEIGHT if each.cause is Cause.WIPE else 1) for each in self._recent)
        if not is_enough(int(total), before):
            return None
        burst = (
            each for each in self._recent if each.cause is deletion.cause and each.ends > deletion.ends - TRANSITION
        )
        # A word that went just before a whole slide did is no part of that change.
        return next(burst) if deletion.cause is Cause.WIPE else deletion
