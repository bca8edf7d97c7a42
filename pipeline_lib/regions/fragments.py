"""Breaks a page into the nodes of its region graph: lines of text, patches of other ink, and proposed boxes."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum

import cv2
import numpy as np
from numpy.typing import NDArray

from pipeline_lib.models.views import Sight
from pipeline_lib.raster import Pixels
from pipeline_lib.records import Box, Face, Line
from pipeline_lib.regions.cleaning import Frame, clean, straighten
from pipeline_lib.regions.closing import SHAPE_MEASURES, STEP, close_scales, find_shapes
from pipeline_lib.regions.geometry import Rect
from pipeline_lib.regions.peaks import find_scales
from pipeline_lib.regions.proposals import Proposal, propose, snap
from pipeline_lib.regions.sides import Sides, Values, areas, centres, extents, grown, sides_of
from pipeline_lib.regions.strokes import LOOSE, Components, find_components, find_ink
from pipeline_lib.regions.wording import type_size

PRESENTER_MARGIN = 6
"""Pixels hidden around a presenter's box, so that the edge of a webcam tile is not taken for a drawing."""
LEGIBLE, HUGE = 0.8, 0.12
"""A reading less sure than the first, and taller than the second share of the page's unit, may be of a drawing."""
SLACK = 0.02
"""Of the page's unit: how far the detector's boxes commonly miss their ink."""
USUAL_TYPE = 0.04
"""Of the page's unit: the em that stands in on a page without text."""
DOT_SIZE, DOT_ASPECT, DOT_OFFSET, DOT_SPACE = 0.7, 1.6, 0.2, 0.3
"""A bullet's greatest size in ems, its most oblong shape, its offset from mid-height and the least space after it."""
MOST_PICTURES = 40
"""A PDF that places more than this is tiling one picture, or setting type with them."""


class Sort(IntEnum):
    """What a fragment is. They come in this order."""

    LINE = 0
    SHAPE = 1
    PROPOSAL = 2
    PICTURE = 3


@dataclass(frozen=True, slots=True)
class Fragments:
    """Parallel arrays, with a row for each fragment."""

    frame: Frame
    lines: Sequence[Line]
    proposals: Sequence[Proposal]
    sort: NDArray[np.intp]
    rects: Sides
    """In the straightened working picture."""
    boxes: Sides
    """On the user's page."""
    size: Values
    """A line's em in pixels. Other fragments have the page's usual one."""
    body: float
    """That usual em."""
    ink: Values
    """Pixels, stroke width, and blue, green and red of a line's ink. Zero for other fragments."""
    bulleted: NDArray[np.bool_]
    """For each line, whether its ink begins with a bullet, which OCR often leaves unread."""
    shapes: Values
    """A shape's `SHAPE_MEASURES`. Zero for other fragments."""
    scale: NDArray[np.intp]
    """The density peak that most of its ink belongs to, or -1."""
    overlap: Values
    """The share of the closed ink in it that lies in the entropy field's high part."""


def find_fragments(
    pixels: Pixels, sight: Sight, lines: Sequence[Line], pictures: Sequence[Box] = (), moving: Sequence[Box] = ()
) -> Fragments:
    """Measure a page's lines against its ink, and find what else is drawn on it."""
    pixels, frame = clean(pixels)
    placed = [frame.place(line.box) for line in lines]
    lettered = {
        at: rect
        for at, (line, rect) in enumerate(zip(lines, placed, strict=True))
        if line.confidence > LEGIBLE or min(rect.width, rect.height) < HUGE * frame.unit
    }
    hidden = [frame.cover(box).grown(PRESENTER_MARGIN, PRESENTER_MARGIN) for box in moving]
    parts = find_components(find_ink(pixels), lettered, hidden)
    scales, loose = find_scales(parts), parts.owner == LOOSE
    drawn = close_scales(parts, scales, loose)
    shapes = find_shapes(parts, scales, loose, drawn)

    written, proposals = sides_of(placed), propose(sight)
    pictures = sorted(pictures, key=lambda box: -float(areas(np.array(box))))[:MOST_PICTURES]
    pieces = np.vstack([written, parts.sides[loose]])
    boxes = [*(proposal.box for proposal in proposals), *pictures]
    snapped = np.reshape([snap(np.array(frame.place(box)), pieces, SLACK * frame.unit) for box in boxes], (-1, 4))
    rects = np.vstack([written, shapes.sides, snapped])
    others = [frame.box(Rect(*rect)) for rect in rects[len(lines) :].tolist()]

    sizes = np.array([type_size(line.text, r.width, r.height) for line, r in zip(lines, placed, strict=True)])
    body = _usual_size(sizes, lines) if lines else USUAL_TYPE * frame.unit
    ink, line_scales = _line_ink(pixels, parts, scales, len(lines))
    rest = len(rects) - len(lines)
    return Fragments(
        frame,
        lines,
        proposals,
        sort=np.repeat(list(Sort), (len(lines), len(shapes.sides), len(proposals), len(pictures))),
        rects=rects,
        boxes=np.clip(np.reshape([*(line.box for line in lines), *others], (-1, 4)), 0, 1),
        size=np.concatenate([sizes, np.full(rest, body)]),
        body=body,
        ink=np.pad(ink, ((0, rest), (0, 0))),
        bulleted=_bulleted(parts, lines, written, sizes),
        shapes=np.pad(shapes.measures.reshape(-1, SHAPE_MEASURES), ((len(lines), len(boxes)), (0, 0))),
        scale=np.concatenate([line_scales, shapes.scale, np.full(len(boxes), -1)]),
        overlap=_overlaps(sight, frame, drawn | close_scales(parts, scales, ~loose), rects),
    )


