"""What the bundled model makes of plain examples of each kind."""

import cv2
import numpy as np
import pytest

from pipeline_lib.records import Face, Kind, Line
from pipeline_lib.regions.wording import kind_of_line, starts_item
from tests.regions.slides import Slide, iou

CELLS = [["Method", "Recall", "Time"], ["Forest", "0.91", "12"], ["Boosting", "0.94", "48"], ["Network", "0.95", "310"]]


@pytest.fixture
def slide():
    slide = Slide()
    slide.write("Results so far", 90, 50, 46)
    return slide


def body(slide, **fields):
    title, *rest = slide.regions(**fields)
    assert title.kind is Kind.TITLE
    return [(region.kind, region.text) for region in rest]


@pytest.mark.parametrize(
    ("text", "face", "kind"),
    [
        ("The mean of the sample is x = 3 in this case", Face.UNKNOWN, Kind.TEXT),
        ("P(A|B) = P(B|A) P(A) / P(B)", Face.UNKNOWN, Kind.FORMULA),
        ("trace(AB) = trace(BA)", Face.UNKNOWN, Kind.FORMULA),
        ("sin x + cos y", Face.MATH, Kind.FORMULA),
        ("for word in words:", Face.UNKNOWN, Kind.CODE),
        ("12 counts = dict()", Face.UNKNOWN, Kind.CODE),
        ("for every model in the list:", Face.UNKNOWN, Kind.TEXT),
        ("total = total + 1", Face.MONO, Kind.CODE),
        ("people trade coins for coins", Face.MONO, Kind.TEXT),
        ("https://example.org/a_b", Face.MONO, Kind.TEXT),
        ("当 x = 1 时函数取得最大值", Face.UNKNOWN, Kind.TEXT),
        ("Profit = Revenue − Cost", Face.PROSE, Kind.FORMULA),
    ],
)
def test_the_kind_of_a_line(text, face, kind):
    assert kind_of_line(Line((0, 0, 1, 1), text, face=face)) is kind


def test_list_markers_are_told_from_numbers_and_signs():
    assert all(map(starts_item, ["• One", "- second item", "3. Third", "(b) fourth", "1、第一"]))
    assert not any(map(starts_item, ["3.14 is close", "-1 is the least", "e.g. this", "of the model"]))


@pytest.mark.parametrize("ruled", [True, False])
def test_a_table_keeps_its_rows(slide, ruled):
    for row, cells in enumerate(CELLS):
        for column, cell in enumerate(cells):
            slide.write(cell, 260 + 250 * column, 220 + 60 * row)
    if ruled:
        for row in range(5):
            slide.rule(240, 200 + 60 * row, 990, 200 + 60 * row)
        for column in range(4):
            slide.rule(240 + 250 * column, 200, 240 + 250 * column, 440)
    assert body(slide) == [(Kind.TABLE, "\n".join(map("\t".join, CELLS)))]


