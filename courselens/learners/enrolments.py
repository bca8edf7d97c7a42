"""Reads who takes which course from a CSV file, as student systems and learning platforms export it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from courselens.errors import UsageError
from courselens.learners.records import learner_id
from courselens.sources.patterns import comparable
from courselens.spreadsheets import heading, read_sheet, sheet_text

# Headings as `heading` spells them.
_LEARNERS = """learner learnerid student studentid studentnumber studentno user userid username login loginid netid
    sisuserid sisloginid usersourcedid idnumber email emailaddress mail matrikelnummer matrikelnr mtknr benutzername
    anmeldename kennung emailadresse estudiante alumno usuario étudiant identifiant 学号"""
_COURSES = """course courseid coursecode coursename coursetitle siscourseid classsourcedid shortname class module
    modulecode modulename kurs kursname veranstaltung lehrveranstaltung modul curso asignatura cours 课程 课程名称"""
_STATUSES = "status enrolmentstatus enrollmentstatus state estado statut 状态"
_CURRENT = """active enrolled registered current invited yes true 1 aktiv angemeldet zugelassen eingeschrieben ja activo
    matriculado actif inscrit"""
_ENDED = """inactive deleted tobedeleted dropped withdrawn cancelled canceled completed concluded suspended unenrolled
    rejected waitlisted waitlist no false 0 inaktiv abgemeldet storniert warteliste nein inactivo baja inactif"""
_MANGLED = re.compile(r"\d(?:[.,]\d+)?[Ee]\+\d+")
"""What a spreadsheet makes of a long number."""


@dataclass(frozen=True, slots=True)
class Enrolments:
    """Pairs of a learner's id and a course's name, the latter as `comparable` spells it."""

    current: frozenset[tuple[str, str]]
    ended: frozenset[tuple[str, str]]


def read_enrolments(
    path: Path, learner_column: str | None = None, course_column: str | None = None, course: str | None = None
) -> Enrolments:
    """Read a whole file or nothing of it. With `course`, the file is that course's list and needs no such column."""
    if course is not None and (course_column is not None or not course.strip()):
        raise UsageError("give a course's name or the column that holds it, but not both")
    learners = {heading(learner_column)} if learner_column else set(_LEARNERS.split())
    courses = {heading(course_column)} if course_column else set(_COURSES.split())

    def is_header(names: Sequence[str]) -> bool:
        return not learners.isdisjoint(names) and (course is not None or not courses.isdisjoint(names))

    needed = f"a column {learner_column or 'learner'!r}" + ("" if course else f" and one {course_column or 'course'!r}")
    needed += ". --learner-column, --course-column and --course name others"
    sheet = read_sheet(str(path), sheet_text(path), is_header, needed)
    who = _column(path, sheet.header, learners, "--learner-column")
    what = None if course is not None else _column(path, sheet.header, courses, "--course-column")
    status = next((at for at, name in enumerate(sheet.header) if name in _STATUSES.split()), None)
    states = dict.fromkeys(("", *_CURRENT.split()), True) | dict.fromkeys(_ENDED.split(), False)
    pairs: dict[bool, set[tuple[str, str]]] = {True: set(), False: set()}
    for line, cells in sheet.rows:
        try:
            state = "" if status is None else cells[status]
            if (current := states.get(heading(state))) is None:
                raise UsageError(f"the status {state!r} is not known to mean active or dropped")
            pairs[current].add((_learner(cells[who]), _course(course if what is None else cells[what])))
        except UsageError as error:
            raise UsageError(f"{path}, line {line}: {error}. Nothing was imported") from None
    if not any(pairs.values()):
        raise UsageError(f"{path} has a header, but no enrolments")
    return Enrolments(frozenset(pairs[True]), frozenset(pairs[False] - pairs[True]))


def _column(path: Path, header: Sequence[str], names: set[str], option: str) -> int:
    found = [at for at, name in enumerate(header) if name in names]
    if len(found) > 1:
        raise UsageError(f"{path} has the columns {' and '.join(header[at] for at in found)}: choose with {option}")
    return found[0]


def _learner(cell: str) -> str:
    if _MANGLED.fullmatch(cell):
        raise UsageError(f"a spreadsheet has rounded the id {cell}: export that column as text")
    guarded = re.fullmatch(r'="(.*)"|\'(.*)', cell)  # how exports keep a spreadsheet from dropping leading zeros
    return learner_id((guarded[1] or guarded[2] or "") if guarded else cell)


def _course(cell: str | None) -> str:
    if not (name := " ".join((cell or "").split())) or not name.isprintable():
        raise UsageError("the course is missing")
    return comparable(name)
