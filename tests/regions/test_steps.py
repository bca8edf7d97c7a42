"""Each step of the method against a reference or a known answer."""

import math
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline_lib.regions import cleaning
from pipeline_lib.regions.closing import close_scales, find_shapes
from pipeline_lib.regions.geometry import Rect, groups, meeting, touching
from pipeline_lib.regions.peaks import find_scales
from pipeline_lib.regions.strokes import find_components, find_ink
from tests.regions.slides import Slide

quick = settings(max_examples=40, deadline=None, derandomize=True, database=None)
RECTS = st.lists(
    st.builds(lambda x, y, w, h: Rect(x, y, x + w, y + h), *[st.integers(0, 30)] * 2, *[st.integers(0, 10)] * 2),
    max_size=20,
)


def prose():
    slide = Slide(900, 506)
    for row in range(8):
        slide.write("The quick brown fox jumps over the lazy dog again", 120, 100 + 40 * row, 20)
    return slide


def components(slide):
    return find_components(find_ink(slide.pixels), {}, [])


@quick
@given(RECTS, RECTS)
def test_the_sweep_finds_what_comparing_all_pairs_does(first, second):
    assert touching(first) == [(a, b) for a, b in combinations(range(len(first)), 2) if first[a].gap(first[b]) <= 0]
    every = product(range(len(first)), range(len(second)))
    assert meeting(first, second) == [(a, b) for a, b in every if first[a].gap(second[b]) <= 0]


def test_groups_follow_chains_of_links():
    assert groups(6, [(4, 2), (2, 0), (3, 5)]) == [[0, 2, 4], [1], [3, 5]]


def test_gamma_widens_the_contrast_of_a_washed_out_picture_and_of_a_dim_one():
    for paper, ink in ((240, 220), (20, 40)):
        pixels = np.full((80, 80, 3), paper, np.uint8)
        pixels[41, 41] = ink
        assert np.ptp(cleaning.correct_gamma(pixels)) > abs(paper - ink)


def test_smoothing_removes_grain_and_keeps_an_edge():
    step = np.repeat([60, 200], 50)[None, :, None]
    pixels = np.random.default_rng(0).normal(step, 5, (100, 100, 3)).astype(np.uint8)
    smoothed = cleaning.smooth(pixels)
    assert smoothed[:, :45].std() < 0.6 * pixels[:, :45].std()
    assert smoothed[:, 50].mean() - smoothed[:, 49].mean() > 135


@pytest.mark.parametrize("degrees", [-9, -2, 0, 3.5, 7])
def test_the_tilt_is_found_and_undone(degrees):
    slide = prose()
    slide.film(-degrees)
    pixels = cleaning.correct_gamma(slide.pixels)
    skew = cleaning.find_skew(pixels)
    assert math.degrees(skew) == pytest.approx(degrees, abs=0.5)
    assert cleaning.find_skew(cleaning.straighten(pixels, cleaning.Frame(900, 506, skew))) == 0


def test_a_sloping_graph_does_not_tilt_a_straight_page():
    slide = prose()
    slide.rule(100, 490, 800, 430)
    assert cleaning.find_skew(slide.pixels) == 0


@quick
@given(st.floats(-0.2, 0.2), st.floats(50, 400), st.floats(25, 200))
def test_placing_a_box_undoes_mapping_it_to_the_page(skew, width, height):
    frame, rect = cleaning.Frame(900, 500, skew), Rect(200, 150, 200 + min(width, 8 * height), 150 + height)
    back = frame.place(frame.box(rect))
    assert (back.x0, back.y0, back.x1, back.y1) == pytest.approx((rect.x0, rect.y0, rect.x1, rect.y1))


@pytest.mark.parametrize("colours", [{}, {"paper": (0, 0, 0), "ink": (255, 255, 255)}])
def test_stroke_widths_are_measured_in_either_polarity(colours):
    slide, widths = Slide(900, 506, **colours), [1, 2, 3, 6, 9]
    for at, width in enumerate(widths):
        slide.pixels[100:400, 100 + 150 * at : 100 + 150 * at + width] = slide.ink
    assert components(slide).stroke == pytest.approx(widths, rel=0.05)


def test_density_peaks_part_large_type_from_small():
    slide = Slide(900, 506)
    slide.write("HEADS AND BODY", 100, 40, 50)
    for row in range(4):
        slide.write("SOME SMALL WORDS UNDER THE HEAD", 100, 200 + 40 * row, 16)
    parts = components(slide)
    scales, heading = find_scales(parts), parts.sides[:, 1] < 150
    assert set(scales[heading]).isdisjoint(scales[~heading])
    assert np.mean(scales[~heading] == 0) > 0.8


def test_each_scale_is_closed_at_its_own_size():
    slide = Slide(900, 506)
    for at in range(10):
        slide.pixels[100:130, 100 + 20 * at : 106 + 20 * at] = 0
    for at in range(30):
        slide.pixels[300:308, 100 + 15 * at] = 0
    parts = components(slide)
    scales, every = find_scales(parts), np.ones(40, bool)
    shapes = find_shapes(parts, scales, every, close_scales(parts, scales, every))
    assert shapes.sides[0].tolist() == [100, 100, 286, 130]
    assert len(shapes.sides) == 31  # the same gap of 14 pixels is a word's space in large type and a gutter in fine
