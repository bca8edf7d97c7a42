"""``course.toml``: a course's name, term, exclusions and restrictions, and what they mean for each file below it."""

import posixpath
import tomllib
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass, replace

from courselens.library.catalogue import Catalogue, CourseFile
from courselens.sources.captions import attach_captions
from courselens.sources.patterns import comparable, matcher
from courselens.sources.restrictions import Restriction, Terms, check_keys, read_restrictions, terms_under
from courselens.sources.source import Source, SourceFile
from courselens.typos import TOML_ADVICE
from pipeline_lib.media.plain_text import UNICODE, decoded

LARGEST_COURSE_FILE = 1_000_000
"""Bytes. It is kept whole in the catalogue."""
EXCLUDED, CLOSED = "excluded", "closed"

_KEYS = ("name", "term", "exclude", "groups", "release", "timezone", "restrict")


@dataclass(frozen=True, slots=True)
class Course:
    """What one ``course.toml`` says."""

    name: str | None = None
    term: str | None = None
    excludes: Callable[[str], bool] | None = None
    whole: Restriction = Restriction()  # noqa: RUF009
    parts: tuple[Restriction, ...] = ()
    fault: str | None = None
    """Why it cannot be trusted. It might have restricted any file, so all below it are withheld."""


def read_course_file(source: Source, file: SourceFile) -> CourseFile:
    """Fetch a ``course.toml``. What goes wrong is recorded, not raised."""
    if file.size > LARGEST_COURSE_FILE:
        return CourseFile(file.path, file.token, error=f"it is larger than {LARGEST_COURSE_FILE:,} bytes")
    try:
        with source.fetch(file) as path:
            return CourseFile(file.path, file.token, decoded(path.read_bytes(), UNICODE))
    except ValueError as error:  # a code page is not guessed at: a pattern that is misread would exclude nothing
        return CourseFile(file.path, file.token, error=str(error))
    except OSError as error:
        return CourseFile(file.path, file.token, error=error.strerror or str(error))


def parse_course(file: CourseFile) -> Course:
    """Return what a ``course.toml`` says, or its fault."""
    if file.error:
        return Course(fault=file.error)
    try:
        fields = tomllib.loads(file.text)
        check_keys(fields, _KEYS)
        excludes = matcher("exclude", fields.get("exclude", []))
        return Course(_label(fields, "name"), _label(fields, "term"), excludes, *read_restrictions(fields))
    except tomllib.TOMLDecodeError as error:
        return Course(fault=f"{error}. {TOML_ADVICE}")
    except ValueError as error:
        return Course(fault=str(error))


def arrange(catalogue: Catalogue, base: str) -> Catalogue:
    """Give every entry its course, its term, who may see it and when, and for captions their recording."""
    courses: dict[str, list[Course]] = {}
    for file in sorted(catalogue.course_files.values(), key=lambda file: file.path):
        folder = posixpath.dirname(posixpath.normpath(posixpath.join(base, file.path)))
        courses.setdefault(folder.rstrip("/"), []).append(parse_course(file))
    entries = {}
    for path, entry in catalogue.entries.items():
        name, term, withheld, (groups, release) = _place(base, path, courses)
        if (name, term, withheld, groups, release) != (
            entry.course,
            entry.term,
            entry.withheld,
            entry.groups,
            entry.release,
        ):
            entry = replace(entry, course=name, term=term, withheld=withheld, groups=groups, release=release)
        entries[path] = entry
    return Catalogue(attach_captions(entries), catalogue.course_files)


def _place(base: str, path: str, courses: dict[str, list[Course]]) -> tuple[str, str | None, str | None, Terms]:
    """Apply each ``course.toml`` above a file, the nearest last."""
    name = path.partition("/")[0] if "/" in path else posixpath.basename(base)
    term = withheld = None
    parts, met, nearest = posixpath.join(base, path).split("/"), [], Restriction()
    for depth in range(1, len(parts)) if courses else ():
        for course in courses.get("/".join(parts[:depth]), ()):
            name, term = course.name or parts[depth - 1] or name, course.term or term
            below, nearest = comparable("/".join(parts[depth:])), course.whole
            met += [each for each in (course.whole, *course.parts) if each.covers is None or each.covers(below)]
            if course.fault:
                withheld = CLOSED
            elif course.excludes and course.excludes(below):
                withheld = withheld or EXCLUDED
    return unicodedata.normalize("NFC", name), term, withheld, terms_under(nearest, met)


def _label(fields: dict[str, object], key: str) -> str | None:
    value = fields.get(key, "")
    if type(value) not in (str, int):
        raise ValueError(f"{key} must be text in quotes")
    return " ".join(str(value).split()) or None  # a name pasted from a web page has no-break spaces
