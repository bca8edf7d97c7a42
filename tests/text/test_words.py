"""OCR: what it reads, where it says it is, and what it does not read twice."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from pipeline_lib.errors import MediaError
from pipeline_lib.models.files import BUNDLED
from pipeline_lib.raster import encode
from pipeline_lib.records import Line, Page
from pipeline_lib.stages import PageReader
from pipeline_lib.text import words
from pipeline_lib.trial import check_models


def picture(lines, size=(960, 540), ink="black", paper="white"):
    """Draw ``(x, y, type size, text)`` lines, and return the picture with the true box of each."""
    image = Image.new("RGB", size, paper)
    draw, boxes = ImageDraw.Draw(image), []
    for x, y, points, text in lines:
        font = ImageFont.load_default(points)
        draw.text((x, y), text, ink, font)
        boxes.append(tuple(np.array(draw.textbbox((x, y), text, font)) / (*size, *size)))
    return np.asarray(image), boxes


def lines_of(pixels, reader=None, **fields):
    (reading,) = (reader or PageReader()).read([Page(1, encode(pixels), **fields)])
    return reading.lines


def texts(pixels, reader=None, **fields):
    return [line.text for line in lines_of(pixels, reader, **fields)]


@pytest.fixture
def recognised(monkeypatch):
    """The texts that the recogniser has been run for."""
    calls, recognise = [], words.recognise_all

    def spy(*arguments):
        readings = recognise(*arguments)
        calls.extend(text for text, _ in readings)
        return readings

    monkeypatch.setattr(words, "recognise_all", spy)
    return calls


@pytest.mark.parametrize(
    ("x", "y", "points", "dark"), np.random.default_rng(0).integers((5, 5, 16, 0), (251, 441, 65, 2), (10, 4)).tolist()
)
def test_a_line_is_read_and_boxed_tightly_wherever_it_stands(x, y, points, dark):
    pixels, (box,) = picture(
        [(x, y, points, "Typical eigenvalue")], ink="white" if dark else "black", paper="navy" if dark else "white"
    )
    (line,) = lines_of(pixels)
    assert line.text == "Typical eigenvalue"
    assert line.box == pytest.approx(box, abs=0.008)


@pytest.mark.parametrize(("ink", "paper"), [("black", "white"), ("#ccc", "#222")])
def test_a_page_of_small_type_gets_a_closer_look(ink, paper):
    lines = [(40, 40 + 21 * row, 14, f"statement number {row} follows from the lemma") for row in range(11, 23)]
    assert texts(picture(lines, (1920, 1080), ink, paper)[0]) == [line[3] for line in lines]


def test_a_long_screenshot_gives_each_line_once():
    lines = [(30, 20 + 197 * row, 26, f"Paragraph {row} of the page") for row in range(25)]
    assert texts(picture(lines, (600, 5000))[0]) == [line[3] for line in lines]


@pytest.mark.parametrize("degrees", [-90, -12, 6, 90])
def test_tilted_lines_and_axis_labels_are_read(degrees):
    pixels = picture([(340, 250, 32, "Validation error")])[0]
    turned = cv2.warpAffine(pixels, cv2.getRotationMatrix2D((480, 270), degrees, 1), (960, 540), borderValue=(255,) * 3)
    assert texts(turned) == ["Validation error"]


def test_a_line_that_stays_on_screen_is_read_once(recognised):
    reader, title = PageReader(), (40, 30, 44, "Linear regression")
    texts(picture([title, (60, 200, 30, "The slope is 0.35")])[0], reader)
    again = picture([title, (60, 200, 30, "The slope is 0.85")])[0]
    grainy = (again + np.random.default_rng(0).normal(0, 3, again.shape)).clip(0, 255).astype(np.uint8)
    assert texts(grainy, reader) == ["Linear regression", "The slope is 0.85"]
    assert recognised == ["Linear regression", "The slope is 0.35", "The slope is 0.85"]


def test_one_changed_digit_in_small_type_is_read_again():
    reader = PageReader()
    for digit in "0386951":
        assert texts(picture([(60, 200, 16, f"Due in week 1{digit}")])[0], reader) == [f"Due in week 1{digit}"]


def test_the_text_layer_is_kept_and_not_read_again(recognised):
    pixels, boxes = picture([(40, 30, 44, "From the layer"), (60, 300, 30, "Only in pixels")])
    assert texts(pixels, layer=(Line(boxes[0], "From the layer"),)) == ["From the layer", "Only in pixels"]
    assert recognised == ["Only in pixels"]


def test_only_the_unread_areas_are_read_and_never_a_presenter():
    pixels = picture([(40, 30, 30, "Outside"), (40, 300, 30, "Inside"), (700, 450, 30, "Name badge")])[0]
    assert texts(pixels, unread=((0, 0.5, 1, 1),), moving=((0.7, 0.7, 1, 1),)) == ["Inside"]


def test_small_type_that_runs_under_a_webcam_tile_is_measured_without_the_tile():
    footer = "Numerical methods, winter term, third lecture: scaling to large sets of data, with thanks to all"
    pixels, (box,) = picture([(20, 1030, 24, footer)], (1920, 1080), "white", "#384048")
    pixels = pixels.copy()
    pixels[900:, 900:1220] = np.random.default_rng(0).integers(170, 230, (180, 320, 1))
    (line,) = lines_of(pixels, moving=((900 / 1920, 900 / 1080, 1220 / 1920, 1),))
    assert line.text.startswith(footer[:70])
    assert line.box[1::2] == pytest.approx(box[1::2], abs=3 / 1080)


def test_overlapping_areas_give_a_line_once():
    pixels = picture([(300, 250, 30, "Shared by both")])[0]
    assert texts(pixels, unread=((0, 0, 0.8, 0.8), (0.2, 0.2, 1, 1))) == ["Shared by both"]


@pytest.mark.parametrize("size", [(1, 1), (2, 900), (900, 3), (960, 540)])
def test_noise_of_any_shape_has_no_words(size):
    assert texts(np.random.default_rng(1).integers(0, 256, (size[1], size[0], 3), np.uint8)) == []


def test_the_trial_passes_the_bundled_networks_and_refuses_others(tmp_path):
    check_models(BUNDLED)
    (tmp_path / "text.onnx").write_text("not a network")
    for wrong in (BUNDLED.detector, tmp_path / "text.onnx"):
        with pytest.raises(MediaError, match="not one of PP-OCR's"):
            check_models(replace(BUNDLED, recogniser=wrong))
