"""Chooses how a picture is fitted: its scene decides between the warps, and courseware is reflowed where that wins."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pipeline_lib.models.runtime import Engine, Maps
from pipeline_lib.raster import Pixels
from pipeline_lib.records import Box, Kind, Point, Region, Scene
from pipeline_lib.regions.geometry import Rect
from pipeline_lib.retarget.blocks import ASIDE, find_blocks
from pipeline_lib.retarget.gaze import Gaze, backbone_levels, trace
from pipeline_lib.retarget.glance import glance
from pipeline_lib.retarget.importance import importance
from pipeline_lib.retarget.layouts import Layout, Size, in_pixels
from pipeline_lib.retarget.model import shipped
from pipeline_lib.retarget.reflow import Reflow, reflow
from pipeline_lib.retarget.scenes import scene_of
from pipeline_lib.retarget.warp import Warp, warp_page, warp_picture

PICTURES = (Scene.PHOTOGRAPH, Scene.ILLUSTRATION)
WORTH_REFLOWING = 1.2
"""How much larger than in the warp the content must get, to make up for losing the page's arrangement."""
SAME_SHAPE = 1.05
"""Within this ratio of aspects, a page is left as it was arranged."""
MOST_REGIONS = 200
"""A page with more is a poster or a map, whose arrangement is its meaning."""
SMALLEST_REFLOW = 120
"""Pixels across. No type can be read in less."""
LABELLED = 8
"""Letters. Where they lie in a figure is not known, so all of it keeps its proportions."""
_RIM = 0.008  # of the page, around a region, so that its outermost ink is rigid and clear of the edge


@dataclass(frozen=True, slots=True)
class Plan:
    """How one picture is fitted to one size, and why."""

    scene: Scene
    gaze: Gaze
    importance: Maps
    layout: Layout

    @property
    def method(self) -> str:
        return "reflow" if isinstance(self.layout, Reflow) else "warp"


def plan(
    engine: Engine,
    pixels: Pixels,
    size: Size,
    regions: Sequence[Region] = (),
    *,
    focus: Point | None = None,
    keep: Sequence[Box] = (),
    scene: Scene | None = None,
) -> Plan:
    """``focus`` is where the gaze starts, and the boxes to ``keep`` stay whole and in proportion. Both are in 0..1."""
    seen, weights = glance(pixels), shipped()
    levels = backbone_levels(engine, seen)
    gaze = trace(seen, levels, weights)
    scene = scene or scene_of(gaze, pixels.shape, regions, weights)
    asked = list(keep)
    if focus or keep:
        gaze = trace(seen, levels, weights, focus, keep)
        asked += [tuple(gaze.path[0].tolist())] if focus else []
    heat, rim = importance(gaze, weights, regions, asked), _RIM * max(pixels.shape[:2])
    fixed = [r.box for r in regions if scene not in PICTURES or r.kind is Kind.PRESENTER or _is_lettering(r)]
    rigid = [in_pixels(box, pixels.shape).grown(rim, rim) for box in (*fixed, *asked)]
    if scene in PICTURES:
        return Plan(scene, gaze, heat, warp_picture(pixels, size, heat, rigid))
    warp = warp_page(pixels, size, rigid)
    return Plan(scene, gaze, heat, _better_reflow(pixels, warp, regions, focus, keep) or warp)


def _is_lettering(region: Region) -> bool:
    """OCR finds a stray letter or two in many a drawing, so a figure needs more to count as a labelled one."""
    return sum(map(str.isalnum, region.text)) >= (LABELLED if region.kind is Kind.FIGURE else 2)


def _better_reflow(
    pixels: Pixels, warp: Warp, regions: Sequence[Region], focus: Point | None, keep: Sequence[Box]
) -> Reflow | None:
    narrowing = pixels.shape[1] / pixels.shape[0] / (warp.size[0] / warp.size[1])
    if narrowing < SAME_SHAPE or not 0 < len(regions) <= MOST_REGIONS or min(warp.size) < SMALLEST_REFLOW:
        return None
    areas = [(region.kind, in_pixels(region.box, pixels.shape).area) for region in regions]
    person = sum(area for kind, area in areas if kind is Kind.PRESENTER)
    if (
        person > sum(area for _, area in areas) / 2 and not focus
    ):  # a view of a person in a room is no page to be taken apart
        return None
    flowed = reflow(pixels, find_blocks(pixels, regions, keep), warp.size, focus)
    if flowed is None or focus:
        return flowed
    settings = [setting for setting in flowed.settings if setting.block.kind not in ASIDE]
    gains = np.log([setting.scale / warp.scale for setting in settings])
    gain = np.exp(np.average(gains, weights=[_weight(each.block.kind, each.block.rect) for each in settings]))
    return flowed if gain >= WORTH_REFLOWING else None


def _weight(kind: Kind, rect: Rect) -> float:
    """Text gains more from size than a figure does, and a title is large enough already."""
    return rect.area * {Kind.FIGURE: 0.25, Kind.TITLE: 0.25}.get(kind, 1)
