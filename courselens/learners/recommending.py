"""Chooses varied next regions for a learner by maximal marginal relevance, each with its reason."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import islice
from pathlib import PurePosixPath
from textwrap import shorten

from courselens.finding import Features, Filters, Hit, View
from courselens.learners.profile import Interest, Place, Profile, features_of, places_of
from courselens.sources.patterns import comparable

SEEDS = 6
"""Interests that each bring candidates of their own."""
NEAR_EACH = 12
CONTINUED = 3
"""Files in which the next page is offered."""
NEXT, RELATED, ENROLLED, NEW = 1.0, 0.9, 0.6, 0.2
"""What each way of coming upon a region is worth, before its affinity and its salience."""
SALIENCE = 0.2
SAME_FILE, SAME_REASON, SAME_TEXT = 0.35, 0.15, 0.5
"""Taken off for each chosen region of that file or with that reason, and times the cosine to the nearest."""
COPY = 0.97
"""With this cosine, a region says what another does."""
FEWEST_WORDS = 4
"""A text with fewer is a label, and nothing to study."""
NAME_CHARACTERS = 50


def recommend(view: View, profile: Profile, top: int) -> list[Hit]:
    """Return regions of pages that the learner has neither used nor dismissed."""
    taken = set(profile.seen | profile.dismissed)
    offers: dict[str, Hit] = {}
    for hit in (*_next_pages(view, profile), *_related(view, profile), *_fresh(view, profile, top)):
        if _worth_studying(hit) and taken.isdisjoint(places_of(hit)):
            offers.setdefault(hit.id, hit)
    if not offers:  # some archives have nothing but headings
        titles = (hit for hit in view.salient(Filters(kind="title"), 3 * top) if taken.isdisjoint(places_of(hit)))
        offers = {hit.id: _as_new(hit) for hit in titles}
    hits, features = list(offers.values()), features_of(view, offers.values())
    affinities = zip(hits, profile.affinities(hits, features).tolist(), strict=True)
    scores = {hit.id: hit.score + affinity + SALIENCE * hit.salience for hit, affinity in affinities}
    return list(islice(_varied(offers, scores, features, taken), top))


def _varied(
    hits: Mapping[str, Hit], scores: dict[str, float], features: Mapping[str, Features], taken: set[Place]
) -> Iterator[Hit]:
    """All three are by the hits' ids."""
    nearest, places = dict.fromkeys(hits, 0.0), {name: places_of(hit) for name, hit in hits.items()}
    while scores:
        best = hits[max(scores, key=lambda name: scores[name] - SAME_TEXT * nearest[name])]
        yield replace(best, score=round(scores[best.id] - SAME_TEXT * nearest[best.id], 4))
        taken |= places[best.id]
        for hit in [hits[name] for name in scores]:
            nearest[hit.id] = max(nearest[hit.id], _cosine(features.get(hit.id), features.get(best.id)))
            scores[hit.id] -= SAME_FILE * (hit.file == best.file) + SAME_REASON * (hit.reason == best.reason)
            if nearest[hit.id] >= COPY or not taken.isdisjoint(places[hit.id]):
                del scores[hit.id]


def _next_pages(view: View, profile: Profile) -> Iterator[Hit]:
    """In the files of most interest, the first page with something to study after the one that mattered most."""
    leading: dict[str, Interest] = {}
    for each in profile.interests:
        leading.setdefault(each.hit.file, each)
    passed = profile.seen | profile.dismissed
    for each in list(leading.values())[:CONTINUED]:
        for page in view.pages(each.hit.file):
            later = page.number > (each.hit.page or 0) and (each.hit.file, page.number) not in passed
            if later and (regions := [hit for hit in page.regions if _worth_studying(hit)]):
                reason = f"Comes next in {PurePosixPath(each.hit.source).name}"
                yield replace(
                    max(regions, key=lambda hit: hit.salience), score=NEXT * _share(each, profile), reason=reason
                )
                break


def _related(view: View, profile: Profile) -> Iterator[Hit]:
    for each in profile.interests[:SEEDS]:
        if each.features and each.features.vector is not None:
            name = shorten(each.hit.title or each.hit.text, NAME_CHARACTERS, placeholder="…").strip("…")
            reason = f"Related to “{name or PurePosixPath(each.hit.source).name}”, which you {each.event.action}"
            for hit in view.near(vector=each.features.vector, top=NEAR_EACH):
                if hit.score < COPY:
                    yield replace(hit, score=RELATED * _share(each, profile) * hit.score, reason=reason)


def _fresh(view: View, profile: Profile, top: int) -> Iterator[Hit]:
    """Key content of the newest files: of each of the learner's courses, and then of all."""
    enough = 3 * top + len(profile.dismissed)
    for course in view.courses():
        if comparable(course.name) in profile.enrolled:
            for hit in view.salient(Filters(courses=(course.name,)), enough):
                yield replace(hit, score=ENROLLED, reason=f"Key content of {hit.course}, which you take")
    yield from map(_as_new, view.salient(Filters(), enough))


def _as_new(hit: Hit) -> Hit:
    return replace(hit, score=NEW, reason=f"Among the latest in {hit.course}")


def _worth_studying(hit: Hit) -> bool:
    if hit.kind in ("text", "speech"):
        return max(len(hit.text.split()), sum(letter > "\u2e7f" for letter in hit.text) // 2) >= FEWEST_WORDS
    return hit.kind not in ("title", "furniture")


def _share(interest: Interest, profile: Profile) -> float:
    return float((interest.worth / profile.interests[0].worth) ** 0.5)


def _cosine(one: Features | None, other: Features | None) -> float:
    if one is None or other is None or one.vector is None or other.vector is None:
        return 0.0
    return float(one.vector @ other.vector)
