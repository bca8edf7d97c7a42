"""Finds a page's regions. This module only puts the steps in order; ``docs/regions.md`` describes them."""

from collections.abc import Sequence

import numpy as np

from pipeline_lib.models.runtime import Engine
from pipeline_lib.models.views import Sight
from pipeline_lib.raster import Pixels
from pipeline_lib.records import Box, Kind, Line, Region
from pipeline_lib.regions.captions import tie_captions
from pipeline_lib.regions.fragments import Fragments, find_fragments
from pipeline_lib.regions.geometry import Rect
from pipeline_lib.regions.graph import build_graph
from pipeline_lib.regions.order import order_regions
from pipeline_lib.regions.transcript import transcribe
from pipeline_lib.regions.units import Unit, find_units


def find_regions(
    engine: Engine,
    pixels: Pixels,
    sight: Sight,
    lines: Sequence[Line],
    pictures: Sequence[Box] = (),
    moving: Sequence[Box] = (),
) -> tuple[Region, ...]:
    """Return a slide's regions in reading order. The text of each line is in exactly one of them."""
    fragments = find_fragments(pixels, sight, [line for line in lines if line.text.strip()], pictures, moving)
    units = []
    if len(fragments.rects):
        graph = build_graph(fragments, sight)
        units = find_units(fragments, graph, engine.run("units", graph.nodes, graph.edges, graph.neighbours))
    order = order_regions([unit.kind for unit in units], [unit.rect for unit in units])
    regions = [_region(units[at], fragments) for at in order]
    # What moved in a recording is a person, whatever a still of it looks like.
    seen = [r for r in regions if r.text or not any(Rect(*r.box).mostly_in(Rect(*box)) for box in moving)]
    known = [
        Region(Kind.PRESENTER, tuple(np.clip(box, 0, 1).tolist()), "", 0.0)
        for box in moving
        if not any(r.kind is Kind.PRESENTER and Rect(*box).mostly_in(Rect(*r.box)) for r in seen)
    ]
    return tie_captions([*seen, *known], pixels.shape[1] / pixels.shape[0])


def _region(unit: Unit, fragments: Fragments) -> Region:
    members = [at for at in unit.members.tolist() if at < len(fragments.lines)]
    text = transcribe(unit.kind, [(fragments.lines[at], Rect(*fragments.rects[at].tolist())) for at in members])
    return Region(unit.kind, unit.box, text, unit.salience, unit.confidence)
