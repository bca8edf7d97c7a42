"""What the command line and the server do for a learner, on one pool of connections."""

import threading
import time
from contextlib import closing
from functools import partial

from cachetools import TTLCache

from courselens.errors import UsageError
from courselens.finding import Hit, Rerank, View
from courselens.learners.database import open_database
from courselens.learners.profile import Profile, build_profile
from courselens.learners.recommending import recommend
from courselens.learners.records import Action, Event, Learner
from courselens.learners.reranking import rerank
from courselens.learners.store import LearnerStore
from courselens.settings import Settings

RECENT_EVENTS = 500
"""Those that a profile is made from."""
MOST_RECOMMENDED = 50
KEPT_PROFILES, KEPT_SECONDS = 1024, 600
"""Each is about 100 kB. One is used while its view, enrolments and latest event are the same."""


class Personaliser:
    """Threads may share one. `store` exports, erases and switches off."""

    def __init__(self, settings: Settings) -> None:
        self.store = LearnerStore(open_database(settings))
        self._profiles: TTLCache[tuple[int, str], tuple[Learner, Profile]] = TTLCache(KEPT_PROFILES, KEPT_SECONDS)
        self._lock = threading.Lock()

    def record(self, view: View, learner: str, hit_id: str, action: Action) -> bool:
        """Note what a learner did with a hit that the view has. Tell whether it was stored."""
        hit = view.hit(hit_id)
        return self.store.record(learner, [Event(action, time.time(), hit.file, hit.page, hit.box, hit.start)])

    def reranker(self, view: View, learner: str) -> Rerank | None:
        """Return the hook for a `Question`. A new learner has none, nor has one who has switched off."""
        profile = self._profile(view, learner)
        return partial(rerank, view, profile) if profile.enrolled or profile.interests or profile.dismissed else None

    def recommend(self, view: View, learner: str, top: int = 10) -> list[Hit]:
        if not 1 <= top <= MOST_RECOMMENDED:
            raise UsageError(f"the number of recommendations must be from 1 to {MOST_RECOMMENDED}, not {top}")
        return recommend(view, self._profile(view, learner), top)

    def close(self) -> None:
        self.store.database.close()

    def _profile(self, view: View, learner: str) -> Profile:
        latest = self.store.read(learner, 1)
        key = view.key, latest.id
        with self._lock:
            made_from, profile = self._profiles.get(key, (None, None))
        if profile is None or made_from != latest:
            known = self.store.read(learner, RECENT_EVENTS)
            profile = build_profile(view, known if known.enabled else Learner(known.id), time.time(), profile)
            with self._lock:
                self._profiles[key] = latest, profile
        return profile


def personalise(settings: Settings, view: View, learner: str) -> Rerank | None:
    """Return a learner's hook for one search."""
    with closing(Personaliser(settings)) as personaliser:
        return personaliser.reranker(view, learner)
