"""Region graphs with their true answers, which come from nothing but the boxes of a page's labels."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pipeline_lib.models.classes import BACKGROUND, KINDS
from pipeline_lib.models.runtime import Engine
from pipeline_lib.models.views import look
from pipeline_lib.raster import decode
from pipeline_lib.records import Kind, Page
from pipeline_lib.regions.fragments import Fragments, Sort, find_fragments
from pipeline_lib.regions.graph import Graph, build_graph
from pipeline_lib.regions.sides import Values, areas, grown, iou, share_in
from pipeline_lib.text.words import WordReader
from pipeline_lib.training.samples import Sample

SLACK = 0.008
"""Of the page: by how much a fragment may stand out of its region."""
LINE_INSIDE, INSIDE, SAME = 0.5, 0.9, 0.7
"""The share of a line and of any other fragment that is in its region, and the IoU of a box that is its region."""
NO_UNIT = -1


@dataclass(frozen=True, slots=True)
class Example:
    """Parallel arrays, with a row for each node of a graph."""

    graph: Graph
    classes: NDArray[np.intp]
    units: NDArray[np.intp]
    """The index of its label, or `NO_UNIT`."""
    weights: Values
    """Less in a region of many fragments, and 0 where the labels say nothing."""
    keys: Values
    key_weights: Values
    """They sum to 1 over each region that was judged."""


def make_examples(engine: Engine, recogniser: Path, samples: Iterable[Sample]) -> Iterator[Example]:
    """Yield the graph of each page that shows something. Lines that are not known are read by OCR."""
    for sample in samples:
        pixels = decode(sample.jpeg)
        (sight,) = look(engine, [pixels])
        lines = sample.lines
        if lines is None:
            lines = WordReader(engine, recogniser).read(Page(1, sample.jpeg), pixels, sight)
        fragments = find_fragments(pixels, sight, [line for line in lines if line.text.strip()], sample.pictures)
        if len(fragments.rects):
            yield answer(sample, fragments, build_graph(fragments, sight))


def answer(sample: Sample, fragments: Fragments, graph: Graph) -> Example:
    """Give each fragment the label that holds it best. A line in no label is furniture."""
    labels, boxes, lines = sample.labels or (), fragments.boxes[:, None], fragments.sort == Sort.LINE
    true = np.reshape([label.box for label in labels], (-1, 4))
    inside, alike = share_in(boxes, grown(true, SLACK)), iou(boxes, true)
    holds = (inside >= np.where(lines, LINE_INSIDE, INSIDE)[:, None]) | (alike >= SAME)
    merit = np.column_stack([np.where(holds, inside + alike, -1), np.zeros(len(lines))])
    units = np.where(holds.any(axis=1), merit.argmax(axis=1), NO_UNIT)
    classes = np.array([*(KINDS.index(label.kind) for label in labels), BACKGROUND])[units]
    classes[lines & (units == NO_UNIT)] = KINDS.index(Kind.FURNITURE)

    ignored = share_in(boxes, np.reshape(sample.ignored, (-1, 4))).sum(axis=1) > 0.3
    weights = np.bincount(units + 1)[units + 1] ** -0.5 * ~(ignored & (units == NO_UNIT))
    weights[(units == NO_UNIT) & ~ignored] = np.clip(np.sqrt(areas(fragments.boxes)) * 8, 0.2, 1)[
        (units == NO_UNIT) & ~ignored
    ]
    side = np.sqrt(np.maximum(areas(fragments.rects), 1))
    # A page on which only the furniture was judged would teach that nothing is key.
    judged = all(label.key is not None for label in labels) & (units != NO_UNIT)
    keys = np.array([*(bool(label.key) for label in labels), False], np.float64)[units]
    return Example(graph, classes, units, weights, keys, judged * side / np.bincount(units + 1, side)[units + 1])
