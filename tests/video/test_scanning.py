"""Which frames are decoded: few where nothing happens, and yet enough for the smallest change."""

import cv2
import pytest

from benchmarks.filming import scenes
from pipeline_lib.raster import decode
from pipeline_lib.summary import scanning
from tests.video.films import TOPICS, near, pages_of, sampled, slide, starts, worst_difference, write

SMALL = (640, 360)
FIRST, SECOND = (slide(*topic, size=SMALL) for topic in TOPICS[:2])
KEY_EVERY_SECOND = {"x264-params": "keyint=10:scenecut=0"}


@pytest.fixture
def decoded(monkeypatch):
    frames, real = [], scanning._decode

    def counting(decoder, packet):
        frames.extend(found := real(decoder, packet))
        return found

    monkeypatch.setattr(scanning, "_decode", counting)
    return frames


def test_the_key_frames_of_a_slide_that_stays_are_passed_over(tmp_path, decoded):
    frames = sampled(lambda time: FIRST if time < 50.5 else SECOND, 90)
    assert starts(pages_of(write(tmp_path / "talk.mp4", frames, options=KEY_EVERY_SECOND))) == near(0, 50.5)
    assert len(decoded) < 40


@pytest.mark.parametrize("comes", [9.0, 9.5])
def test_a_short_slide_is_not_passed_over_with_them(tmp_path, comes):
    frames = sampled(lambda time: SECOND if comes <= time < comes + 2 else FIRST, 24)
    assert starts(pages_of(write(tmp_path / "talk.mp4", frames, options=KEY_EVERY_SECOND))) == near(0, comes, comes + 2)


def test_nor_is_a_digit_that_leaves_their_size_as_it_was(tmp_path):
    before, after = (slide("Worked example", "Substitute and simplify", f"y = {n} x", size=SMALL) for n in (385, 885))
    frames = sampled(lambda time: before if time < 13 else after, 24)
    assert starts(pages_of(write(tmp_path / "talk.mp4", frames, options=KEY_EVERY_SECOND))) == near(0, 13)


def test_the_idle_end_of_a_run_is_not_decoded(tmp_path, decoded):
    frames = sampled(lambda time: FIRST if time < 24 else SECOND, 48)
    assert starts(pages_of(write(tmp_path / "talk.mp4", frames, options={"bf": "0"}))) == near(0, 24)
    assert len(decoded) < 100


@pytest.mark.parametrize("options", [{"preset": "medium"}, {"bf": "0"}], ids=["b-frames", "none"])
def test_a_slow_stroke_just_before_a_cut_is_in_the_key_frame(tmp_path, options):
    def inked(time):
        return cv2.line(FIRST.copy(), (60, 300), (60 + int(20 * (time - 8)), 310), (30, 30, 200), 2)

    frames = sampled(lambda time: FIRST if time < 8 else inked(min(time, 11)) if time < 12 else SECOND, 15)
    pages = pages_of(write(tmp_path / "talk.mp4", frames, options=options))
    assert starts(pages) == near(0, 12)
    assert worst_difference(pages[0], inked(11)) < 25


def test_someone_who_walks_past_an_empty_board_is_not_taken_for_a_pan(tmp_path):
    board = slide("", size=SMALL)
    cv2.putText(board, "x = 1", (560, 120), cv2.FONT_HERSHEY_SIMPLEX, 0.6, (30, 30, 30), 2)

    def draw(time):
        frame = board.copy()
        scenes.draw_person(frame, 80 + 60 * time, 120, 45, 0)
        return frame

    pages = pages_of(write(tmp_path / "talk.mp4", sampled(draw, 6)))
    assert [decode(page.jpeg).shape for page in pages] == [board.shape]
