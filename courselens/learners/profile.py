"""A learner's decaying profile, and how well a region suits it by course, text, kind and look."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from courselens.finding import Features, Hit, View
from courselens.learners.places import locate
from courselens.learners.records import Action, Event, Learner
from courselens.sources.patterns import comparable
from index.records import PICTORIAL

HALF_LIFE_SECONDS = 21 * 24 * 3600
"""About how long a course stays on one topic."""
WORTH = {Action.OPENED: 1.0, Action.WATCHED: 2.0, Action.SAVED: 3.0}
MOST_WORTH = 4.0
"""Of one place, however often it was opened."""
INTERESTS = 40
"""The places of most worth that make a profile. Each is kept apart, since a learner takes several subjects."""
SURE = 3.0
"""With this much worth, what was used counts 63% of what it can."""
NEAREST = 3
"""Interests by which a region is judged."""
SPREAD = 0.1
"""Differences of cosine well below this say nothing, in any embedder's space."""
COURSE, TEXT, KIND, LOOK = 0.5, 0.35, 0.1, 0.05
"""The parts of an affinity."""

_Values = NDArray[np.float64]
Place = tuple[str, int | None]
"""A file's id and a page."""


@dataclass(frozen=True, slots=True)
class Interest:
    """A region that the learner used. Its worth has decayed since."""

    hit: Hit
    event: Event
    """The one that counts most."""
    worth: float
    features: Features | None


@dataclass(frozen=True, slots=True)
class Profile:
    """Courses are spelled by `comparable`."""

    enrolled: frozenset[str]
    interests: tuple[Interest, ...]
    """The one of most worth first."""
    seen: frozenset[Place]
    dismissed: frozenset[Place]

    def affinities(self, hits: Sequence[Hit], features: Mapping[str, Features]) -> _Values:
        """Rate hits from 0 to 1. Text and look are rated against the other hits."""
        by_course: dict[str, float] = {}
        for each in self.interests:
            by_course[comparable(each.hit.course)] = by_course.get(comparable(each.hit.course), 0) + each.worth
        courses = [comparable(hit.course) for hit in hits]
        course = np.array([1.0 if name in self.enrolled else _sure(by_course.get(name, 0)) for name in courses])
        if not self.interests:
            return np.asarray(COURSE * course)
        kinds = Counter(each.hit.kind for each in self.interests)
        kind = np.array([kinds[hit.kind] for hit in hits]) / max(kinds.values())
        found = [features.get(hit.id) for hit in hits]
        used = TEXT * self._likeness(found, "vector") + KIND * kind + LOOK * self._likeness(found, "look")
        return np.asarray(COURSE * course + _sure(sum(each.worth for each in self.interests)) * used)

    def _likeness(self, found: Sequence[Features | None], facet: str) -> _Values:
        rated = np.zeros(len(found))
        own = [(vector, each.worth) for each in self.interests if (vector := _facet(each.features, facet)) is not None]
        theirs = {at: vector for at, each in enumerate(found) if (vector := _facet(each, facet)) is not None}
        if own and theirs:
            cosines = np.stack(list(theirs.values())) @ np.stack([vector for vector, _ in own]).T
            worths = np.array([worth for _, worth in own])
            excess = (cosines - cosines.mean()) * np.sqrt(worths / worths.max())
            near = np.sort(excess, axis=1)[:, -NEAREST:].mean(axis=1)
            rated[list(theirs)] = (near - near.min()) / max(np.ptp(near), SPREAD)
        return rated


def build_profile(view: View, learner: Learner, now: float, earlier: Profile | None = None) -> Profile:
    """A dismissal cancels what was done on that page before it, and what is done after it cancels the dismissal.

    An `earlier` profile, made through the same view, spares looking up its interests again.
    """
    dismissed: set[Place] = set()
    used: dict[Place, list[Event]] = {}
    for event in reversed(learner.events):
        place = event.file, event.page
        if event.action is Action.DISMISSED:
            dismissed.add(place)
            used.pop(place, None)
        else:
            dismissed.discard(place)
            used.setdefault(place, []).append(event)
    rated = [(min(sum(_worth(e, now) for e in events), MOST_WORTH), events) for events in used.values()]
    rated.sort(key=lambda pair: (-pair[0], -pair[1][-1].time))
    known = {each.event: each for each in earlier.interests} if earlier else {}
    found: list[tuple[Hit, Event, float]] = []
    for worth, events in rated:
        chief = max(reversed(events), key=lambda event: WORTH[event.action])
        if len(found) < INTERESTS and (hit := known[chief].hit if chief in known else locate(view, chief)):
            found.append((hit, chief, worth))
    features = {each.hit.id: each.features for each in known.values()}
    features |= features_of(view, [hit for hit, _, _ in found if hit.id not in features])
    interests = tuple(Interest(hit, event, worth, features.get(hit.id)) for hit, event, worth in found)
    return Profile(frozenset(learner.courses), interests, frozenset(used), frozenset(dismissed))


def features_of(view: View, hits: Collection[Hit]) -> dict[str, Features]:
    """A look is read from the disk, and any two paragraphs have much the same. So only pictures get theirs."""
    pictures = view.features([hit.id for hit in hits if hit.kind in PICTORIAL])
    return pictures | view.features([hit.id for hit in hits if hit.kind not in PICTORIAL], looks=False)


def places_of(hit: Hit) -> set[Place]:
    """A hit's page, with its twins and its showings."""
    return {(hit.file, hit.page), *((link.file, link.page) for link in hit.links)}


def _worth(event: Event, now: float) -> float:
    return float(WORTH[event.action] * 0.5 ** (max(now - event.time, 0) / HALF_LIFE_SECONDS))


def _sure(worth: float) -> float:
    return float(1 - np.exp(-worth / SURE))


def _facet(features: Features | None, name: str) -> NDArray[np.float32] | None:
    return getattr(features, name) if features else None
