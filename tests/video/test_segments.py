"""What is, and what is not, a new slide."""

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.filming import scenes
from benchmarks.filming.encoding import ENCODINGS
from benchmarks.filming.script import Showing, slide_at
from tests.video.films import (
    SIZE,
    TOPICS,
    near,
    pages_of,
    sampled,
    showings,
    slide,
    starts,
    words,
    words_in,
    worst_difference,
    write,
)


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_every_kind_of_stream_gives_each_slide_of_one_template(film, rng, encoding):
    pages = film(scenes.screen(showings(7, 3, 6, 3, 4), SIZE, rng), 23, encoding)
    assert starts(pages) == near(0, 7, 10, 16, 19)
    assert [page.end for page in pages] == near(7, 10, 16, 19, 23)
    assert [page.number for page in pages] == [1, 2, 3, 4, 5]


@pytest.mark.parametrize("encoding", ["default", "meeting", "cbr-long"])
def test_a_short_slide_between_two_showings_of_another_is_found(film, rng, encoding):
    first, second = slide(*TOPICS[0]), slide(*TOPICS[1])
    script = [Showing(0, 12, (first,)), Showing(12, 15, (second,)), Showing(15, 34, (first,))]
    assert starts(film(scenes.screen(script, SIZE, rng), 34, encoding)) == near(0, 12, 15)


def test_slides_that_differ_in_one_word_are_two(film):
    first, second = (
        slide("Sorting", "Worst case is quadratic", "In place"),
        slide("Sorting", "Worst case is linear", "In place"),
    )
    assert starts(film(lambda time: first if time < 4 else second, 8)) == near(0, 4)


def test_a_picture_swapped_under_the_same_title_is_a_new_slide(film, rng):
    pictures = [slide("Specimens"), slide("Specimens")]
    for picture in pictures:
        picture[140:440, 250:700] = (scenes.texture(rng, (450, 300), 12, 60) + 128).clip(0, 255)
    assert starts(film(lambda time: pictures[time >= 4], 8)) == near(0, 4)


def test_a_webcam_tile_and_a_pointer_make_no_segment(film, rng):
    (page,) = film(scenes.screen(showings(30), SIZE, rng), 30)
    assert page.moving == (pytest.approx((5 / 6, 5 / 6, 1, 1), abs=0.02),)


def test_a_laser_dot_that_jumps_about_makes_no_segment(film, rng):
    spots = rng.integers((80, 130), (500, 330), (6, 2)).tolist()
    assert starts(film(lambda time: cv2.circle(slide(*TOPICS[0]), spots[int(time / 2)], 14, (0, 0, 255), -1), 12)) == [
        0
    ]


def test_a_jittering_camera_with_flickering_exposure(film, rng):
    script = showings(6, 3, 5)

    def draw(time):
        move = np.float32([[0.9, 0, 40 + rng.integers(-2, 3)], [0, 0.9, 20 + rng.integers(-2, 3)]])
        frame = cv2.warpAffine(slide_at(script, time), move, SIZE, borderValue=(60, 60, 60))
        return cv2.convertScaleAbs(frame, None, rng.uniform(0.88, 1))

    assert starts(film(draw, 14, rate=5)) == near(0, 6, 9, within=1)


