"""Bringing a generation's joins up to date. A content is compared again only when it, or its course's decks, change."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from functools import partial

from courselens.jobs.comparing import Comparand, Compare
from courselens.library.catalogue import Comparison, Entry, Holding
from courselens.library.manifest import Generation, Manifest
from courselens.library.publish import Change, publish
from courselens.library.recipes import DECKS, RECORDINGS, core_of, digest, lineage
from courselens.library.results import medium_in
from courselens.library.roll import MOST_ANGLES, MOST_DECKS, Roll
from courselens.library.snapshot import Library, Snapshot
from courselens.sources.source import SourceFile
from courselens.workers.link import Failed
from courselens.workers.pool import Crew, run_tasks
from pipeline_lib.formats import Medium

JOINS = "joins"
"""Names this work among the stages that are wanting."""
FEWEST_RECORDINGS = 3
"""In a task, since each task loads the course's decks."""


def join(
    library: Library, number: int | None = None, courses: Collection[str] | None = None, crew: Crew | None = None
) -> None:
    """Join the files of some courses, or of all, in the live generation or in the draft that has a number."""
    tasks, untidy = library.read(partial(_plan, number, courses))
    rows: dict[str, Comparison] = {}
    cause = None
    if tasks:
        with closing(run_tasks(tasks, library.settings, None, None, (), crew)) as running:
            for index, outcome in running:
                if isinstance(outcome, Failed):
                    cause = f"{tasks[index].file.path}: {outcome.error}"
                else:
                    rows |= {row.name: row for row in outcome}
    if tasks or untidy:
        publish(library, partial(_record, number, rows, cause))


def unjoined(snapshot: Snapshot) -> int:
    """Count the contents that wait to be compared."""
    return sum(len(task.comparands) for task in _plan(None, None, snapshot)[0])


def _generation(manifest: Manifest, number: int | None) -> Generation:
    return manifest.draft if manifest.draft and manifest.draft.number == number else manifest.live


def _plan(number: int | None, courses: Collection[str] | None, snapshot: Snapshot) -> tuple[list[Compare], bool]:
    """Return the tasks of the courses that need any, and whether there are rows that no content needs any more."""
    generation = _generation(snapshot.manifest, number)
    roll, rows = Roll(snapshot, snapshot.held(generation)), snapshot.library.tables.read(generation.joins, Comparison)
    tasks, needed = [], set()
    for course, files in roll.courses.items():
        blanks = list(_blank_rows(course, files, roll.held)) if courses is None or course in courses else []
        needed |= {blank.name for blank in blanks}
        due = [
            each for blank in blanks if (each := _comparand(blank, rows.get(blank.name), files[blank.content], roll))
        ]
        if due:
            decks = {content: entry.path for content, entry in files.items() if medium_in(content) in DECKS}
            held, label = {content: roll.held[content] for content in files}, " ".join(course.split())
            task = partial(Compare, snapshot.library.store, SourceFile(label, 0, ""))
            tasks += [task(share, held, decks) for share in _shares(due, snapshot.library.settings.workers)]
    return tasks, courses is None and not needed >= rows.keys()


def _shares(due: list[Comparand], workers: int) -> list[tuple[Comparand, ...]]:
    """Deal a course's recordings out to the workers. Its twins are found in one search, which one of them makes."""
    decks = tuple(each for each in due if medium_in(each.row.content) in DECKS)
    recordings = [each for each in due if medium_in(each.row.content) not in DECKS]
    count = min(workers, len(recordings) // FEWEST_RECORDINGS)
    return list(filter(None, (decks, *(tuple(recordings[n::count]) for n in range(count))))) if count else [tuple(due)]


def _blank_rows(course: str, files: Collection[str], held: Mapping[str, Holding]) -> Iterator[Comparison]:
    """Yield an empty row, with its present hashes, for each content that has anything to be compared with."""
    decks = sorted(content for content in files if medium_in(content) in DECKS)
    recordings = [content for content in files if medium_in(content) in RECORDINGS]
    sided = [content for content in recordings if len(recordings) > 1 or (decks and held[content].pages)]
    sided += [content for content in decks if medium_in(content) == Medium.OFFICE and len(decks) > 1]
    shelf = digest([(content, _reading(held[content])) for content in decks]) if sided else ""
    for content in sided:
        yield Comparison(f"{content} {course}", digest([_reading(held[content]), held[content].sound]), shelf)


def _reading(holding: Holding) -> str:
    """Borrowed lines are no part of it: they follow from a comparison, and must not call for another."""
    return lineage(core_of(holding.recipe), "words") if holding.pages else ""


def _comparand(blank: Comparison, row: Comparison | None, entry: Entry, roll: Roll) -> Comparand | None:
    if row and (row.own, row.decks) == (blank.own, blank.decks):
        return None
    if medium_in(blank.content) in DECKS:
        return Comparand(blank)
    decks = tuple(sorted(roll.near(entry, DECKS, MOST_DECKS))) if roll.held[blank.content].pages else ()
    if row and row.own == blank.own:  # a recording that has come since has been compared with this one in its own row
        return Comparand(replace(blank, angles=row.angles), decks)
    return Comparand(blank, decks, tuple(sorted(roll.near(entry, RECORDINGS, MOST_ANGLES).keys() - {blank.content})))


def _record(number: int | None, fresh: Mapping[str, Comparison], cause: str | None, change: Change) -> None:
    generation, tables = _generation(change.manifest, number), change.library.tables
    roll, rows = Roll(change.before, change.before.held(generation)), tables.read(generation.joins, Comparison)
    needed = {row.name for course, files in roll.courses.items() for row in _blank_rows(course, files, roll.held)}
    kept = {name: row for name, row in {**rows, **fresh}.items() if name in needed}
    joins = tables.write(kept, Comparison, generation.joins)
    change.set_generation(replace(generation, joins=joins).noting({JOINS: cause}))
