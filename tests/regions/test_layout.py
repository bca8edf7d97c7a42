"""Whole pages: the regions that come out, under each sort of picture."""

import tracemalloc

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline_lib.raster import decode, pixel_box
from pipeline_lib.records import Face, Kind, Line, Region
from pipeline_lib.regions.drawing import COLOURS, draw_regions
from tests.regions.slides import WHITE, Slide, iou, tokens

PLOT = (800, 200, 1180, 520)
LECTURE = [
    (Kind.TITLE, "Bias and variance"),
    (Kind.TEXT, "A flexible model follows the\nnoise of its training sample"),
    (Kind.TEXT, "A rigid model misses the signal"),
    (Kind.FORMULA, "E = b + v + s(x)"),
    (Kind.FIGURE, "Capacity"),
    (Kind.FURNITURE, "Statistical Learning, week three"),
]


def lecture(**colours):
    slide = Slide(**colours)
    slide.write("Bias and variance", 90, 60, 46)
    slide.bullet("A flexible model follows the", 130, 210)
    slide.write("noise of its training sample", 130, 245)
    slide.bullet("A rigid model misses the signal", 130, 285)
    slide.write("E = b + v + s(x)", 250, 420)
    slide.plot(*PLOT)
    slide.write("Capacity", 940, 535, 18)
    slide.write("Statistical Learning, week three", 60, 688, 13)
    return slide


def summary(regions):
    return [(region.kind, region.text) for region in regions]


@pytest.mark.parametrize(
    "colours", [{}, {"paper": (30, 20, 10), "ink": WHITE}, {"paper": (0, 130, 0), "ink": (0, 0, 255)}]
)
def test_a_lecture_slide_comes_out_in_reading_order(colours):
    slide = lecture(**colours)
    regions = slide.regions()
    assert summary(regions) == LECTURE
    assert iou(regions[4].box, slide.box(*PLOT)) > 0.85


def test_a_gradient_behind_the_slide_changes_nothing():
    slide = lecture()
    slide.pixels = (slide.pixels * np.linspace(1, 0.55, 720)[:, None, None]).astype(np.uint8)
    assert summary(slide.regions()) == LECTURE


@pytest.mark.parametrize("degrees", [-6, 0, 4])
def test_a_filmed_slide_has_its_boxes_on_the_unturned_page(degrees):
    slide = lecture()
    moved = slide.film(degrees)
    regions = slide.regions()
    assert summary(regions)[:5] == LECTURE[:5]
    assert regions[0].box == pytest.approx(slide.lines[0].box)
    assert iou(regions[4].box, moved(slide.box(*PLOT))) > 0.85
    assert len(regions) == len(LECTURE)


def test_salience_ranks_the_title_then_content_then_asides_then_furniture():
    slide = lecture()
    slide.write("see the reading list for more", 90, 560, 12)
    salience = {region.text.split()[0]: region.salience for region in slide.regions()}
    assert salience["Bias"] > salience["Capacity"] > salience["see"] > salience["Statistical"]
    assert salience["Bias"] > salience["E"] > salience["see"]


def test_faint_small_print_in_a_corner_is_kept_as_furniture():
    slide = lecture()
    slide.ink = (215, 215, 215)
    slide.write("Draft only", 1180, 635, 14)
    assert (Kind.FURNITURE, "Draft only") in summary(slide.regions())


@pytest.mark.parametrize("level", [0, 128, 255])
@pytest.mark.parametrize("grain", [0, 5])
def test_a_blank_page_has_no_regions(level, grain):
    slide = Slide()
    slide.pixels = np.clip(np.random.default_rng(0).normal(level, grain, (720, 1280, 3)), 0, 255).astype(np.uint8)
    assert slide.regions() == ()


def test_a_template_gives_no_figures():
    slide = Slide()
    slide.pixels[:40], slide.pixels[690:] = (120, 60, 20), (120, 60, 20)
    slide.rule(60, 140, 1000, 140)
    slide.photo(1160, 50, 1250, 115)
    slide.write("Summary", 90, 70, 40)
    assert summary(slide.regions()) == [(Kind.TITLE, "Summary")]


def test_a_dark_soft_picture_is_a_figure():
    slide = Slide(paper=(0, 0, 0), ink=WHITE)
    slide.write("Summary", 90, 70, 40)
    slide.photo(700, 250, 1000, 550)
    slide.pixels[250:550, 700:1000] //= 3
    [_, figure] = slide.regions()
    assert iou(figure.box, slide.box(700, 250, 1000, 550)) > 0.9


