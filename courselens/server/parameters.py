"""The parameters that several routes share."""

from datetime import date
from typing import Annotated

from fastapi import Depends, Path, Query

from courselens.finding import Filters
from courselens.finding.questions import MOST_HITS
from index.records import KINDS
from pipeline_lib.formats import Medium
from pipeline_lib.records import Scene

MOST_COURSES = 100
LONGEST_NAME = 1024
"""S3's limit on a key."""

FileId = Annotated[str, Path(max_length=64, description="The `file` of a hit, or the `id` of a file.")]
HitId = Annotated[str, Path(max_length=64, description="The `id` of a hit.")]
PageNumber = Annotated[int, Path(ge=1)]
Top = Annotated[int, Query(ge=1, le=MOST_HITS, description="How many hits.")]
Offset = Annotated[int, Query(ge=0, lt=MOST_HITS, description="How many hits the earlier pages had.")]


async def _filters(
    course: Annotated[list[str] | None, Query(max_length=MOST_COURSES, description="Any of these.")] = None,
    term: Annotated[str | None, Query(max_length=LONGEST_NAME)] = None,
    kind: Annotated[str | None, Query(max_length=64, description=f"One of {', '.join(KINDS)}.")] = None,
    scene: Annotated[str | None, Query(max_length=64, description=f"One of {', '.join(Scene)}.")] = None,
    media: Annotated[str | None, Query(max_length=64, description=f"One of {', '.join(Medium)}.")] = None,
    since: Annotated[date | None, Query(description="The first day on which the file may have changed.")] = None,
    until: Annotated[date | None, Query(description="The last such day.")] = None,
    within: Annotated[str | None, Query(max_length=LONGEST_NAME, description="A file's id or path.")] = None,
) -> Filters:
    """An empty value is no filter, as from a form's blank choice."""
    courses = tuple(filter(None, course or ()))
    return Filters(courses, term or None, kind or None, media or None, since, until, within or None, scene or None)


Filtering = Annotated[Filters, Depends(_filters)]
