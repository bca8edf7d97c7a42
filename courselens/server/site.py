"""All that the server's requests share, and the asker through whom each reaches the library."""

import hmac
import threading
import time
from dataclasses import dataclass
from functools import cache, cached_property, partial

from anyio import CapacityLimiter

from courselens.finding import Searcher, View
from courselens.finding.edition import Edition
from courselens.learners import Personaliser
from courselens.server.audiences import Audiences
from courselens.server.metrics import Metrics
from courselens.server.passes import Passes, Person, digest
from courselens.server.pictures import Pictures
from courselens.server.rates import Rates
from courselens.settings import Settings
from courselens.sources.opening import open_source

LOCAL = Person("This machine", staff=True, learner="local")
"""Without sign-in, whoever asks is at the machine, and is served as its command line would be."""
STAFF_TOKEN = Person("Staff token", staff=True)
HEAVY_AT_ONCE = 2
"""Photos that are decoded, and exports that are made, at one time. The largest photo takes a gigabyte."""


@dataclass(frozen=True, slots=True)
class Kept:
    """What is worked out once for an edition. It goes with it, so nothing is kept of a file that has been erased."""

    edition: Edition
    audiences: Audiences
    pictures: Pictures


class Site:
    """Raises `CourselensError` if the library or the database cannot be opened."""

    def __init__(self, settings: Settings) -> None:
        self.settings, self.serving = settings, settings.serving
        self.searcher, self.personaliser = Searcher(settings), Personaliser(settings)
        self.passes = Passes(self.personaliser.store.database)
        self.rates, self.metrics, self.heavy = Rates(), Metrics(), CapacityLimiter(HEAVY_AT_ONCE)
        self.source = cache(partial(open_source, settings=settings))
        # The prefix keeps other hosts of the university's domain from setting it.
        self.cookie = "__Host-courselens" if self.serving.https else "courselens"
        self._lock = threading.Lock()
        self._kept: Kept | None = None

    def kept(self) -> Kept:
        edition = self.searcher.edition()
        with self._lock:
            if self._kept is None or self._kept.edition is not edition:
                self._kept = Kept(edition, Audiences(edition), Pictures())
            return self._kept

    def holder(self, secret: str) -> Person | None:
        token = self.serving.staff_token
        return (
            STAFF_TOKEN if token and hmac.compare_digest(digest(secret), digest(token)) else self.passes.holder(secret)
        )


@dataclass(frozen=True)
class Asker:
    """One request's person."""

    site: Site
    person: Person

    @cached_property
    def view(self) -> View:
        """The only way from a route to what the library holds."""
        audiences = self.site.kept().audiences
        return self.site.searcher.view(None if self.person.staff else audiences.of(self.person.groups, time.time()))

    @property
    def learner(self) -> str:
        assert self.person.learner is not None, "the route lacks the rule LEARNER"
        return self.person.learner
