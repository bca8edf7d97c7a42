"""Reads plain Latin print with a small network, and marks the words that the recogniser must read instead."""

from collections.abc import Sequence
from itertools import groupby
from statistics import fmean
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeline_lib.models.classes import LETTERS, OTHER, SKIM_HEIGHT, SKIM_STEP
from pipeline_lib.models.files import SKIMMER
from pipeline_lib.models.runtime import Maps, network
from pipeline_lib.raster import Pixels

MARGIN = 0.06  # of a strip's height, above and below: room that the recogniser needs and the skimmer does not
COLUMNS = 4  # the skimmer halves a line's width twice
TAIL = 16  # blank columns after a line, since a letter is guessed only once all of it has been seen
DOUBT = 0.1  # the probability of another reading at which a word is passed on
NUMBER_DOUBT = 0.03  # the same for a word with a digit, in which a reader cannot notice a slip
SPACE_WEIGHT = 3  # a space that is missed loses two words to search, and the skimmer underrates narrow ones
MOST_DOUBT = 0.8  # a line that is in doubt for more of its length is passed on whole
CONTEXT = 3.0  # heights of its line: a narrower word is not read alone
GAP_REACH = 5  # columns from where a space was read to the middle of its gap
_BLANK, _OTHER, _SPACE = (LETTERS.index(letter) for letter in ("", OTHER, " "))
_LETTERS = np.array(LETTERS)
_NARROW = np.isin(_LETTERS, ["", *" filtI.:'/|"])


class Piece(NamedTuple):
    """Some words of a line, which reach from ``start`` to ``end`` in shares of its width."""

    start: float
    end: float
    text: str
    confidence: float
    sure: bool
    """If not, the text is a guess, and has only those spaces that are sure."""

    @property
    def width(self) -> float:
        return self.end - self.start


UNREAD = Piece(0.0, 1.0, "", 0.0, False)


def skim(crop: Pixels) -> list[Piece]:
    """Split the picture of a line, at its spaces, into pieces that are read and pieces that are in doubt."""
    line = prepare(np.asarray(cv2.cvtColor(crop, cv2.COLOR_BGR2GRAY), np.uint8))
    chances: Maps = network(SKIMMER).run(None, {"lines": np.pad(line, ((0, 0), (0, TAIL)))[None]})[0][0]
    words = _with_context(_words(chances, line), line.shape[1] / SKIM_HEIGHT)
    if sum(word.width for word in words if not word.sure) > MOST_DOUBT:
        words = [word._replace(sure=False) for word in words]
    return [_joined(list(run)) for _, run in groupby(words, lambda word: word.sure)] or [UNREAD]


def prepare(grey: Pixels) -> Pixels:
    """Scale a line to the skimmer's height, and stretch its greys so that paper is dark and ink is bright."""
    margin = round(MARGIN * len(grey))
    grey = grey[margin : len(grey) - margin]
    width = max(round(SKIM_HEIGHT * grey.shape[1] / len(grey) / COLUMNS), 2) * COLUMNS
    method = cv2.INTER_AREA if len(grey) > SKIM_HEIGHT else cv2.INTER_CUBIC
    line = cv2.resize(grey, (width, SKIM_HEIGHT), interpolation=method)
    line = cv2.normalize(line, line, 0, 255, cv2.NORM_MINMAX)
    rim, middle = line[(0, -1), :], line[SKIM_HEIGHT // 3 : -SKIM_HEIGHT // 3]
    return np.asarray(255 - line if np.median(rim) > middle.mean() else line, np.uint8)


def _words(chances: Maps, line: Pixels) -> list[Piece]:
    """Decode greedily. Each word reaches to the middle of the gaps beside it, and ends in its space if that is sure."""
    best = chances.argmax(axis=1)
    starts = np.flatnonzero(np.diff(best, prepend=-1))
    letters = best[starts]
    missed, doubts = _doubts(chances, best, starts)
    written = np.flatnonzero(letters != _BLANK)
    runs = [list(run) for space, run in groupby(written, lambda at: letters[at] == _SPACE) if not space]
    spaces = [written[written > run[-1]][0] for run in runs[:-1]]
    edges = [0.0, *_gaps(line, SKIM_STEP * starts[spaces]), 1.0]
    words = []
    for at, run in enumerate(runs):
        text = "".join(_LETTERS[letters[run]])
        # What is in doubt between two words puts both in doubt.
        doubt = doubts[runs[at - 1][-1] + 1 if at else 0 : runs[at + 1][0] if at + 1 < len(runs) else None].max()
        sure = doubt < (NUMBER_DOUBT if any(map(str.isdigit, text)) else DOUBT)
        space = " " if at < len(spaces) and doubts[spaces[at]] < DOUBT else ""
        words.append(Piece(edges[at], edges[at + 1], text + space, 1 - float(missed[run].mean()), bool(sure)))
    return words


def _with_context(words: list[Piece], heights: float) -> list[Piece]:
    """Pass on a neighbour with each short word: a sign that stands alone is read as if it could lie any way up."""
    words = words.copy()
    for at, word in enumerate(words):
        beside = [other for other in (at - 1, at + 1) if 0 <= other < len(words)]
        if not word.sure and word.width * heights < CONTEXT and beside and all(words[other].sure for other in beside):
            shorter = min(beside, key=lambda other: words[other].width)
            words[shorter] = words[shorter]._replace(sure=False)
    return words


def _joined(words: Sequence[Piece]) -> Piece:
    confidence = fmean((word.confidence for word in words), [len(word.text) for word in words])
    return Piece(words[0].start, words[-1].end, "".join(word.text for word in words).strip(), confidence, words[0].sure)


def _doubts(chances: Maps, best: NDArray[np.intp], starts: NDArray[np.intp]) -> tuple[Maps, Maps]:
    """For each run of like guesses: the chance that its letter is not there, and that the run reads otherwise.

    A letter that comes a step early or late reads the same, except between two of its own kind.
    """
    steps, before, after = np.arange(len(best)), np.append(_BLANK, best[:-1]), np.append(best[1:], _BLANK)
    others = chances.copy()
    others[:, _SPACE] *= SPACE_WEIGHT
    for harmless in (_BLANK, before, best, after):
        others[steps, harmless] = 0
    lacking = 1 - chances[steps, best]
    strays = np.where((before == after) & (before != _BLANK), lacking, others.sum(axis=1))
    strays[(best == _BLANK) & (before == after) & ~_NARROW[before]] = 1  # two of them would not fit
    letters, ends = best[starts], np.append(starts[1:], len(best))
    beside = np.pad(chances, ((1, 1), (0, 0)))
    missed = np.multiply.reduceat(lacking, starts) * (1 - beside[starts, letters]) * (1 - beside[ends + 1, letters])
    missed[letters == _BLANK], missed[letters == _OTHER] = 0, 1
    return missed, np.maximum(missed, np.maximum.reduceat(strays, starts))


def _gaps(line: Pixels, columns: NDArray[np.intp]) -> list[float]:
    """The middle of the emptiest place near each column, as a share of the line's width."""
    ink = cv2.GaussianBlur(line.max(axis=0, keepdims=True), (2 * GAP_REACH + 1, 1), 0)[0]
    near = np.clip(columns[:, None] + np.arange(-GAP_REACH, GAP_REACH + 1), 0, len(ink) - 1)
    return [float(row[ink[row].argmin()] + 0.5) / len(ink) for row in near]
