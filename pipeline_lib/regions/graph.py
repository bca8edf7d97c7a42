"""The region graph as the GCN takes it: numbers that describe each fragment, and each pair of neighbours.

Lengths are in ems, squashed by the inverse hyperbolic sine, so they are the same at any resolution.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pipeline_lib.models.classes import CLASSES, KINDS
from pipeline_lib.models.views import Sight
from pipeline_lib.records import Kind
from pipeline_lib.regions.cleaning import Frame
from pipeline_lib.regions.columns import Columns, find_columns
from pipeline_lib.regions.cues import CUES, cues_of
from pipeline_lib.regions.fragments import Fragments, Sort
from pipeline_lib.regions.neighbourhood import NONE, Neighbourhood, find_neighbours
from pipeline_lib.regions.proposals import cell_boxes
from pipeline_lib.regions.sides import Sides, Values, areas, centres, extents, gaps, iou, share_in

ACROSS, DOWN = np.linspace(0.06, 0.94, 9), np.linspace(0.25, 0.75, 3)
"""Where in a fragment the networks' maps are read."""
ASPECTS, MOST_LINES = (0.68, 2.0), 200
"""Width over height of the pages that the GCN has seen, and the lines on the fullest of them."""
DETECTOR_NODE_FEATURES, DETECTOR_EDGE_FEATURES = CLASSES + 9, 6
"""So many of the first features are the detector's answers."""


@dataclass(frozen=True, slots=True)
class Graph:
    """The GCN's inputs, and the box in 0..1 that the detector gives each fragment's region."""

    nodes: NDArray[np.float32]
    edges: NDArray[np.float32]
    neighbours: NDArray[np.intp]
    expected: Sides


def build_graph(fragments: Fragments, sight: Sight) -> Graph:
    """Describe the fragments, of which there is at least one."""
    cells, expected = _read_maps(fragments, sight)
    around = find_neighbours(fragments)
    columns = find_columns(fragments, around, cells[:, KINDS.index(Kind.TITLE)] < 0.5)
    words = np.zeros((len(cells), CUES))
    words[: len(fragments.lines)] = np.reshape([cues_of(line) for line in fragments.lines], (-1, CUES))
    words[np.flatnonzero(fragments.bulleted), 0] = 1
    nodes = np.column_stack(
        [
            cells[:, :CLASSES],
            cells[:, -2:],
            *_expectation(fragments, expected),
            fragments.overlap,
            *_place(fragments, around, columns),
            *_look(fragments),
            words,
        ]
    )
    edges = _pairs(fragments, around, columns, cells[:, :CLASSES], expected)
    return Graph(nodes.astype(np.float32), edges.astype(np.float32), around.neighbours, expected)


def _pages(frame: Frame) -> Values:
    """How many pages of a usual shape the picture is wide and high."""
    aspect = frame.width / frame.height
    return np.maximum([aspect / ASPECTS[1], ASPECTS[0] / aspect], 1)


def _read_maps(fragments: Fragments, sight: Sight) -> tuple[Values, Sides]:
    """Average the cells under each fragment, and the boxes that they propose."""
    frame, rects, (rows, columns) = fragments.frame, fragments.rects, sight.quality.shape
    grid = np.stack(np.meshgrid(ACROSS, DOWN), axis=-1).reshape(-1, 2)
    x, y = np.moveaxis(rects[:, None, :2] + grid * extents(rects)[:, None], -1, 0)
    x, y = frame.unturn(x, y)
    row = np.clip(y / frame.height * rows, 0, rows - 1).astype(np.intp)
    column = np.clip(x / frame.width * columns, 0, columns - 1).astype(np.intp)
    cells = np.moveaxis(sight.cells[:, row, column], 0, -1)
    trust = (1.01 - cells[..., CLASSES - 1, None]) * sight.quality[row, column, None] / (cells[..., CLASSES:-2] + 2)
    boxes = (cell_boxes(sight)[row, column] * trust).sum(axis=1) / np.maximum(trust.sum(axis=1), 1e-12)
    return cells.mean(axis=1).astype(np.float64), boxes / (columns, rows, columns, rows)


def _expectation(fragments: Fragments, expected: Sides) -> list[Values]:
    """How the fragment lies in the box that the detector expects, and how sure a proposal is."""
    frame, confidence = fragments.frame, np.zeros(len(expected))
    confidence[fragments.sort == Sort.PROPOSAL] = [proposal.confidence for proposal in fragments.proposals]
    beyond = (expected - fragments.boxes) * (frame.width, frame.height, frame.width, frame.height)
    return [
        np.arcsinh(2 * beyond / fragments.size[:, None]) / 2,
        iou(fragments.boxes, expected),
        share_in(fragments.boxes, expected),
        np.sqrt(np.clip(areas(expected) * _pages(frame).prod(), 0, 1)) * 2,
        confidence,
    ]


