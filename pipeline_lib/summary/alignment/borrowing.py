"""Finds the deck page that each frame of a recording shows, as it is read, so that its lines can be borrowed.

A frame is first looked at where the last one had its page, or as a full-screen slide, which needs no network. Failing
that it is read as usual, and its words name a page to search for. Searches that fail grow rarer.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from pipeline_lib.raster import Pixels, decode_grey
from pipeline_lib.records import Line
from pipeline_lib.summary.alignment.album import FRAME_SIDE, Album, Glimpse
from pipeline_lib.summary.alignment.grams import GramIndex, grams_of
from pipeline_lib.summary.alignment.loans import Loan, lay
from pipeline_lib.summary.alignment.outlines import Outlines
from pipeline_lib.summary.alignment.poses import Pose, centred, landmarks, reduced, refine, register
from pipeline_lib.summary.alignment.records import Deck

ASPECTS = (16 / 9, 4 / 3, 16 / 10)  # those of nearly all slides
GUESSES = 4  # frames in a row that are tried as full-screen slides in vain
SHORTLIST, OUTLINED = 4, 0.2  # so many pages are looked at, of those whose outline fits this well
ALIKE, CERTAIN = 0.55, 0.9  # the likeness at which a page's lines are checked, and at which no other is looked at
NAMED, NAMED_RUNS = (
    0.5,
    20,
)  # a page is searched for at this likeness, or if this share and so many of its runs are read
WORTHWHILE, WELL_PLACED = 0.2, 0.7  # shares of a page's characters: the least worth a loan, and a sign of a true pose
LONGEST_PAUSE = 16  # searches that are passed over after many have failed


class Borrower:
    """Takes the frames of one recording in order, in grey."""

    def __init__(self, decks: Sequence[Deck]) -> None:
        self._decks, self._album = sorted(decks, key=lambda deck: deck.key), Album()
        self._outlines = Outlines(self._decks)
        self._leaves = self._outlines.leaves
        self._pose: Pose | None = None
        self._last, self._guesses = -1, GUESSES
        self._pause = self._waiting = 0

    def by_looks(self, frame: Pixels) -> Loan | None:
        """Find a frame's page before anything is read."""
        small = reduced(frame, FRAME_SIDE)
        place = None if self._pose is None else self._most_alike(small, self._pose)
        if place is not None and self._pose is not None and (loan := self._lend(place, frame, self._pose)):
            return loan
        self._guesses -= 1
        for aspect in ASPECTS if self._guesses >= 0 else ():
            if (place := self._most_alike(small, centred(aspect, frame.shape))) is not None:
                pose = centred(self._album.aspect(self._leaves[place]), frame.shape)
                if loan := self._lend(place, frame, pose):
                    return loan
        return None

    def by_words(self, frame: Pixels, lines: Sequence[Line]) -> Loan | None:
        """Find the page of a frame that `by_looks` did not, from what has been read on it."""
        overlap = self._words.overlap(grams_of(lines))
        if (scores := np.maximum(overlap.likeness, overlap.covered * (overlap.runs > NAMED_RUNS))).max() < NAMED:
            return None
        self._waiting -= 1
        if self._waiting >= 0:
            return None
        place = int((overlap.likeness * (scores >= NAMED)).argmax())
        pose = register(self._album.landmarks(self._leaves[place]), landmarks(frame))
        loan = None if pose is None else self._lend(place, frame, pose, rough=True)
        self._pause = self._waiting = 0 if loan else min(2 * self._pause + 1, LONGEST_PAUSE)
        return loan

    @cached_property
    def _words(self) -> GramIndex:
        return GramIndex(self._decks)

    def _most_alike(self, small: Pixels, pose: Pose) -> int | None:
        seen, looks = Glimpse(small, pose), {}
        for place in self._shortlist(small, pose):
            if place not in looks:
                looks[place] = self._album.likeness(seen, self._leaves[place], template=True)
                if looks[place] >= CERTAIN:
                    break
        return max(looks, key=looks.__getitem__) if max(looks.values(), default=0) >= ALIKE else None

    def _shortlist(self, small: Pixels, pose: Pose) -> Iterator[int]:
        """The deck on show comes first, so that its twin or its revision lends only what it cannot."""
        scores = self._outlines.scores(small, pose)
        if self._last >= 0:
            own = [place for place, leaf in enumerate(self._leaves) if leaf[0] is self._leaves[self._last][0]]
            yield max(own, key=lambda place: scores[place])
            yield min(self._last + 1, own[-1])
        yield from (place for place in np.argsort(-scores, kind="stable")[:SHORTLIST] if scores[place] >= OUTLINED)

    def _lend(self, place: int, frame: Pixels, pose: Pose, *, rough: bool = False) -> Loan | None:
        leaf = self._leaves[place]
        picture = decode_grey(leaf[0].jpeg(leaf[1]))
        loans = [] if rough else [lay(leaf, picture, frame, pose)]
        if (rough or loans[0].share < WELL_PLACED) and (better := refine(picture, frame, pose)) is not None:
            loans.append(lay(leaf, picture, frame, better))
        loan = max(loans, key=lambda each: each.share, default=None)
        if loan is None or loan.share < WORTHWHILE:
            return None
        self._last, self._pose = int(place), loan.pose
        if not loan.pose[2, :2].any():  # a screen capture, whose next deck may have another shape
            self._guesses = GUESSES
        return loan
