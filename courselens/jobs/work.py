"""The middle step of an ingest and of a reindex: extract in workers, and publish as files finish.

Files are first read, so that they can be found soon. Their courses are then joined, which decides what speech is
needed, and a second pass adds that and whatever else is lacking. Any number of these steps may run at once, on machines
that share only the library, and each may be run again.
"""

import time
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial

from courselens.errors import CourselensError
from courselens.jobs.extract import Extract
from courselens.jobs.extraction import Extraction
from courselens.jobs.failures import Failure
from courselens.jobs.joining import join
from courselens.jobs.options import in_force
from courselens.jobs.orders import Made
from courselens.jobs.planning import Planned, Waiting, decks_first, offered, plan
from courselens.jobs.publishing import Publisher
from courselens.library.recipes import RECORDINGS
from courselens.library.roll import course_of
from courselens.library.scrubbing import scrub
from courselens.library.snapshot import Library
from courselens.progress import Progress, Watcher
from courselens.settings import Settings
from courselens.workers.link import Failed
from courselens.workers.pool import Crew, kept_crew, run_tasks
from courselens.workers.process import stop_all

ROUNDS = 3
"""A result that is pruned between its making and its publication is made again, up to this often."""


@dataclass(frozen=True, slots=True)
class Worked:
    """What one call of `work` did."""

    done: int
    """Files that it read, or that needed no reading any more."""
    failed: tuple[Failure, ...]
    left: int
    """Files that the deadline kept from starting or from being finished. They wait in the library for the next run."""


def work(
    extractions: Iterable[Extraction],
    *,
    deadline: float | None = None,
    progress: Watcher | None = None,
    without: Iterable[str] = (),
    crew: Crew | None = None,
    settings: Settings | None = None,
) -> Worked:
    """Read files in the given order, but for decks, which go before the videos of their course, and the last few.

    None starts after `deadline`, which is in seconds since 1970. The models of the stages `without` are not tried.
    A bad file is recorded and listed. An outage of the library, the source or the search server raises.
    """
    library = Library(in_force(settings))
    erasures = library.snapshot().manifest.erasures
    by_generation: dict[int | None, list[Extraction]] = {}
    for extraction in extractions:
        by_generation.setdefault(extraction.generation, []).append(extraction)
    shift = _Shift(library, deadline, progress, set(without))
    for number, wanted in by_generation.items():
        with kept_crew(crew) as idle:
            planned = shift.run(wanted, number, idle, first=True)
            courses = {course_of(each.entry) for each in planned if each.medium in RECORDINGS}
            if courses and number is None and (deadline is None or time.time() < deadline):
                join(library, courses=courses, crew=idle)
            shift.run([each.extraction for each in planned], number, idle, first=False)
    # These workers may have stored something of a file after an erase had deleted it.
    if later := [erasure for erasure in library.snapshot().manifest.erasures if erasure not in erasures]:
        scrub(library, later)
    failed, left = tuple(sorted(shift.failed.values())), len(shift.left)
    return Worked(sum(map(len, by_generation.values())) - len(failed) - left, failed, left)


class _Shift:
    """The passes of one call of `work`. A file that has failed or is left, and a model that is wanting, stay so."""

    def __init__(self, library: Library, deadline: float | None, progress: Watcher | None, without: set[str]) -> None:
        self._library, self._deadline, self._progress, self._without = library, deadline, progress, without
        self.failed: dict[Extraction, Failure] = {}
        self.left: set[Extraction] = set()

    def run(self, wanted: Sequence[Extraction], number: int | None, crew: Crew, *, first: bool) -> list[Planned]:
        """Make one pass, and return all the files that were due before it."""
        wanted = [each for each in wanted if each not in self.failed and each not in self.left]
        planned = due = self._library.read(partial(plan, wanted, number)) if wanted else []
        for _ in range(ROUNDS):
            due = [each for each in due if each.is_first == first and not self._without.issuperset(each.lacks)]
            if not (pruned := self._run(due, number, crew) if due else []):
                return planned
            due = self._library.read(partial(plan, pruned, number))
        self.left.update(pruned)
        return planned

    def _task(self, planned: Planned) -> Extract:
        library, each, order = self._library, planned.extraction, planned.order
        for stage in self._without:
            order = order.without(stage)
        task = partial(Extract, library.settings, library.store, each.origin, each.file, planned.medium)
        return task(order, planned.content, planned.held, planned.alike)

    def _run(self, due: Sequence[Planned], number: int | None, crew: Crew) -> list[Extraction]:
        """Run tasks and publish their outcomes. Return the files whose results were gone when they were due."""
        planned, waiting = decks_first(due)
        tasks, unstarted = list(map(self._task, planned)), set(range(len(planned)))
        files = {(each.extraction.origin, each.extraction.path): each.extraction for each in planned}
        borrowers: dict[int, list[int]] = {}
        for video, decks in waiting.items():
            for deck in decks:
                borrowers.setdefault(deck, []).append(video)
        if transcribing := any("speech" in each.lacks and each.order.speech_model for each in planned):
            stop_all(crew)  # Whisper needs their memory to itself
            crew.clear()
        publisher = Publisher(self._library, number)

        def watch(state: Progress) -> None:
            publisher.follow(state)
            if self._progress:
                self._progress(replace(state, transcribing=transcribing))

        try:
            with closing(run_tasks(tasks, self._library.settings, watch, self._deadline, waiting, crew)) as running:
                for index, outcome in running:
                    publisher.ended.append((tasks[index], outcome))
                    unstarted.remove(index)
                    if isinstance(outcome, Failed):
                        self.failed[planned[index].extraction] = Failure(tasks[index].file.path, outcome.error)
                    self._pass_on(index, outcome, tasks, waiting, borrowers.get(index, ()))
        except CourselensError:
            publisher.flush()  # the outage of a source does not keep what was finished from being found
            raise
        finally:
            self._library.store.tidy()  # after the workers that were stopped in the middle of a write
        publisher.flush()
        self.left.update(planned[index].extraction for index in unstarted)
        return [files[task.origin, task.file.path] for task in publisher.pruned]

    def _pass_on(
        self, index: int, outcome: Made | Failed, tasks: list[Extract], waiting: Waiting, borrowers: Iterable[int]
    ) -> None:
        """Tell the tasks that are yet to run of a deck that is ready, and of a model that is not to be had."""
        for video in borrowers:
            if isinstance(outcome, Made):
                tasks[video] = replace(tasks[video], order=offered(tasks[video].order, outcome.holding))
            waiting[video].remove(index)
            if not waiting[video]:
                del waiting[video]
        for stage in outcome.wanting.keys() - self._without if isinstance(outcome, Made) else ():
            self._without.add(stage)
            tasks[:] = [replace(task, order=task.order.without(stage)) for task in tasks]
