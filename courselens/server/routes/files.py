"""Courses, files, their pages, and a recording's summary."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Query

from courselens.finding import Course
from courselens.server.answers import File, Page, file_out, page_out
from courselens.server.parameters import FileId, Filtering, PageNumber
from courselens.server.rules import Asking, Rule, router_for
from pipeline_lib.records import Cue
from pipeline_lib.summary.chapters import Chapter

router = router_for(Rule.MEMBER, "files")
ROUTERS = (router,)

MOST_FILES = 1000


@dataclass(frozen=True, slots=True)
class Courses:
    """Those with a file that the asker may see."""

    courses: list[Course]


@dataclass(frozen=True, slots=True)
class Files:
    """Some of `total` files, by course and path."""

    files: list[File]
    total: int


@dataclass(frozen=True, slots=True)
class Heading:
    """A page without its regions."""

    number: int
    start: float | None
    end: float | None
    title: str


@dataclass(frozen=True, slots=True)
class Summary:
    """A file at a glance. Only a recording has chapters, and its pages are its key frames."""

    file: File
    pages: list[Heading]
    chapters: list[Chapter]


@dataclass(frozen=True, slots=True)
class Transcript:
    """What is said in a recording."""

    cues: list[Cue]


@router.get("/api/courses")
def courses(asker: Asking) -> Courses:
    """List the courses."""
    return Courses(asker.view.courses())


@router.get("/api/files")
def files(
    asker: Asking,
    filters: Filtering,
    top: Annotated[int, Query(ge=1, le=MOST_FILES)] = 100,
    offset: Annotated[int, Query(ge=0)] = 0,
) -> Files:
    """List documents, images and recordings."""
    return Files(list(map(file_out, asker.view.files(filters, top, offset))), asker.view.count_files(filters))


@router.get("/api/files/{file}")
def summary(asker: Asking, file: FileId) -> Summary:
    """Describe a file, with the title and times of each page, and a recording's chapters."""
    headings = [Heading(page.number, page.start, page.end, page.title) for page in asker.view.pages(file)]
    return Summary(file_out(asker.view.file(file)), headings, asker.view.chapters(file))


@router.get("/api/files/{file}/pages/{page}")
def page(asker: Asking, file: FileId, page: PageNumber) -> Page:
    """Give a page's regions, and the other places that show it."""
    return page_out(asker.site.serving, asker.view.page(file, page))


@router.get("/api/files/{file}/transcript")
def transcript(asker: Asking, file: FileId) -> Transcript:
    """Give a recording's captions or transcript."""
    return Transcript(asker.view.cues(file))
