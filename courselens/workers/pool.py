"""Running tasks in worker processes, with the time that is left. A worker that dies or stalls fails its own task."""

import time
from collections.abc import Collection, Generator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from multiprocessing.connection import wait
from typing import Generic, Protocol, TypeVar, cast

from courselens.progress import Progress, Watcher, expected_seconds
from courselens.settings import Settings
from courselens.sources.source import SourceFile
from courselens.workers.agenda import Agenda
from courselens.workers.link import Advanced, Claim, Failed, Link, Outage, Pause, Postponed
from courselens.workers.process import WorkerProcess, stop_all

POLL_SECONDS = 0.5
"""How often the pool looks for stalls and reports progress while no worker has anything to say."""
START_SECONDS = 60.0
"""What a worker may take to begin a task, on a machine that is swapping or very busy."""
SLOWEST_BYTES_A_SECOND = 1_000_000
"""Hashing a large file or scanning a recording with no slides gives no sign of life, so size earns more patience."""
MOST_THREADS = 4
"""With fewer files than workers, each takes spare cores. A page's work gains little from more than this."""

Outcome = TypeVar("Outcome", covariant=True)


class Task(Protocol[Outcome]):
    """Work on one file. It is pickled to a worker and called there. Its outcome is never None."""

    @property
    def file(self) -> SourceFile: ...

    def __call__(self, link: Link) -> Outcome: ...


@dataclass
class _Running:
    task: int
    heard: float = field(default_factory=lambda: time.monotonic() + START_SECONDS)
    claim: str | None = None


Crew = list[WorkerProcess]
"""Workers that are idle."""


@contextmanager
def kept_crew(lent: Crew | None = None) -> Iterator[Crew]:
    """Keep workers, with what they have loaded, from one `run_tasks` to the next. A `lent` crew stays its owner's."""
    crew: Crew = []
    try:
        yield crew if lent is None else lent
    finally:
        stop_all(crew)


def run_tasks(
    tasks: Sequence[Task[Outcome]],
    settings: Settings,
    watcher: Watcher | None,
    deadline: float | None = None,
    waiting: Collection[int] = (),
    crew: Crew | None = None,
) -> Generator[tuple[int, Outcome | Failed], None, None]:
    """Yield each task's index and outcome as it ends. Closing this stops the workers.

    Tasks start in order, but for the last few, which the `Agenda` balances. With a `deadline`, in seconds since 1970,
    all start in order, and none after it. Raises the error of a task that meets an `Outage`.
    A task does not go beyond its pause while its index is in `waiting`. The caller may change that, and any task that
    has not gone so far, whenever it is given an outcome.
    """
    report: Watcher = watcher or (lambda _: None)
    with kept_crew(crew) as idle:
        pool = _Pool(tasks, settings, waiting, idle, balanced=deadline is None)
        try:
            while pool.agenda or pool.running:
                if deadline is not None and time.time() >= deadline:
                    pool.agenda.clear()
                pool.start_tasks()
                report(pool.progress())
                yield from pool.collect()
                if pool.outage:
                    raise pool.outage.error
            report(pool.progress())
        finally:
            stop_all(pool.running)


class _Pool(Generic[Outcome]):
    def __init__(
        self, tasks: Sequence[Task[Outcome]], settings: Settings, waiting: Collection[int], idle: Crew, balanced: bool
    ) -> None:
        self._weights = [expected_seconds(task.file) for task in tasks]
        self.agenda = Agenda(self._weights, settings.workers if balanced else 0, waiting)
        self.running: dict[WorkerProcess, _Running] = {}
        self.outage: Outage | None = None
        self._tasks, self._settings, self._idle = tasks, settings, idle
        self._threads = min(max(settings.workers // max(len(tasks), 1), 1), MOST_THREADS)
        self._postponed: dict[str, list[int]] = {}
        self._shares: dict[int, float] = {}
        self._total, self._done, self._ended = sum(self._weights), 0.0, 0
        self._began = time.monotonic()

    def start_tasks(self) -> None:
        while len(self.running) < self._settings.workers and (turn := self.agenda.take()):
            reused = bool(self._idle)
            worker = self._idle.pop() if reused else WorkerProcess(self._threads)
            self.running[worker] = _Running(turn.task)
            try:
                worker.connection.send((self._tasks[turn.task], turn.pausing, turn.memo))
            except ConnectionError:
                if reused:  # it died while idle, which is no fault of this task; otherwise `collect` says why
                    self.agenda.put_back([self.running.pop(worker).task])
                    worker.stop()

    def progress(self) -> Progress:
        work = self._done + sum(self._weights[task] * share for task, share in self._shares.items())
        share = min(work / self._total, 1.0) if self._total else 1.0
        return Progress(self._ended, len(self._tasks), share, time.monotonic() - self._began)

    def collect(self) -> list[tuple[int, Outcome | Failed]]:
        ready = wait([worker.connection for worker in self.running], POLL_SECONDS)
        ended = []
        for worker, state in list(self.running.items()):
            outcome = self._listen(worker, state) if worker.connection in ready else self._check(worker, state)
            if outcome is None:
                continue
            if not worker.connection.closed:
                self._idle.append(worker)
            del self.running[worker]
            if state.claim is not None:
                self.agenda.put_back(self._postponed.pop(state.claim))
            if isinstance(outcome, Outage):
                self.outage = outcome
            elif isinstance(outcome, Pause):
                self.agenda.pause(state.task, outcome)
            elif not isinstance(outcome, Postponed):
                self._shares.pop(state.task, None)
                self._done, self._ended = self._done + self._weights[state.task], self._ended + 1
                ended.append((state.task, outcome))
        return ended

    def _listen(self, worker: WorkerProcess, state: _Running) -> Outcome | Failed | Outage | Pause | Postponed | None:
        state.heard = time.monotonic()
        try:
            message = worker.connection.recv()
            if isinstance(message, Advanced):
                self._shares[state.task] = max(message.share or 0.0, self._shares.get(state.task, 0.0))
            elif isinstance(message, Claim):
                return self._answer(worker, state, message.key)
            else:
                return cast("Outcome | Failed | Outage | Pause", message)
        except (EOFError, OSError):
            return worker.cause_of_death()
        return None

    def _answer(self, worker: WorkerProcess, state: _Running, key: str) -> Postponed | None:
        free = key not in self._postponed
        worker.connection.send(free)
        if free:
            state.claim, self._postponed[key] = key, []
            return None
        self._postponed[key].append(state.task)
        return Postponed()

    def _check(self, worker: WorkerProcess, state: _Running) -> Failed | None:
        patience = self._settings.stall_seconds + self._tasks[state.task].file.size / SLOWEST_BYTES_A_SECOND
        if time.monotonic() - state.heard <= patience:
            return None
        worker.stop()
        return Failed(f"its reader made no progress for {patience:.0f} s and was stopped", lasting=False)
