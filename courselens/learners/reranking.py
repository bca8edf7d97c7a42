"""Reorders a search's best hits for one learner."""

from collections.abc import Sequence
from dataclasses import replace

from courselens.finding import Hit, View
from courselens.learners.profile import Profile, features_of, places_of

BOOST = 0.5
"""A hit that suits the learner in every way gains this share of its score."""
DISMISSED = 0.7
"""What is left of the score of a page that was dismissed. It can still be found."""
PLAINLY = 1.25
"""A best match that leads the next by this factor stays first."""


def rerank(view: View, profile: Profile, hits: Sequence[Hit]) -> Sequence[Hit]:
    """Return the same hits, best first, with their new scores."""
    if len(hits) < 2:
        return hits
    features = features_of(view, hits) if profile.interests else {}
    scores = [
        hit.score * (1 + BOOST * affinity) * (1 if profile.dismissed.isdisjoint(places_of(hit)) else DISMISSED)
        for hit, affinity in zip(hits, profile.affinities(hits, features).tolist(), strict=True)
    ]
    if hits[0].score >= PLAINLY * hits[1].score:
        scores[0] = max(scores)
    order = sorted(range(len(hits)), key=lambda at: -scores[at])
    return [replace(hits[at], score=round(scores[at], 4)) for at in order]
