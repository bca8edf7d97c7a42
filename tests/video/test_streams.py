"""Recordings as recorders really write them, and files that only claim to be recordings."""

from concurrent.futures import ThreadPoolExecutor

import av
import numpy as np
import pytest

from benchmarks.filming.script import slide_at
from pipeline_lib.errors import MediaError
from pipeline_lib.media import video
from pipeline_lib.media.container import MAX_HOURS
from pipeline_lib.raster import decode
from pipeline_lib.summary import runs
from tests.video.films import (
    TOPICS,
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

SCRIPT = showings(4, 3, 4, size=(640, 360))
TIMES = pytest.approx([0, 4, 7], abs=0.5)


def three_slides(offset=0.0):
    return ((time + offset, picture) for time, picture in sampled(lambda time: slide_at(SCRIPT, time), 11))


@pytest.mark.parametrize(
    ("name", "codec", "options", "pixels"),
    [
        ("talk.mkv", "libx265", {"preset": "ultrafast", "x265-params": "log-level=none"}, "yuv420p10le"),
        ("talk.webm", "libvpx-vp9", {"deadline": "realtime", "cpu-used": "8"}, "yuv420p"),
        ("talk.mp4", "libsvtav1", {"preset": "12"}, "yuv420p"),
        ("talk.mp4", "libx264", {"x264-params": "intra-refresh=1:keyint=20"}, "yuv420p"),
        ("talk.mp4", "mpeg4", {"g": "50", "qmax": "4"}, "yuv420p"),
        ("talk.mov", "mjpeg", {"qmax": "4"}, "yuvj420p"),
        ("talk.mov", "qtrle", {}, "rgb24"),
        ("talk.flv", "libx264", {}, "yuv420p"),
        ("talk.ts", "libx264", {}, "yuv420p"),
    ],
)
def test_codecs_and_containers(tmp_path, name, codec, options, pixels):
    # Run by root, SVT-AV1 leaves its thread at real-time priority. Servers started from there would starve the machine.
    with ThreadPoolExecutor(1) as spare:
        film = spare.submit(write, tmp_path / name, three_slides(), codec, options, pixels=pixels).result()
    pages = pages_of(film)
    assert starts(pages) == TIMES
    assert worst_difference(pages[1], SCRIPT[1].steps[0]) < 30


def test_an_avi_with_reordered_frames(tmp_path):
    with av.open(str(tmp_path / "talk.avi"), "w") as container:
        stream = container.add_stream("libx264", 10, width=640, height=360)
        for _, picture in three_slides():
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, format="bgr24")))
        container.mux(stream.encode())
    assert starts(pages_of(tmp_path / "talk.avi")) == TIMES


@pytest.mark.parametrize("name", ["talk.mp4", "talk.mkv"])
def test_a_variable_frame_rate_with_one_frame_a_slide(tmp_path, name):
    times = [0, 0.1, 6.5, 9.5, 40, 41.5, 60]
    frames = zip(times, (slide(*TOPICS[number]) for number in (0, 0, 1, 2, 3, 4, 4)), strict=True)
    assert starts(pages_of(write(tmp_path / name, frames))) == pytest.approx([0, 6.5, 9.5, 40, 41.5], abs=0.01)


@pytest.mark.parametrize("name", ["talk.ts", "talk.mkv", "talk.mp4"])
def test_a_stream_that_starts_late_is_timed_as_a_player_shows_it(tmp_path, name):
    pages = pages_of(write(tmp_path / name, three_slides(offset=600)))
    assert starts(pages) == TIMES
    assert pages[-1].end == pytest.approx(11, abs=0.3)


def test_a_browsers_webm_with_no_length_and_no_index(tmp_path):
    options = {"deadline": "realtime", "cpu-used": "8", "g": "9999", "b": "1M"}
    path = write(tmp_path / "talk.webm", three_slides(), "libvpx", options, muxing={"live": "1"})
    with av.open(str(path)) as container:
        assert container.duration is None
    pages = pages_of(path)
    assert starts(pages) == TIMES
    assert pages[-1].end == pytest.approx(11, abs=0.3)


def test_a_run_too_long_to_hold_is_read_in_parts(tmp_path, monkeypatch):
    monkeypatch.setattr(runs, "MAX_PACKETS", 17)
    path = write(tmp_path / "talk.mp4", three_slides(), options={"x264-params": "keyint=80:scenecut=0"})
    assert starts(pages_of(path)) == TIMES


def test_the_last_frame_stays_while_the_sound_goes_on(tmp_path):
    pages = pages_of(write(tmp_path / "talk.mp4", three_slides(), sound=20))
    assert starts(pages) == TIMES
    assert pages[-1].end == pytest.approx(20, abs=0.3)
    assert worst_difference(pages[-1], SCRIPT[2].steps[0]) < 12


def test_a_single_frame_is_a_page(tmp_path):
    (page,) = pages_of(write(tmp_path / "talk.mp4", [(0, slide(*TOPICS[0]))]))
    assert words(page) == words_in(TOPICS[0])


