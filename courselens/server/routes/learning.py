"""Recommendations, events, and a learner's say over their data. The learner is always whoever has signed in."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Query
from pydantic import BaseModel, ConfigDict, Field, StrictBool

from courselens.jobs.learners import LearnerData, describe
from courselens.learners import Action
from courselens.learners.personaliser import MOST_RECOMMENDED
from courselens.server.answers import Hits, hits_out
from courselens.server.rules import Asking, Rule, router_for

router = router_for(Rule.LEARNER, "learner")
ROUTERS = (router,)


class NewEvent(BaseModel):
    """What was done with a hit."""

    model_config = ConfigDict(extra="forbid")
    hit: Annotated[str, Field(max_length=64)]
    action: Action


class Choice(BaseModel):
    """While personalisation is off, nothing is recorded and nothing stored is used."""

    model_config = ConfigDict(extra="forbid")
    enabled: StrictBool


@dataclass(frozen=True, slots=True)
class Recorded:
    """False if the learner has switched personalisation off."""

    recorded: bool


@dataclass(frozen=True, slots=True)
class Erased:
    """How many events and enrolments there were."""

    erased: int


@router.get("/api/recommendations")
def recommendations(asker: Asking, top: Annotated[int, Query(ge=1, le=MOST_RECOMMENDED)] = 10) -> Hits:
    """Suggest varied regions, each with its `reason`."""
    return Hits(hits_out(asker.site.serving, asker.site.personaliser.recommend(asker.view, asker.learner, top)))


@router.post("/api/events")
def record_event(asker: Asking, event: NewEvent) -> Recorded:
    """Note that a hit was opened, watched, saved or dismissed."""
    return Recorded(asker.site.personaliser.record(asker.view, asker.learner, event.hit, event.action))


@router.get("/api/learner")
def export_learner(asker: Asking) -> LearnerData:
    """Give all that is stored of the learner."""
    return describe(asker.view, asker.site.personaliser.store.read(asker.learner))


@router.put("/api/learner")
def switch_learner(asker: Asking, choice: Choice) -> Choice:
    """Switch personalisation on or off."""
    asker.site.personaliser.store.switch(asker.learner, enabled=choice.enabled)
    return choice


@router.delete("/api/learner")
def erase_learner(asker: Asking) -> Erased:
    """Delete the learner's events and enrolments."""
    return Erased(asker.site.personaliser.store.erase(asker.learner))