def _place(fragments: Fragments, around: Neighbourhood, columns: Columns) -> list[Values]:
    rects, size = fragments.rects, fragments.size
    space = gaps(rects[:, None], rects[around.beside])[:, np.arange(4), [1, 1, 0, 0]]
    # On a long screenshot, only its two ends are margins, and all between them is the middle of a page.
    pages = np.tile(_pages(fragments.frame), 2)
    boxes = np.minimum(fragments.boxes * pages, 0.5) + np.maximum(0.5 - (1 - fragments.boxes) * pages, 0)
    edge = np.minimum(boxes[:, :2], 1 - boxes[:, 2:])
    return [
        fragments.sort[:, None] == np.array(list(Sort)),
        2 * boxes - 1,
        np.exp(-edge * 30),
        abs(2 * centres(boxes)[:, 0] - 1),
        np.log1p(extents(rects) / fragments.body) / 2,
        np.where(around.beside == NONE, 2, np.arcsinh(space / size[:, None]) / 2),
        np.arcsinh(2 * np.column_stack([columns.indent, columns.room, columns.first_word]) / size[:, None]) / 2,
        around.homes[:, 1:] != NONE,
        columns.root == np.arange(len(rects)),
        np.log1p(np.bincount(columns.root)[columns.root] - 1) / 2,
        np.minimum((rects[:, 0] - around.start) / size, 1),
    ]


def _look(fragments: Fragments) -> list[Values]:
    lines, size, count = fragments.sort == Sort.LINE, fragments.size, len(fragments.sort)
    area, pixels = np.maximum(areas(fragments.rects), 1), fragments.ink[:, 0] + fragments.shapes[:, 0]
    usual = np.median(fragments.ink[lines], axis=0) if lines.any() else np.zeros(fragments.ink.shape[1])
    aspect = np.clip(fragments.frame.width / fragments.frame.height, *ASPECTS)
    crowd = min(lines.sum() / _pages(fragments.frame).prod(), MOST_LINES)
    page = (np.log1p(crowd) / 3, fragments.frame.filmed, np.log(aspect))
    return [
        np.log(size / fragments.body),
        np.log(size / fragments.frame.unit / 0.04),
        lines * size / size[lines].max(initial=1),
        lines * np.log((fragments.ink[:, 1] + 0.5) / (usual[1] + 0.5)) * 2,
        lines * np.linalg.norm(fragments.ink[:, 2:] - usual[2:], axis=1) / 128,
        np.sqrt(np.minimum(pixels / area, 1)),
        fragments.shapes[:, 1:4],
        fragments.shapes[:, 4] / 128,
        np.log1p(fragments.shapes[:, 5]) / 2,
        fragments.scale == 0,
        np.tile(page, (count, 1)),
    ]


def _pairs(fragments: Fragments, around: Neighbourhood, columns: Columns, labels: Values, expected: Sides) -> Values:
    own, other = np.arange(len(labels))[:, None], around.neighbours
    a, b, boxes = fragments.rects[own], fragments.rects[other], fragments.boxes
    em = np.minimum(fragments.size[own], fragments.size[other])[..., None]
    space, ink, drop = gaps(a, b), fragments.ink, columns.baseline[other] - columns.baseline[own]
    upper, lower = np.where(drop > 0, own, other), np.where(drop > 0, other, own)
    housed, together = (
        np.maximum(around.homes[own], around.homes[other]) != NONE,
        around.homes[own] == around.homes[other],
    )
    written = (fragments.sort[own] == Sort.LINE) & (fragments.sort[other] == Sort.LINE)
    starts, wrap = around.start[other] - around.start[own], columns.room[upper] - columns.first_word[lower]
    lengths = np.dstack([b - a, space, (centres(b) - centres(a))[..., 0], starts, columns.indent[lower], wrap])
    return np.dstack(
        [
            iou(expected[own], expected[other]),
            share_in(boxes[other], expected[own]),
            share_in(boxes[own], expected[other]),
            np.sqrt(labels[own] * labels[other]).sum(axis=-1),
            np.stack([housed & together, housed & ~together], axis=-1).reshape(*other.shape, -1),
            np.arcsinh(3 * lengths / em) / 2,
            np.tanh(3 * (abs(drop) / columns.leading - 1)) * 2,
            np.minimum(abs(drop) / em[..., 0], 4) - 1,
            columns.root[own] == columns.root[other],
            np.clip(-space / np.maximum(np.minimum(extents(a), extents(b)), 1), 0, 1),
            around.beside[:, None] == other[..., None],
            share_in(a, b),
            share_in(b, a),
            np.log(fragments.size[other] / fragments.size[own]),
            written * np.log((ink[other, 1] + 0.5) / (ink[own, 1] + 0.5)) * 2,
            written * np.linalg.norm(ink[other, 2:] - ink[own, 2:], axis=-1) / 128,
            (fragments.scale[own] == fragments.scale[other]) & (fragments.scale[own] >= 0),
            own == other,
        ]
    )
