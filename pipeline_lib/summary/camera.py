"""Finds how the picture moved between two looks: a tremor, a pan, a zoom or a scroll.

Corners are followed by Lucas-Kanade flow, from a guess by the last move or by phase correlation, and a similarity is
fitted to them by RANSAC. A move is believed only if it accounts for what changed.
"""

from collections.abc import Iterator

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeline_lib.summary.cells import CELL, Cells, pixels_of, thick
from pipeline_lib.summary.differences import Difference
from pipeline_lib.summary.looks import Picture
from pipeline_lib.summary.moves import STILL, Move, moved_cells, moved_grey, reach, shifting

SHAKEN = 0.12  # share of the ink that must have changed before the whole picture is suspected of moving
PERSON = 0.25  # share of the picture that someone changes by walking, at most
WALKER, STANDING = 0.4, 0.25  # share of the width that they change at most, and of the ink that they leave at least
CORNERS, CORNER_QUALITY = 120, 0.003  # faint corners count too: the room's are the ones that outlast a slide
LEAST_SHIFT, AGREEMENT = 0.1, 0.4  # pixels of a look by which a corner must move, and may differ from the fit
QUORUM, LEAST_CORNERS = 0.15, 8  # this share of the corners must move alike
ZOOMS = (0.6, 1.6)  # between two looks
BROKEN = 0.15  # a camera moves everything, so for each cell that it mends, fewer than this stay where they were
MENDED = 0.6  # share of the changed ink that a scroll accounts for
PARTLY = 0.2  # and share of the changed cells that a camera does, even if the slide changes meanwhile
MISMATCH = 16  # mean grey levels by which the surroundings of a corner may differ where it is found
SCROLL, ASKEW = 3.0, 0.4  # pixels: a scroll is at least this far up or down, and nowhere more than that sideways
CREEP, CLOSER = 2.0, 0.85  # a dissolve makes corners creep so many pixels, but undoing that brings no picture closer
PEAK = 0.05  # the least response of phase correlation that is worth a try

Points = NDArray[np.float32]


def find_move(first: Picture, second: Picture, changed: Cells, covered: Cells, last: Move) -> Move | None:
    """Return the move from one picture to the next, given what changed, where the ground did, and the last move."""
    ink = first.ink * ~thick(covered)
    if ink.sum() <= SHAKEN * first.ink.sum():  # all that there is to follow hides the ground: is it only a person?
        if changed.mean() < PERSON:
            return None
    elif ink[changed].sum() <= SHAKEN * ink.sum():
        return None
    if _is_walking(first, changed, covered):
        return None
    for move, outvoted in _fits(first, second, changed, last):
        shifted = Picture(moved_grey(first.grey, move, second.grey))
        if reach(move, first.size) < CREEP and _apart(shifted, second, changed) > CLOSER * _apart(
            first, second, changed
        ):
            continue
        left = Difference(_soft(shifted), _soft(second)).cells(moving=True)
        tested = changed & moved_cells(np.ones_like(changed), move)
        mended, broken = tested & ~left, left & ~changed & second.marked
        if is_scroll(move):
            if (mended & second.marked).sum() > MENDED * (tested & second.marked).sum():
                return move
        elif not outvoted and broken.sum() < BROKEN * mended.sum() and mended.sum() > PARTLY * tested.sum():
            return move
    return None


def is_scroll(move: Move) -> bool:
    """Say whether a move is straight up or down. Toolbars and tiles may then stay where they are."""
    return bool(move[0, 2] == 0 and move[0, 0] == 1 and move[1, 2] != 0)


def refined(first: Picture, second: Picture, guess: Move) -> Move | None:
    """Return the move between two pictures of one thing, given a guess at it."""
    shifted = Picture(moved_grey(first.grey, guess, second.grey))
    corners = _corners(shifted)
    found = _followed(shifted, second, corners, STILL)
    fit = _similarity(corners, found, np.isfinite(found[:, 0]))
    return None if fit is None else fit[0] @ guess


