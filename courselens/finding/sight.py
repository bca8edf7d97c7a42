"""What one audience may see of an edition. Every look-up by an id goes through here."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from itertools import count

from courselens.errors import UsageError
from courselens.finding.edition import Edition
from courselens.finding.places import Audience, Place, Selection, plain_path
from courselens.finding.questions import Filters
from courselens.finding.records import NotFound
from courselens.finding.ties import Ties
from index.records import Found, Key, Match

KEPT_AUDIENCES = 512
"""Those who asked last. Students of the same courses are one audience."""
KEPT_SELECTIONS = 16
"""Sets of filters for each audience. Most askers use the same few: none, or one course."""

_SERIALS = count()
_HIT_ID = re.compile(r"([0-9a-f]+)-([0-9]{1,7})-([0-9]{1,7})")


class Sight:
    """An edition, narrowed to the places in `visible`."""

    def __init__(self, edition: Edition, visible: Selection) -> None:
        self.edition, self.visible = edition, visible
        self.serial = next(_SERIALS)
        self.ties = Ties(edition, self.visible)
        self._selections = lru_cache(KEPT_SELECTIONS)(self._select)

    def select(self, filters: Filters) -> Selection:
        """Return the places that pass all filters but the kind and the scene, which the indices apply."""
        return self._selections(replace(filters, kind=None, scene=None, courses=tuple(filters.courses)))

    def place(self, file: str) -> Place:
        """Return the place of a file by its id or its path. For captions with a recording it is the recording's."""
        shown = {self.visible.places[content][0].shown for content in self._named(file)}
        if len(shown) > 1:
            raise UsageError(f"{len(shown)} sources have a file {file[:200]!r}: give its id, which a search shows")
        places = self.visible.places[shown.pop()]
        return next((place for place in places if plain_path(place.entry.path) == plain_path(file)), places[0])

    def match(self, hit: str) -> Match:
        if not (found := self.fetch(Found(*key, 0.0) for key in self.keys([hit]).values())):
            raise NotFound(f"there is no hit {hit[:80]!r}: `courselens search --json` shows the ids of hits")
        return found[0]

    def keys(self, hits: Iterable[str]) -> dict[str, Key]:
        """Return what some ids name, for those whose files may be seen."""
        parsed = ((hit, parts) for hit in hits if (parts := _HIT_ID.fullmatch(hit.strip())))
        return {
            hit: (content, int(parts[2]) or None, int(parts[3]))
            for hit, parts in parsed
            if (content := self.visible.content_of(parts[1]))
        }

    def fetch(self, found: Iterable[Found]) -> list[Match]:
        """Look up the passages that the vector or the picture index has named, and keep their order."""
        if not (found := list(found)):
            return []
        documents = self.edition.opened().text.fetch([each.key for each in found])
        return [
            Match(document, passage, each.score)
            for each in found
            if (document := documents.get(each.key))
            for passage in document.passages
            if passage.number == each.number
        ]

    def _named(self, file: str) -> set[str]:
        if not (named := self.visible.named(file)):
            raise NotFound(f"there is no file {file[:200]!r}: give its path below SOURCE, or its id")
        return named

    def _select(self, filters: Filters) -> Selection:
        if filters.file is None:
            return self.visible.narrowed(filters)
        named = self._named(filters.file)
        named.update(other for content in list(named) for other, _ in self.ties.angles(content))
        named.update(captions for content in list(named) for captions in self.visible.captions_of(content))
        places = (place for content in sorted(named) for place in self.visible.places[content])
        return Selection(places).narrowed(filters)


class Sights:
    """The sights of one edition, each worked out once for its audience."""

    def __init__(self, edition: Edition) -> None:
        self.edition = edition
        self._whole = Sight(edition, edition.everything)
        self.of = lru_cache(KEPT_AUDIENCES)(self._of)

    def _of(self, audience: Audience | None) -> Sight:
        visible = self._whole.visible if audience is None else self._whole.visible.seen_by(audience)
        return self._whole if visible is self._whole.visible else Sight(self.edition, visible)
