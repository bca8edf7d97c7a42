"""When the files that workers have finished are made findable."""

import time
from functools import partial

from courselens.jobs.extract import Extract
from courselens.jobs.outcomes import Outcome, record
from courselens.library.publish import publish
from courselens.library.snapshot import Library
from courselens.progress import Progress

PUBLISH_SECONDS = 20.0
"""Finished files become searchable about this often. Each publication leaves a segment for the index to merge."""
QUICK_SECONDS, MOST_STRETCH = 2.0, 15.0
"""A publication takes longer in a larger library. Slower ones are spaced further in proportion, up to so many times."""


class Publisher:
    """Gathers outcomes for the live generation, or for the draft that has a number."""

    def __init__(self, library: Library, number: int | None) -> None:
        self._library, self._number = library, number
        self._due, self._winding_down = time.monotonic() + PUBLISH_SECONDS, False
        self.ended: list[Outcome] = []
        self.pruned: list[Extract] = []
        """The tasks whose results were gone when they were to be published."""

    def follow(self, state: Progress) -> None:
        """Publish if it is time. So it is when the first worker runs out of tasks, which leaves a core free."""
        idle = bool(self.ended) and state.files - state.files_done < self._library.settings.workers
        if time.monotonic() >= self._due or (idle and not self._winding_down):
            self._winding_down = idle
            self.flush()

    def flush(self) -> None:
        began, batch, self.ended = time.monotonic(), self.ended, []
        if batch:
            self.pruned += publish(self._library, partial(record, batch, self._number))
        now = time.monotonic()
        self._due = now + PUBLISH_SECONDS * min(max((now - began) / QUICK_SECONDS, 1.0), MOST_STRETCH)
