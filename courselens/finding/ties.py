"""Which pages are one thing, and how they link, through none but the files that an audience may see."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import lru_cache

from courselens.finding.edition import Edition
from courselens.finding.places import Selection
from courselens.finding.records import Link, Relation
from courselens.library.results import medium_in
from pipeline_lib.formats import Medium

Spot = tuple[str, int]
"""A content and one of its pages."""

KEPT_FAMILIES = 2048
"""For each audience: those of the last few dozen queries."""


def is_recording(content: str) -> bool:
    return medium_in(content) in (Medium.VIDEO, Medium.AUDIO)


def segment_at(showings: Sequence[tuple[int, float, float]], start: float, end: float) -> int | None:
    """Return the number of the segment, among some with their starts and ends, that is on show between two times."""
    middle = (start + end) / 2  # a sentence about a slide often begins just before the slide
    latest = bisect_right(showings, middle, key=lambda showing: showing[1]) - 1
    return showings[latest][0] if latest >= 0 and start < showings[latest][2] else None


class Ties:
    """The joins of an edition among the contents in `visible`."""

    def __init__(self, edition: Edition, visible: Selection) -> None:
        self._edition, self.visible = edition, visible
        self.family = lru_cache(KEPT_FAMILIES)(self._family)

    def page_at(self, recording: str, start: float | None, end: float | None) -> int | None:
        return None if start is None or end is None else segment_at(self._edition.showings(recording), start, end)

    def angles(self, recording: str) -> list[tuple[str, float]]:
        """Return the lecture's other recordings, each with the seconds to add to a time of this one."""
        return [pair for pair in self._edition.angles(recording) if pair[0] in self.visible.contents]

    def main_spot(self, recording: str, start: float | None, end: float | None) -> Spot | None:
        """Return what the lecture's most detailed recording, usually the screen's, shows between two times of one."""
        if start is None or end is None:
            return None
        held = self._edition.held
        lecture = [(recording, 0.0), *self.angles(recording)]
        for other, offset in sorted(lecture, key=lambda pair: (-held[pair[0]].regions if pair[0] in held else 0, pair)):
            if page := self.page_at(other, start + offset, end + offset):
                return other, page
        return None

    def on_show(self, recording: str, start: float, end: float) -> Iterator[Spot]:
        """Yield the pages, of the lecture's recordings and of their decks, that are shown between two times."""
        for other, offset in ((recording, 0.0), *self.angles(recording)):
            if page := self.page_at(other, start + offset, end + offset):
                yield other, page
                yield from (spot for spot in self.family((other, page)) if not is_recording(spot[0]))

    def links(self, content: str, page: int | None, start: float | None, end: float | None) -> list[Link]:
        """Link a page, or a moment of a recording, to all else that has it."""
        own = (content, page or 0)
        main = self.main_spot(content, start, end) if self.angles(content) else None
        spots = {spot for first in (own, main) if first and first[1] for spot in self.family(first)} - {own}
        links = list(self._other_angles(content, start, end))
        covered = {(link.file, link.page) for link in links}
        for other, number in sorted(spots, key=lambda spot: (is_recording(spot[0]), self._path(spot[0]), spot[1])):
            if not is_recording(other):
                links.append(self.link(Relation.SLIDE if is_recording(content) else Relation.TWIN, other, number))
                continue
            shown = self.link(Relation.SHOWN, other, number, *self._edition.times(other, number))
            if (shown.file, number) not in covered:
                angles = [] if is_recording(content) else list(self._other_angles(other, shown.start, shown.end))
                links += [shown, *angles]
                covered |= {(link.file, link.page) for link in angles}
        return links

    def link(
        self, relation: Relation, content: str, page: int | None, start: float | None = None, end: float | None = None
    ) -> Link:
        place = self.visible.places[content][0]
        return Link(relation, place.file, place.face.path, place.media, page, start, end)

    def _other_angles(self, recording: str, start: float | None, end: float | None) -> Iterator[Link]:
        if start is None or end is None:
            return
        for other, offset in self.angles(recording):
            showings = self._edition.showings(other)
            if end + offset > 0 and (not showings or start + offset < showings[-1][2]):  # it was running then
                page = self.page_at(other, start + offset, end + offset)
                yield self.link(Relation.ANGLE, other, page, max(start + offset, 0.0), end + offset)

    def _path(self, content: str) -> str:
        return self.visible.places[content][0].face.path

    def _family(self, spot: Spot) -> tuple[Spot, ...]:
        """Return, in order, a page with its twins and all its showings."""
        found, waiting = {spot}, [spot]
        while waiting:
            for other in self._edition.same(*waiting.pop()):
                if other not in found and other[0] in self.visible.contents:
                    found.add(other)
                    waiting.append(other)
        return tuple(sorted(found))
