"""Gives each region of a recording's page the moment at which it first appears."""

from collections.abc import Sequence
from dataclasses import replace

from pipeline_lib.records import Page, Region
from pipeline_lib.regions.geometry import Rect

INSIDE = 0.5  # share of some ink's box that lies in a region which it belongs to, or of the region in that box


def with_times(page: Page, regions: Sequence[Region]) -> tuple[Region, ...]:
    """Set each region's start to that of its earliest ink, or of the page where it has none. A still has no times."""
    if page.start is None:
        return tuple(regions)
    ink = [(Rect(*appearance.box), appearance.time) for appearance in page.appearances]
    return tuple(replace(region, start=_earliest(Rect(*region.box), ink, page.start)) for region in regions)


def _earliest(region: Rect, ink: Sequence[tuple[Rect, float]], default: float) -> float:
    times = (time for box, time in ink if max(box.share_in(region), region.share_in(box)) > INSIDE)
    return min(times, default=default)
