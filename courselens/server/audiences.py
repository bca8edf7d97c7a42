"""From a person to the files that they may see at this moment."""

from bisect import bisect_right
from dataclasses import dataclass
from functools import lru_cache

from courselens.finding.edition import Edition
from courselens.library.catalogue import Entry
from courselens.sources.restrictions import Terms

KEPT_AUDIENCES = 4096
"""Combinations of the groups that the courses name."""


@dataclass(frozen=True, slots=True)
class Admitted:
    """An `Audience`: all who meet the same terms. It does not change with time, so what it finds can be kept.

    Terms that a newer catalogue brings are not among them, so a race with an ingest can only hide a file.
    """

    terms: frozenset[Terms]

    def may_see(self, entry: Entry) -> bool:
        return (entry.groups, entry.release) in self.terms


class Audiences:
    """Those of one edition."""

    def __init__(self, edition: Edition) -> None:
        self._terms = {Terms(entry.groups, entry.release) for _, entry in edition.snapshot.entries()}
        self._releases = sorted({0.0, *(terms.release for terms in self._terms)})
        self._admitted = lru_cache(KEPT_AUDIENCES)(self._admit)

    def of(self, groups: frozenset[str], now: float) -> Admitted:
        return self._admitted(groups, self._releases[bisect_right(self._releases, now) - 1])

    def _admit(self, groups: frozenset[str], latest_release: float) -> Admitted:
        return Admitted(frozenset(terms for terms in self._terms if terms.admit(groups, latest_release)))