def _is_walking(first: Picture, changed: Cells, covered: Cells) -> bool:
    """Say whether a change is an opaque thing in a still room. Before an empty board it has most corners."""
    columns = np.sort(np.nonzero(changed)[1])
    width = columns[-1 - len(columns) // 20] - columns[len(columns) // 20]
    still = first.ink[~changed].sum() > STANDING * first.ink.sum()
    return bool(still and width < WALKER * changed.shape[1] and covered.sum() > changed.sum() / 2)


def _soft(picture: Picture) -> Picture:
    """Blur a picture, as a shift by half a pixel does."""
    return Picture(np.asarray(cv2.blur(picture.grey, (2, 2)), np.uint8))


def _apart(first: Picture, second: Picture, cells: Cells) -> float:
    return cv2.norm(first.contrast, second.contrast, cv2.NORM_L1, pixels_of(cells).view(np.uint8))


def _fits(first: Picture, second: Picture, changed: Cells, last: Move) -> Iterator[tuple[Move, bool]]:
    """Yield moves, each with whether more corners stood still than followed it."""
    corners = _corners(first)
    for guess in _guesses(first, second, changed, last) if len(corners) >= LEAST_CORNERS else ():
        found = _followed(first, second, corners, guess)
        shifts = np.linalg.norm(found - corners, axis=1)
        if fit := _similarity(corners, found, shifts > LEAST_SHIFT):
            yield _straightened(fit[0], first), fit[1] < (shifts <= LEAST_SHIFT).sum()


def _guesses(first: Picture, second: Picture, changed: Cells, last: Move) -> Iterator[Move]:
    yield STILL
    if reach(last, first.size) > CELL:
        yield last
    halves = (
        cv2.resize(each.contrast * pixels_of(changed), None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        for each in (first, second)
    )
    old, new = (np.pad(half.astype(np.float32), ((0, len(half)), (0, 0))) for half in halves)  # or far down is up
    (right, down), response = cv2.phaseCorrelate(old, new)
    if response > PEAK and np.hypot(right, down) > 2:
        yield shifting(2 * right, 2 * down)


def _corners(picture: Picture) -> Points:
    half = cv2.resize(picture.grey, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    corners = cv2.goodFeaturesToTrack(half, CORNERS, CORNER_QUALITY, 1.5 * CELL)
    return np.zeros((0, 2), np.float32) if corners is None else np.asarray(2 * corners.reshape(-1, 2), np.float32)


def _followed(first: Picture, second: Picture, corners: Points, guess: Move) -> Points:
    """Return where each corner went, or NaN."""
    if not len(corners):
        return corners
    start, levels = (corners @ guess[:2, :2].T + guess[:2, 2]).astype(np.float32), 3 if guess is STILL else 1
    until = cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 0.02
    found, _, errors = cv2.calcOpticalFlowPyrLK(
        first.grey, second.grey, corners, start, None, None, (15, 15), levels, until, cv2.OPTFLOW_USE_INITIAL_FLOW
    )
    return np.where(errors < MISMATCH, found.reshape(-1, 2), np.nan).astype(np.float32)


def _similarity(corners: Points, found: Points, used: NDArray[np.bool_]) -> tuple[Move, int] | None:
    least = max(QUORUM * len(corners), LEAST_CORNERS)
    if used.sum() < least:
        return None
    matrix, agreeing = cv2.estimateAffinePartial2D(corners[used], found[used], None, cv2.RANSAC, AGREEMENT, 200)
    if matrix is None or agreeing.sum() < least or not ZOOMS[0] < matrix[0, 0] < ZOOMS[1]:
        return None
    return np.vstack([matrix, STILL[2]]), int(agreeing.sum())


def _straightened(move: Move, picture: Picture) -> Move:
    """Make a move that is all but a scroll into an exact one."""
    width, height = picture.size
    shifts = (move - STILL)[:2] @ np.array([(0, 0, 1), (width, 0, 1), (0, height, 1), (width, height, 1)]).T
    down = float(shifts[1].mean())
    if abs(down) < SCROLL or np.abs(shifts - [[0], [down]]).max() > ASKEW:
        return move
    return shifting(0, down)
