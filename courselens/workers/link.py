"""What passes between a pool and a worker. A task is any picklable callable that takes a `Link`."""

from dataclasses import dataclass
from multiprocessing.connection import Connection

from courselens.errors import CourselensError

SIGNALLED = 128
"""A worker's keeper exits with this plus the number of the signal that ended the worker, as a shell does."""


@dataclass(frozen=True, slots=True)
class Failed:
    """The outcome of a task that raised, crashed or hung."""

    error: str
    lasting: bool
    """Whether the file itself is at fault, so that another attempt would end the same way."""
    blameless: bool = False
    """Whether the machine is known to be at fault: it lacked memory, room or a program."""


@dataclass(frozen=True, slots=True)
class Outage:
    """The library or the source is out of order. Every task would meet the same, so the pool stops and raises it."""

    error: CourselensError


@dataclass(frozen=True, slots=True)
class Advanced:
    """A sign of life, with the share of the task that is done. The first, which has none, says that it has begun."""

    share: float | None = None


@dataclass(frozen=True, slots=True)
class Claim:
    """A request to be the only task that works on something."""

    key: str


@dataclass(frozen=True, slots=True)
class Pause:
    """A task has stored what it has so far, and knows about how many seconds the rest takes."""

    memo: str
    seconds: float


class Postponed(Exception):
    """The task gives up its worker, and runs again later."""


@dataclass(frozen=True, slots=True)
class Link:
    """A task's line to its pool."""

    connection: Connection
    threads: int
    pausing: bool = False
    memo: str | None = None
    """What the task noted when it paused, if this is its second run."""

    def advance(self, share: float) -> None:
        self.connection.send(Advanced(share))

    def claim(self, key: str) -> None:
        """Hold a key until the task ends. Raises `Postponed`, which the task lets pass, if another task holds it."""
        self.connection.send(Claim(key))
        if not self.connection.recv():
            raise Postponed

    def pause(self, memo: str, seconds: float) -> None:
        """Offer to do the rest later. Raises `Postponed` if the pool wants that."""
        if self.pausing:
            self.connection.send(Pause(memo, seconds))
            raise Postponed
