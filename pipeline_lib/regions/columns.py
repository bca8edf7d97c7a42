"""Where each line stands in its column: what a typesetter's indents, wraps and leading say about its paragraph."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pipeline_lib.regions.fragments import Fragments
from pipeline_lib.regions.neighbourhood import NONE, Neighbourhood
from pipeline_lib.regions.sides import Values
from pipeline_lib.regions.wording import descent

COLUMN_BREAK = 2.5
"""Ems of space that end a column of lines."""
INDENT = 0.35
"""Ems. A line that begins less far to the right of another is flush with it."""
USUAL_LEADING = 1.2
"""Ems from one baseline to the next, where a page does not show it."""


@dataclass(frozen=True, slots=True)
class Columns:
    """Parallel arrays, with a row for each fragment. Lengths are in pixels."""

    root: NDArray[np.intp]
    """The outermost line above it under which it is indented, or else itself."""
    indent: Values
    """From the start of that line."""
    room: Values
    """Between its end and its column's right edge."""
    first_word: Values
    """The width of that word, which would have gone on the line above if it had fitted."""
    baseline: Values
    leading: float
    """The page's closest usual distance between baselines."""


def find_columns(fragments: Fragments, around: Neighbourhood, body: NDArray[np.bool_]) -> Columns:
    """Follow the lines down the page. Only those of the ``body`` set a margin, which a title does not."""
    rects, size, count = fragments.rects, fragments.size, len(fragments.lines)
    baseline, first_word = rects[:, 3].copy(), np.zeros(len(rects))
    baseline[:count] -= size[:count] * [descent(line.text) for line in fragments.lines]
    shares = [(len(line.text.split()[0]) + 1) / (len(line.text) + 1) for line in fragments.lines]
    first_word[:count] = (rects[:count, 2] - rects[:count, 0]) * shares

    root, column, steps = np.arange(len(rects)), np.arange(len(rects)), []
    for at in np.argsort(rects[:count, 1] + rects[:count, 3], kind="stable").tolist():
        above = around.beside[at, 0]
        if above != NONE and body[above] and rects[at, 1] - rects[above, 3] < COLUMN_BREAK * size[at]:
            column[at] = column[above]
            steps.append(baseline[at] - baseline[above])
            if around.start[at] - around.start[root[above]] > INDENT * size[at]:
                root[at] = root[above]
    edge = rects[:, 2].copy()
    np.maximum.at(edge, column, rects[:, 2])
    leading = float(np.quantile(steps, 0.2)) if steps else USUAL_LEADING * fragments.body
    indent, room = around.start - around.start[root], edge[column] - rects[:, 2]
    return Columns(root, indent, room, first_word, baseline, max(leading, 1.0))
