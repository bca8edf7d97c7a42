"""Learners: what they did and take, the profile that follows from it, and the order and suggestions that it gives.

A profile is worked out from the events through the asker's own view, so it uses the live models, and knows nothing of
files that have been erased or that the learner may no longer see.
"""

from courselens.learners.personaliser import Personaliser, personalise
from courselens.learners.records import Action, Event, Learner

__all__ = ["Action", "Event", "Learner", "Personaliser", "personalise"]
