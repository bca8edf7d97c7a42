"""Gives each region of a recording's page the moment at which it first appears."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from pipeline_lib.records import Page, Region
from pipeline_lib.regions.geometry import Rect

INSIDE = 0.5  # share of some ink's box that lies in a region which it belongs to, or of the region in that box
LARGER = 4  # times a region's area; a larger box holds other things too, and is its time only for want of another
SPECK, SPECK_SHARE = 0.0005, 0.05  # ink that is less than this share of the page and of its region starts nothing


def with_times(page: Page, regions: Sequence[Region]) -> tuple[Region, ...]:
    """Set each region's start to that of its earliest ink, or of the page where it has none. A still has no times.

    Ink that is left from an earlier page counts only in a region that has nothing new.
    """
    if page.start is None:
        return tuple(regions)
    ink = [(Rect(*appearance.box), appearance.time) for appearance in page.appearances]
    return tuple(replace(region, start=_earliest(Rect(*region.box), ink, page.start)) for region in regions)


def _earliest(region: Rect, ink: Sequence[tuple[Rect, float]], start: float) -> float:
    parts = [(time, box.area * box.share_in(region)) for box, time in ink if _belongs(box, region)]
    parts = sorted(parts or [(time, region.area) for box, time in ink if region.share_in(box) > INSIDE])
    least = min(SPECK, SPECK_SHARE * sum(area for _, area in parts))
    for chosen in ([part for part in parts if part[0] >= start], parts):
        for (time, _), area in zip(chosen, accumulate(area for _, area in chosen), strict=True):
            if area >= least:
                return time
    return start


def _belongs(box: Rect, region: Rect) -> bool:
    return box.share_in(region) > INSIDE or (region.share_in(box) > INSIDE and box.area < LARGER * region.area)
