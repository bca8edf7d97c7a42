"""How far a job has come, weighted by the work that each file is expected to take."""

from collections.abc import Callable
from dataclasses import dataclass

from courselens.sources.source import SourceFile
from pipeline_lib.formats import Medium, medium_of

# Rough seconds for a file and for each of its megabytes. Only the ratios matter: the rate is measured as the job runs.
_COSTS = {
    Medium.PDF: (5.0, 5.0),
    Medium.OFFICE: (10.0, 4.0),
    Medium.IMAGE: (1.0, 0.1),
    Medium.VIDEO: (3.0, 0.5),
    Medium.AUDIO: (3.0, 5.0),
    Medium.CAPTIONS: (0.05, 0.5),
}
ESTIMATE_AFTER_SECONDS = 3.0
"""Until then workers are loading their models, and the rate says nothing."""


@dataclass(frozen=True, slots=True)
class Progress:
    """The state of a job's extraction."""

    files_done: int
    files: int
    share: float
    """The part of the expected work that is done, in 0..1."""
    elapsed: float
    transcribing: bool = False
    """Speech comes in a pass of its own, after the files have been read."""

    @property
    def seconds_left(self) -> float | None:
        if self.share <= 0 or self.elapsed < ESTIMATE_AFTER_SECONDS:
            return None
        return self.elapsed * (1 - self.share) / self.share


Watcher = Callable[[Progress], None]
"""Is called often while files are being read."""


def expected_seconds(file: SourceFile) -> float:
    """Guess what reading a file takes from its type and size."""
    medium = medium_of(file.path)
    fixed, per_megabyte = _COSTS[medium] if medium else (0.0, 0.0)
    return fixed + per_megabyte * file.size / 1e6
