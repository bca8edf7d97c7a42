"""Chooses how a picture is fitted: its scene decides between the warps, and courseware is reflowed where that wins."""

from collections.abc import Sequence
from dataclasses import dataclass

from pipeline_lib.models.runtime import Engine
from pipeline_lib.raster import Pixels
from pipeline_lib.records import Box, Kind, Point, Region, Scene
from pipeline_lib.regions.geometry import Rect
from pipeline_lib.retarget.blocks import find_blocks
from pipeline_lib.retarget.gaze import Gaze, backbone_levels, first_patch, trace
from pipeline_lib.retarget.glance import glance
from pipeline_lib.retarget.grouping import find_parts
from pipeline_lib.retarget.importance import Importance, importance
from pipeline_lib.retarget.layouts import Layout, Size, in_pixels, in_shares
from pipeline_lib.retarget.model import shipped
from pipeline_lib.retarget.objects import by_cell
from pipeline_lib.retarget.painting import Reflow
from pipeline_lib.retarget.parts import LABELLED, Part
from pipeline_lib.retarget.reflow import reflow
from pipeline_lib.retarget.scenes import PICTURES, find_scene
from pipeline_lib.retarget.warp import Warp, warp_page, warp_picture

WORTH_REFLOWING = 1.1
"""How much larger than in the warp the content must get, to make up for losing the page's arrangement."""
SAME_SHAPE = 1.05
"""Within this ratio of aspects, a page is left as it was arranged."""
MOST_REGIONS = 80
"""A page with more is a poster or a map, whose arrangement is its meaning."""
SMALLEST_REFLOW = 120
"""Pixels across. No type can be read in less."""
DIAGRAM = 60
"""Letters. A figure with as many is kept whole. One with fewer is a picture with a sign or a speech bubble in it."""
_RIM = 0.008  # of the page, around a region, so that its outermost ink is rigid and clear of the edge


@dataclass(frozen=True, slots=True)
class Plan:
    """How one picture is fitted to one size, and why."""

    scene: Scene
    gaze: Gaze
    importance: Importance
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
    gaze = trace(seen, backbone_levels(engine, seen), weights, focus, keep)
    scene = scene or find_scene(engine, pixels, regions)
    asked = _asked(focus, keep)
    heat = importance(gaze, by_cell(pixels, seen), weights, regions, asked)
    if scene not in PICTURES:
        return Plan(scene, gaze, heat, fit_page(pixels, size, regions, focus, keep))
    fixed = [region.box for region in regions if region.kind is Kind.PRESENTER or _has_words(region, DIAGRAM)]
    firm = [region.box for region in regions if _has_words(region, LABELLED)]
    return Plan(scene, gaze, heat, warp_picture(pixels, size, heat, _rigid(pixels, [*fixed, *asked]), firm))


def fit_page(
    pixels: Pixels, size: Size, regions: Sequence[Region], focus: Point | None = None, keep: Sequence[Box] = ()
) -> Layout:
    """Fit a slide, a board or a document. Nothing of it is cropped, so its regions say all that matters."""
    parts = find_parts(pixels, regions, keep) if 0 < len(regions) <= MOST_REGIONS else None
    shape = pixels.shape[1], pixels.shape[0]
    boxes = [in_shares(part.rect, shape) for part in parts] if parts else [region.box for region in regions]
    warp = warp_page(pixels, size, _rigid(pixels, [*boxes, *_asked(focus, keep)]))
    return (_better_reflow(pixels, warp, parts, focus) if parts else None) or warp


def _asked(focus: Point | None, keep: Sequence[Box]) -> list[Box]:
    return [*keep, first_patch(focus)] if focus else list(keep)


def _rigid(pixels: Pixels, boxes: Sequence[Box]) -> list[Rect]:
    rim = _RIM * max(pixels.shape[:2])
    return [in_pixels(box, pixels.shape).grown(rim, rim) for box in boxes]


def _has_words(region: Region, in_figure: int) -> bool:
    """Where a figure's letters lie is not known, so what is done for them is done for all of it."""
    return sum(map(str.isalnum, region.text)) >= (in_figure if region.kind is Kind.FIGURE else 2)


def _better_reflow(pixels: Pixels, warp: Warp, parts: Sequence[Part], focus: Point | None) -> Reflow | None:
    narrowing = pixels.shape[1] / pixels.shape[0] / (warp.size[0] / warp.size[1])
    if narrowing < SAME_SHAPE or min(warp.size) < SMALLEST_REFLOW or len(parts) > 2 * MOST_REGIONS:
        return None
    person = sum(part.rect.area * (1 if part.kind is Kind.PRESENTER else -1) for part in parts) > 0
    if person and not focus:  # a view of a person in a room is no page to be taken apart
        return None
    flowed = reflow(pixels, find_blocks(pixels, parts), warp.size, focus)
    return flowed if flowed and (focus or flowed.scale >= WORTH_REFLOWING * warp.scale) else None
