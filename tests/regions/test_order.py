"""Regions come in the order in which a reader takes them, however they are given."""

import random

import pytest

from pipeline_lib.records import Kind
from pipeline_lib.regions.geometry import Rect
from pipeline_lib.regions.order import order_regions

PAGES = {
    "stages": "title 10 5 60 12, text 10 20 60 30, furniture 0 0 20 3, presenter 80 0 99 20",
    "columns": "text 5 10 95 15, text 5 20 51 40, text 5 45 45 60, text 49 20 95 40, text 55 45 95 60, text 5 70 95 80",
    "side figure": "text 5 20 45 30, text 5 35 45 60, text 5 75 45 90, figure 55 20 95 60, text 65 62 85 66",
    "centred formulas": "text 5 10 20 15, formula 35 20 65 30, text 5 35 15 40, formula 35 45 65 55",
    "grid": "figure 5 5 45 35, text 15 37 35 40, figure 55 5 95 35, text 65 37 85 40, figure 5 50 45 80,"
    "figure 55 50 95 80",
    "overlapping rows": "text 5 10 90 21, text 4 19 80 31, text 3 29 95 40",
}


@pytest.mark.parametrize("name", PAGES)
def test_the_order_is_the_readers(name):
    regions = [region.split() for region in PAGES[name].split(",")]
    given = random.Random(name).sample(range(len(regions)), len(regions))
    kinds, rects = [Kind(regions[at][0]) for at in given], [Rect(*map(float, regions[at][1:])) for at in given]
    assert [given[at] for at in order_regions(kinds, rects)] == sorted(given)


@pytest.mark.parametrize("count", [0, 1, 5, 40, 400])
def test_every_region_comes_once(count):
    chance = random.Random(count)
    rects = [
        Rect(x := chance.random(), y := chance.random(), x, y).grown(0.05, chance.random() / 9) for _ in range(count)
    ]
    assert sorted(order_regions(chance.choices(list(Kind), k=count), rects)) == list(range(count))
