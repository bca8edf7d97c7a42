"""Composes a key frame: the fullest take, with what it hides or leaves out filled in from the others."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from pipeline_lib.media.video_frames import still
from pipeline_lib.raster import Pixels
from pipeline_lib.summary.camera import refined
from pipeline_lib.summary.cells import CELL, MIN_CELLS, Cells, count, patches, pixels_of, widen
from pipeline_lib.summary.moves import STILL, Move, between, moved_box, moved_cells, reach, rescaled, shifting, spread
from pipeline_lib.summary.retouching import paint_out
from pipeline_lib.summary.takes import Take, Takes

BLURRED = 0.8  # a take from a moving camera counts for this share of its ink
LATER = 0.98  # a later take wins with this share of the ink, since an encoder sharpens a still picture over time
MAX_GROWTH = 1.7  # times the frame's width or height
STROKE = 25  # grey levels across the side of a stroke
FEATHER = 1.0  # pixels of a look over which a patch blends in


@dataclass(frozen=True, eq=False)
class KeyFrame:
    """A composed picture."""

    pixels: Pixels
    pose: Move
    good: Cells
    """The cells that some take was good for."""


@dataclass(frozen=True, eq=False)
class _Source:
    """Another take, in the place of the key frame."""

    take: Take
    move: Move
    offer: Cells
    """The cells that it is good for."""
    writing: Cells
    pixel_aspect: float

    @staticmethod
    def of(take: Take, move: Move, barred: Cells, pixel_aspect: float) -> "_Source":
        offer = spread(take.good, move, barred.shape) & ~barred
        return _Source(take, move, offer, spread(_writing(take), move, barred.shape, 0.0) & offer, pixel_aspect)

    @cached_property
    def still(self) -> Pixels:
        return still(self.take.look.frame, self.pixel_aspect)


def compose(takes: Takes, base: Take, pixels: Pixels, pixel_aspect: float, tiles: Cells) -> KeyFrame:
    """Complete the still of the base take. Webcam tiles are left as they are, or a face would be a patchwork."""
    scale = pixels.shape[1] / base.look.picture.size[0], pixels.shape[0] / base.look.picture.size[1]
    moves = {take: _move(take, base) for take in takes if take is not base}
    above, below, before, after = margins = _margins(base, moves)
    shift = shifting(before * CELL, above * CELL)
    good = np.pad(base.good & ~tiles, ((above, below), (before, after)))
    alone = np.pad(tiles, ((above, below), (before, after)))
    pose = base.pose
    if any(margins):
        top, bottom, left, right = (round(side * CELL * scale[at < 2]) for at, side in enumerate(margins))
        pixels, pose = _framed(pixels, top, bottom, left, right), shift @ pose
    sources = [_Source.of(take, shift @ move, alone, pixel_aspect) for take, move in moves.items()]
    filled = spread(np.ones_like(base.good), shift, good.shape)
    people = spread(base.people, shift, good.shape) & ~good & ~widen(alone, 2)
    hidden = people & ~np.any([good, *(each.offer for each in sources)], axis=0)
    writing = np.any([spread(_writing(base), shift, good.shape), *(each.writing for each in sources)], axis=0)
    # Whoever never left some content stays whole, which shows that something is hidden.
    staying = _touching(people, hidden, writing, 3)
    for last in (False, True):
        composed, covered = _completed(pixels.copy(), good, filled, sources, staying, scale)
        left = paint_out(composed, hidden & ~staying)
        if last or not (whole := _touching(people, people, left, 0) & ~staying).any():
            break
        staying = staying | whole  # a whole person is better than the part that could not be painted out
    return KeyFrame(composed, pose, covered)


def _completed(
    pixels: Pixels, good: Cells, filled: Cells, sources: list[_Source], staying: Cells, scale: tuple[float, float]
) -> tuple[Pixels, Cells]:
    """Paste in what the sources offer, the best first. Over people who are ``staying`` goes only writing."""
    waiting = list(sources)
    while waiting:
        best = max(waiting, key=lambda each: (each.offer & ~good).sum() * (1 if each.take.calm else BLURRED))
        waiting.remove(best)
        offer, beyond = best.offer, spread(np.ones_like(best.take.good), best.move, good.shape) & ~filled
        if (wanted := (offer & ~good & (widen(best.writing, 2) | ~staying)) | beyond).any():
            _paste(pixels, best.still, rescaled(best.move, *scale), widen(wanted, 1) & (offer | beyond), offer & good)
            good, filled = good | (offer & wanted), filled | beyond
    return pixels, good


def fullest(takes: Takes) -> Take:
    """Return the take that shows most of the canvas."""
    worths = [(take.look.picture.marked[take.good].sum() + 1) * (1 if take.calm else BLURRED) for take in takes]
    return next(take for take, worth in zip(takes[::-1], worths[::-1], strict=True) if worth >= LATER * max(worths))


def _framed(pixels: Pixels, top: int, bottom: int, left: int, right: int) -> Pixels:
    """Add margins in the colour of the picture's sides, which shows in the corners that no view reached."""
    colour = np.median(pixels[::8, [0, -1]], axis=(0, 1)).tolist()
    return np.asarray(cv2.copyMakeBorder(pixels, top, bottom, left, right, cv2.BORDER_CONSTANT, value=colour), np.uint8)


