"""Content through time: when it comes, what it outlasts, and when it comes again."""

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from benchmarks.filming import scenes
from benchmarks.filming.script import Showing, slide_at
from pipeline_lib.raster import decode
from pipeline_lib.records import Kind, Region
from pipeline_lib.summary.straightening import straightened
from pipeline_lib.summary.timing import with_times
from tests.video.films import TOPICS, near, slide, starts, words, words_in, worst_difference

SMALL = (640, 360)
SHIRT = (110, 70, 50)
SENTENCES = [line for topic in TOPICS for line in topic[1:]]


def time_of(page, box):
    (region,) = with_times(page, [Region(Kind.TEXT, box, "", 1.0)])
    return region.start


def bullet(row):
    return 0.06, (135 + 70 * row) / 540, 0.6, (180 + 70 * row) / 540


def shirt_pixels(page):
    return (np.abs(decode(page.jpeg).astype(int) - SHIRT).max(axis=2) < 12).sum()


def example(number):
    return slide("Worked example", "Substitute and simplify", f"y = {number} x + b", size=SMALL)


@pytest.mark.parametrize(("encoding", "rate"), [("default", 15), ("meeting", 5), ("cbr", 5)])
def test_each_bullet_has_its_own_time(film, encoding, rate):
    steps = tuple(slide(*TOPICS[0][:count], size=SMALL) for count in (1, 2, 3, 4))
    (page,) = film(lambda time: slide_at([Showing(0, 12, steps)], time), 12, encoding, rate)
    assert [time_of(page, bullet(row)) for row in range(3)] == near(3, 6, 9)
    assert time_of(page, (0, 0, 1, 0.17)) == 0


def test_a_return_to_a_slide_names_its_first_showing(film):
    order = [slide(*TOPICS[0], size=SMALL), example(385), example(335), slide(*TOPICS[0], size=SMALL), example(385)]
    pages = film(lambda time: order[int(time / 4)], 20, rate=5)
    assert starts(pages) == near(0, 4, 8, 12, 16)
    assert [page.same_as for page in pages] == [None, None, None, 1, 2]


def test_a_return_with_more_on_it_is_no_repeat(film):
    order = [slide(*TOPICS[0][:3], size=SMALL), slide(*TOPICS[1], size=SMALL), slide(*TOPICS[0], size=SMALL)]
    assert [page.same_as for page in film(lambda time: order[int(time / 3)], 9, rate=5)] == [None] * 3


@pytest.mark.parametrize("scene", [scenes.screen, lambda *given: scenes.hall(*given, noise=2)], ids=["screen", "hall"])
def test_one_digit_is_a_page(film, scene):
    numbers = ["385", "885", "886", "816"]
    size = (960, 540)
    script = [Showing(4 * at, 4 * at + 4, (slide("Worked example", f"y = {n} x + b"),)) for at, n in enumerate(numbers)]
    pages = film(scene(script, size, np.random.default_rng(3)), 16, rate=4)
    assert starts(pages) == near(0, 4, 8, 12, within=1)
    assert all(number in " ".join(words(page)) for number, page in zip(numbers, pages, strict=True))
    assert {page.same_as for page in pages} == {None}


def test_a_pointer_on_the_letters_and_a_blinking_cursor_are_no_edit(film, rng):
    spots = rng.integers((50, 92), (200, 102), (6, 2)) + np.outer(np.arange(6) % 2, (0, 47))

    def draw(time):
        frame = pointed(example(385), spots[int(time / 3)])
        return cv2.line(frame, (107, 140), (107, 163), (0, 0, 0)) if time % 7 > 3.5 else frame

    assert starts(film(draw, 18, rate=5)) == [0]


def test_lines_that_make_room_for_another_keep_their_lifelines(film):
    first = slide("Loop", "advance the counter", "advance the counter", "print the total", size=SMALL)
    second = slide(
        "Loop", "Begin with zero", "advance the counter", "advance the counter", "print the total", size=SMALL
    )
    (page,) = film(lambda time: first if time < 4 else second, 8, rate=5)
    assert [time_of(page, bullet(row)) for row in (0, 3)] == near(4, 0)


