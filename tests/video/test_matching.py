"""The tracker's parts by themselves."""

import av
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline_lib.media.video import open_video
from pipeline_lib.records import Appearance, Kind, Line, Page, Region
from pipeline_lib.summary.instances import Instance
from pipeline_lib.summary.kalman import BoxFilter
from pipeline_lib.summary.matching import match
from pipeline_lib.summary.timing import with_times
from tests.video.films import TOPICS, slide


def line(top, appearance):
    return Instance(np.array([20.0, top, 220, top + 12]), np.eye(8, dtype=np.float32)[appearance])


def test_the_filter_learns_a_speed_and_follows_the_camera():
    box = np.array([10.0, 100, 60, 110])
    estimate = BoxFilter(box)
    for step in range(1, 8):
        estimate.predict(0.5)
        estimate.correct(box - np.array([0, 10, 0, 10]) * step)
    estimate.predict(0.5)
    assert estimate.box == pytest.approx([10, 20, 60, 30], abs=10)
    before = estimate.box
    estimate.carry(np.array([[2.0, 0, 5], [0, 2, 0], [0, 0, 1]]))
    assert estimate.box == pytest.approx(2 * before + np.array([5, 0, 5, 0]))


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.lists(st.integers(0, 3), min_size=1, max_size=8), st.integers(-5, 5), st.randoms())
def test_lines_that_look_alike_are_told_apart_by_their_places(appearances, shift, random):
    predicted = [line(20 * row, each) for row, each in enumerate(appearances)]
    order = random.sample(range(len(predicted)), len(predicted))
    detected = [line(20 * row + shift, appearances[row]) for row in order]
    assert match(predicted, [200] * len(predicted), detected) == {row: at for at, row in enumerate(order)}


def test_a_line_that_looks_different_or_is_out_of_reach_has_no_partner():
    assert match([line(0, 0), line(20, 1)], [30, 30], [line(0, 2), line(90, 1)]) == {}


def test_a_region_starts_with_its_own_ink():
    ink = [
        Appearance((0.0, 0.0, 1.0, 1.0), 10),  # a frame around everything
        Appearance((0.1, 0.1, 0.5, 0.15), 2),  # left from the page before
        Appearance((0.1, 0.3, 0.102, 0.31), 11),  # a speck
        Appearance((0.1, 0.3, 0.3, 0.35), 14),
        Appearance((0.3, 0.3, 0.5, 0.35), 16),
    ]
    boxes = (0.1, 0.1, 0.5, 0.15), (0.1, 0.3, 0.5, 0.35), (0.1, 0.1, 0.5, 0.35), (0.6, 0.6, 0.7, 0.7)
    regions = [Region(Kind.TEXT, box, "", 1.0) for box in boxes]
    assert [each.start for each in with_times(Page(1, b"", 10, 20, appearances=tuple(ink)), regions)] == [2, 14, 14, 10]
    assert [each.start for each in with_times(Page(1, b""), regions)] == [None] * 4


def test_words_that_come_later_than_their_region_have_times_of_their_own():
    rows = [(0.1, y, 0.5, y + 0.05) for y in (0.1, 0.2, 0.3, 0.4)]
    lines = list(map(Line, rows, ["left over", "sum of squares", "sum", "abcd efgh"]))
    ink = [
        *map(Appearance, rows, (2, 12, 14)),
        Appearance((0.1, 0.24, 0.18, 0.25), 19),  # an underline
        Appearance((0.1, 0.4, 0.28, 0.45), 16),  # written by hand, a word at a time
        Appearance((0.32, 0.4, 0.5, 0.45), 18),
    ]
    region = Region(Kind.TEXT, (0.1, 0.1, 0.5, 0.45), "\n".join(line.text for line in lines), 1.0)
    (timed,) = with_times(Page(1, b"", 10, 20, appearances=tuple(ink)), [region], lines[::-1])
    assert (timed.start, timed.times) == (12, ((0, 10), (10, 12), (25, 14), (29, 16), (34, 18)))
    assert with_times(Page(1, b"", 10, 20), [region], lines)[0].times == ()


@pytest.mark.parametrize(("preset", "spare"), [("veryfast", 3), ("medium", 0)])
def test_b_frames_are_spare_only_where_the_others_decode_the_same_without_them(tmp_path, preset, spare):
    with av.open(str(path := tmp_path / "talk.mp4"), "w") as container:
        stream = container.add_stream("libx264", 30, {"preset": preset}, width=320, height=180)
        for number in range(40):
            picture = np.roll(slide(*TOPICS[0], size=(320, 180)), number * number // 9, axis=1)
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, format="bgr24")))
        container.mux(stream.encode())

    def decoded(skipping):
        with open_video(path) as video:
            video.decoder.skip_frame = skipping
            frames = {
                f.pts: f.to_ndarray().tobytes() for p in [*video.packets(), None] for f in video.decoder.decode(p)
            }
            assert video.spare_frames == spare
            return frames

    some, every = decoded("BIDIR"), decoded("DEFAULT")
    assert len(some) < len(every)
    assert not spare or some.items() <= every.items()