def _writing(take: Take) -> Cells:
    """Return a take's good cells that have ink both across and down, which a screen's edge or a rule does not."""
    grey = take.look.picture.grey
    across, down = (
        count(cv2.convertScaleAbs(cv2.Sobel(grey, cv2.CV_16S, *way, ksize=1)) > STROKE) for way in ((1, 0), (0, 1))
    )
    return take.good & take.look.picture.marked & (np.minimum(across, down) >= 3)


def _touching(people: Cells, parts: Cells, cells: Cells, within: int) -> Cells:
    """Return the people whose share of some parts lies within a distance of some cells."""
    found = np.zeros_like(people)
    for window, own in patches(people):
        part = np.zeros_like(people)
        part[window] = own & parts[window]
        if (widen(part, within) & cells).sum() >= MIN_CELLS / 2:
            found[window] |= own
    return found


def _move(take: Take, base: Take) -> Move:
    guess = between(take.pose, base.pose)
    better = None if guess is STILL else refined(take.look.picture, base.look.picture, guess)
    return guess if better is None else better


def _margins(base: Take, moves: dict[Take, Move]) -> tuple[int, int, int, int]:
    """Return the cells to add above, below, left and right, so that ink from other views fits."""
    rows, columns = base.good.shape
    low, high = np.zeros(2), np.array([columns, rows], float)
    for take, move in moves.items():
        outside = _writing(take) & ~moved_cells(np.ones_like(base.good), between(move, STILL))
        if outside.sum() >= MIN_CELLS and reach(move, base.look.picture.size) > CELL:
            x, y, width, height = cv2.boundingRect(widen(outside, 3).view(np.uint8))
            box = moved_box(np.array([x, y, x + width, y + height]) * float(CELL), move) / CELL
            low, high = np.minimum(low, box[:2]), np.maximum(high, box[2:])
    most = (MAX_GROWTH - 1) * np.array([columns, rows])
    (before, above), (after, below) = (np.floor(np.minimum(side, most)) for side in (-low, high - (columns, rows)))
    return int(above), int(below), int(before), int(after)


def _paste(pixels: Pixels, patch: Pixels, move: Move, cells: Cells, shared: Cells) -> None:
    """Blend some cells of a patch in, at the exposure that the two have in the ``shared`` cells around them."""
    x, y, width, height = cv2.boundingRect(widen(cells, 2).view(np.uint8))
    across, down = pixels.shape[1] / cells.shape[1], pixels.shape[0] / cells.shape[0]
    left, top = round(x * across), round(y * down)
    area = pixels[top : round((y + height) * down), left : round((x + width) * across)]
    window, size = np.s_[y : y + height, x : x + width], (area.shape[1], area.shape[0])
    matrix = move[:2] - [[0, 0, left], [0, 0, top]]
    patch = np.asarray(cv2.warpAffine(patch, matrix, size, borderMode=cv2.BORDER_REPLICATE), np.uint8)
    if (ring := (shared & widen(cells, 2))[window]).any():
        mask = cv2.resize(ring.view(np.uint8), size, interpolation=cv2.INTER_NEAREST)
        gain = (sum(cv2.mean(area, mask)) + 1) / (sum(cv2.mean(patch, mask)) + 1)
        patch = np.asarray(cv2.convertScaleAbs(patch, None, gain), np.uint8)
    soft = cv2.GaussianBlur(pixels_of(cells[window]).astype(np.float32), (0, 0), FEATHER)
    weight = cv2.resize(soft, size)
    area[:] = cv2.blendLinear(patch, area, weight, 1 - weight)