def test_sound_alone_has_no_pages(tmp_path):
    assert pages_of(write(tmp_path / "talk.mp4", [], sound=3)) == []


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_rotation_metadata_gives_upright_pages(tmp_path, turns):
    frames = ((time, np.rot90(picture, -turns)) for time, picture in three_slides())
    path = write(tmp_path / "talk.mp4", frames, prepare=lambda _, stream: stream.set_display_rotation(90 * turns))
    pages = pages_of(path)
    assert starts(pages) == TIMES
    assert worst_difference(pages[2], SCRIPT[2].steps[0]) < 12


@pytest.mark.parametrize(("codec", "pixels"), [("libvpx-vp9", "yuv420p"), ("libx264", "yuv444p")])
def test_odd_sizes_keep_their_colours(tmp_path, codec, pixels):
    picture = slide(*TOPICS[0], size=(641, 361))
    (page,) = pages_of(write(tmp_path / "talk.mkv", sampled(lambda _: picture, 1), codec, pixels=pixels))
    shown = decode(page.jpeg)
    assert shown.shape == picture.shape
    assert np.abs(shown[30, -8].astype(int) - picture[30, -8]).max() < 8


def test_wide_pixels_are_made_square(tmp_path):
    path = write(tmp_path / "talk.mp4", three_slides(), options={"x264-params": "sar=3/2"})
    assert decode(pages_of(path)[0].jpeg).shape[:2] == (360, 960)


def test_interlaced_video_gives_whole_stills_without_a_comb(tmp_path):
    def draw(time):
        frame = slide(*TOPICS[0])
        for field in (0, 1):
            left = 600 + round(200 * time) + 20 * field
            frame[400 + field : 500 : 2, left : left + 40] = 0
        return frame

    (page,) = pages_of(write(tmp_path / "talk.ts", sampled(draw, 1.5), options={"x264-params": "tff=1"}))
    assert words(page) == words_in(TOPICS[0])
    rows = decode(page.jpeg)[410:490].astype(int)
    assert np.abs(np.diff(rows, axis=0)).max() < 100


def test_tags_that_are_not_utf8(tmp_path):
    path = write(
        tmp_path / "talk.mkv", three_slides(), prepare=lambda container, _: container.metadata.update(title="QQQQ")
    )
    path.write_bytes(path.read_bytes().replace(b"QQQQ", "Übüß".encode("latin-1")))
    assert starts(pages_of(path)) == TIMES


def test_a_name_is_not_taken_for_an_address(tmp_path):
    path = write(tmp_path / "talk.mp4", three_slides()).rename(tmp_path / "concat:week 1 #2?%d.mp4")
    assert starts(pages_of(path)) == TIMES


@pytest.mark.parametrize(
    "playlist",
    [
        "#EXTM3U\n#EXT-X-TARGETDURATION:11\n#EXT-X-MEDIA-SEQUENCE:0\n#EXTINF:11,\nother.ts\n#EXT-X-ENDLIST\n",
        "ffconcat version 1.0\nfile other.ts\n",
    ],
)
def test_a_playlist_named_mp4_opens_nothing_else(tmp_path, playlist):
    write(tmp_path / "other.ts", three_slides())
    (tmp_path / "talk.mp4").write_text(playlist)
    with pytest.raises(MediaError, match="not a video"):
        pages_of(tmp_path / "talk.mp4")


@pytest.mark.parametrize(
    ("name", "muxing", "share", "cause"),
    [
        ("talk.mp4", {}, 0, "empty"),
        ("talk.mp4", {}, 0.5, "truncated"),
        ("talk.mp4", {"movflags": "faststart"}, 0.5, "truncated"),
        ("talk.mkv", {}, 0.5, "truncated"),
    ],
)
def test_an_empty_or_truncated_file_says_so(tmp_path, name, muxing, share, cause):
    path = write(tmp_path / name, three_slides(), muxing=muxing)
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(MediaError, match=cause):
        pages_of(path)


@pytest.mark.parametrize("seed", range(12))
def test_damage_gives_pages_or_a_named_cause(tmp_path, seed):
    rng = np.random.default_rng(seed)
    path = write(tmp_path / ("talk.mp4", "talk.mkv", "talk.ts")[seed % 3], three_slides())
    data = np.fromfile(path, np.uint8)
    data[rng.integers(0, len(data), 30)] = rng.integers(0, 256, 30)
    data.tofile(path)
    try:
        pages = pages_of(path)
    except MediaError as error:
        assert str(error)
    else:
        assert all(0 <= page.start < page.end for page in pages)
        assert starts(pages) == sorted(starts(pages))


def test_a_recording_past_the_limit_of_length_is_refused(tmp_path):
    path = write(tmp_path / "talk.mkv", [(0, slide("a")), (3600 * (MAX_HOURS + 1), slide("b"))])
    with pytest.raises(MediaError, match="past the limit of 48"):
        pages_of(path)


def test_frames_past_the_limit_of_size_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(video, "MAX_FRAME_PIXELS", 200_000)
    with pytest.raises(MediaError, match="640x360 pass the limit"):
        pages_of(write(tmp_path / "talk.mp4", three_slides()))
