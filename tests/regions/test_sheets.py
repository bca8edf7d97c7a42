"""Slides are found on handout sheets, and grids on ordinary pages are not taken for them."""

import cv2
import numpy as np
import pytest

from pipeline_lib.regions.sheets import find_slides

UPRIGHT, WIDE = (1308, 1850), (1850, 1308)
WORDS = ["gradient", "descent", "learning", "matrix", "sample", "variance"]


def write(picture, text, x, y, size, colour=0):
    cv2.putText(picture, text, (x, y), cv2.FONT_HERSHEY_SIMPLEX, size, (colour,) * 3, 2, cv2.LINE_AA)


def slide(seed, paper=255, frame=False, footer=False):
    chance, picture, ink = np.random.default_rng(seed), np.full((600, 800, 3), paper, np.uint8), 255 * (paper < 128)
    for row in range(chance.integers(3, 7)):
        write(picture, " ".join(chance.choice(WORDS, 3)), 40, 70 + 70 * row, 1.2, ink)
    if footer:
        write(picture, f"Statistics for engineers, autumn term     {seed}", 40, 585, 0.7, ink)
    return cv2.rectangle(picture, (0, 0), (799, 599), (0, 0, 0), 4) if frame else picture


def sheet(size, rows, columns, slides, fill=0.8, across=1.0):
    page, boxes = np.full((size[1], size[0], 3), 255, np.uint8), []
    cell = across * size[0] / columns, size[1] / rows
    width = int(fill * min(cell[0], cell[1] * 4 / 3))
    height = width * 3 // 4
    for at, picture in enumerate(slides):
        x, y = int((at % columns + 0.5) * cell[0] - width / 2), int((at // columns + 0.5) * cell[1] - height / 2)
        page[y : y + height, x : x + width] = cv2.resize(picture, (width, height), interpolation=cv2.INTER_AREA)
        boxes.append(
            pytest.approx((x / size[0], y / size[1], (x + width) / size[0], (y + height) / size[1]), abs=0.025)
        )
    return page, boxes


@pytest.mark.parametrize("style", [{"frame": True}, {"paper": 40}, {"paper": 225}])
@pytest.mark.parametrize(("size", "rows", "columns"), [(UPRIGHT, 2, 1), (WIDE, 2, 2), (UPRIGHT, 3, 2), (WIDE, 3, 3)])
def test_slides_come_row_by_row_also_on_a_crooked_scan(size, rows, columns, style):
    page, boxes = sheet(size, rows, columns, [slide(seed, **style) for seed in range(rows * columns)])
    assert find_slides(page) == boxes
    turn = cv2.getRotationMatrix2D((size[0] / 2, size[1] / 2), 1, 1)
    scan = cv2.warpAffine(page, turn, size, borderValue=(255,) * 3) * 0.92
    scan += np.random.default_rng(0).normal(0, 3, (*page.shape[:2], 1))
    assert find_slides(scan.clip(0, 255).astype(np.uint8)) == boxes


def test_note_lines_notes_and_a_last_sheet():
    page, boxes = sheet(UPRIGHT, 3, 1, [slide(seed, frame=True) for seed in range(3)], across=0.5)
    page[150:1700:50, 700:1200] = 0
    assert find_slides(page) == boxes
    page, boxes = sheet(UPRIGHT, 2, 1, [slide(1, frame=True)], fill=0.7)
    write(page, "Say why the step shrinks", 150, 1000, 1)
    assert find_slides(page) == boxes
    page, boxes = sheet(UPRIGHT, 3, 2, [slide(seed, frame=True) for seed in range(3)])
    assert find_slides(page) == boxes


@pytest.mark.parametrize(("size", "rows", "columns"), [(UPRIGHT, 2, 1), (WIDE, 2, 2)])
def test_frameless_slides_are_told_by_their_footer(size, rows, columns):
    page, boxes = sheet(size, rows, columns, [slide(seed, footer=True) for seed in range(rows * columns)], fill=1)
    assert find_slides(page) == boxes
    assert find_slides(sheet(size, rows, columns, [slide(seed) for seed in range(rows * columns)], fill=1)[0]) == []


def test_frames_may_touch():
    page, boxes = sheet(UPRIGHT, 2, 1, [slide(seed, frame=True) for seed in range(2)], fill=1)
    assert find_slides(page) == boxes


def test_ordinary_pages_have_no_slides():
    boxes = [slide(seed, frame=True) for seed in range(4)]
    titled, plots, table = sheet(WIDE, 2, 2, boxes, fill=0.7)[0], *(sheet(UPRIGHT, 2, 1, n)[0] for n in (boxes[:2], []))
    write(titled, "Four Kinds of Learning", 100, 75, 2.2)
    for tick in range(12):
        write(plots, "0.5", 105, 250 + 120 * tick, 0.7)
    table[200:1700:100, 150:1150] = table[200:1600, 150:1151:250] = 0
    noise = np.random.default_rng(0).integers(0, 200, (4, 90, 120, 3), np.uint8)
    photos = sheet(WIDE, 2, 2, [cv2.resize(each, (800, 600)) for each in noise])[0]
    screens = [sheet(size, 2, 2, boxes)[0] for size in ((1920, 1080), (1600, 1200))]
    for page in titled, plots, table, photos, *screens, sheet(WIDE, 1, 1, [])[0], np.zeros((7, 5), np.uint8):
        assert find_slides(page) == []
