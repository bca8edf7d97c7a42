"""A lecture as a student reads it: chapters, and in them each thing that was shown, once, with what was said of it."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

import cv2
import numpy as np

from courselens.exports.subject import Subject, one_line
from courselens.finding import PageView, Relation
from courselens.finding.ties import segment_at
from pipeline_lib.raster import encode
from pipeline_lib.records import Box, Cue, Line, Page, Region
from pipeline_lib.summary.chapters import Chapter
from pipeline_lib.summary.straightening import straightened

PARAGRAPH_SECONDS = 40
"""A paragraph of speech ends with the first sentence that ends after this long, and at twice as long in any case."""
_FULL_STOPS = tuple(".?!。？！")
_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32)


@dataclass(frozen=True, slots=True)
class Sheet:
    """One picture of a summary. Boxes are on that picture."""

    number: int
    title: str
    jpeg: bytes
    lines: Sequence[Line]
    regions: Sequence[Region]
    times: Sequence[float]
    """When it comes on show, each time. A document's page has none."""
    slide: str
    """Names the page of a deck that it shows, if any."""
    said: Sequence[Cue]
    """In paragraphs."""


def summarise(subject: Subject) -> Iterator[Chapter | Sheet | Cue]:
    """Yield the parts in order. Speech comes on its own where nothing was on show."""
    firsts = {page.number: page.same_as or page.number for page in subject.pages}
    times: defaultdict[int, list[float]] = defaultdict(list)
    for segment in subject.segments:
        times[firsts[segment.number]].append(segment.start or 0.0)
    said = _attach(subject.captions, subject.segments, firsts)
    starts = [chapter.start for chapter in subject.chapters]
    between: list[Chapter | Cue] = [*subject.chapters, *_paragraphs(said.pop(None, []), starts)]
    between = sorted(between, key=lambda part: part.start)[::-1]
    for (page, lines, regions), shown in zip(subject.stored(), subject.pages, strict=True):
        while between and between[-1].start <= (page.start or 0):
            yield between.pop()
        if firsts[page.number] == page.number:
            speech = _paragraphs(said[page.number], times[page.number])
            sheet = Sheet(
                page.number, one_line(shown.title), page.jpeg, lines, regions, times[page.number], _slide(shown), speech
            )
            yield _from_the_front(sheet, page) if subject.straighten and page.corners else sheet
    yield from reversed(between)


def _attach(cues: Sequence[Cue], segments: Sequence[PageView], firsts: dict[int, int]) -> dict[int | None, list[Cue]]:
    """Give each cue to the first showing of what is on show at its middle."""
    said: defaultdict[int | None, list[Cue]] = defaultdict(list)
    showings = [(each.number, each.start or 0.0, each.end or 0.0) for each in segments]
    for cue in cues:
        shown = segment_at(showings, cue.start, cue.end)
        said[shown and firsts[shown]].append(cue)
    return said


def _paragraphs(cues: Sequence[Cue], breaks: Sequence[float]) -> list[Cue]:
    joined: list[Cue] = []
    for cue in cues:
        if joined and not _ends(joined[-1], cue, breaks):
            joined[-1] = Cue(joined[-1].start, cue.end, f"{joined[-1].text} {one_line(cue.text)}")
        else:
            joined.append(replace(cue, text=one_line(cue.text)))
    return joined


def _ends(paragraph: Cue, cue: Cue, breaks: Sequence[float]) -> bool:
    longest = PARAGRAPH_SECONDS * (1 if paragraph.text.endswith(_FULL_STOPS) else 2)
    before, after = (bisect_right(breaks, (each.start + each.end) / 2) for each in (paragraph, cue))
    return before != after or cue.start - paragraph.start > longest


def _slide(page: PageView) -> str:
    slides = (link for link in page.links if link.relation is Relation.SLIDE)
    return next((f"slide {link.page} of {one_line(PurePosixPath(link.source).name)}" for link in slides), "")


def _from_the_front(sheet: Sheet, page: Page) -> Sheet:
    """Straighten a filmed page, and leave out what was read beside the screen."""
    move = cv2.getPerspectiveTransform(np.array(page.corners, np.float32), _SQUARE)

    def moved(box: Box) -> Box | None:
        x0, y0, x1, y1 = box
        x, y = (x0 + x1) / 2, (y0 + y1) / 2
        middles = np.array([[(x0, y), (x, y0), (x1, y), (x, y1)]], np.float32)
        left, top, right, bottom = cv2.perspectiveTransform(middles, move)[0].clip(0, 1).tolist()
        return (left[0], top[1], right[0], bottom[1]) if left[0] < right[0] and top[1] < bottom[1] else None

    lines = [replace(line, box=box) for line in sheet.lines if (box := moved(line.box))]
    regions = [replace(region, box=box, caption=None) for region in sheet.regions if (box := moved(region.box))]
    return replace(sheet, jpeg=encode(straightened(page)), lines=lines, regions=regions)
