"""Follows a library's manifest, so that a server answers from what is live without a restart."""

import gc
import threading
import time
from functools import partial

from courselens.errors import LibraryError
from courselens.finding.edition import Edition
from courselens.finding.places import Audience
from courselens.finding.sight import Sight, Sights
from courselens.finding.view import View
from courselens.library.manifest import Generation
from courselens.library.snapshot import Library, Snapshot
from courselens.settings import Settings

REST = 20
"""The manifest is read again after this many times as long as the last reading took: a few milliseconds in a folder."""
LONGEST_REST_SECONDS = 1.0
"""A change shows after this long at the latest, however slow the library is."""


class Searcher:
    """The way into one library for any number of threads. Nothing is read until it is asked."""

    def __init__(self, settings: Settings) -> None:
        self._library = Library(settings)
        self._following, self._opening = threading.Lock(), threading.Lock()
        self._snapshot: Snapshot | None = None
        self._sights: Sights | None = None
        self._due = 0.0

    def view(self, audience: Audience | None = None) -> View:
        """Return what an audience may see now: with none, all that is not withheld. Take one for each request."""
        return View(self._current().of(audience), partial(self._renewed, audience))

    def edition(self) -> Edition:
        """Return what is live. It is the same object until the files, their access or the indices change."""
        return self._current().edition

    def _renewed(self, audience: Audience | None) -> Sight:
        with self._opening:  # whoever is opening the next generation has finished
            self._due = 0.0
        return self._current().of(audience)

    def _current(self) -> Sights:
        try:
            return self._advance()
        except LibraryError:  # a prune may have deleted what the manifest named a moment ago
            self._due = 0.0
            return self._advance()

    def _advance(self) -> Sights:
        """While one thread fetches new indices, the others use the old ones, under the new rules of access."""
        snapshot, sights = self._follow()
        if sights.edition.generation != snapshot.manifest.live and self._opening.acquire(blocking=False):
            try:
                gc.collect()  # editions cache their own methods, so only this closes the files of those before the last
                fresh = Edition(snapshot, snapshot.manifest.live, sights.edition)
                fresh.prepare()
                with self._following:
                    sights = self._sights = _under(self._snapshot or snapshot, Sights(fresh))
            finally:
                self._opening.release()
        return sights

    def _follow(self) -> tuple[Snapshot, Sights]:
        with self._following:
            if self._snapshot and self._sights and time.monotonic() < self._due:
                return self._snapshot, self._sights
            began = time.monotonic()
            snapshot = self._library.snapshot()
            due = began + min(REST * (time.monotonic() - began), LONGEST_REST_SECONDS)
            if self._snapshot and snapshot.manifest.id != self._snapshot.manifest.id:  # deleted, and made anew
                self._library, self._sights = Library(self._library.settings), None
                snapshot = self._library.snapshot()
            sights = _under(snapshot, self._sights or Sights(Edition(snapshot, snapshot.manifest.live)))
            self._snapshot, self._sights, self._due = snapshot, sights, due
            return snapshot, sights


def view_of(snapshot: Snapshot, generation: Generation) -> View:
    """Return a view that stays with one generation, live or not, and sees all that is not withheld."""
    return View(Sights(Edition(snapshot, generation)).of(None))


def _under(snapshot: Snapshot, sights: Sights) -> Sights:
    """Put a generation under a snapshot's catalogue. A draft's progress, which changes neither, costs nothing."""
    edition = sights.edition
    if edition.snapshot.manifest.sources == snapshot.manifest.sources:
        return sights
    return Sights(Edition(snapshot, edition.generation, edition))