def test_a_presenter_is_never_a_figure():
    slide = Slide()
    slide.write("Summary", 90, 70, 40)
    slide.photo(900, 400, 1240, 660)
    tile = slide.box(900, 400, 1240, 660)
    assert slide.regions()[1].kind is Kind.FIGURE
    assert slide.regions(moving=(tile,))[1:] == (Region(Kind.PRESENTER, tile, "", 0.0),)


def test_a_room_does_not_shatter():
    slide, chance = Slide(paper=(150, 160, 170)), np.random.default_rng(1)
    for x, y in chance.integers(0, (1200, 640), (60, 2)).tolist():
        slide.photo(x, y, x + 60, y + 60, seed=x)
    slide.film(2)
    assert [region.kind for region in slide.regions()] == [Kind.FIGURE]


def test_a_long_screenshot_keeps_each_paragraph():
    slide = Slide(600, 15000)
    for row in range(100):
        slide.write(f"Paragraph number {row} begins here and", 40, 200 + 145 * row, 14)
        slide.write("ends on the following line", 40, 222 + 145 * row, 14)
    regions = slide.regions()
    assert [region.text.split()[2] for region in regions] == [str(row) for row in range(100)]


def test_memory_stays_small_with_tens_of_thousands_of_components():
    slide = Slide(600, 9000)
    slide.pixels[(np.arange(9000) % 12 < 4)[:, None] & (np.arange(600) % 12 < 4)] = 0
    tracemalloc.start()
    regions = slide.regions()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(regions) < 10
    assert peak < 250e6  # the distances between its 37,500 dots alone would take 11 GB


def test_thousands_of_lines_all_arrive():
    slide = Slide(1600, 1600)
    slide.lines = [
        Line(slide.box(x, y, x + 24, y + 8), f"cell{x}x{y}") for x in range(20, 1560, 40) for y in range(20, 1580, 16)
    ]
    assert tokens(slide.regions()) == tokens(slide.lines)


SHARES = st.floats(0, 1)
BOXES = st.tuples(SHARES, SHARES, st.floats(0, 0.5), st.floats(0, 0.1)).map(
    lambda box: (box[0], box[1], min(box[0] + box[2], 1), min(box[1] + box[3], 1))
)
TEXTS = st.text(max_size=12) | st.sampled_from(
    [
        "A heading",
        "and so it goes on here",
        "• item one",
        "x = y + 1",
        "7",
        "(2)",
        "# note",
        "print(x)",
        "机器学习",
        "...",
    ]
)
LINES = st.builds(Line, BOXES, TEXTS, st.floats(0.5, 1), st.sampled_from(Face))


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(
    size=st.sampled_from([(1, 1), (2, 300), (300, 3), (17, 13), (320, 180), (200, 300)]),
    lines=st.lists(LINES, max_size=25),
    strokes=st.lists(BOXES, max_size=10),
    pictures=st.lists(BOXES, max_size=2),
    moving=st.lists(BOXES, max_size=1),
    tilt=st.none() | st.integers(-10, 10),
)
def test_any_page_gives_sound_regions_that_hold_each_line_once(size, lines, strokes, pictures, moving, tilt):
    slide = Slide(*size)
    for box in (*strokes, *(line.box for line in lines[::2])):
        x0, y0, x1, y1 = pixel_box(box, slide.pixels.shape)
        cv2.rectangle(slide.pixels, (x0, y0), (x1, y1), slide.ink, 1)
    if tilt is not None:
        slide.film(tilt)
    slide.lines = lines
    regions = slide.regions(pictures=tuple(pictures), moving=tuple(moving))
    assert tokens(regions) == tokens(lines)
    assert regions == slide.regions(pictures=tuple(pictures), moving=tuple(moving))
    assert sum(region.kind is Kind.TITLE for region in regions) <= 1
    for region in regions:
        x0, y0, x1, y1 = region.box
        assert 0 <= x0 <= x1 <= 1 and 0 <= y0 <= y1 <= 1 and 0 <= region.salience <= 1


def test_drawing_outlines_each_region_in_the_colour_of_its_kind():
    slide = lecture()
    regions = slide.regions()
    drawn = decode(draw_regions(slide.page(), regions))
    assert drawn.shape == slide.pixels.shape
    for region in regions:
        x0, y0, _, y1 = pixel_box(region.box, drawn.shape)
        assert drawn[(y0 + y1) // 2, x0 - 2].tolist() == pytest.approx(COLOURS[region.kind], abs=30)
