"""From ranked matches to hits: a slide, its twins, its showings and what was said over it are one hit."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace

from courselens.finding.places import Place, Selection, file_id
from courselens.finding.records import Hit, Link, Relation
from courselens.finding.ties import Ties, is_recording
from index.records import SPEECH, TITLE, Document, Match

AS_GOOD = 0.85
"""With this share of the best score, the deck's page stands for its showings, and the first showing for later ones."""
REPEATED_WORDS = 8
"""A region of so many words that several pages of a course have is one thing: a build, or a slide used again."""
MOST_SAID = 5
"""Links to times at which the subject is spoken of. A talk without slides is one segment, and may have dozens."""


@dataclass(frozen=True, slots=True)
class Member:
    """A match, with the file and the page that it is shown as."""

    match: Match
    place: Place
    page: int | None

    @property
    def spoken(self) -> bool:
        return self.match.passage.kind == SPEECH


class Grouping:
    """Gathers one query's matches, which come best first. A group keeps the rank of its first match.

    With `apart`, each stretch of speech and each repeat of a region is a group of its own.
    """

    def __init__(self, ties: Ties, selection: Selection, *, apart: bool = False) -> None:
        self._ties, self._selection, self._apart = ties, selection, apart
        self.groups: list[list[Member]] = []
        self._numbers: dict[Hashable, int] = {}
        self._barred: set[Hashable] = set()

    def bar(self, match: Match) -> None:
        """Leave out all that would be grouped with a match."""
        self._barred.update(self._keys(self._member(match, self._ties.visible)))

    def key(self, document: Document) -> Hashable:
        """Name the group that a document will most likely join. A stretch of speech may run over two slides."""
        middle = Match(document, document.passages[len(document.passages) // 2], 0.0)
        return self._keys(self._member(middle, self._selection))[0]

    def add(self, matches: Iterable[Match]) -> None:
        """Add the matches of a deeper search. Earlier groups stay as they are, so that pages of hits never overlap."""
        settled = len(self.groups)
        for match in matches:
            member = self._member(match, self._selection)
            if not self._barred.isdisjoint(keys := self._keys(member)):
                continue
            keys += self._wording(member)
            number = next((self._numbers[key] for key in keys if key in self._numbers), len(self.groups))
            if number == len(self.groups):
                self.groups.append([])
            if number >= settled:
                self.groups[number].append(member)
            for key in keys:
                self._numbers.setdefault(key, number)

    def hit(self, group: Sequence[Member]) -> Hit:
        """Return the hit that stands for a group, with the score of its best match."""
        best = group[0]
        equals = [m for m in group if not m.spoken and m.match.score >= AS_GOOD * best.match.score]
        lead = best if best.spoken else min(equals, key=lambda member: _precedence(member, best))
        hit = plain_hit(self._selection, lead.match, lead.page)
        spoken = [member for member in group if member.spoken and member is not lead]
        links = [_timed(link, group) for link in self._ties.links(lead.place.shown, hit.page, hit.start, hit.end)]
        links += self._repeats(group, hit, links)
        links += sorted(dict.fromkeys(map(_said, spoken[:MOST_SAID])), key=lambda link: (link.source, link.start))
        said = spoken[0].match.passage.text if spoken and not lead.spoken else ""
        return replace(hit, score=best.match.score, said=said, links=tuple(links))

    def single(self, match: Match) -> Hit:
        return self.hit([self._member(match, self._selection)])

    def _wording(self, member: Member) -> list[Hashable]:
        passage = member.match.passage
        words = tuple(passage.text.split())
        if self._apart or passage.kind in (TITLE, SPEECH) or len(words) < REPEATED_WORDS:
            return []
        return [(member.place.entry.course, member.place.entry.term, passage.kind, words)]

    def _repeats(self, group: Sequence[Member], hit: Hit, links: Sequence[Link]) -> list[Link]:
        """Link to the pages that only their wording has brought into a group."""
        known, found = {(each.file, each.page) for each in links} | {(hit.file, hit.page)}, {}
        for member in group:
            if not member.spoken and (spot := (member.place.file, member.page)) not in known:
                shown, match = member.place.shown, member.match
                relation = Relation.SHOWN if is_recording(shown) else Relation.TWIN
                found[spot] = self._ties.link(relation, shown, member.page, match.start, match.passage.end)
        return list(found.values())

    def _member(self, match: Match, selection: Selection) -> Member:
        place, passage = selection.places[match.document.content][0], match.passage
        return Member(match, place, match.document.page or self._ties.page_at(place.shown, passage.start, passage.end))

    def _keys(self, member: Member) -> list[Hashable]:
        ties, shown, document = self._ties, member.place.shown, member.match.document
        start, end = member.match.passage.start, member.match.passage.end
        if not member.spoken:
            spots = [(shown, document.page or 0), ties.main_spot(shown, start, end) if ties.angles(shown) else None]
            return [ties.family(spot)[0] for spot in spots if spot]
        if not self._apart and (spot := ties.main_spot(shown, start, end)):
            return [ties.family(spot)[0]]
        # Two caption files of one recording have the same sentence at the same second.
        return [(document.content, SPEECH, document.passages[0].number), (shown, SPEECH, "at", round(start or 0))]


def plain_hit(selection: Selection, match: Match, page: int | None, links: tuple[Link, ...] = ()) -> Hit:
    """Return a match as a hit that stands for nothing else."""
    document, passage = match.document, match.passage
    place = selection.places[document.content][0]
    return Hit(
        id=f"{file_id(document.content)}-{document.page or 0}-{passage.number}",
        source=place.face.path,
        course=place.entry.course,
        term=place.entry.term,
        page=page,
        start=match.start,
        end=passage.end,
        kind=passage.kind,
        box=passage.box,
        text=passage.text,
        score=match.score,
        origin=place.origin,
        copies=selection.paths(document.content)[1:],
        file=place.file,
        media=place.media,
        salience=passage.salience,
        title=title_of(document),
        highlights=match.highlights(),
        links=links,
        scene=document.scene,
    )


def title_of(document: Document) -> str:
    return next((" ".join(each.text.split()) for each in document.passages if each.kind == TITLE and each.text), "")


def _precedence(member: Member, best: Member) -> tuple[bool, bool, int]:
    if not is_recording(member.place.shown):
        return False, False, 0
    return True, member.place.shown != best.place.shown, member.page or 0


def _timed(link: Link, group: Sequence[Member]) -> Link:
    """Have a showing start when its matching words appear, if that is known."""
    if link.relation is Relation.SHOWN:
        for member in group:
            if not member.spoken and (member.place.file, member.page) == (link.file, link.page):
                return replace(link, start=member.match.start)
    return link


def _said(member: Member) -> Link:
    place, passage = member.place, member.match.passage
    return Link(Relation.SAID, place.file, place.face.path, place.media, member.page, passage.start, passage.end)