def _usual_size(sizes: Values, lines: Sequence[Line]) -> float:
    """The size of type of the median character."""
    return float(np.quantile(sizes, 0.5, weights=[len(line.text) for line in lines], method="inverted_cdf"))


def _line_ink(
    pixels: Pixels, parts: Components, scales: NDArray[np.intp], count: int
) -> tuple[Values, NDArray[np.intp]]:
    owned, owners = parts.owner != LOOSE, parts.owner[parts.member]
    ink = np.bincount(parts.owner[owned], parts.ink[owned], count)
    stroke = np.bincount(parts.owner[owned], (parts.ink * parts.stroke)[owned], count)
    colours = pixels.reshape(-1, 3)[parts.points[owners != LOOSE]].T
    sums = np.stack([stroke, *(np.bincount(owners[owners != LOOSE], channel, count) for channel in colours)], axis=1)
    by_scale = np.zeros((count, scales.max(initial=0) + 1))
    np.add.at(by_scale, (parts.owner[owned], scales[owned]), parts.ink[owned])
    return np.column_stack([ink, sums / np.maximum(ink, 1)[:, None]]), np.where(ink > 0, by_scale.argmax(axis=1), -1)


def _bulleted(parts: Components, lines: Sequence[Line], rects: Sides, sizes: Values) -> NDArray[np.bool_]:
    """A bullet is a small, round or square mark at about mid-height, with a space after it."""
    order = np.lexsort((parts.sides[:, 0], parts.owner))
    starts = np.searchsorted(parts.owner[order], np.arange(len(lines) + 1))
    read = np.array([line.face is Face.UNKNOWN for line in lines], bool)
    (at,) = np.nonzero(read & (np.diff(starts) > 2))
    mark, letter, em = parts.sides[order[starts[at]]].astype(np.float64), parts.sides[order[starts[at] + 1]], sizes[at]
    compact = extents(mark).max(axis=1) < np.minimum(DOT_SIZE * em, DOT_ASPECT * extents(mark).min(axis=1))
    level = abs(centres(mark) - centres(rects[at]))[:, 1] < DOT_OFFSET * em
    lone_letter = np.array([len(lines[index].text.split()[0]) == 1 for index in at.tolist()], np.bool_)
    found = np.zeros(len(lines), bool)
    found[at] = compact & level & ~lone_letter & (letter[:, 0] - mark[:, 2] > DOT_SPACE * em)
    return found


def _overlaps(sight: Sight, frame: Frame, closed: Pixels, rects: Sides) -> Values:
    high = (cv2.resize(sight.field, (frame.width, frame.height)) > 0).view(np.uint8)
    high = np.asarray(
        cv2.resize(straighten(high, frame), closed.shape[::-1], interpolation=cv2.INTER_NEAREST), np.uint8
    )
    x0, y0, x1, y1 = np.clip(grown(rects / STEP, 0.5) + 0.5, 0, closed.shape[::-1] * 2).astype(np.intp).T
    inside, total = (
        sums[y1, x1] - sums[y0, x1] - sums[y1, x0] + sums[y0, x0] for sums in map(cv2.integral, (closed & high, closed))
    )
    return np.asarray(inside / np.maximum(total, 1), np.float64)
