"""The order of a night's files, and their division into batches for a scheduler that hands each to a free slot.

Batches are made in rounds that shrink, as in the loop scheduling known as factoring: large ones first, which costs few
starts, and small ones last, which evens out what the estimates got wrong.
"""

import heapq
import posixpath
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from courselens.library.recipes import DECKS
from pipeline_lib.formats import Medium, medium_of

DAY_SECONDS = 86_400
FRESH_DAYS = 7
"""Students wait for this week's material, also after a night that was missed."""
BULK_FILES = 20
"""More files than this for one course on one day are an archive being copied in, not that day's teaching."""
SHORTEST_SECONDS = 60.0
"""Starting a batch and loading its models takes a few seconds, which must stay a small part of it."""
LONGEST_SECONDS = 1800.0
"""A batch gives its slot back about this often, so that a new worker or a reindex gets its turn."""
MOST_ROUNDS = 32
"""Each batch that the budget does not reach still starts and ends, so a backlog must not make thousands."""


@dataclass(frozen=True, slots=True)
class Waiting:
    """A file that is to be read."""

    path: str
    course: str
    age: float
    """Seconds since it was written."""
    seconds: float
    """The work that it is expected to take."""


def by_urgency(files: Sequence[Waiting]) -> list[int]:
    """Return the files' positions, the most urgent first.

    The newest day comes first, and within a day the longest file, so that none is left to run alone at the end. Before
    it go the decks of a course that has a new video, which can borrow their lines. A bucket dates a file by its upload,
    which makes an archive look new. So a bulk upload waits for all else of the last week, and its emptiest folders go
    first, since a lecture that arrived with it is likely to be in one of those.
    """
    days = [int(max(file.age, 0) // DAY_SECONDS) for file in files]
    in_course = Counter((day, file.course) for day, file in zip(days, files, strict=True))
    in_folder = Counter((day, posixpath.dirname(file.path)) for day, file in zip(days, files, strict=True))

    filmed = {file.course for file in files if medium_of(file.path) is Medium.VIDEO}

    def rank(position: int) -> tuple[bool, int, int, bool, float, float, str]:
        file, day = files[position], days[position]
        bulk = in_course[day, file.course] > BULK_FILES
        crowd = in_folder[day, posixpath.dirname(file.path)] if bulk else 0
        lends = file.course in filmed and medium_of(file.path) in DECKS
        return bulk or day >= FRESH_DAYS, day, crowd, not lends, -file.seconds, file.age, file.path

    return sorted(range(len(files)), key=rank)


def into_batches(seconds: Sequence[float], *, slots: int, limit: int) -> list[list[int]]:
    """Divide work into at most `limit` batches of positions, of which `slots` are expected to run at once.

    A round takes the next stretch of the work and deals it to its lightest batch, so each batch keeps the given order
    and the head of the list is spread over all the slots. The last round takes whatever is left.
    """
    slots = min(slots, limit)
    batches: list[list[int]] = []
    position, left = 0, sum(seconds)
    for rounds_left in range(min(MOST_ROUNDS, limit // slots), 0, -1):
        stretch = min(max(left / 2, slots * SHORTEST_SECONDS), slots * LONGEST_SECONDS)
        takes_all = rounds_left == 1 or left - stretch < slots * SHORTEST_SECONDS
        dealt: list[list[int]] = [[] for _ in range(slots)]
        loads = [(0.0, slot) for slot in range(slots)]
        while position < len(seconds) and (takes_all or stretch > 0):
            load, slot = loads[0]
            heapq.heapreplace(loads, (load + seconds[position], slot))
            dealt[slot].append(position)
            stretch, left, position = stretch - seconds[position], left - seconds[position], position + 1
        batches += filter(None, dealt)
    return batches