def test_a_presenter_who_always_hides_something_is_gone_from_the_key_frame(film):
    clean = slide(*TOPICS[0], size=SMALL)

    def draw(time):
        frame = clean.copy()
        scenes.draw_person(frame, 60 + 22 * time, 100, 36, time)
        return frame

    (page,) = film(draw, 10, rate=5)
    assert words(page) >= words_in(TOPICS[0])
    assert shirt_pixels(page) < 30
    assert worst_difference(page, clean) < 40


def test_a_presenter_who_never_moves_aside_takes_no_words_with_them(film):
    def draw(time):
        frame = slide(*TOPICS[0], size=SMALL)
        scenes.draw_person(frame, 480, 130, 36, time)
        return frame

    (page,) = film(draw, 6, rate=5)
    assert words(page) >= words_in(TOPICS[0])


def test_a_board_is_kept_as_it_was_before_each_wipe(film):
    # The presenter's place, and the columns of each line that are on the board.
    walk = scenes.gliding([0, 4, 8, 12, 14, 16, 20, 24, 26], [20, 330, 20, 330, 560, 20, 330, 560, 560])
    first, second, third = (
        cv2.putText(np.zeros(SMALL[::-1], np.uint8), text, (50, row), cv2.FONT_HERSHEY_SIMPLEX, 0.9, 255, 2) > 0
        for text, row in (("energy is conserved", 120), ("momentum is too", 180), ("entropy only grows", 150))
    )

    def draw(time):
        frame, x = np.full((*SMALL[::-1], 3), 215, np.uint8), walk(time)[0]
        behind = np.arange(SMALL[0]) < x + 20
        kept = True if time < 16 else ~behind if time < 20 else False
        frame[((first & (behind | (time > 4))) | (second & (time > 8) & (behind | (time > 12)))) & kept] = 40
        frame[third & (time > 22)] = 40
        scenes.draw_person(frame, x, 110, 36, time)
        return frame

    before, after = film(draw, 26, rate=5)
    assert words(before) >= {"energy", "conserved", "momentum"}
    assert words(after) == {"entropy", "only", "grows"}
    assert 16 <= after.start <= 22.5
    assert 8 <= time_of(before, (0.07, 0.43, 0.5, 0.53)) <= 10.5
    assert shirt_pixels(before) == 0


def test_a_pan_and_a_zoom_make_one_page_with_all_that_they_showed(film, rng):
    room = (scenes.texture(rng, (1200, 700), 12, 14) + 70).clip(0, 255).astype(np.uint8)
    room[80:620, 120:1080] = slide(*TOPICS[2])
    room[400:460, 760:1060] = slide("", "Ask questions")[130:190, 50:350]
    framing = scenes.gliding([0, 3, 5, 8], [(0.85, 100, 60), (0.85, 100, 60), (0.95, 440, 130), (0.95, 440, 130)])

    def draw(time):
        zoom, left, top = framing(time)
        return cv2.warpAffine(room, np.array([[zoom, 0, -left * zoom], [0, zoom, -top * zoom]]), SMALL)

    (page,) = film(draw, 8, rate=5)
    assert words(page) >= words_in(TOPICS[2]) | {"questions"}


def test_a_scrolling_page_under_a_toolbar_gives_the_fewest_screenfuls(film):
    image = Image.new("RGB", (640, 800), "white")
    for row, sentence in enumerate(SENTENCES):
        ImageDraw.Draw(image).text((60, 60 + 48 * row), sentence, "black", ImageFont.load_default(22))
    top = scenes.gliding([0, 2, 2.6, 4, 4.6, 6, 6.6, 8, 8.6, 11], [0, 0, 110, 110, 220, 220, 330, 330, 440, 440])

    def draw(time):
        frame = np.array(image)[round(top(time)[0]) :][:360].copy()
        frame[:40] = 90
        return cv2.putText(frame, "File  Edit  View", (10, 28), cv2.FONT_HERSHEY_SIMPLEX, 0.7, (255, 255, 255), 2)

    pages = film(draw, 11)
    assert len(pages) == 3
    assert set().union(*map(words, pages)) >= words_in(SENTENCES)
    assert time_of(pages[-1], (0.08, 0.8, 0.6, 0.88)) == pytest.approx(8.5, abs=0.6)


