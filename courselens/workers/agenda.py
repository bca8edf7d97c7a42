"""Which task starts next, so that no worker is left alone with a long one at the end.

The method is Graham's: the longest first. A file's size says little about its length, so the last few tasks each run
up to their pause, where they know what is left, and their rests are ordered by that.
"""

from collections import deque
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from courselens.workers.link import Pause

LAST_TASKS = 8
"""For each worker: enough short ones to fill the time beside a long one."""


@dataclass(frozen=True, slots=True)
class Turn:
    """A task that is to start, by its index, with the fields of its `Link`."""

    task: int
    pausing: bool = False
    memo: str | None = None


class Agenda:
    """The tasks that are not running. With no `workers` to balance, they start in the order given.

    One that is `waiting` does not go beyond its pause.
    """

    def __init__(self, seconds: Sequence[float], workers: int, waiting: Collection[int]) -> None:
        self._seconds, self._waiting = seconds, waiting
        self._last = LAST_TASKS * workers if workers > 1 else 0
        self._crowded = len(seconds) > workers
        self._fresh = deque(range(len(seconds)))
        self._paused: dict[int, Pause] = {}

    def __bool__(self) -> bool:
        return bool(self._fresh or self._paused)

    def take(self) -> Turn | None:
        """Return the next turn, unless all that are left must wait."""
        if 0 < len(self._fresh) <= self._last:
            self._fresh.remove(task := max(self._fresh, key=self._seconds.__getitem__))
            return Turn(task, pausing=self._crowded or task in self._waiting)
        if (first := next((task for task in self._fresh if task not in self._waiting), None)) is not None:
            self._fresh.remove(first)
            return Turn(first)
        if ready := [task for task in self._paused if task not in self._waiting]:
            task = max(ready, key=lambda task: self._paused[task].seconds)
            return Turn(task, memo=self._paused.pop(task).memo)
        return None

    def put_back(self, tasks: Iterable[int]) -> None:
        self._fresh.extendleft(tasks)

    def pause(self, task: int, pause: Pause) -> None:
        self._paused[task] = pause

    def clear(self) -> None:
        self._fresh.clear()
        self._paused.clear()
