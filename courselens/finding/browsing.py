"""Looking through courses, files and pages without a query."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from courselens.finding.grouping import Grouping, plain_hit, title_of
from courselens.finding.places import Place
from courselens.finding.questions import Filters
from courselens.finding.records import File, Hit, NotFound, PageView, Picture
from courselens.finding.sight import Sight
from index.records import FURNITURE, TITLE, Document, Match
from pipeline_lib.records import Cue, Line, Page, Region

if TYPE_CHECKING:
    from pipeline_lib.summary.chapters import Chapter

SALIENT_EACH = 4
"""Pages that one file gives to `salient` while there are other files."""


def files(sight: Sight, filters: Filters, part: slice) -> list[File]:
    return [file(sight, place) for place in sight.select(filters).files[part]]


def file(sight: Sight, place: Place) -> File:
    held, face = sight.edition.held, place.face
    return File(
        id=place.file,
        source=face.path,
        course=face.course,
        term=face.term,
        media=place.media,
        pages=held[place.shown].pages,
        cues=held[voice[0]].cues if (voice := _voice(sight, place)) else 0,
        modified=face.modified,
        origin=place.origin,
        copies=tuple(path for path in sight.visible.paths(place.content) if path != face.path),
    )


def pages(sight: Sight, place: Place) -> list[PageView]:
    documents = sight.edition.documents(place.shown)
    return [_page(sight, place, number, documents.get(number)) for number in sight.edition.album(place.shown)]


def page(sight: Sight, place: Place, number: int) -> PageView:
    key = place.shown, number, 0
    if not (document := sight.edition.opened().text.fetch([key]).get(key) if number > 0 else None):
        _check_page(sight, place, number)
    return _page(sight, place, number, document)


def picture(sight: Sight, place: Place, number: int) -> Picture:
    _check_page(sight, place, number)
    result, (sha256, corners) = sight.edition.result(place.shown), sight.edition.album(place.shown)[number]
    return Picture(sha256, corners, partial(result.read, result.picture(sha256), sha256))


def stored(sight: Sight, place: Place) -> Iterator[tuple[Page, tuple[Line, ...]]]:
    from courselens.library import tables  # loads Parquet, which a search never needs

    result = sight.edition.result(place.shown)
    if sight.edition.held[place.shown].pages:
        yield from zip(tables.load_pages(result), tables.load_words(result), strict=True)


def regions(sight: Sight, place: Place) -> list[tuple[Region, ...]]:
    from courselens.library import tables

    return list(tables.load_regions(sight.edition.result(place.shown))) if sight.edition.held[place.shown].pages else []


def regions_on(sight: Sight, place: Place, number: int) -> tuple[Region, ...]:
    from courselens.library import tables

    _check_page(sight, place, number)
    stored = zip(sight.edition.album(place.shown), tables.load_regions(sight.edition.result(place.shown)), strict=True)
    return next(regions for page, regions in stored if page == number)


def cues(sight: Sight, place: Place) -> list[Cue]:
    from courselens.library import tables

    if not (voice := _voice(sight, place)):
        return []
    content, offset = voice
    said = tables.load_cues(sight.edition.result(content))
    return [Cue(max(cue.start - offset, 0.0), cue.end - offset, cue.text) for cue in said if cue.end >= offset]


def chapters(sight: Sight, place: Place) -> list[Chapter]:
    """Work them out from the cues that this audience has, so that no closed caption file speaks through them."""
    from pipeline_lib.summary.chapters import Shown, chapters

    showings = sight.edition.showings(place.shown)
    segments = zip(showings, regions(sight, place), strict=True) if showings else ()
    shown = [Shown(start, end, each) for (_, start, end), each in segments]
    return list(chapters(shown, cues(sight, place)))


def salient(sight: Sight, filters: Filters, top: int) -> list[Hit]:
    selection = sight.select(filters)
    grouping, spare = Grouping(sight.ties, selection), []
    for content in selection.newest[:top]:
        if len(grouping.groups) >= top:
            break
        documents = (each for each in sight.edition.documents(content).values() if filters.scene in (None, each.scene))
        best = filter(None, (_most_salient(each, filters.kind) for each in documents))
        matches = sorted(best, key=lambda match: -match.score)
        grouping.add(matches[:SALIENT_EACH])
        spare += matches[SALIENT_EACH:top]
    if len(grouping.groups) < top:
        grouping.add(sorted(spare, key=lambda match: -match.score))
    return [grouping.hit(group) for group in grouping.groups[:top]]


def _most_salient(document: Document, kind: str | None) -> Match | None:
    fitting = (p for p in document.passages if (p.kind == kind if kind else p.kind not in (TITLE, FURNITURE)))
    passage = max(fitting, key=lambda each: each.salience, default=None)
    return Match(document, passage, passage.salience) if passage else None


def _page(sight: Sight, place: Place, number: int, document: Document | None) -> PageView:
    start, end = sight.edition.times(place.shown, number)
    links = tuple(sight.ties.links(place.shown, number, start, end))
    matches = [Match(document, passage, 0.0) for passage in document.passages] if document else []
    regions = tuple(plain_hit(sight.visible, match, number, links) for match in matches)
    title = title_of(document) if document else ""
    return PageView(number, start, end, title, regions, links, sight.edition.first_showing(place.shown, number))


def _check_page(sight: Sight, place: Place, number: int) -> None:
    if number not in sight.edition.album(place.shown):
        raise NotFound(f"{place.face.path} has no page {number}")


def _voice(sight: Sight, place: Place) -> tuple[str, float] | None:
    """Choose the content whose cues stand for a file, with the seconds by which its clock is ahead."""
    for recording, offset in ((place.shown, 0.0), *sight.ties.angles(place.shown)):
        for content in (*sight.visible.captions_of(recording), recording):
            if sight.edition.held[content].cues:
                return content, offset
    return None
