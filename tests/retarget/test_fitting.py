"""What a result looks like, judged by its pixels."""

import re
from collections import Counter
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline_lib.records import Kind, Region, Scene
from tests.retarget.drawing import (
    BODY,
    GREEN,
    PHONE,
    RED,
    TITLE,
    WIDTH,
    extent,
    fitted,
    landscape,
    lines_in,
    planned,
    slide,
)


@pytest.mark.parametrize(("ground", "ink"), [("white", "black"), ("black", "yellow")])
def test_on_a_phone_the_words_are_larger_and_in_their_order(ground, ink):
    pixels, regions = slide(ground, ink)
    made = planned(pixels, PHONE, regions)
    lines = [line for line in lines_in(made.layout.paint(pixels)) if len(line.text) > 1]
    assert made.method == "reflow"
    assert re.findall(r"\w+", " ".join(line.text for line in lines)) == re.findall(r"\w+", " ".join((TITLE, *BODY)))
    letterboxed = 32 * PHONE[0] / WIDTH
    assert np.median([(line.box[3] - line.box[1]) * PHONE[1] for line in lines[1:]]) > 1.5 * letterboxed


@pytest.mark.parametrize("size", [PHONE, (720, 720), (960, 720), (1280, 720), (2000, 500), (2560, 1440)])
def test_regions_are_whole_and_keep_their_proportions(size):
    pixels, regions = slide()
    result = fitted(pixels, size, regions)
    width, height = extent(result, RED)
    assert result.shape == (size[1], size[0], 3)
    assert width == pytest.approx(height, rel=0.03)
    assert width >= 255 * min(size[0] / WIDTH, size[1] / 720)


def test_the_same_shape_is_only_scaled():
    pixels, regions = slide()
    assert np.array_equal(fitted(pixels, pixels.shape[1::-1], regions), pixels)


def test_a_focus_enlarges_its_text_or_adds_a_detail_of_its_figure():
    pixels, regions = slide()
    plain, text, figure = (planned(pixels, PHONE, regions, focus=at).layout for at in (None, (0.3, 0.28), (0.5, 0.7)))
    assert text.settings[1].scale > 1.2 * plain.settings[1].scale
    assert figure.settings[-1].scale > 2 * figure.settings[-2].scale
    assert figure.settings[-1].block.rect.within(figure.settings[-2].block.rect)


def test_a_bullet_and_a_drawing_that_no_region_holds_are_not_lost():
    pixels, regions = slide()
    pixels[190:204, 30:44] = GREEN
    result = fitted(pixels, PHONE, regions[:2])
    assert min(extent(result, GREEN)) > 8
    assert min(extent(result, RED)) > 110


def test_a_listing_is_wrapped_only_if_it_would_be_tiny_and_keeps_its_rows():
    def rows_of(*lines):
        pixels = np.full((720, WIDTH, 3), 255, np.uint8)
        for at, line in enumerate(lines):
            cv2.putText(pixels, line, (40, 100 + 30 * at), cv2.FONT_HERSHEY_SIMPLEX, 0.6, (0, 0, 0), 1, cv2.LINE_AA)
        x, y, width, height = cv2.boundingRect((pixels[..., 0] < 200).view(np.uint8))
        code = Region(Kind.CODE, (x / WIDTH, y / 720, (x + width) / WIDTH, (y + height) / 720), "", 1)
        pieces = planned(pixels, PHONE, [code], scene=Scene.SLIDE).layout.pieces
        return Counter(source for source, _ in {(piece.source.y0, piece.target.y0) for piece in pieces})

    assert list(rows_of("total = 0", "print total").values()) == [1]
    wrapped = rows_of("total  =  0", "total  +=  " + "weight  *  value  +  " * 6, "print  total")
    assert [count > 1 for _, count in sorted(wrapped.items())] == [False, True, False]


def test_text_that_runs_from_the_right_is_not_wrapped():
    pixels, (title, body, figure) = slide()
    layout = planned(pixels, PHONE, [title, replace(body, text="שלום עולם"), figure], focus=(0.5, 0.7)).layout
    assert len(layout.settings[1].pieces) == 1


def test_a_subject_off_the_centre_survives_in_its_own_shape():
    width, height = extent(fitted(landscape((0.85, RED)), (320, 400), scene=Scene.ILLUSTRATION), RED)
    assert height > 110
    assert width == pytest.approx(height, rel=0.05)


@pytest.mark.parametrize("wish", [{"focus": (0.1, 0.575)}, {"keep": [(0.02, 0.4, 0.18, 0.75)]}])
def test_what_a_person_chooses_stays(wish):
    pixels = landscape((0.1, GREEN), (0.55, RED), (0.7, RED), (0.85, RED))
    assert extent(fitted(pixels, (240, 400), scene=Scene.PHOTOGRAPH), GREEN)[0] < 60
    width, height = extent(fitted(pixels, (240, 400), scene=Scene.PHOTOGRAPH, **wish), GREEN)
    assert height > 80
    assert width == pytest.approx(height, rel=0.03)


def test_people_at_both_ends_keep_their_proportions():
    people = [Region(Kind.PRESENTER, (x - 0.08, 0.4, x + 0.08, 0.75), "", 0) for x in (0.1, 0.9)]
    result = fitted(landscape((0.1, GREEN), (0.9, RED)), (300, 400), people, scene=Scene.PHOTOGRAPH)
    for width, height in (extent(result, GREEN), extent(result, RED)):
        assert width == pytest.approx(height, rel=0.03)


SIDES = st.one_of(st.integers(1, 8), st.integers(1, 700))
SPANS = st.tuples(st.floats(0, 0.9), st.floats(0.001, 1)).map(lambda span: (span[0], min(sum(span), 1)))
BOXES = st.tuples(SPANS, SPANS).map(lambda spans: (spans[0][0], spans[1][0], spans[0][1], spans[1][1]))
REGIONS = st.builds(
    Region, st.sampled_from([kind for kind in Kind if kind != "speech"]), BOXES, st.just("ab"), st.just(1)
)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.tuples(SIDES, SIDES),
    st.tuples(SIDES, SIDES),
    st.sampled_from(["blank", "noise", "slide"]),
    st.lists(REGIONS, max_size=4),
    st.sampled_from([None, Scene.SLIDE, Scene.PHOTOGRAPH]),
    st.none() | st.tuples(st.floats(0, 1), st.floats(0, 1)),
    st.lists(BOXES, max_size=2),
)
def test_any_picture_gets_exactly_any_size(shape, size, content, regions, scene, focus, keep):
    noise = np.random.default_rng(0).integers(256, size=(*shape, 3), dtype=np.uint8)
    pixels = {"blank": np.full_like(noise, 77), "noise": noise, "slide": SLIDE}[content]
    made = planned(pixels, size, regions, scene=scene, focus=focus, keep=keep)
    result = made.layout.paint(pixels)
    assert result.shape == (size[1], size[0], 3)
    assert content != "blank" or (result == 77).all()
    assert all(piece.target.x1 <= size[0] + 1 and piece.target.y1 <= size[1] + 1 for piece in made.layout.pieces)


SLIDE = slide()[0]


@pytest.mark.parametrize(("shape", "size"), [((20, 40_000), (16_000, 30)), ((40_000, 20), (300, 300))])
def test_a_very_long_strip(shape, size):
    pixels = np.random.default_rng(0).integers(256, size=(*shape, 3), dtype=np.uint8)
    assert fitted(pixels, size, scene=Scene.PHOTOGRAPH).shape == (size[1], size[0], 3)