def test_a_filmed_screen_can_be_straightened_and_a_captured_one_has_no_corners(film, rng):
    script = [Showing(0, 3, (slide(*TOPICS[0], size=SMALL),))]
    scene = scenes.hall(script, SMALL, rng, noise=2)
    (page,) = film(scene, 3, rate=4)
    true = cv2.perspectiveTransform(np.float32([[(0, 0), (1, 0), (1, 1), (0, 1)]]), scene.pose(0))[0]
    assert np.array(page.corners) == pytest.approx(true, abs=0.015)
    flat = straightened(page)
    band_ends = (flat[len(flat) // 10 :, [5, -6], 2] > 180).argmax(axis=0) + len(flat) // 10
    assert band_ends == pytest.approx([95 / 540 * len(flat)] * 2, abs=5)
    letterboxed = cv2.copyMakeBorder(script[0].steps[0], 20, 20, 80, 80, cv2.BORDER_CONSTANT)
    assert film(lambda _: letterboxed, 2, rate=4)[0].corners == ()


def test_a_title_that_fades_into_a_talking_head_is_not_patched_with_it(film, rng):
    title, head = 255 - slide(*TOPICS[0], size=SMALL), scenes.webcam(rng, SMALL)

    def draw(time):
        return cv2.convertScaleAbs(title if time < 4 else head(time), None, min(2 * abs(time - 4), 1))

    (page,) = film(draw, 12, rate=5)
    assert page.end == pytest.approx(4, abs=1)
    assert worst_difference(page, title) < 18


@pytest.mark.parametrize("seed", range(6))
def test_wild_footage_of_any_shape_gives_sound_pages(film, seed):
    rng = np.random.default_rng(seed)
    size = [(16, 16), (640, 20), (18, 500), (270, 480), (320, 180), (480, 270)][seed % 6]
    walls = [np.hstack([np.vstack([slide(*TOPICS[at], size=SMALL)] * 2)] * 2) for at in range(2)]
    path = scenes.wander(rng, 12, (0.5, 0, 0), (1.6, 500, 300), (0.2, 2), (0.3, 2))

    def draw(time):
        zoom, left, top = path(time)
        frame = cv2.warpAffine(walls[int(time / 5) % 2], np.array([[zoom, 0, -left], [0, zoom, -top]]), size)
        scenes.draw_person(frame, size[0] * (time / 8 - 0.2), size[1] / 3, size[1] / 8, time)
        return frame

    pages = film(draw, 10, rate=4)
    assert starts(pages) == sorted(set(starts(pages)))
    for page in pages:
        assert 0 <= page.start < page.end <= 10.01
        assert all(0 <= min(each.box) <= max(each.box) <= 1 and 0 <= each.time <= page.end for each in page.appearances)


def pointed(picture, spot):
    outline = np.array([(0, 0), (0, 13), (3, 10), (6, 15), (8, 14), (6, 9), (10, 9)]) + spot
    return cv2.polylines(cv2.fillPoly(picture.copy(), [outline], (255, 255, 255)), [outline], True, (0, 0, 0))


def test_a_digit_is_caught_where_the_pointer_once_was(film):
    spots = [(400, 250), (450, 280), (88, 146), (420, 240), (420, 240)]
    pictures = [pointed(example(385), spot) for spot in spots] + [pointed(example(885), spots[-1])] * 2
    assert starts(film(lambda time: pictures[int(time / 2)], 14, rate=5)) == near(0, 10)


def test_two_edits_that_undo_each_other_are_no_return(film):
    rows = [("y = 383 x", "z = 858 t"), ("y = 883 x", "z = 858 t"), ("y = 883 x", "z = 358 t")]
    pictures = [slide("Worked example", *each, size=SMALL) for each in rows]
    pages = film(lambda time: pictures[int(time / 4)], 12, rate=5)
    assert starts(pages) == near(0, 4, 8)
    assert {page.same_as for page in pages} == {None}
