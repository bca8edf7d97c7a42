"""What a reflow keeps together, what it takes apart, and that it loses nothing."""

import re

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from pipeline_lib.records import Kind, Region
from pipeline_lib.regions.geometry import Rect
from pipeline_lib.retarget.painting import Reflow
from pipeline_lib.retarget.planning import fit_page
from tests.retarget.drawing import BODY, GREEN, HEIGHT, PHONE, RED, WIDTH, extent, lines_in


class Slide:
    def __init__(self):
        self.image, self.regions = Image.new("RGB", (WIDTH, HEIGHT), "white"), []
        self.draw = ImageDraw.Draw(self.image)
        self.text("Overview", 60, 30, 48, Kind.TITLE)

    def region(self, kind, box, text=""):
        self.regions.append(Region(kind, tuple(np.divide(box, (WIDTH, HEIGHT) * 2).tolist()), text, 0.8))

    def text(self, text, x, y, size=30, kind=Kind.TEXT, spacing=10):
        style = {"font": ImageFont.load_default(size), "spacing": spacing}
        self.draw.multiline_text((x, y), text, "black", **style)
        self.region(kind, self.draw.multiline_textbbox((x, y), text, **style), text)

    def fitted(self, size=PHONE):
        pixels = cv2.cvtColor(np.asarray(self.image), cv2.COLOR_RGB2BGR)
        layout = fit_page(pixels, size, self.regions)
        assert isinstance(layout, Reflow)
        return layout, layout.paint(pixels)


def holders(layout, *box):
    return [piece for piece in layout.pieces if Rect(*box).share_in(piece.source) > 0.99]


@pytest.mark.parametrize("clearance", [0, 14])
def test_boxes_with_their_labels_and_arrows_move_as_one(clearance):
    slide = Slide()
    slide.text("\n".join(BODY), 60, 130)
    for x, y, label in ((100, 320, "Parse"), (480, 320, "Check"), (480, 560, "Emit")):
        slide.draw.rectangle((x, y, x + 220, y + 110), outline="navy", width=3)
        slide.text(label, x + 70, y + 36)
    slide.draw.line((320 + clearance, 375, 470 - clearance, 375), "navy", 3)
    slide.draw.regular_polygon((468 - clearance, 375, 13), 3, 270, "navy")
    slide.draw.line((590, 430 + clearance, 590, 560 - clearance), "navy", 3)
    layout, _ = slide.fitted()
    assert holders(layout, 100, 320, 700, 670)
    assert len(layout.settings[1].pieces) > 20


def test_a_paragraph_in_a_frame_is_still_wrapped():
    slide = Slide()
    slide.draw.rounded_rectangle((40, 180, 1200, 330), 12, "lightyellow", "olive", 3)
    slide.text("\n".join(BODY), 70, 210)
    layout, _ = slide.fitted()
    assert [setting.block.prose for setting in layout.settings] == [True, True]


@pytest.mark.parametrize("corner", [(1000, 600), (640, 240), (30, 420)])
def test_a_small_mark_in_no_region_is_shown(corner):
    slide = Slide()
    slide.text("\n".join(BODY), 60, 130)
    slide.draw.ellipse((*corner, corner[0] + 36, corner[1] + 36), GREEN[::-1])
    assert min(extent(slide.fitted()[1], GREEN)) > 10


def test_rows_whose_letters_interlock_are_wrapped_in_their_order():
    rows = (
        "Apply the gradient by hopping gently along every jagged path",
        "that holds the field behind all the black hills",
    )
    slide = Slide()
    slide.text("\n".join(rows), 60, 200, 36, spacing=-4)
    read = " ".join(line.text for line in lines_in(slide.fitted()[1]))
    assert re.findall(r"\w+", read) == ["Overview", *" ".join(rows).split()]


def test_plots_side_by_side_are_stacked_on_a_phone():
    slide = Slide()
    for x, colour in ((60, RED), (700, GREEN)):
        slide.draw.rectangle((x, 200, x + 520, 580), colour[::-1])
    slide.region(Kind.FIGURE, (60, 200, 1221, 581))
    _, result = slide.fitted()
    for width, height in (extent(result, RED), extent(result, GREEN)):
        assert width > 0.9 * PHONE[0]
        assert width / height == pytest.approx(521 / 381, rel=0.03)


def test_a_wide_table_gets_close_ups_that_cover_it():
    slide = Slide()
    for row, column in np.ndindex(4, 8):
        slide.draw.text((60 + 150 * column, 200 + 50 * row), "sample mean", "black", ImageFont.load_default(20))
    slide.region(Kind.TABLE, (55, 195, 1230, 380), "sample mean " * 32)
    whole, left, right = slide.fitted()[0].settings[1:]
    assert min(left.scale, right.scale) > 1.5 * whole.scale
    assert left.block.rect.x0 == whole.block.rect.x0 < right.block.rect.x0 < left.block.rect.x1
    assert right.block.rect.x1 == whole.block.rect.x1


def test_text_stays_beside_a_tall_figure_where_there_is_room():
    slide = Slide()
    slide.text("\n".join(BODY * 2), 40, 160, 26)
    slide.draw.rectangle((1060, 130, 1220, 690), RED[::-1])
    slide.region(Kind.FIGURE, (1060, 130, 1221, 691))
    _, text, figure = slide.fitted((720, 720))[0].settings
    assert text.frame.x1 < figure.frame.x0
    assert text.scale > 1.4 * 720 / WIDTH


def test_a_picture_behind_the_text_is_not_thrown_away():
    pixels = cv2.resize(np.random.default_rng(0).integers(256, size=(90, 160, 3), dtype=np.uint8), (WIDTH, HEIGHT))
    layout = fit_page(pixels, PHONE, Slide().regions)
    assert sum(piece.source.area for piece in layout.pieces) == pytest.approx(WIDTH * HEIGHT)


def test_a_long_footer_is_wrapped_and_does_not_shrink():
    slide = Slide()
    slide.text("\n".join(BODY), 60, 130)
    slide.text(" ".join(BODY), 20, 690, 17, Kind.FURNITURE)
    footer = slide.fitted()[0].settings[-1]
    assert footer.scale > 1.3 * PHONE[0] / WIDTH
    assert max(piece.target.x1 for piece in footer.pieces) < PHONE[0]


def test_a_labelled_box_stays_with_the_figure_below_it():
    slide = Slide()
    slide.draw.rectangle((500, 150, 760, 240), "lightgrey")
    slide.text("Source", 580, 178)
    slide.draw.ellipse((420, 280, 840, 660), RED[::-1])
    slide.region(Kind.FIGURE, (420, 280, 841, 661))
    assert holders(slide.fitted()[0], 500, 150, 760, 660)
