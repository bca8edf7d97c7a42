"""Ties a recording to the decks that it shows, a deck to its twin, and two recordings of one lecture to each other."""

from pipeline_lib.summary.alignment.lectures import lecture_offset
from pipeline_lib.summary.alignment.matching import align
from pipeline_lib.summary.alignment.records import Deck, Match, Twins
from pipeline_lib.summary.alignment.twins import find_twins

__all__ = ["Deck", "Match", "Twins", "align", "find_twins", "lecture_offset"]
