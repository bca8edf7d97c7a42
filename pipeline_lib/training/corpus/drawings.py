"""Decides which of a page's pictures and shapes are figures, and which are too entangled to tell."""

from collections.abc import Sequence

from pipeline_lib.records import Kind
from pipeline_lib.regions.geometry import Rect, groups, hull, touching
from pipeline_lib.training.corpus.draft import Draft

NEAR = 12
"""Pixels. Things within twice this of each other may be parts of one diagram."""
LEAST_AREA, LEAST_HEIGHT = 0.03, 0.17
"""Shares of the page. A smaller picture may be a logo or a formula."""
MOST_WRITTEN = 0.4
"""A picture with more of its ink in lines may be a formula, a listing or a table."""
MOST_OVERHANG = 1.15
"""How much the labels on a picture may add to its area."""


def add_drawings(draft: Draft, pictures: Sequence[Rect], loose: Sequence[Rect]) -> None:
    """Label each picture that stands alone, with the loose shapes on it, as a figure. The rest is doubtful."""
    inked = [rect for picture in pictures if (rect := draft.shrunk(picture))]
    parts = [*inked, *loose]
    for members in groups(len(parts), touching([part.grown(NEAR, NEAR) for part in parts])):
        whole, first = hull(parts[at] for at in members), parts[members[0]]
        alone = sum(at < len(inked) for at in members) == 1 and whole.area < MOST_OVERHANG * first.area
        draft.add(Kind.FIGURE if alone and _is_figure(draft, whole) else None, whole)


def _is_figure(draft: Draft, rect: Rect) -> bool:
    return (
        rect.area > LEAST_AREA * draft.whole.area
        and rect.height > LEAST_HEIGHT * draft.whole.height
        and draft.written_share(rect) < MOST_WRITTEN
    )
