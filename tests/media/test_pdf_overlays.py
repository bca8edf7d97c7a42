"""Pages that build up one slide merge into the fullest, and pages with anything of their own stay."""

import random

import pytest

from pipeline_lib.errors import MediaError
from pipeline_lib.media.pdf import read_pdf
from pipeline_lib.media.pdf.reader import PAGES_PER_OPENING
from tests.media.pages import lettering, place, texts, write_pdf

ITEMS = ["Choose a start", "Follow the gradient", "Shrink the step", "Stop when flat"]
BLACK, GREY, RED = (0, 0, 0), (0.85, 0.85, 0.85), (1, 0, 0)


def slide(items, colours=(), top=280, extra=None, title="Descent"):
    def draw(canvas):
        canvas.drawString(40, 360, title)
        canvas.rect(0, 0, 15 * canvas.getPageNumber(), 4, stroke=0, fill=1)
        for row, item in enumerate(items):
            canvas.setFillColorRGB(*(colours[row] if colours else BLACK))
            canvas.circle(50, top + 8 - 40 * row, 4, stroke=0, fill=1)
            canvas.drawString(64, top - 40 * row, item)
        canvas.setFillColorRGB(*BLACK)
        canvas.setFont("Sans", 9)
        canvas.drawRightString(700, 12, f"Slide {canvas.getPageNumber()} / 40")
        if extra:
            extra(canvas)

    return draw


def picture(text):
    return lambda canvas: place(canvas, lettering(text), 400, 60, 240, 60)


def box(colour, x=420):
    return lambda canvas: (canvas.setFillColorRGB(*colour), canvas.rect(x, 65, 200, 50, stroke=0, fill=1))


def both(*drawings):
    return lambda canvas: [draw(canvas) for draw in drawings]


def numbers(folder, *slides, shown=None):
    return [page.number for page in read_pdf(write_pdf(folder / "deck", *slides), shown)]


def test_each_slide_is_its_fullest_page_also_across_a_reopening(tmp_path):
    chance, slides, wanted = random.Random(1), [], []
    while len(slides) <= PAGES_PER_OPENING:
        count = chance.randint(3, 4)
        slides += [slide(ITEMS[: step + 1], title=f"Part {len(wanted)}") for step in range(count)]
        wanted.append((len(slides), ITEMS[count - 1]))
    pages = list(read_pdf(write_pdf(tmp_path / "deck", *slides)))
    assert [(page.number, texts(page)[-2]) for page in pages] == wanted


MERGED = {
    "greyed out": (slide(ITEMS[:2], [BLACK, GREY], extra=box((1, 0.85, 0.85))), slide(ITEMS[:2], extra=box(RED)), 2),
    "greyed again": (slide(ITEMS[:2]), slide(ITEMS[:2], [GREY, BLACK]), 1),
    "alerted": (slide(ITEMS[:2], [RED, BLACK]), slide(ITEMS[:2], [BLACK, RED]), 2),
    "centred anew": (slide(ITEMS[:2], top=240), slide(ITEMS, top=280.3), 2),
    "taken away": (slide(ITEMS), slide(ITEMS[:2]), 1),
    "picture added": (slide(ITEMS), slide(ITEMS, extra=picture("Loss")), 2),
    "line across": (
        slide(ITEMS, extra=box(RED)),
        slide(ITEMS, extra=both(box(RED), lambda canvas: canvas.line(400, 40, 640, 140))),
        2,
    ),
}
APART = {
    "replaced": (slide(ITEMS[:2]), slide([ITEMS[0], *ITEMS[2:]])),
    "digit added": (slide(["x = 1"]), slide(["x = 12"])),
    "title counts": (slide(ITEMS, title="Example 1"), slide(ITEMS, title="Example 2")),
    "rows swapped": (slide(ITEMS[:2]), slide(ITEMS[1::-1])),
    "digit in a picture": (slide(ITEMS, extra=picture("3")), slide(ITEMS, extra=picture("8"))),
    "shape moved": (slide(ITEMS, extra=box(RED)), slide(ITEMS, extra=box(RED, 440))),
    "shape recoloured": (slide(ITEMS, extra=box(RED)), slide(ITEMS, extra=box((0, 0, 1)))),
    "picture covered": (slide(ITEMS, extra=picture("Loss")), slide(ITEMS, extra=both(picture("Loss"), box(RED)))),
    "blank": (lambda canvas: None, slide(ITEMS)),
}


@pytest.mark.parametrize("case", MERGED)
def test_steps_of_one_slide_merge(tmp_path, case):
    first, second, kept = MERGED[case]
    assert numbers(tmp_path, first, second) == [kept]


@pytest.mark.parametrize("case", APART)
def test_a_page_with_something_of_its_own_stays(tmp_path, case):
    assert numbers(tmp_path, *APART[case]) == [1, 2]


def test_a_slide_merges_past_a_hidden_one_and_never_into_it(tmp_path):
    slides = slide(ITEMS[:1]), slide(["Aside"]), slide(ITEMS[:2]), slide(ITEMS)
    assert numbers(tmp_path, *slides, shown=[True, False, True, False]) == [3]
    with pytest.raises(MediaError, match="one page of each"):
        numbers(tmp_path, *slides, shown=[True])
