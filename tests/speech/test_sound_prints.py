"""Two recordings of one lecture are recognised by their sound, and no others."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import lfilter

from pipeline_lib.media.audio import RATE
from pipeline_lib.media.sound_prints import sound_offset, sound_print
from tests.speech.sounds import babble, ffmpeg, music, silence, tone, wav

LECTURE = babble(90, seed=1)


@pytest.fixture
def printed(tmp_path):
    return lambda *parts: sound_print(wav(tmp_path / "sound.wav", np.concatenate(parts)))


@pytest.mark.parametrize("late", [0, 7.33, 41.02])
def test_a_camera_at_the_back_of_the_hall_is_matched_with_its_offset(tmp_path, printed, late):
    heard = LECTURE[round(late * RATE) :]
    heard = lfilter([0.1], [1, -0.7], heard + 0.5 * np.roll(heard, 700) + 0.3 * np.roll(heard, 1900))
    heard += 0.5 * heard.std() * np.random.default_rng(0).normal(size=len(heard))
    camera = sound_print(ffmpeg("-i", wav(tmp_path / "camera.wav", heard), "-b:a", "24k", tmp_path / "camera.mp3"))
    screen = printed(LECTURE[: 80 * RATE])
    assert sound_offset(camera, screen) == pytest.approx(late, abs=0.1)
    assert sound_offset(screen, camera) == pytest.approx(-late, abs=0.1)


def test_a_shared_jingle_joins_nothing(printed):
    jingle = babble(20, seed=2)
    assert sound_offset(printed(jingle, LECTURE), printed(jingle, babble(90, seed=3))) is None


def test_a_short_clip_is_not_found_by_luck_in_a_long_recording(printed):
    long, clips = printed(LECTURE), printed(babble(240, seed=6))
    assert {sound_offset(clips[start : start + 120], long) for start in range(0, len(clips), 40)} == {None}


def test_an_edited_copy_has_no_single_offset(printed):
    assert sound_offset(printed(LECTURE), printed(LECTURE[: 40 * RATE], LECTURE[50 * RATE :])) is None


def test_parts_that_overlap_only_at_their_ends_are_not_one_lecture(printed):
    assert sound_offset(printed(LECTURE[: 55 * RATE]), printed(LECTURE[40 * RATE :])) is None


def test_silence_hum_and_a_common_beat_match_nothing(printed):
    assert printed(silence(40)) == b""
    assert sound_offset(b"", b"") is None
    assert sound_offset(printed(tone(40, 300)), printed(tone(50, 300))) is None
    assert sound_offset(printed(music(20, seed=1)), printed(music(20, seed=2))) is None
    assert sound_offset(printed(silence(60), babble(20, 4)), printed(silence(60), babble(20, 5))) is None


@settings(max_examples=30, deadline=None, derandomize=True)
@given(seed=st.integers(0, 1000), start=st.integers(0, 2000), length=st.integers(200, 2000))
def test_any_part_of_a_print_is_placed_and_no_other(seed, start, length):
    whole, other = np.random.default_rng(seed).bytes(4000), np.random.default_rng(seed + 1).bytes(length)
    assert sound_offset(whole[start : start + length], whole) == start / 20
    assert sound_offset(other, whole) is None


def test_clocks_that_drift_apart_over_an_hour_still_match():
    steps = np.repeat(np.random.default_rng(0).integers(0, 256, 36_000, np.uint8), 2)
    slower = np.delete(steps, np.arange(9000, 72_000, 18_000))
    assert sound_offset(steps.tobytes(), slower.tobytes()) == pytest.approx(-0.1, abs=0.11)