def test_lists_side_by_side_are_no_table_and_are_read_by_column(slide):
    items = [f"{name} item" for name in ("First", "Second", "Third", "Fourth", "Fifth", "Sixth", "Seventh", "Eighth")]
    for at, item in enumerate(items):
        slide.bullet(item, 200 + 450 * (at // 4), 220 + 50 * (at % 4))
    assert body(slide) == [(Kind.TEXT, item) for item in items]


def test_a_bullet_inside_an_ocr_box_opens_an_item(slide):
    for row, text in enumerate(["Planning with search", "Learning from data"]):
        slide.bullet(text, 200, 220 + 36 * row)
        _, y0, x1, y1 = slide.lines[-1].box
        slide.lines[-1] = Line((164 / 1280, y0, x1, y1), text)
    assert body(slide) == [(Kind.TEXT, "Planning with search"), (Kind.TEXT, "Learning from data")]


def test_code_goes_on_across_indents_and_a_blank_line(slide):
    code = [
        (0, 0, "def total(values):"),
        (1, 1, "result = 0"),
        (3, 1, "for value in values:"),
        (4, 2, "result += value"),
    ]
    for row, indent, text in code:
        slide.write(text, 200 + 60 * indent, 200 + 34 * row)
    slide.write("The loop adds up all of the values that it meets", 200, 390)
    [(kind, text), (following, _)] = body(slide)
    rows = text.split("\n")
    assert (kind, following) == (Kind.CODE, Kind.TEXT)
    assert [row.strip() for row in rows] == [code[0][2], code[1][2], "", code[2][2], code[3][2]]
    indents = [len(row) - len(row.lstrip()) for row in rows if row]
    assert 0 == indents[0] < indents[1] == indents[2] < indents[3]


def test_a_fraction_and_its_number_belong_to_the_formula(slide):
    slide.write("P(A) =", 400, 300)
    slide.write("a + b", 505, 278)
    slide.rule(500, 310, 568, 310)
    slide.write("2n - 1", 503, 320)
    slide.write("(4)", 800, 300)
    [(kind, text)] = body(slide)
    assert kind is Kind.FORMULA and "(4)" in text and "2n - 1" in text


@pytest.mark.xfail(reason="the model takes a matrix that stands in no equation for a figure", strict=True)
def test_a_matrix_is_a_formula_and_no_table(slide):
    for at in range(9):
        slide.write(str(at + 1), 520 + 70 * (at % 3), 260 + 45 * (at // 3))
    for x, inwards in ((495, 10), (700, -10)):
        slide.rule(x, 250, x, 385)
        slide.rule(x, 250, x + inwards, 250)
        slide.rule(x, 385, x + inwards, 385)
    assert body(slide) == [(Kind.FORMULA, "1 2 3\n4 5 6\n7 8 9")]


def test_a_diagram_is_one_figure_with_its_labels(slide):
    for at, label in enumerate(["Read", "Think", "Write"]):
        cv2.ellipse(slide.pixels, (300 + 300 * at, 350), (100, 60), 0, 0, 360, slide.ink, 2)
        slide.write(label, 265 + 300 * at, 338)
    slide.rule(410, 350, 490, 350)
    slide.rule(710, 350, 790, 350)
    assert body(slide) == [(Kind.FIGURE, "Read Think Write")]


def test_a_panel_around_prose_is_no_figure(slide):
    cv2.rectangle(slide.pixels, (200, 220), (1000, 400), (240, 200, 170), cv2.FILLED)
    slide.write("Every bounded sequence of real numbers has", 240, 270)
    slide.write("some subsequence that converges", 240, 305)
    assert [kind for kind, _ in body(slide)] == [Kind.TEXT]


def test_a_placed_picture_is_one_figure_whatever_space_runs_through_it(slide):
    slide.photo(200, 250, 400, 450)
    slide.photo(700, 250, 900, 450)
    whole = slide.box(200, 250, 900, 450)
    assert len(body(slide)) == 2
    [_, figure] = slide.regions(pictures=(slide.box(150, 200, 950, 500),))
    assert figure.kind is Kind.FIGURE and iou(figure.box, whole) > 0.9


def test_uneven_letters_are_handwriting():
    board, chance = Slide(), np.random.default_rng(0)
    for row, text in enumerate(
        ["energy is conserved when", "nothing outside does work", "on the whole system", "or heats it"]
    ):
        board.scrawl(text, 200, 300 + 52 * row, chance)
    assert {region.kind for region in board.regions()} - {Kind.TITLE} == {Kind.HANDWRITING}


def test_a_page_of_plain_prose_has_no_title():
    slide = Slide()
    for row in range(3):
        slide.write("Let the sample be drawn at random from the", 200, 120 + 150 * row)
        slide.write("population that we wish to describe", 200, 155 + 150 * row)
    assert [region.kind for region in slide.regions()] == [Kind.TEXT] * 3