def test_burned_in_captions_make_no_segment(film):
    said = ["so that is the first idea", "and it follows from the second one", "", "which we prove next week, I hope"]

    def draw(time):
        frame, text = slide(*TOPICS[0]), said[int(time / 3) % 4]
        width = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, 0.9, 2)[0][0]
        if text and time < 12:
            cv2.rectangle(frame, (470 - width // 2, 465), (490 + width // 2, 515), (0, 0, 0), -1)
        ink = (255, 255, 255) if time < 12 else (0, 0, 0)
        return cv2.putText(frame, text, (480 - width // 2, 500), cv2.FONT_HERSHEY_SIMPLEX, 0.9, ink, 2)

    assert starts(film(draw, 24)) == [0]


def test_a_clip_playing_inside_a_slide_makes_no_segment(film, rng):
    shots = [(scenes.texture(rng, (900, 250), 14, 60) + 128).clip(0, 255).astype(np.uint8) for _ in range(4)]

    def draw(time):
        if time >= 22:
            return slide(*TOPICS[2])
        frame, played = slide(*TOPICS[1]), np.clip(time - 3, 0, 15)
        left = int(played % 4 * 60)
        frame[200:450, 520:920] = shots[int(played / 4)][:, left : left + 400]
        return frame

    assert starts(film(draw, 26)) == near(0, 22)


def test_bullet_builds_are_one_segment_with_its_fullest_frame(film, rng):
    steps = tuple(slide(*TOPICS[0][:count]) for count in (1, 2, 3, 4))
    script = [Showing(0, 10, steps), Showing(10, 14, (slide(*TOPICS[1]),))]
    pages = film(scenes.screen(script, SIZE, rng), 14)
    assert starts(pages) == near(0, 10)
    assert words(pages[0]) >= words_in(TOPICS[0])


def test_growing_ink_is_one_segment_that_ends_with_all_of_it(film):
    def inked(time):
        along = np.arange(0, int(np.clip(time - 1, 0, 8) * 90) + 1)
        curve = np.stack([80 + along, 330 + 60 * np.sin(along / 25)], axis=1).astype(np.int32)
        return cv2.polylines(slide(*TOPICS[0]), [curve], False, (30, 30, 200), 3)

    pages = film(lambda time: inked(time) if time < 10 else slide(*TOPICS[1]), 14)
    assert starts(pages) == near(0, 10)
    assert worst_difference(pages[0], inked(10)) < 25


@pytest.mark.parametrize("fade", [0.5, 1.0, 2.0, 3.0])
@pytest.mark.parametrize("encoding", ["default", "intra"])
def test_a_dissolve_is_one_cut_and_never_the_key_frame(film, fade, encoding):
    script = showings(5, 6, 5, fade=fade)
    pages = film(lambda time: slide_at(script, time), 16, encoding)
    assert starts(pages) == near(0, 5, 11)
    assert max(worst_difference(page, shown.steps[0]) for page, shown in zip(pages, script, strict=True)) < 18


def test_a_fade_through_black_is_one_cut(film):
    script = showings(5, 5)
    pages = film(lambda time: cv2.convertScaleAbs(slide_at(script, time), None, min(abs(time - 5), 1)), 10)
    assert starts(pages) == near(0, 5, within=1)
    assert all(worst_difference(page, shown.steps[0]) < 12 for page, shown in zip(pages, script, strict=True))


def test_black_frames_are_no_slides(film):
    black = np.zeros_like(slide(""))
    assert film(lambda time: black, 5) == []
    pages = film(lambda time: slide(*TOPICS[0]) if 4 <= time < 9 else black, 14)
    assert [(page.start, page.end) for page in pages] == [near(4, 9)]


@pytest.mark.parametrize("seconds", [3, 25])
def test_a_talking_head_is_no_slide(film, rng, seconds):
    assert film(scenes.webcam(rng, (640, 360)), seconds) == []


def test_slides_around_a_talking_head_keep_their_own_times(film, rng):
    head, script = scenes.webcam(rng, SIZE), showings(10, 10)
    pages = film(lambda time: head(time) if 4 <= time < 15 else slide_at(script, time), 20)
    assert [(page.start, page.end) for page in pages] == [near(0, 4), near(15, 20)]


@pytest.mark.parametrize(("noise", "tremor"), [(4, 0), (12, 0), (4, 2.5)])
def test_a_camera_in_a_hall_sees_past_the_presenter(film, rng, noise, tremor):
    pages = film(scenes.hall(showings(9, 3, 8, 4), SIZE, rng, noise, tremor), 24, rate=5)
    assert starts(pages) == near(0, 9, 12, 20, within=1)
    assert words(pages[0]) >= words_in(TOPICS[0][:3])


@pytest.mark.parametrize("speed", [80, 400])
def test_someone_who_walks_in_stands_quite_still_and_leaves_makes_no_segment(film, speed):
    def draw(time):
        frame = slide(*TOPICS[0])
        walked = min(speed * max(time - 2, 0), 400) + speed * max(time - 12, 0)
        scenes.draw_person(frame, walked - 150, 170, 60, 0)
        return frame

    (page,) = film(draw, 20)
    assert words(page) >= words_in(TOPICS[0])


def test_footage_that_never_rests_still_gives_its_words(film):
    board = np.hstack([slide(*TOPICS[0])] * 3)
    pages = film(lambda time: board[:, (left := int(time * 60)) : left + SIZE[0]].copy(), 15)
    assert 1 <= len(pages) <= 3
    assert any("downhill" in words(page) for page in pages)


@settings(max_examples=8, deadline=None, derandomize=True)
@given(st.lists(st.integers(15, 60), min_size=1, max_size=5), st.integers(1, 120), st.integers(0, 3), st.booleans())
def test_cuts_do_not_depend_on_where_key_frames_fall(tmp_path_factory, tenths, interval, b_frames, open_gop):
    script = showings(*(count / 10 for count in tenths), size=(480, 270))
    options = {"x264-params": f"keyint={interval}:bframes={b_frames}:scenecut=0:open-gop={int(open_gop)}"}
    frames = sampled(lambda time: slide_at(script, time + 0.01), script[-1].end)
    pages = pages_of(write(tmp_path_factory.mktemp("film") / "talk.mp4", frames, options=options))
    assert starts(pages) == near(*(shown.start for shown in script))
