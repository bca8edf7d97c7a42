"""``recommend`` and ``learners``: suggestions, events, enrolments, and a learner's say over their data."""

from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from courselens.finding import Hit, NotFound, Searcher, View
from courselens.jobs.options import in_force
from courselens.learners import Action, Learner, Personaliser
from courselens.learners.enrolments import read_enrolments
from courselens.settings import Location, Settings
from courselens.sources.patterns import comparable
from courselens.typos import check_choice
from pipeline_lib.records import Box


@dataclass(frozen=True, slots=True)
class EnrolmentReport:
    """What an import changed."""

    added: int
    removed: int
    learners: int
    """Those whom the file enrols."""
    unknown_courses: tuple[str, ...]
    """The library has none of these yet. Their enrolments are kept all the same."""


@dataclass(frozen=True, slots=True)
class ExportedEvent:
    """An event, with its time in UTC and the present name of its file, if the library still has that."""

    action: str
    time: str
    file: str
    source: str | None
    page: int | None
    box: Box | None
    start: float | None


@dataclass(frozen=True, slots=True)
class LearnerData:
    """All that is stored of a learner."""

    learner: str
    enabled: bool
    courses: tuple[str, ...]
    events: tuple[ExportedEvent, ...]


def recommend(
    learner: str, *, top: int = 10, library: Location | None = None, settings: Settings | None = None
) -> list[Hit]:
    """Return varied regions that a learner has not used yet, each with a `reason`. It works for a new learner too."""
    settings = in_force(settings, library)
    view = Searcher(settings).view()
    with closing(Personaliser(settings)) as personaliser:
        return personaliser.recommend(view, learner, top)


def record_event(
    learner: str, hit: str, action: str, *, library: Location | None = None, settings: Settings | None = None
) -> bool:
    """Note that a learner opened, watched, saved or dismissed the hit with an id. False if they have switched off."""
    check_choice("action", action, tuple(Action))
    settings = in_force(settings, library)
    view = Searcher(settings).view()
    with closing(Personaliser(settings)) as personaliser:
        return personaliser.record(view, learner, hit, Action(action))


def import_enrolments(
    file: Location,
    *,
    learner_column: str | None = None,
    course_column: str | None = None,
    course: str | None = None,
    replace: bool = False,
    library: Location | None = None,
    settings: Settings | None = None,
) -> EnrolmentReport:
    """Add a CSV file's enrolments, and end those that it marks as dropped.

    With `replace`, also end those of its courses that it does not list.
    """
    settings = in_force(settings, library)
    read = read_enrolments(Path(file), learner_column, course_column, course)
    known = {comparable(each.name) for each in Searcher(settings).view().courses()}
    with closing(Personaliser(settings)) as personaliser:
        added, removed = personaliser.store.enrol(read.current, read.ended, replace=replace)
    unknown = sorted({name for _, name in read.current} - known)
    return EnrolmentReport(added, removed, len({name for name, _ in read.current}), tuple(unknown))


def export_learner(learner: str, *, library: Location | None = None, settings: Settings | None = None) -> LearnerData:
    settings = in_force(settings, library)
    with closing(Personaliser(settings)) as personaliser:
        return describe(Searcher(settings).view(), personaliser.store.read(learner))


def erase_learner(learner: str, *, library: Location | None = None, settings: Settings | None = None) -> int:
    """Delete a learner's events and enrolments, and return how many there were."""
    with closing(Personaliser(in_force(settings, library))) as personaliser:
        return personaliser.store.erase(learner)


def switch_learner(
    learner: str, *, enabled: bool, library: Location | None = None, settings: Settings | None = None
) -> None:
    """While it is off, nothing new is stored of a learner, and nothing stored is used."""
    with closing(Personaliser(in_force(settings, library))) as personaliser:
        personaliser.store.switch(learner, enabled=enabled)


def describe(view: View, learner: Learner) -> LearnerData:
    """Spell out a learner's data for them. A file that the view lacks goes unnamed."""
    sources = {file: _source(view, file) for file in {event.file for event in learner.events}}
    events = (
        ExportedEvent(e.action.value, _utc(e.time), e.file, sources[e.file], e.page, e.box, e.start)
        for e in learner.events
    )
    return LearnerData(learner.id, learner.enabled, learner.courses, tuple(events))


def _source(view: View, file: str) -> str | None:
    try:
        return view.file(file).source
    except NotFound:
        return None


def _utc(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")
